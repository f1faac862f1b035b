"""What queries return."""

from dataclasses import dataclass, field

from .clock import State


@dataclass(frozen=True, slots=True)
class Position:
    """Where the music is. `bpm` includes the speed, and `run` changes at each start, seek and stop."""

    beat: float
    bpm: float
    state: State
    run: int


@dataclass(frozen=True, slots=True)
class Judgement:
    """A press against its target. Late is positive; the grade is perfect, good, ok or miss."""

    beat: float
    error_ms: float
    grade: str


@dataclass(frozen=True, slots=True)
class Note:
    beat: float
    midi: int
    length_beats: float
    part: str


@dataclass(frozen=True, slots=True)
class Part:
    """One difficulty of a chart. `level` is the chart's own rating, or 0."""

    level: int
    lanes: int
    notes: int
    name: str


@dataclass(frozen=True, slots=True)
class Track:
    """`zones` gives the terrain that begins at each beat of the track's own plan.

    The fields after it are those of a track with a chart. Their seconds are places in its recording.
    """

    id: int
    bpm: float
    bars: int
    root_midi: int
    easiest: float
    hardest: float
    name: str
    zones: dict[float, str]
    seconds: float = 0.0
    offset_seconds: float = 0.0
    preview_seconds: float = 0.0
    preview_beat: float = 0.0
    title: str = ""
    artist: str = ""
    parts: tuple[Part, ...] = ()


@dataclass(frozen=True, slots=True)
class TrackMap:
    """Each tempo, and each meter as (upper, lower), by the beat that it begins on. Each section's beat."""

    tempos: dict[float, float]
    meters: dict[float, tuple[int, int]]
    sections: dict[str, float]
    end_beat: float
    stops: dict[float, float] = field(default_factory=dict)
    """The seconds for which each of these beats stands still."""


@dataclass(frozen=True, slots=True)
class Identity:
    """`instance` is different for each server process."""

    instance: int
    version: str
