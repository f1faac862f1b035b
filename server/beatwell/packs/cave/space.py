"""Position as pan and gain, and walls as echoes. Distances are in tiles."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from beatwell.packs.cave.sections import Distance, Ping

_FLOAT32_SLACK = 1e-5
_ECHO_PITCH_STEPS = 20
"""In a semitone: too fine to hear, and coarse enough for echoes to share clips."""


Offset = tuple[float, float]
"""From the player: to the right, and ahead."""


class Wall(NamedTuple):
    distance: float
    pan: float | None = None
    offset: Offset | None = None


class Echo(NamedTuple):
    delay_seconds: float
    hz: float
    level: float
    wall: Wall

    def semitones_from(self, hz: float) -> float:
        return round(12 * math.log2(self.hz / hz) * _ECHO_PITCH_STEPS) / _ECHO_PITCH_STEPS


def gain_and_pan(dx: float, dy: float, rules: Distance) -> tuple[float, float]:
    nearness = max(0.0, 1 - math.hypot(dx, dy) / rules.silent_tiles)
    return nearness**rules.curve, max(-1.0, min(1.0, dx / rules.pan_tiles))


def wall_at(dx: float, dy: float) -> Wall:
    distance = math.hypot(dx, dy)
    return Wall(distance, dx / distance if distance else 0.0, (dx, dy))


def echoes(walls: Iterable[Wall], rules: Ping) -> list[Echo]:
    """Of the nearest walls that are far enough apart to be heard separately."""
    found: list[Echo] = []
    last = -math.inf
    for wall in sorted(walls, key=lambda wall: (wall.distance, wall.pan or 0.0, wall.offset or ())):
        distance = wall.distance
        if len(found) == rules.echoes or distance > rules.silent_tiles:
            break
        if distance - last >= rules.apart_tiles - _FLOAT32_SLACK:
            last = distance
            hz = max(rules.least_hz, rules.hz - rules.hz_per_tile * distance)
            level = min(rules.most_level, rules.level / (1 + rules.falloff * distance))
            found.append(Echo(distance / rules.tiles_per_second, hz, level, wall))
    return found
