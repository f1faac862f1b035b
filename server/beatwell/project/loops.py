"""The YAML of the loops that a performer launches, and the one-part track that each is read into."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Annotated, Literal

from beatwell.errors import Refusal
from beatwell.project.buses import MUSIC
from beatwell.project.files import File
from beatwell.project.keys import AnyCase, Entry, MissingKey, Mistake, Name, key, optional_id
from beatwell.project.notation import read_notes
from beatwell.project.note_table import NoteTable, Song, repeated_rows
from beatwell.project.song_reading import Measure
from beatwell.project.tracks import Beats, Part, Track
from beatwell.time.form import Form
from beatwell.time.meter import Meter
from beatwell.time.tempo import TempoMap
from beatwell.time.ticks import TICKS_PER_BEAT, fine_tick_of

MAX_LOOPS = 4096
MAX_LOOP_BEATS = 4096
SLOWEST_BPM, FASTEST_BPM = 20, 999

_WRITTEN_BPM = 120.0
_LEAST_GUESSED_BPM = 80
_SLICE_BEATS = 1 / 4
_SHORTEST_SLICE_BEATS, _SHORTEST_BEATS = 1 / 8, 1 / 4


class LiveLoop(Entry):
    """A recorded or written loop, which /loop/start launches on the bar."""

    id: int | None = optional_id()
    file: File | None = key("A recording, at any tempo", default=None)
    notes: str | None = key("In place of file: notes, written as for a track's part", default=None)
    sound: Name | None = key("The sound that plays its notes", default=None, names="instruments")
    beats: Beats | None = key(
        "Its length. If left out: that of its notes, or the power of two that puts its file at 80 to 160 bpm",
        default=None,
    )
    step: Beats | None = key("Beats for each note (1), or for each slice of its file (1/4)", default=None)
    bpm: float | None = key(
        "For notes: the tempo at which it starts the clock; 120 if left out",
        default=None,
        ge=SLOWEST_BPM,
        le=FASTEST_BPM,
    )
    warp: Annotated[Literal["slices", "turntable"], AnyCase] = key(
        "At another tempo, slices keep a file's pitch and a turntable bends it", default="slices"
    )
    transpose: int = key("Semitones added to its notes", default=0, ge=-24, le=24)
    gain: float = key("Its gain", default=1.0, ge=0, le=4)
    bus: Name = key("Its bus, which plays one loop at a time", default=MUSIC, names="buses")

    def __post_init__(self) -> None:
        if self.file is None and self.notes is None:
            raise MissingKey("file", "a file, or notes")
        for name in ("notes", "sound", "bpm", "transpose") if self.file else ():
            if getattr(self, name):
                raise ValueError(f"{name} should be left out, as there is a file")
        if self.beats is not None and not _SHORTEST_BEATS <= self.beats <= MAX_LOOP_BEATS:
            raise ValueError(f"beats should be from 1/4 to {MAX_LOOP_BEATS:,}; got {self.beats:g}")
        if self.file and self.step is not None and not _SHORTEST_SLICE_BEATS <= self.step <= MAX_LOOP_BEATS:
            raise ValueError(f"step should be from 1/8 to {MAX_LOOP_BEATS:,} beats; got {self.step:g}")
        if not self.file:
            Part(step=1.0 if self.step is None else self.step)

    @property
    def slice_ticks(self) -> float:
        return (self.step or _SLICE_BEATS) * TICKS_PER_BEAT

    @property
    def track(self) -> Track:
        """One lap of it, at its own tempo. It is given this when its project is loaded."""
        track: Track = vars(self)["track"]
        return track


def read_loops(loops: Mapping[str, LiveLoop], measure: Measure) -> Iterator[Mistake]:
    """Gives each loop its `track`. A file that cannot be read costs only its loop."""
    for name, loop in loops.items():
        part = Part(sound=loop.sound, notes=loop.notes, step=loop.step or 1.0, transpose=loop.transpose)
        parts = {} if loop.file else {name: part}
        track = Track(title=f"loop/{name}", file=loop.file, gain=loop.gain, bus=loop.bus, parts=parts)
        vars(loop)["track"], vars(track)["song"] = track, _song(_WRITTEN_BPM, 1.0)
        try:
            vars(track)["song"] = _recorded(loop, measure) if loop.file else _written(name, loop, part)
        except Refusal as refusal:
            yield Mistake(("loops", name, "beats" if loop.file else "notes"), str(refusal))


def _song(bpm: float, beats: float) -> Song:
    form = Form(TempoMap.of({0: bpm}), Meter(), fine_tick_of(beats), repeats=False)
    return Song(form, NoteTable.of({}, 1))


def _recorded(loop: LiveLoop, measure: Measure) -> Song:
    assert loop.file
    try:
        if not (seconds := measure(loop.file).seconds):
            raise Refusal("it is empty")
    except Refusal as refusal:
        return replace(_song(_WRITTEN_BPM, 1.0), problem=f"{loop.file}: {refusal}")
    guess = 2.0 ** math.ceil(math.log2(_LEAST_GUESSED_BPM * seconds / 60) - 1e-4)
    beats = loop.beats or min(MAX_LOOP_BEATS, max(_SHORTEST_BEATS, guess))
    if not SLOWEST_BPM <= round(bpm := 60 * beats / seconds, 3) <= FASTEST_BPM:
        raise Refusal(
            f"{beats:g} in the {seconds:.3g} s of {loop.file} would be {bpm:,.4g} bpm; "
            f"expected {SLOWEST_BPM} to {FASTEST_BPM} bpm, such as with beats: {guess:g}"
        )
    return _song(bpm, beats)


def _written(name: str, loop: LiveLoop, part: Part) -> Song:
    """A loop has no meter of its own, so its bar lines are only for the eye."""
    phrase = read_notes((loop.notes or "").replace("|", " "), part.step, Meter())
    song = _song(loop.bpm or _WRITTEN_BPM, loop.beats or phrase.steps * part.step)
    end_tick = math.ceil(song.form.end_tick)
    return replace(song, notes=NoteTable.of({name: repeated_rows(phrase, part.step, end_tick, 0)}, end_tick))
