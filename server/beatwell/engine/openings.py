"""What the clock is started with."""

from copy import copy
from typing import NamedTuple

from beatwell.engine.stem_files import StemFiles
from beatwell.music.score import Score
from beatwell.time.form import Form
from beatwell.time.tempo import TempoMap


class Opening(NamedTuple):
    """A start that has been checked, so that making it cannot be refused."""

    track_name: str | None
    """None for a clock that runs only for loops."""
    score: Score
    tick: float
    speed: float = 1.0
    is_ready: bool = True
    wanted_speed: float = 1.0
    """What was asked for, before the track's range of speeds."""
    follows_on: bool = False
    """It keeps a pause, and if the old track is at its end, that track's last notes ring out."""

    @classmethod
    def of_track(cls, name: str, score: Score, tick: float, speed: float, files: StemFiles) -> "Opening":
        allowed = allowed_speed(score, speed)
        return cls(name, score, tick, allowed, files.is_ready(score, allowed, tick), speed)

    @classmethod
    def of_loops(cls, silence: Score, before: Form, tick: float, bpm: float) -> "Opening":
        """A clock with no track, which goes on from that tick in the meter that it had before."""
        score, meter = copy(silence), before.meter
        score.form = Form(TempoMap.of({0: bpm}), meter, meter.bar_at(tick).ticks, repeats=True)
        return cls(None, score, tick, follows_on=True)


def allowed_speed(score: Score, speed: float) -> float:
    slowest, fastest = score.speeds
    return max(slowest, min(fastest, speed))
