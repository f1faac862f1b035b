"""Puts a server together, and runs it until it is told to stop."""

import asyncio
import gc
import signal
import socket
import sys
from collections.abc import Callable, Iterable
from contextlib import AsyncExitStack, closing, suppress
from pathlib import Path
from typing import NamedTuple

from beatwell.commands.peer import Peer
from beatwell.gc_tuning import few_collections
from beatwell.parent_watch import on_end_of_input
from beatwell.project.model import Project
from beatwell.server.editing import follow_edits
from beatwell.server.fair_queue import FairQueue
from beatwell.server.osc.access import Access, Sockets
from beatwell.server.osc.udp import UdpReader
from beatwell.server.outputs import LiveOutput, Output, SteppedOutput
from beatwell.server.server import Server
from beatwell.server.signals import stop_signals
from beatwell.server.supervisor import Supervisor
from beatwell.server.upkeep import Upkeep
from beatwell.server.wall_clock import EventLoop, WallClock
from beatwell.sources.recordings import Progress
from beatwell.takes.cues import JournalHeader
from beatwell.takes.recorder import Recorder, TakeFiles

_SWITCH_SECONDS = 0.0002
"""The longest that a worker thread keeps the GIL from a poll."""

Reading = Callable[[socket.socket], None]


class Rig(NamedTuple):
    """What a performer connects the server to."""

    channels: int = 2
    midi_inputs: tuple[str, ...] = ()
    midi_clock: str | None = None
    link: bool = False


class Plan(NamedTuple):
    project: Project
    folder: Path | None
    sample_rate: int
    other_rates: range
    """Those that it would rather start again at than play silently."""
    seed: int
    output: str
    device: str | None
    files: TakeFiles
    access: Access
    exit_on_eof: bool
    on_decoded: Progress | None = None
    rig: Rig = Rig()


def run(plan: Plan, sockets: Sockets, supervisor: Supervisor | None, on_ready: Callable[[str], None]) -> None:
    """`on_ready` is given the kind of output. A live one needs its `supervisor`."""
    with asyncio.Runner(loop_factory=EventLoop) as runner:
        runner.run(_serve(plan, sockets, supervisor, on_ready))


def _open_output(plan: Plan, supervisor: Supervisor | None) -> Output:
    """A live one goes on starting up, in its renderer and its threads."""
    if supervisor is None:
        stepped = SteppedOutput(plan.project, plan.sample_rate, plan.seed, plan.rig.channels)
        stepped.defers_audio = plan.files.defers_record
        return stepped
    live = LiveOutput(supervisor, plan.project, plan.sample_rate, plan.seed, plan.output, WallClock())
    live.conductor.warm()
    return live


def _open_server(plan: Plan, output: Output) -> Server:
    if isinstance(output, LiveOutput):
        output.wait_until_playing(plan.device is not None, plan.other_rates)
        sys.setswitchinterval(_SWITCH_SECONDS)
    header = JournalHeader(plan.seed, plan.sample_rate, plan.project.origin.fingerprint, plan.rig.channels)
    recorder = Recorder(plan.files, header, threaded=isinstance(output, LiveOutput))
    if plan.files.record:
        output.on_audio = recorder.add_audio
        if isinstance(output, SteppedOutput):
            output.on_draft_audio = recorder.add_draft_audio
    if plan.files.events:
        output.log_to(recorder.add_event)
    return Server(output, recorder)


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


def _stop_when_told(stop: asyncio.Event, exit_on_eof: bool) -> None:
    loop = asyncio.get_running_loop()

    def from_outside(*_: object) -> None:
        with suppress(RuntimeError):  # the loop has already closed
            loop.call_soon_threadsafe(stop.set)

    for number in stop_signals():
        if sys.platform == "win32":
            signal.signal(number, from_outside)
        else:
            loop.add_signal_handler(number, stop.set)
    if exit_on_eof:
        on_end_of_input(from_outside)


async def _serve(
    plan: Plan, sockets: Sockets, supervisor: Supervisor | None, on_ready: Callable[[str], None]
) -> None:
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    _stop_when_told(stop, plan.exit_on_eof)
    async with AsyncExitStack() as stack:
        rig, midi = plan.rig, None
        if rig.midi_inputs or rig.midi_clock is not None:
            from beatwell.server.midi.adapter import MidiAdapter

            # Before any file is opened, as it may refuse.
            midi = stack.enter_context(closing(MidiAdapter(rig.midi_inputs, rig.midi_clock)))
        output = _open_output(plan, supervisor)
        if sockets.tcp:
            with few_collections():
                from beatwell.server.web.site import serving  # slow, so it is loaded while the output starts
        server = _open_server(plan, output)
        stack.callback(server.finish)
        if midi:
            midi.drive(server)
        server.link.switch(rig.link)
        read = _reading(server, sockets, plan.access, stack)
        for sock in sockets.udp:
            loop.add_reader(sock, read, sock)
            stack.callback(loop.remove_reader, sock)
        if sockets.tcp:
            await stack.enter_async_context(serving(server, sockets.tcp, plan.access))
        editing = asyncio.create_task(follow_edits(server, plan.folder, stop))
        await asyncio.sleep(0)  # lets it begin to watch
        gc.freeze()  # later collections then take microseconds, and not a poll's worth of time
        on_ready(server.output.kind)
        server.sound_files.progress = plan.on_decoded
        server.sound_files.follow_project()
        await stop.wait()
        await editing
