"""Puts a server together, and runs it until it is told to stop."""

import asyncio
import signal
import socket
import sys
from collections.abc import Callable, Iterable
from contextlib import AsyncExitStack, closing, suppress

from beatwell.commands.peer import Peer
from beatwell.gc_tuning import few_collections, finish_start_up
from beatwell.parent_watch import on_end_of_input, on_end_of_process
from beatwell.project.model import Project
from beatwell.server.editing import follow_edits
from beatwell.server.fair_queue import FairQueue
from beatwell.server.options import RATES, Options
from beatwell.server.osc.access import Access, Sockets
from beatwell.server.osc.tcp import serving_tcp
from beatwell.server.osc.udp import UdpReader
from beatwell.server.outputs import LiveOutput, Output, SteppedOutput
from beatwell.server.server import Server
from beatwell.server.signals import stop_signals
from beatwell.server.supervisor import Supervisor
from beatwell.server.upkeep import Upkeep
from beatwell.server.wall_clock import EventLoop, WallClock
from beatwell.server.web import serving_on_demand
from beatwell.sources.recordings import Progress
from beatwell.takes.cues import JournalHeader
from beatwell.takes.drafts import check_outputs
from beatwell.takes.recorder import Recorder, TakeFiles

_SWITCH_SECONDS = 0.0002
"""The longest that a worker thread keeps the GIL from a poll."""

Reading = Callable[[socket.socket], None]


def run(
    options: Options,
    project: Project,
    access: Access,
    sockets: Sockets,
    supervisor: Supervisor | None,
    on_ready: Callable[[str], None],
    on_decoded: Progress,
) -> None:
    """`on_ready` is given the kind of output. A live output needs its `supervisor`."""

    async def serve() -> None:
        loop, stop = asyncio.get_running_loop(), asyncio.Event()
        _stop_when_told(stop, options)
        async with AsyncExitStack() as stack:
            server = _open_server(options, project, supervisor, stack)
            read = _reading(server, sockets, access, stack)
            for sock in sockets.udp:
                loop.add_reader(sock, read, sock)
                stack.callback(loop.remove_reader, sock)
            if sockets.http:
                await stack.enter_async_context(serving_on_demand(server, sockets.http, access))
            await stack.enter_async_context(serving_tcp(server, sockets.tcp, access))
            editing = asyncio.create_task(follow_edits(server, options.folder, stop))
            await asyncio.sleep(0)  # lets it begin to watch
            finish_start_up()
            on_ready(server.output.kind)
            server.sound_files.progress = on_decoded
            server.sound_files.follow_project()
            await stop.wait()
            await editing

    with asyncio.Runner(loop_factory=EventLoop) as runner:
        runner.run(serve())


def _open_server(
    options: Options, project: Project, supervisor: Supervisor | None, stack: AsyncExitStack
) -> Server:
    files = TakeFiles(options.record, options.events, options.journal, options.force, options.bits)
    files = files.numbered() if options.numbered else files
    check_outputs(files.paths, project, options.folder, why_kept=files.why_kept)
    midi = None
    if options.midi_in or options.midi_out or options.midi_clock is not None:
        # Before any file is opened, as it may refuse.
        from beatwell.server.midi.adapter import MidiAdapter

        midi = stack.enter_context(
            closing(MidiAdapter(options.midi_in, options.midi_clock, options.midi_out))
        )
    with few_collections():
        output = _open_output(options, project, supervisor)
    header = JournalHeader(options.seed, options.rate, project.origin.fingerprint, options.channels)
    recorder = Recorder(files, header, threaded=output.is_live)
    if files.record:
        output.on_audio = recorder.add_audio
        if isinstance(output, SteppedOutput):
            output.on_draft_audio = recorder.add_draft_audio
    if files.events:
        output.log_to(recorder.add_event)
    server = Server(output, recorder)
    stack.callback(server.finish)
    if midi:
        midi.drive(server)
    server.link.switch(options.link)
    return server


def _open_output(options: Options, project: Project, supervisor: Supervisor | None) -> Output:
    if supervisor is None:
        stepped = SteppedOutput(
            project, options.rate, options.seed, options.channels, tape_folder=options.tape
        )
        stepped.defers_audio = options.defer_record or bool(options.tape)
        return stepped
    live = LiveOutput(supervisor, project, options.rate, options.seed, options.output, WallClock())
    live.conductor.warm()
    live.wait_until_playing(options.device is not None, other_rates=() if options.sample_rate else RATES)
    sys.setswitchinterval(_SWITCH_SECONDS)
    return live


def _reading(server: Server, sockets: Sockets, access: Access, stack: AsyncExitStack) -> Reading:
    """A stepped server reads strictly in order of arrival, which is what makes a test repeatable."""
    reader = UdpReader(sockets.udp, access)
    if isinstance(output := server.output, LiveOutput):
        queue = FairQueue(server.receive, server.outbox.count_unanswered, output.wall)
        stack.callback(queue.alarm.cancel)
        stack.callback(Upkeep(server, output).alarm.cancel)
        return lambda sock: queue.serve(list(reader.packets(sock)))

    def receive(packets: Iterable[tuple[bytes, Peer]]) -> None:
        for packet, peer in packets:
            server.receive(packet, peer)

    output.catch_up = lambda: receive(reader.others())
    return lambda sock: receive(reader.packets(sock))


def _stop_when_told(stop: asyncio.Event, options: Options) -> None:
    loop = asyncio.get_running_loop()

    def from_outside(*_: object) -> None:
        with suppress(RuntimeError):  # the loop has already closed
            loop.call_soon_threadsafe(stop.set)

    for number in stop_signals():
        if sys.platform == "win32":
            signal.signal(number, from_outside)
        else:
            loop.add_signal_handler(number, stop.set)
    if options.exit_on_eof:
        on_end_of_input(from_outside)
    if options.parent:
        on_end_of_process(options.parent, from_outside)
