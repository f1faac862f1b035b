"""A live server's work between packets: it keeps the conductor ahead of the renderer, and ends waits."""

from contextlib import suppress

from beatwell.commands.areas.transport import Resume, SetSpeed
from beatwell.engine.scheduler import LOOK_AHEAD_SECONDS
from beatwell.errors import Refusal
from beatwell.server.outputs import TICK_SECONDS, TIMER_LEAD_SECONDS, LiveOutput
from beatwell.server.server import Server
from beatwell.server.wall_clock import Alarm
from beatwell.takes.unready import unready_line

_IDLE_TICK_SECONDS = 0.2
_STEM_CHECK_SECONDS = 0.01
_LONG_BUFFER_SECONDS = LOOK_AHEAD_SECONDS / 2
"""The music's look-ahead might not cover a longer buffer, so the conductor then works from within it."""


class Upkeep:
    def __init__(self, server: Server, output: LiveOutput) -> None:
        self._server, self._output, self._dispatcher = server, output, server.dispatcher
        self._conductor = server.conductor
        self.alarm = Alarm(output.wall, self._tick)
        output.wake_in = self.alarm.ring_in
        files, rate = self._conductor.stem_files, server.sample_rate
        files.is_mapping = lambda: output.is_building
        files.on_unready = lambda unready: server.recorder.note(lambda: unready_line(unready, rate))
        self._tick()

    def _tick(self) -> None:
        output, dispatcher, conductor = self._output, self._dispatcher, self._conductor
        output.wake_in(_IDLE_TICK_SECONDS)
        output.tend()
        self._server.tend()
        dispatcher.release_ready()
        self._tend_stems()
        excess_frames = output.buffer_frames - conductor.clock.frames(_LONG_BUFFER_SECONDS)
        dispatcher.advance(dispatcher.move_to_now() + max(0, excess_frames))
        soon_rendered = output.first_open_frame(TIMER_LEAD_SECONDS)
        while (due := conductor.next_frame()) < soon_rendered:
            dispatcher.advance(int(due))
        if conductor.transport.segment.is_playing or not output.is_silent:
            output.wake_in(TICK_SECONDS)
        output.wake_before(due)
        self._server.latency.follow_device()

    def _tend_stems(self) -> None:
        """Once a recorded track's audio is ready, makes the change that waited, as a journaled command."""
        if self._stems_have_come():
            self._dispatcher.move_to_now()  # a command that waited for a beat may change what is awaited
            if self._stems_have_come():
                self._go_ahead()
        if self._conductor.stem_files.tend() or self._conductor.transport.is_preparing:
            self._output.wake_in(_STEM_CHECK_SECONDS)

    def _go_ahead(self) -> None:
        transport = self._conductor.transport
        if transport.awaited_speed is not None:
            self._dispatcher.act(SetSpeed(transport.awaited_speed))
        elif transport.resumes_when_ready:
            self._dispatcher.act(Resume())
        else:
            transport.rescore(transport.score)

    def _stems_have_come(self) -> bool:
        transport = self._conductor.transport
        if not transport.is_preparing:
            return False
        with suppress(Refusal):  # the command is then refused, which ends the wait and gives the cause
            return self._conductor.stem_files.prepare(
                transport.score, transport.awaited_speed or transport.speed, transport.now.tick
            )
        return True
