"""What queries return."""

from dataclasses import dataclass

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
    """A press against its nearest target. Late is positive; the grade is perfect, good, ok or miss."""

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
class Track:
    """`zones` gives the terrain that begins at each beat of the track's own plan."""

    id: int
    bpm: float
    bars: int
    root_midi: int
    easiest: float
    hardest: float
    name: str
    zones: dict[float, str]


@dataclass(frozen=True, slots=True)
class TrackMap:
    """Each tempo, and each meter as (upper, lower), by the beat that it begins on. Each section's beat."""

    tempos: dict[float, float]
    meters: dict[float, tuple[int, int]]
    sections: dict[str, float]
    end_beat: float


@dataclass(frozen=True, slots=True)
class Identity:
    """`instance` is different for each server process."""

    instance: int
    version: str
