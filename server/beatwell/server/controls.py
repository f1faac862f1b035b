"""The project's controls at work: presses, toggles, encoders, and the thinning of a knob that floods."""

import asyncio
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from beatwell.commands.arguments import NO_VALUE
from beatwell.commands.command import Command
from beatwell.commands.controls import Binding
from beatwell.commands.peer import Peer
from beatwell.commands.queries import Server
from beatwell.commands.reading import is_command, still_valid
from beatwell.errors import Refusal, escaped, quoted
from beatwell.project.controls import Control, Source, osc_source
from beatwell.project.model import Project
from beatwell.server.control_hints import Hints
from beatwell.server.control_state import ControlState
from beatwell.server.dispatcher import Dispatcher

_MOST_SHOWN_ARGUMENTS = 4
_QUICK_SECONDS, _SLOW_SECONDS = 0.005, 0.025
"""The least time between two commands from one knob."""
_REST_SECONDS = 0.1
"""A knob whose command waits for a beat is read once it rests, or its moves would fill the queue."""


@dataclass(eq=False)
class Mapped:
    """A control, and what it last did."""

    name: str
    control: Control
    binding: Binding | None
    """None for an instrument."""
    share: float = 0.0
    value: float | None = None
    quiet_at: float = -math.inf
    held: tuple[Command, Peer, Project] | None = None
    timer: asyncio.TimerHandle | None = None
    moved_at: float = -math.inf
    channel: int = 1
    """The MIDI channel that it last came on."""

    @property
    def last_command(self) -> Command:
        assert self.binding
        return self.binding.example if self.value is None else self.binding.command(self.value)

    def share_now(self, state: ControlState, remembers: bool = True) -> float | None:
        """Where it stands by the server's state, so that it agrees with the console.

        If it `remembers`, its last value counts while that has yet to act, or if the state shows none.
        """
        assert self.binding
        own = self.value if remembers else None
        is_ahead = own is not None and (self.held or state.is_waiting(self.last_command))
        if is_ahead or (value := state.value_of(self.binding)) is None:
            value = own
        if value is None:
            return None
        is_as_left = math.isclose(value, self.binding.value_at(self.share), rel_tol=1e-5, abs_tol=1e-5)
        return self.share if is_as_left else self.binding.share_at(value)


