"""Reads a Standard MIDI File of type 0 or 1: its notes, tempos, meters and markers.

The libraries for this either refuse files that the format allows, or lose notes from them without a word.
"""

import struct
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple

from beatwell.errors import Refusal
from beatwell.time.meter import Signature

MAX_FILE_BYTES = 16 * 1024 * 1024
MAX_NOTES = 500_000
MAX_OTHER_EVENTS = 500_000
"""Of those that are read: tempos, meters, texts and the pedal."""
DRUM_CHANNEL = 9
"""Channel 10, counted from 0."""

_NOTE_OFF, _NOTE_ON, _KEY_PRESSURE, _CONTROL, _PROGRAM, _BEND = 0x80, 0x90, 0xA0, 0xB0, 0xC0, 0xE0
_SYSTEM, _SYSEX, _ESCAPE, _META = 0xF0, 0xF0, 0xF7, 0xFF
_SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}
_TEXT, _TRACK_NAME, _MARKER, _PORT, _END_OF_TRACK, _TEMPO, _METER = 0x01, 0x03, 0x06, 0x21, 0x2F, 0x51, 0x58
_READ_METAS = {_TEXT, _TRACK_NAME, _MARKER, _PORT, _TEMPO, _METER}
_SUSTAIN, _ALL_SOUND_OFF, _RESET_CONTROLLERS, _ALL_NOTES_OFF = 64, 120, 121, 123
_READ_CONTROLS = {_SUSTAIN, _ALL_SOUND_OFF, _RESET_CONTROLLERS, _ALL_NOTES_OFF}


class MidiNote(NamedTuple):
    beat: float
    beats: float
    key: int
    velocity: int
    channel: int


@dataclass
class MidiFile:
    """Times are in quarter notes. Each list is in order of time."""

    parts: list[tuple[str, str, list[MidiNote]]] = field(default_factory=list)
    """For each track with notes: the name that it has, the one to use without that, and the notes."""
    tempos: list[tuple[float, float]] = field(default_factory=list)
    meters: list[tuple[float, Signature]] = field(default_factory=list)
    markers: list[tuple[float, str]] = field(default_factory=list)
    texts: list[tuple[float, str]] = field(default_factory=list)
    end_beat: float = 0.0


class _Event(NamedTuple):
    pulse: int
    status: int
    kind: int
    """A channel message's first data byte, or a meta event's type."""
    value: int
    data: bytes


def read_midi(content: bytes) -> MidiFile:
    if not content.startswith(b"MThd") or len(content) < 14:
        raise Refusal("it is not a MIDI file, which begins with MThd; export a Standard MIDI File")
    header_bytes, kind, track_count, pulses_per_beat = struct.unpack_from(">IHHH", content, 4)
    if kind > 1:
        raise Refusal(f"it is of type {kind}; export type 0 or 1")
    if not 0 < pulses_per_beat < 0x8000:
        raise Refusal("it counts time in SMPTE frames, or not at all; export it in beats")
    reader = _EventReader()
    for number, chunk in enumerate(_track_chunks(content, 8 + header_bytes, track_count), 1):
        try:
            reader.read_track(chunk)
        except IndexError:
            raise Refusal(f"track {number} ends in the middle of an event") from None
        except Refusal as refusal:
            raise Refusal(f"track {number}: {refusal}") from None
        reader.check_limits()
    tracks = [list(map(_Event._make, track)) for track in reader.tracks]
    file = MidiFile(end_beat=reader.end_pulse / pulses_per_beat)
    _add_map(file, tracks, pulses_per_beat)
    notes_by_track = _notes(tracks, pulses_per_beat, reader.end_pulse)
    if kind == 0:
        by_channel = defaultdict(list)
        for note in sorted(note for notes in notes_by_track for note in notes):
            by_channel[note.channel].append(note)
        file.parts = [("", f"channel-{channel + 1}", notes) for channel, notes in sorted(by_channel.items())]
        return file
    for number, (track, notes) in enumerate(zip(tracks, notes_by_track, strict=True), 1):
        if notes:
            name = next((_text(e.data) for e in track if e.status == _META and e.kind == _TRACK_NAME), "")
            file.parts.append((name, f"track-{number}", sorted(notes)))
    return file


