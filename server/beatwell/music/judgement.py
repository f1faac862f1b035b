"""How near a press was to the beat."""

from collections.abc import Mapping

from beatwell.clock.timeline import TICKS_PER_BAR
from beatwell.errors import Refusal
from beatwell.music.arrangement import Arrangement
from beatwell.music.course import Course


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
