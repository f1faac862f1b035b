"""All the written notes of a track, in order of time, as one array that is quick to search and to pickle."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beatwell.errors import Refusal
from beatwell.project.midi import DRUM_CHANNEL, MAX_NOTES, MidiNote
from beatwell.project.notation import Phrase
from beatwell.time.form import Form
from beatwell.time.ticks import FINE_TICK, TICKS_PER_BEAT

MAX_NOTES_IN_A_BEAT = 4096
FULL_VELOCITY = 127

_ROW = np.dtype(
    [("tick", "f8"), ("ticks", "f8"), ("part", "i2"), ("midi", "i2"), ("velocity", "u1"), ("is_drum", "?")]
)

Rows = NDArray[np.void]


def _fine(beats: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.round(beats * (TICKS_PER_BEAT / FINE_TICK)) * FINE_TICK


def _check_count(notes: int) -> None:
    if notes > MAX_NOTES:
        raise Refusal(f"the track would have {notes:,} notes, and the limit is {MAX_NOTES:,}")


def midi_rows(notes: Sequence[MidiNote]) -> Rows:
    beat, beats, key, velocity, channel = np.array(notes, np.float64).T
    rows = np.zeros(len(notes), _ROW)
    rows["tick"], rows["ticks"] = _fine(beat), np.maximum(_fine(beats), FINE_TICK)
    rows["midi"], rows["velocity"], rows["is_drum"] = key, velocity, channel == DRUM_CHANNEL
    return rows


def lane_rows(notes: Sequence[tuple[float, float, int]]) -> Rows:
    """From the beat, length and lane of each. A lane has one note at a time, and is no pitch."""
    beat, beats, lane = np.fromiter(chain.from_iterable(notes), np.float64).reshape(-1, 3).T
    rows = np.zeros(len(notes), _ROW)
    rows["tick"], rows["ticks"] = _fine(beat), _fine(beat + beats) - _fine(beat)
    rows["midi"], rows["velocity"], rows["is_drum"] = lane, FULL_VELOCITY, True
    rows = rows[np.lexsort((-rows["ticks"], rows["midi"], rows["tick"]))]
    is_repeat = (np.diff(rows["tick"], prepend=-np.inf) == 0) & (np.diff(rows["midi"], prepend=-1) == 0)
    return np.delete(rows, is_repeat)


def repeated_rows(phrase: Phrase, step_beats: float, end_tick: int, other_notes: int) -> Rows:
    """The phrase over and over, up to the track's end."""
    if not phrase.notes:
        return np.zeros(0, _ROW)
    laps = math.ceil(round(end_tick / TICKS_PER_BEAT / (phrase.steps * step_beats), 9))
    _check_count(other_notes + laps * len(phrase.notes))
    step, steps, midi = np.array(phrase.notes, np.float64).T
    starts = (np.arange(laps)[:, None] * phrase.steps + step).ravel()
    rows = np.zeros(len(starts), _ROW)
    rows["tick"], rows["midi"] = _fine(starts * step_beats), np.tile(midi, laps)
    rows["ticks"] = _fine((starts + np.tile(steps, laps)) * step_beats) - rows["tick"]
    rows["velocity"] = FULL_VELOCITY
    return rows


@dataclass(frozen=True)
class NoteTable:
    """A row's `part` is an index into `parts`, and its `midi` may be a `HIT` or a `SOFT_HIT`."""

    parts: tuple[str, ...]
    digest: bytes
    rows: Rows = field(compare=False)
    ticks: NDArray[np.float64] = field(compare=False)
    """The rows' ticks again, in one piece, which a binary search needs."""

    @classmethod
    def of(cls, rows_by_part: Mapping[str, Rows], end_tick: int) -> "NoteTable":
        for index, rows in enumerate(rows_by_part.values()):
            rows["part"] = index
        rows = np.concatenate([np.zeros(0, _ROW), *rows_by_part.values()])
        rows = rows[rows["tick"] < end_tick]
        _check_count(len(rows))
        rows = rows[np.argsort(rows["tick"], kind="stable")]
        rows["ticks"] = np.minimum(rows["ticks"], end_tick - rows["tick"])
        ticks = rows["tick"].copy()
        spans = ticks[MAX_NOTES_IN_A_BEAT:] - ticks[:-MAX_NOTES_IN_A_BEAT]
        if len(crowded := np.flatnonzero(spans < TICKS_PER_BEAT)):
            beat = ticks[crowded[0]] / TICKS_PER_BEAT
            raise Refusal(f"the beat from {beat:g} has more than the limit of {MAX_NOTES_IN_A_BEAT:,} notes")
        return cls(tuple(rows_by_part), sha256(rows.tobytes()).digest(), rows, ticks)

    def index_from(self, tick: float) -> int:
        """Of the first note on or after a tick."""
        return int(self.ticks.searchsorted(tick))


class ListedPart(NamedTuple):
    level: int
    lanes: int
    notes: int
    name: str


class Listing(NamedTuple):
    """What a song list shows of a track that has a chart. Its times are in its recording."""

    title: str
    artist: str
    bpm: float
    bars: int
    seconds: float
    offset_seconds: float
    preview_seconds: float
    preview_beat: float
    parts: tuple[ListedPart, ...]
    left_out: tuple[str, ...]
    """The difficulties that cannot be played, each with the cause."""


@dataclass(frozen=True)
class Song:
    form: Form
    notes: NoteTable
    stems: tuple[str, ...] = ()
    problem: str = ""
    """The name of a file that cannot be read, and the cause. The track cannot then be played."""
    listing: Listing | None = None

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.stems, *self.notes.parts)))
