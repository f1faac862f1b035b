"""One MIDI controller: its messages as commands, and the notes that it holds."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from beatwell.commands.areas.live import PlayNote
from beatwell.commands.command import Command, Context
from beatwell.commands.peer import LocalPeer
from beatwell.commands.reading import still_valid
from beatwell.errors import Refusal
from beatwell.project.controls import Source
from beatwell.project.model import Project
from beatwell.server.controls import Mapped
from beatwell.server.midi.schedule import CONTROL_CHANGE, NOTE_OFF, NOTE_ON, PROGRAM_CHANGE
from beatwell.server.server import Server

_SUSTAIN, _ALL_SOUND_OFF, _RESET_CONTROLLERS = 64, 120, 121
_ALL_NOTES_OFF = range(123, 128)
"""The four changes of mode, Omni Off to Poly, end notes as All Notes Off does."""
_PEDAL_DOWN = 64


class _Held(NamedTuple):
    """Its release is settled when it is struck, so an edit of the controls cannot leave it stuck."""

    release: Command
    peer: LocalPeer
    project: Project
    is_key_down: bool = True


class Controller:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._held: dict[tuple[int, int], _Held] = {}
        """By channel and note."""
        self._sustained_channels: set[int] = set()

    def receive(self, message: Sequence[int]) -> None:
        kind = message[0] & 0xF0 if message else 0
        if len(message) != (2 if kind == PROGRAM_CHANGE else 3) or max(message[1:]) > 127:
            return
        channel, number, value = (message[0] & 0x0F) + 1, message[1], message[-1]
        if kind == PROGRAM_CHANGE:
            self._choose_program(channel, number)
        elif kind == CONTROL_CHANGE:
            self._change(channel, number, value)
        elif kind == NOTE_ON and value:
            self._strike(channel, number, value)
        elif kind in (NOTE_ON, NOTE_OFF) and (channel, number) in self._held:
            self._lift_key((channel, number))

    def unplug(self) -> None:
        self._sustained_channels.clear()
        for key in list(self._held):
            self._release(key)

    def _change(self, channel: int, number: int, value: int) -> None:
        controls = self._server.controls
        if number == _SUSTAIN and value < _PEDAL_DOWN:  # even if an edit has just mapped it
            self._lift_pedal(channel)
        if mapped := controls.by_source.get(source := Source("cc", channel, number)):
            assert mapped.binding
            mapped.channel = channel
            self._send(mapped, lambda: controls.take(mapped, value, LocalPeer(mapped.name)))
            if not (mapped.control.relative or mapped.control.toggle or mapped.binding.is_button):
                controls.hints.notice_value(source, value)
        elif number == _SUSTAIN:
            if value >= _PEDAL_DOWN:
                self._sustained_channels.add(channel)
        elif number == _RESET_CONTROLLERS:
            self._lift_pedal(channel)
        elif number == _ALL_SOUND_OFF or number in _ALL_NOTES_OFF:
            for key in [key for key in self._held if key[0] == channel]:
                (self._release if number == _ALL_SOUND_OFF else self._lift_key)(key)
        else:
            controls.hints.show_unmapped([source])
            controls.hints.notice_value(source, value)

    def _choose_program(self, channel: int, program: int) -> None:
        controls = self._server.controls
        if mapped := controls.by_source.get(source := Source("program", channel, program)):
            self._send(mapped, lambda: controls.strike(mapped, 1.0))
        else:
            controls.hints.show_unmapped([source])

    def _strike(self, channel: int, note: int, velocity: int) -> None:
        controls, key = self._server.controls, (channel, note)
        if key in self._held:
            self._release(key)
        if (mapped := controls.by_source.get(source := Source("note", channel, note))) is None:
            controls.hints.show_unmapped([source])
            return
        mapped.channel = channel
        control, binding, peer = mapped.control, mapped.binding, LocalPeer(mapped.name)
        if binding is None:
            midi = note if control.keys else self._server.project.sounds[control.sound].note
            if 0 <= (midi := float(midi + control.transpose)) <= 127:
                self._hold(key, PlayNote(control.sound, midi, 0.0), peer)
                self._server.dispatcher.submit([PlayNote(control.sound, midi, float(velocity))], peer)
            return
        share = 1.0 if binding.is_switch else binding.share_of(note if control.keys else velocity)
        if release := binding.release(share):
            self._hold(key, release, peer)
        self._send(mapped, lambda: controls.strike(mapped, share))

    def _hold(self, key: tuple[int, int], release: Command, peer: LocalPeer) -> None:
        self._held[key] = _Held(release, peer, self._server.project)
        self._server.controls.holders[release] += 1

    def _lift_key(self, key: tuple[int, int]) -> None:
        held = self._held[key]
        if key[0] in self._sustained_channels and isinstance(held.release.innermost, PlayNote):
            self._held[key] = held._replace(is_key_down=False)
        else:
            self._release(key)

    def _lift_pedal(self, channel: int) -> None:
        self._sustained_channels.discard(channel)
        for key in [key for key, held in self._held.items() if key[0] == channel and not held.is_key_down]:
            self._release(key)

    def _release(self, key: tuple[int, int]) -> None:
        command, peer, project, _ = self._held.pop(key)
        holders = self._server.controls.holders
        holders -= Counter([command])
        quietly = Context(self._server.conductor, lambda _text: None)
        if command not in holders and still_valid(command, project, quietly):
            self._server.dispatcher.submit([command], peer)

    def _send(self, mapped: Mapped, make: Callable[[], Command | None]) -> None:
        try:
            if command := make():
                self._server.dispatcher.submit([command], LocalPeer(mapped.name))
        except Refusal as refusal:
            self._server.outbox.refuse(LocalPeer(mapped.name), f"the control {mapped.name}: {refusal}")
