"""Sends each mapped control its value back, so that a controller's lights and motor faders follow."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from beatwell.errors import Refusal
from beatwell.server.control_state import ControlState
from beatwell.server.controls import Mapped
from beatwell.server.midi.schedule import CONTROL_CHANGE, NOTE_ON, Message
from beatwell.server.server import Server
from beatwell.server.wall_clock import Alarm

BLINK_SECONDS = 0.125
"""For this long on, and as long off."""

_GAP_SECONDS = 0.025
"""The least time between two looks at the state."""
_TOUCH_SECONDS = 0.25
"""A fader that has moved this lately is still in the player's hand, and its motor must not fight them."""

_Light = tuple[int, int]
"""A message's status byte, and its note or controller number."""


class Feedback:
    """Only changes are sent. Call `follow` whenever the state may have changed."""

    def __init__(self, server: Server, send: Callable[[Sequence[Message]], None]) -> None:
        self._server, self._send, self._wall = server, send, server.output.wall
        self._alarm = Alarm(self._wall, self._look)
        self._looked_at = -_GAP_SECONDS
        self._shown: dict[_Light, int] = {}
        self._dark: dict[_Light, int] = {}
        """For each pad and button, the value that turns its light off."""
        self._is_blinking = False

    def follow(self) -> None:
        self._alarm.ring_in(max(0.0, self._looked_at + _GAP_SECONDS - self._wall.now()))

    def restart(self) -> None:
        """For a controller that has just been connected, and shows nothing yet."""
        self._shown = {}
        self.follow()

    def notice(self, message: Sequence[int]) -> None:
        """A control that has been used may show anything: its fader has moved, or its pad has lit itself."""
        if len(message) == 3:
            status = NOTE_ON | message[0] & 0x0F if message[0] & 0xF0 <= NOTE_ON else message[0]
            self._shown.pop((status, message[1]), None)
            self.follow()

    def close(self) -> None:
        """Turns the lights off, and leaves the faders where they are."""
        self._alarm.cancel()
        self._show(self._dark)

    def _look(self) -> None:
        self._looked_at = now = self._wall.now()
        state, self._is_blinking = ControlState(self._server), False
        wanted, self._dark = dict(self._dark), {}  # so a pad that an edit has unmapped goes dark
        for mapped in self._server.controls.mapped:
            if mapped.binding and mapped.control.source_key in ("cc", "note", "keys"):
                with suppress(Refusal):  # a key in the middle of a range may name nothing
                    wanted.update(self._values_for(mapped, state, now))
        self._show(wanted)
        if self._is_blinking:
            self._alarm.ring_in(BLINK_SECONDS - now % BLINK_SECONDS + 1e-4)

    def _values_for(self, mapped: Mapped, state: ControlState, now: float) -> Iterator[tuple[_Light, int]]:
        control, binding = mapped.control, mapped.binding
        assert binding
        status = (NOTE_ON if control.cc is None else CONTROL_CHANGE) + (control.channel or mapped.channel) - 1
        low, high = control.lights or (control.cc is not None and control.from_) or (0, 127)

        def level(share: float) -> int:
            return max(0, min(127, round(low + share * (high - low))))

        is_fader = control.cc is not None and not (binding.is_button or binding.is_switch or control.toggle)
        if is_fader and not control.relative and now < mapped.moved_at + _TOUCH_SECONDS:
            return self._alarm.ring_in(_TOUCH_SECONDS)
        for number in control.numbers:
            if binding.is_button or control.keys:
                command = binding.command_of_key(number)
                share: float | None = float(state.is_in_effect(command))
            else:
                command, share = mapped.last_command, mapped.share_now(state, is_fader or control.toggle)
            if not is_fader:
                self._dark[status, number] = level(0)
                share = round(share or 0) if control.toggle else share or 0
                if state.is_waiting(command):
                    self._is_blinking, share = True, 1 - now // BLINK_SECONDS % 2
            if share is not None:
                yield (status, number), level(share)

    def _show(self, wanted: dict[_Light, int]) -> None:
        if changes := [(*light, value) for light, value in wanted.items() if self._shown.get(light) != value]:
            self._shown |= wanted
            self._send(changes)