class Controls:
    def __init__(self, server: Server, dispatcher: Dispatcher) -> None:
        self._server, self._dispatcher = server, dispatcher
        self._wall = dispatcher.output.wall
        self._holding: dict[Mapped, None] = {}
        self.hints = Hints()
        self._by_name: dict[str, Mapped] = {}
        self.mapped: list[Mapped] = []
        self.by_source: dict[Source, Mapped] = {}
        self.by_address: dict[str, list[Mapped]] = {}
        self.holders: Counter[Command] = Counter()
        """For each release: how many keys and pads, on any channel or port, have yet to be let go."""
        self.use(server.project)

    def use(self, project: Project) -> None:
        """A control that an edit leaves as it was keeps its state."""
        before, self._by_name = self._by_name, {}
        for name, control in project.controls.items():
            kept = before.get(name)
            mapped = kept if kept and kept.control == control else Mapped(name, control, None)
            mapped.binding = project.bindings.get(name)
            self._by_name[name] = mapped
        self.mapped = list(self._by_name.values())
        self.by_source = {source: each for each in self.mapped for source in each.control.sources()}
        self.by_address = {}
        for source, mapped in self.by_source.items():
            if source.is_osc:
                self.by_address.setdefault(source.kind, []).append(mapped)

    def at_address(self, address: str) -> Sequence[Mapped]:
        return self.by_address.get(osc_source(address), ())

    def read_osc(
        self, controls: Sequence[Mapped], args: Sequence[Any], peer: Peer, is_timed: bool
    ) -> list[Command]:
        """Each control takes its own argument. A message with no value is a press."""
        first = controls[0]
        may_be_pressed = len(controls) == first.control.argument == 1 and not first.control.relative
        if may_be_pressed and (not args or args[0] in NO_VALUE):
            first.share = 0.0
            return list(filter(None, [self.move(first, 1.0, peer, may_hold=not is_timed)]))
        for control in (each.control for each in controls):
            if (number := control.argument) > len(args):
                raise Refusal(
                    f"{control.osc}: expected a number as argument {number}, got {len(args)} in all"
                )
            if not (isinstance(value := args[number - 1], (float, int)) and math.isfinite(value)):
                raise Refusal(f"{control.osc}: expected a finite number, got {quoted(value)}")
        made = (self.take(each, args[each.control.argument - 1], peer, not is_timed) for each in controls)
        return list(filter(None, made))

    def take(self, mapped: Mapped, sent: float, peer: Peer, may_hold: bool = True) -> Command | None:
        """Reads what a knob, an encoder or a button sent, and goes on as `move`."""
        binding, now = mapped.binding, self._wall.now()
        assert binding
        if not mapped.control.relative:
            share = binding.share_of(sent)
        else:
            # The state may lag behind an encoder that is being spun.
            is_spinning = self._dispatcher.output.is_live and now < mapped.moved_at + _REST_SECONDS
            start = None if is_spinning else mapped.share_now(ControlState(self._server))
            share = max(0.0, min(1.0, (mapped.share if start is None else start) + binding.travel_of(sent)))
            mapped.value = mapped.value if start is None else binding.value_at(start)
        mapped.moved_at = now
        return self.move(mapped, share, peer, may_hold)

    def move(self, mapped: Mapped, share: float, peer: Peer, may_hold: bool = True) -> Command | None:
        """For a knob or a button. Returns what to carry out now; what is held back follows by itself."""
        binding = mapped.binding
        assert binding
        before, mapped.share = mapped.share, share
        if binding.is_button or mapped.control.toggle:
            # Some buttons send no release. A knob that is turned presses only as it leaves its lowest point.
            return self.strike(mapped, share) if share and before in (0, share) else None
        value = binding.value_at(share)
        if value == mapped.value and share != before:
            return None
        mapped.value, command = value, binding.command(value)
        if not (may_hold and self._dispatcher.output.is_live):  # thinning depends on real time
            return command
        return self._thinned(mapped, command, peer)

    def strike(self, mapped: Mapped, share: float) -> Command:
        """For a pad or a key, whose every strike counts."""
        binding = mapped.binding
        assert binding
        self.flush()  # the moves of knobs came first
        if mapped.control.toggle:
            share = float((mapped.share_now(ControlState(self._server)) or 0) <= 0.5)
        mapped.value = binding.value_at(share)
        return binding.command(mapped.value)

    def notice_refused(self, address: str, args: Sequence[Any]) -> None:
        """An unknown address with a few numbers may be a control surface's."""
        is_fader = 0 < len(args) <= _MOST_SHOWN_ARGUMENTS and all(
            isinstance(each, (float, int)) for each in args
        )
        is_known = is_command(address, self._server.project) or self.at_address(address)
        if is_fader and not is_known and escaped(address, 200) == address:
            self.hints.show_unmapped([Source(address, 0, index + 1) for index in range(len(args))])

    def flush(self) -> None:
        """Sends the values that thinning still holds back."""
        for mapped in list(self._holding):
            self._let_go(mapped)

    def _thinned(self, mapped: Mapped, command: Command, peer: Peer) -> Command | None:
        now = self._wall.now()
        if command.wraps and not (mapped.binding and mapped.binding.is_switch):
            mapped.quiet_at = now + _REST_SECONDS
            if mapped.timer:
                mapped.timer.cancel()
                mapped.timer = None
        elif now >= mapped.quiet_at and not mapped.held:
            mapped.quiet_at = now + _gap_seconds(command)
            return command
        mapped.held, self._holding[mapped] = (command, peer, self._server.project), None
        if not mapped.timer:
            mapped.timer = self._wall.call_later(mapped.quiet_at - now, lambda: self._let_go(mapped))
        return None

    def _let_go(self, mapped: Mapped) -> None:
        assert mapped.held and mapped.timer
        command, peer, project = mapped.held
        mapped.timer.cancel()
        del self._holding[mapped]
        mapped.held, mapped.timer, mapped.quiet_at = None, None, self._wall.now() + _gap_seconds(command)
        if still_valid(command, project, self._dispatcher.context_of(peer)):
            self._dispatcher.submit([command], peer)


def _gap_seconds(command: Command) -> float:
    inner = command.innermost
    return _SLOW_SECONDS if inner.slow or inner.budget == "pings" else _QUICK_SECONDS
