"""What a press may be aimed at, and how near it was."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction

from beatwell.errors import Refusal, quoted
from beatwell.music.score import ANY_PITCH, Around, Score
from beatwell.time.ticks import TICKS_PER_BEAT, tick_of

Targets = Callable[[Score, float], Around]
"""Finds the targets on either side of a position."""

MISS = "miss"

_LEAD = "lead"


def grid_lines(grid_beats: float) -> Targets:
    """A grid such as 0.2 is taken as it is, since snapping it to a tick would add up over the song."""
    grid = Fraction(grid_beats).limit_denominator(TICKS_PER_BEAT)
    exact = math.isclose(grid, grid_beats, rel_tol=1e-6)
    ticks = float(grid * TICKS_PER_BEAT) if exact else max(1, tick_of(grid_beats))

    def around(_score: Score, position: float) -> Around:
        after = math.ceil(round(position / ticks, 9))
        return round((after - 1) * ticks, 6), round(after * ticks, 6)

    return around


def lead_notes(score: Score, position: float) -> Around:
    """In a track with no part of that name, every part counts."""
    found = score.around(position, _LEAD if score.has_part(_LEAD) else None, ANY_PITCH)
    if found == (None, None):
        raise Refusal("this track has no lead note to judge against; give a grid")
    return found


def notes_of(part: str, midi: int) -> Targets:
    """A difficulty may leave a lane unused. A press there is measured against the other lanes."""

    def around(score: Score, position: float) -> Around:
        for pitch in (midi, ANY_PITCH):
            if (found := score.around(position, part, pitch)) != (None, None):
                return found
        raise Refusal(f"this track has no note in the part {quoted(part)} to judge against")

    return around


def grade(error_ms: float, windows_ms: Mapping[str, float]) -> str:
    fitting = [name for name, window_ms in windows_ms.items() if abs(error_ms) <= window_ms]
    return min(fitting, key=windows_ms.__getitem__, default=MISS)
