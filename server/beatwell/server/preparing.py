"""A live server's wait for a recorded track's audio, which ends with a command that the journal holds."""

from collections.abc import Callable
from contextlib import suppress

from beatwell.commands.areas.transport import Resume, SetSpeed
from beatwell.commands.command import Command
from beatwell.errors import Refusal
from beatwell.server.outputs import Output
from beatwell.takes.recorder import Recorder
from beatwell.takes.unready import unready_line

_CHECK_SECONDS = 0.01


class Preparing:
    def __init__(
        self,
        output: Output,
        recorder: Recorder,
        act: Callable[[Command], None],
        move_to_now: Callable[[], object],
    ) -> None:
        self._conductor = output.conductor
        self._act = act
        self._move_to_now = move_to_now
        files, sample_rate = self._conductor.stem_files, self._conductor.clock.sample_rate
        files.is_mapping = lambda: output.is_building
        files.on_unready = lambda unready: recorder.note(lambda: unready_line(unready, sample_rate))

    def tend(self, wake_in: Callable[[float], None]) -> None:
        """Makes the change that was waiting, if its audio is now ready."""
        if self._wait_is_over():
            self._move_to_now()  # on the way, a command that waited for a beat may change what is awaited
            if self._wait_is_over():
                self._go_ahead()
        if self._conductor.stem_files.tend() or self._conductor.transport.is_preparing:
            wake_in(_CHECK_SECONDS)

    def _wait_is_over(self) -> bool:
        transport = self._conductor.transport
        if not transport.is_preparing:
            return False
        with suppress(Refusal):  # the command is then refused, which ends the wait and gives the cause
            return self._conductor.stem_files.prepare(
                transport.score, transport.awaited_speed or transport.speed
            )
        return True

    def _go_ahead(self) -> None:
        transport = self._conductor.transport
        if transport.awaited_speed is not None:
            self._act(SetSpeed(transport.awaited_speed))
        elif transport.resumes_when_ready:
            self._act(Resume())
        else:
            transport.rescore(transport.score)