def _track_chunks(content: bytes, at: int, count: int) -> Iterator[bytes]:
    """Chunks of other kinds are skipped, and so is all that follows the tracks which the header counts."""
    found = 0
    while at + 8 <= len(content) and (found < count or not count):
        name, size = struct.unpack_from(">4sI", content, at)
        at += 8 + size
        if name == b"MTrk":
            found += 1
            if at > len(content):
                raise Refusal(f"it is cut short: track {found} lacks its last {at - len(content):,} bytes")
            yield content[at - size : at]
    if found < count:
        raise Refusal(f"it is cut short or damaged: its header says {count} tracks, and it holds {found}")


def _number(chunk: bytes, at: int) -> tuple[int, int]:
    """A variable-length number, and the position after it."""
    value = 0
    for position in range(at, at + 4):
        value = value << 7 | chunk[position] & 0x7F
        if chunk[position] < 0x80:
            return value, position + 1
    raise Refusal(f"a number at byte {at} is longer than four bytes")


class _EventReader:
    """Keeps the events that matter, as plain tuples of an `_Event`'s fields, and stops early at a limit."""

    def __init__(self) -> None:
        self.tracks: list[list[tuple[int, int, int, int, bytes]]] = []
        self.end_pulse = 0
        self._notes_left, self._ends_left, self._others_left = MAX_NOTES, 3 * MAX_NOTES, MAX_OTHER_EVENTS

    def check_limits(self) -> None:
        if self._notes_left < 0 or self._ends_left < 0:
            raise Refusal(f"it has more than the limit of {MAX_NOTES:,} notes")
        if self._others_left < 0:
            raise Refusal(
                f"it has more than the limit of {MAX_OTHER_EVENTS:,} tempos, markers and pedal changes"
            )

    def read_track(self, chunk: bytes) -> None:
        """Running status holds across meta events and SysEx, as some programs write it so."""
        self.tracks.append(events := [])
        notes, ends, others = self._notes_left, self._ends_left, self._others_left
        at = pulse = running = 0
        end = len(chunk)
        while at < end and notes >= 0 and ends >= 0 and others >= 0:
            if (delta := chunk[at]) < 0x80:
                at += 1
            else:
                delta, at = _number(chunk, at)
            pulse += delta
            if (status := chunk[at]) >= 0x80:
                at += 1
            elif not (status := running):
                raise Refusal(f"byte {at} is data that follows no status")
            if status < _SYSTEM:
                running, first = status, chunk[at]
                size = 1 if _PROGRAM <= status < _BEND else 2
                if (first | (last := chunk[at + size - 1])) >= 0x80:
                    raise Refusal(f"the message at byte {at} is incomplete")
                at += size
                if status < _KEY_PRESSURE:
                    events.append((pulse, status, first, last, b""))
                    if status >= _NOTE_ON and last:
                        notes -= 1
                    else:
                        ends -= 1
                elif first in _READ_CONTROLS and status & 0xF0 == _CONTROL:
                    events.append((pulse, status, first, last, b""))
                    others -= 1
            elif status in (_META, _SYSEX, _ESCAPE):
                kind = chunk[at]
                size, at = _number(chunk, at + (status == _META))
                if (at := at + size) > end:
                    raise IndexError
                if status == _META and kind in _READ_METAS:
                    events.append((pulse, status, kind, 0, chunk[at - size : at]))
                    others -= 1
                elif status == _META and kind == _END_OF_TRACK and not chunk[at:].strip(b"\0"):
                    break
            else:
                at += _SYSTEM_DATA_BYTES.get(status, 0)
        self.end_pulse = max(self.end_pulse, pulse)
        self._notes_left, self._ends_left, self._others_left = notes, ends, others


def _text(data: bytes) -> str:
    """The format names no encoding. What is not UTF-8 is replaced, and still makes a usable name."""
    return data.decode("utf-8-sig", "replace")


