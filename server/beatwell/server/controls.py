"""The project's controls at work: presses, toggles, and the thinning of a knob that floods."""

import asyncio
import json
import logging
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
from beatwell.server.dispatcher import Dispatcher
from beatwell.server.status import bound_status

MAX_SHOWN = 512

_QUICK_SECONDS, _SLOW_SECONDS = 0.005, 0.025
"""The least time between two commands from one knob."""
_REST_SECONDS = 0.1
"""A knob whose command waits for a beat is read once it rests, or its moves would fill the queue."""

_log = logging.getLogger(__name__)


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


class Controls:
    def __init__(self, server: Server, dispatcher: Dispatcher) -> None:
        self._server, self._dispatcher = server, dispatcher
        self._wall = dispatcher.output.wall
        self._holding: dict[Mapped, None] = {}
        self._shown: set[Source] = set()
        self._by_name: dict[str, Mapped] = {}
        self.by_source: dict[Source, Mapped] = {}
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
        self.by_source = {
            source: each for each in self._by_name.values() for source in each.control.sources()
        }

    def at_address(self, address: str) -> Mapped | None:
        return self.by_source.get(osc_source(address))

    def read_osc(self, mapped: Mapped, args: Sequence[Any], peer: Peer, is_timed: bool) -> Command | None:
        """A message with no value is a press."""
        assert mapped.binding
        if not args or args[0] in NO_VALUE:
            mapped.share, share = 0.0, 1.0
        elif isinstance(args[0], (float, int)) and math.isfinite(args[0]):
            share = mapped.binding.share_of(args[0])
        else:
            raise Refusal(f"{mapped.control.osc}: expected a finite number, got {quoted(args[0])}")
        return self.move(mapped, share, peer, may_hold=not is_timed)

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
            share = float(not self._is_high(mapped, binding))
        mapped.value = binding.value_at(share)
        return binding.command(mapped.value)

    def show_unmapped(self, source: Source) -> None:
        """Logs a line for the project's `controls`, the first time that a source is used."""
        if source in self._shown or len(self._shown) >= MAX_SHOWN:
            return
        self._shown.add(source)
        if isinstance(source, str):
            name, keys = f"osc {len(self._shown)}", f"osc: {json.dumps(source, ensure_ascii=False)}"
        else:
            kind, channel, number = source
            name, keys = f"{kind} {number} on {channel}", f"{kind}: {number}, channel: {channel}"
        command = "/play click" if source[0] == "note" else "/volume music"
        # The log indents the second line.
        _log.info(
            "not mapped. To use it, paste under `controls:`\n%s: {%s, command: %s}", name, keys, command
        )

    def notice_refused(self, address: str, args: Sequence[Any]) -> None:
        """An unknown address with one number may be a control surface's."""
        is_fader = len(args) == 1 and isinstance(args[0], (float, int))
        is_plain = escaped(address, 200) == address
        if (
            is_fader
            and is_plain
            and not (is_command(address, self._server.project) or self.at_address(address))
        ):
            self.show_unmapped(address)

    def flush(self) -> None:
        """Sends the values that thinning still holds back."""
        for mapped in list(self._holding):
            self._let_go(mapped)

    def _is_high(self, mapped: Mapped, binding: Binding) -> bool:
        """By the server's own state where it shows one, so that a toggle agrees with the console."""
        state: Any = mapped.value
        if (key := binding.kind.status_key) and not self._is_waiting(mapped, binding):
            shown = bound_status(self._server)[key]
            if isinstance(shown, dict):
                shown = shown.get(binding.example.innermost.values[0], 0)
            state = shown if isinstance(shown, (float, int)) else state
        return state is not None and abs(state - binding.span[1]) < abs(state - binding.span[0])

    def _is_waiting(self, mapped: Mapped, binding: Binding) -> bool:
        """Whether its last command still waits for a beat, so that the state does not show it yet."""
        if mapped.value is None or not binding.example.wraps:
            return False
        words = tuple(binding.command(mapped.value).innermost.words())
        return any(
            each.words[-len(words) :] == words for each in self._dispatcher.conductor.transport.waiting
        )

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
