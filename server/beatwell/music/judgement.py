"""How near a press was to the beat."""

import math
from collections.abc import Mapping
from fractions import Fraction

from beatwell.errors import Refusal
from beatwell.music.arrangement import Arrangement
from beatwell.music.course import Course
from beatwell.time.timeline import TICKS_PER_BAR, TICKS_PER_BEAT, tick_of


def nearest_grid_tick(grid_beats: float, position: float) -> float:
    """A grid such as 0.2 is taken as it is, since snapping it to a tick would add up over the song."""
    grid = Fraction(grid_beats).limit_denominator(TICKS_PER_BEAT)
    exact = math.isclose(grid, grid_beats, rel_tol=1e-6)
    ticks = float(grid * TICKS_PER_BEAT) if exact else max(1, tick_of(grid_beats))
    return round(round(position / ticks) * ticks, 6)


def nearest_lead_tick(arrangement: Arrangement, course: Course, position: float) -> int:
    around = max(0, round(position))
    for reach in (TICKS_PER_BAR // 2, 4 * TICKS_PER_BAR):
        notes = arrangement.notes(course, around - reach, around + reach + 1)
        if ticks := [note.tick for note in notes if note.part == "lead"]:
            return min(ticks, key=lambda tick: abs(tick - position))
    raise Refusal("this track has no lead note to judge against; give a grid")


def grade(error_ms: float, windows_ms: Mapping[str, float]) -> str:
    fitting = [name for name, window_ms in windows_ms.items() if abs(error_ms) <= window_ms]
    return min(fitting, key=windows_ms.__getitem__, default="miss")
