"""What the server's state says about a control's command, for toggles, encoders and feedback."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from beatwell.commands.areas.actions import RunAction
from beatwell.commands.areas.music import StartLoop
from beatwell.commands.areas.transport import SetBpm
from beatwell.commands.command import Command
from beatwell.commands.controls import Binding
from beatwell.commands.queries import Server
from beatwell.server.status import bound_status
from beatwell.time.playhead import State

_NAMED_BY_THEIR_FIRST_WORD = ("tracks", "loops")
"""Link and the clock may add to a command that starts one of these, so only its name is compared."""


class ControlState:
    """One reading of the state. Make a new one whenever that may have changed."""

    def __init__(self, server: Server) -> None:
        self._server, self._transport = server, server.conductor.transport

    @cached_property
    def _status(self) -> dict[str, Any]:
        return bound_status(self._server)

    def value_of(self, binding: Binding) -> float | None:
        """The present value of the argument that a control moves, or None if the state does not show it."""
        index, value = self._shown(binding.example.innermost)
        if binding.argument is None or value is None or binding.argument is not binding.kind.args[index]:
            return None
        if isinstance(value, str) and (kind := binding.argument.kind):
            value = self._server.project.ids(kind).get(value)
        return float(value) if isinstance(value, (float, int)) else None

    def is_in_effect(self, command: Command) -> bool:
        """Whether the state is what the command would make it."""
        command = command.innermost
        if command.args and command.args[0].kind == "tracks":
            return bool(command.values[0] == self._transport.track_name)
        if isinstance(command, StartLoop):
            return command.name in self._server.conductor.loops.sounding.values()
        index, value = self._shown(command)
        if value is None:
            return False
        wanted = command.values[index]
        if isinstance(value, str) or isinstance(wanted, str):
            return bool(value == wanted)
        return math.isclose(value, wanted, rel_tol=1e-3, abs_tol=1e-4)

    def is_waiting(self, command: Command) -> bool:
        """Whether the command waits for a beat. For an action, whether any of its own commands does."""
        return bool(self._waiting) and any(_identity(each) in self._waiting for each in _with_own(command))

    @cached_property
    def _waiting(self) -> set[tuple[str | float, ...]]:
        """Each command that waits, without the /at and /next around it: whole, and by its first word."""
        waiting = set()
        for launch in self._server.conductor.launches.waiting:
            starts = [at for at, word in enumerate(launch.words) if str(word).startswith("/")]
            waiting |= {launch.words[at:][:length] for at in starts for length in (2, None)}
        return waiting

    def _shown(self, command: Command) -> tuple[int, Any]:
        """Which of the command's arguments the state shows, and its value there."""
        if isinstance(command, SetBpm):
            transport = self._transport
            written_bpm = transport.score.form.tempo.bpm_at(transport.now.sounding_tick)
            bpm = self._server.conductor.tempo_ramp.target_bpm
            bpm = bpm or written_bpm * (transport.awaited_speed or transport.speed)
            return 0, None if transport.state == State.STOPPED else bpm
        if not command.status_key:
            return 0, None
        if isinstance(shown := self._status[command.status_key], dict):
            return 1, shown.get(command.values[0], 0)
        return 0, shown


def _with_own(command: Command) -> Iterator[Command]:
    yield (command := command.innermost)
    if isinstance(command, RunAction):
        yield from (each.innermost for each in command.name.commands)


def _identity(command: Command) -> tuple[str | float, ...]:
    words = tuple(command.words())
    return words[:2] if command.args and command.args[0].kind in _NAMED_BY_THEIR_FIRST_WORD else words
