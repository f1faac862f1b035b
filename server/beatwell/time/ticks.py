"""Musical time. A beat is a quarter note.

Commands, bar lines, sections and loops fall on whole ticks. Notes and tempo changes may lie between them, on
a fine grid whose values are exact in a float.
"""

from typing import NamedTuple

TICKS_PER_BEAT = 96
FINE_TICK = 1 / 1024


class Now(NamedTuple):
    tick: int
    """The first whole tick that has not sounded."""
    is_exact: bool
    """The present frame is that tick's own, so the commands that waited for it have run."""

    @property
    def sounding_tick(self) -> int:
        return self.tick if self.is_exact else self.tick - 1


def tick_of(beat: float) -> int:
    return round(beat * TICKS_PER_BEAT)


def fine_tick_of(beat: float) -> float:
    return round(beat * TICKS_PER_BEAT / FINE_TICK) * FINE_TICK


def round_up(tick: float, grid: int) -> int:
    return int(-(-tick // grid) * grid)