def _add_map(file: MidiFile, tracks: list[list[_Event]], pulses_per_beat: int) -> None:
    metas = (event for track in tracks for event in track if event.status == _META)
    for pulse, _, kind, _, data in sorted(metas, key=itemgetter(0)):
        beat = pulse / pulses_per_beat
        if kind == _TEMPO:
            if len(data) < 3 or not (microseconds := int.from_bytes(data[:3])):
                raise Refusal(f"the tempo at beat {beat:g} is empty")
            file.tempos.append((beat, 60e6 / microseconds))
        elif kind == _METER:
            if len(data) < 2 or not data[0] or data[1] > 7:
                raise Refusal(f"the meter at beat {beat:g} is not a possible one")
            file.meters.append((beat, Signature(data[0], 2 ** data[1])))
        elif kind == _MARKER:
            file.markers.append((beat, _text(data)))
        elif kind == _TEXT:
            file.texts.append((beat, _text(data)))


class _Key(NamedTuple):
    """A note that has begun."""

    track: int
    key: int
    pulse: int
    velocity: int


class _Channel:
    """One channel of one port. Its pedal holds the notes of every track that plays on it."""

    def __init__(self, number: int, notes: list[list[MidiNote]], pulses_per_beat: int) -> None:
        self._number, self._notes, self._pulses_per_beat = number, notes, pulses_per_beat
        self._down: dict[tuple[int, int], deque[_Key]] = defaultdict(deque)
        self._sustained: dict[tuple[int, int], list[_Key]] = defaultdict(list)
        self._is_pedalled = False

    def take(self, track: int, event: _Event) -> None:
        pulse, status, first, value, _ = event
        message = status & 0xF0
        if message == _NOTE_ON and value:
            self._end(self._sustained.pop((track, first), []), pulse)
            self._down[track, first].append(_Key(track, first, pulse, value))
        elif message in (_NOTE_ON, _NOTE_OFF) and self._down[track, first]:
            self._lift(self._down[track, first].popleft(), pulse)
        elif message == _CONTROL and first in (_SUSTAIN, _RESET_CONTROLLERS):
            self._pedal(first == _SUSTAIN and value >= 64, pulse)
        elif message == _CONTROL and first in (_ALL_NOTES_OFF, _ALL_SOUND_OFF):
            for keys in self._down.values():
                while keys and keys[0].pulse < pulse:
                    self._lift(keys.popleft(), pulse)

    def finish(self, pulse: int) -> None:
        self._pedal(False, pulse)
        self._end([key for keys in self._down.values() for key in keys], pulse)

    def _lift(self, key: _Key, pulse: int) -> None:
        if self._is_pedalled:
            self._sustained[key.track, key.key].append(key)
        else:
            self._end([key], pulse)

    def _pedal(self, is_down: bool, pulse: int) -> None:
        self._is_pedalled = is_down
        if not is_down:
            self._end([key for keys in self._sustained.values() for key in keys], pulse)
            self._sustained.clear()

    def _end(self, keys: list[_Key], pulse: int) -> None:
        for track, key, start, velocity in keys:
            beat, beats = start / self._pulses_per_beat, (pulse - start) / self._pulses_per_beat
            self._notes[track].append(MidiNote(beat, beats, key, velocity, self._number))


def _notes(tracks: list[list[_Event]], pulses_per_beat: int, end_pulse: int) -> list[list[MidiNote]]:
    """For each track. A note that is never ended lasts to the end of the file."""
    notes: list[list[MidiNote]] = [[] for _ in tracks]
    channels: dict[tuple[bytes, int], _Channel] = {}
    ports = [
        next((e.data for e in track if e.status == _META and e.kind == _PORT), b"\0") for track in tracks
    ]
    merged = sorted(((e.pulse, n, e) for n, track in enumerate(tracks) for e in track), key=itemgetter(0))
    for _, track, event in merged:
        if event.status < _SYSTEM:
            if (address := (ports[track], event.status & 0x0F)) not in channels:
                channels[address] = _Channel(address[1], notes, pulses_per_beat)
            channels[address].take(track, event)
    for channel in channels.values():
        channel.finish(end_pulse)
    return notes
