"""One MIDI controller: its messages as commands, and the notes that it holds."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from beatwell.commands.areas.live import PlayNote
from beatwell.commands.command import Command
from beatwell.commands.reading import still_valid
from beatwell.errors import Refusal
from beatwell.server.controls import Mapped
from beatwell.server.dispatcher import Dispatcher
from beatwell.server.local_peer import LocalPeer

_NOTE_OFF, _NOTE_ON, _CONTROL_CHANGE = 0x80, 0x90, 0xB0
_SUSTAIN, _ALL_SOUND_OFF, _RESET_CONTROLLERS, _ALL_NOTES_OFF = 64, 120, 121, 123
_PEDAL_DOWN = 64


class _Held(NamedTuple):
    """Its release is settled when it is struck, so an edit of the controls cannot leave it stuck."""

    release: Command
    peer: LocalPeer
    is_key_down: bool = True


class Controller:
    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher
        self._held: dict[tuple[int, int], _Held] = {}
        """By channel and note."""
        self._sustained_channels: set[int] = set()

    def receive(self, message: Sequence[int]) -> None:
        if len(message) != 3 or max(message[1:]) > 127:
            return
        status, number, value = message
        kind, channel = status & 0xF0, (status & 0x0F) + 1
        if kind == _CONTROL_CHANGE:
            self._change(channel, number, value)
        elif kind == _NOTE_ON and value:
            self._strike(channel, number, value)
        elif kind in (_NOTE_ON, _NOTE_OFF) and (held := self._held.get((channel, number))):
            if channel in self._sustained_channels and isinstance(held.release.innermost, PlayNote):
                self._held[channel, number] = held._replace(is_key_down=False)
            else:
                self._release((channel, number))

    def unplug(self) -> None:
        self._sustained_channels.clear()
        for key in list(self._held):
            self._release(key)

    def _change(self, channel: int, number: int, value: int) -> None:
        controls = self._dispatcher.controls
        if number == _SUSTAIN and value < _PEDAL_DOWN:  # even if an edit has just mapped it
            self._lift_pedal(channel)
        if mapped := controls.by_source.get(("cc", channel, number)):
            assert mapped.binding
            share, peer = mapped.binding.share_of(value), LocalPeer(mapped.name)
            self._send(mapped, lambda: controls.move(mapped, share, peer))
        elif number == _SUSTAIN:
            if value >= _PEDAL_DOWN:
                self._sustained_channels.add(channel)
        elif number == _RESET_CONTROLLERS:
            self._lift_pedal(channel)
        elif number in (_ALL_SOUND_OFF, _ALL_NOTES_OFF):
            for key in [key for key in self._held if key[0] == channel]:
                self._release(key)
        else:
            controls.show_unmapped(("cc", channel, number))

    def _strike(self, channel: int, note: int, velocity: int) -> None:
        controls, key = self._dispatcher.controls, (channel, note)
        if key in self._held:
            self._release(key)
        if (mapped := controls.by_source.get(("note", channel, note))) is None:
            controls.show_unmapped(("note", channel, note))
            return
        control, binding, peer = mapped.control, mapped.binding, LocalPeer(mapped.name)
        if binding is None:
            midi = note if control.keys else self._dispatcher.project.sounds[control.sound].note
            if 0 <= (midi := float(midi + control.transpose)) <= 127:
                self._hold(key, PlayNote(control.sound, midi, 0.0), peer)
                self._dispatcher.submit(PlayNote(control.sound, midi, float(velocity)), peer)
            return
        share = 1.0 if binding.is_switch else binding.share_of(note if control.keys else velocity)
        if release := binding.release(share):
            self._hold(key, release, peer)
        self._send(mapped, lambda: controls.strike(mapped, share))

    def _hold(self, key: tuple[int, int], release: Command, peer: LocalPeer) -> None:
        self._held[key] = _Held(release, peer)
        self._dispatcher.controls.holders[release] += 1

    def _lift_pedal(self, channel: int) -> None:
        self._sustained_channels.discard(channel)
        for key in [key for key, held in self._held.items() if key[0] == channel and not held.is_key_down]:
            self._release(key)

    def _release(self, key: tuple[int, int]) -> None:
        command, peer, _ = self._held.pop(key)
        holders = self._dispatcher.controls.holders
        holders -= Counter([command])
        if command not in holders and still_valid(command, self._dispatcher.project, lambda _text: None):
            self._dispatcher.submit(command, peer)

    def _send(self, mapped: Mapped, make: Callable[[], Command | None]) -> None:
        try:
            if command := make():
                self._dispatcher.submit(command, LocalPeer(mapped.name))
        except Refusal as refusal:
            self._dispatcher.outbox.refuse(LocalPeer(mapped.name), f"the control {mapped.name}: {refusal}")
