"""The one interface between a track of any kind and the transport, /chart and /hit."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from beatwell.project.files import ProjectFile
from beatwell.project.model import Project
from beatwell.project.tracks import Track
from beatwell.renderer.ops import Curve
from beatwell.time.form import Form, Loop
from beatwell.time.meter import Meter
from beatwell.time.tempo import TempoMap
from beatwell.time.ticks import TICKS_PER_BEAT, Now, round_up

ANY_PITCH = -1
SLOWEST, FASTEST = 0.25, 4.0

Around = tuple[float | None, float | None]
"""The last tick before a position, and the first on or after it."""


class Note(NamedTuple):
    tick: float
    ticks: float
    part: str
    """Empty for a sound that is in the music but not in its chart, such as the count-in."""
    sound: str
    """Empty for a note that is only in the chart."""
    midi: int = 0
    semitones: float = 0.0
    gain: float = 1.0
    pan: float = 0.0
    control: str = ""
    """A control that cues move, and that the note follows for as long as it lasts."""
    control_gain: float = 1.0
    """What the cue in force sets that control to. A note of fixed length keeps this gain."""


class Stem(NamedTuple):
    """A recording that lasts the whole track. The track says where beat 0 falls in it."""

    part: str
    file: ProjectFile
    gain: float = 1.0
    control: str = ""
    """A control that cues move, and that scales the stem."""
    loops: bool = False
    """It is a launched loop's, which one voice reads round and round."""


class CueRamp(NamedTuple):
    control: str
    value: float
    curve: Curve = "linear"


class Cue(NamedTuple):
    """How the mix stands from some tick on."""

    ramps: tuple[CueRamp, ...] = ()
    seconds: float = 0.0
    kind: str = ""
    name: str = ""
    """If given, subscribers get /event/KIND with this name at a start, and whenever it changes."""


class Score:
    """A value: its answers depend only on their arguments. This base is the silence of a stopped transport.

    A span runs from `start` up to but not including `end`.
    """

    track: Track | None = None
    form = Form(TempoMap.of({0: 120}), Meter(), 4 * TICKS_PER_BEAT, repeats=True)
    stems: tuple[Stem, ...] = ()
    speeds = (SLOWEST, FASTEST)
    """The slowest and the fastest speed at which it can be played."""

    def notes(self, start: float, end: float) -> list[Note]:
        """The notes that begin in the span, in order."""
        return []

    def sustained(self, tick: float) -> list[Note]:
        """The notes that began before a tick, and last past it."""
        return []

    def has_part(self, part: str) -> bool:
        return False

    def around(self, position: float, part: str | None, midi: int) -> Around:
        """The notes of a part, or of any, on either side of a position."""
        return None, None

    def cue_ticks(self, start: float, end: float) -> list[int]:
        """Where in the span the cue may change, in order."""
        return []

    def cue_at(self, tick: int) -> Cue:
        return Cue()

    # A score that a game changes as it plays says here what becomes of those changes.

    def after_seek(self, now: Now) -> "Score":
        return self

    def after_loop(self, loop: Loop) -> "Score":
        return self

    def after_stop(self, now: Now) -> "Score":
        return Score()

    def after_edit(self, now: Now, edited: "Score") -> "Score":
        """`edited` is the same track, made afresh from the project as it was saved."""
        return edited


ScoreOf = Callable[[Project, str | None], Score]
"""Makes the score of the track with that name, or of no track. Refuses an unknown name."""


def count_in(sound: str, start: float, end: float) -> Iterator[Note]:
    """A click on each negative beat of the span."""
    for tick in range(round_up(start, TICKS_PER_BEAT), round_up(min(end, 0), 1), TICKS_PER_BEAT):
        yield Note(tick, TICKS_PER_BEAT // 4, "", sound)


def closest(ticks: Iterable[float | None], position: float) -> Around:
    known = [tick for tick in ticks if tick is not None]
    return (
        max((tick for tick in known if tick < position), default=None),
        min((tick for tick in known if tick >= position), default=None),
    )
