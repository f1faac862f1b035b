"""Beats against frames, at one tempo."""

import math
from dataclasses import dataclass

TICKS_PER_BEAT = 96
BEATS_PER_BAR = 4
TICKS_PER_BAR = TICKS_PER_BEAT * BEATS_PER_BAR
TICKS_PER_STEP = TICKS_PER_BEAT // 4


def tick_of(beat: float) -> int:
    return round(beat * TICKS_PER_BEAT)


def round_up(tick: int, grid: int) -> int:
    return -(-tick // grid) * grid


@dataclass(frozen=True, slots=True)
class Timeline:
    """A tempo change, a pause or a seek makes a new one."""

    origin_tick: float
    origin_frame: int
    frames_per_tick: float
    first_tick: int
    """Earlier ticks sounded on an earlier timeline, or were jumped over."""

    def frame_at(self, tick: int) -> int:
        # Always from the origin: adding up step lengths would drift.
        return self.origin_frame + round((tick - self.origin_tick) * self.frames_per_tick)

    def position_at(self, frame: float) -> float:
        """In ticks."""
        return self.origin_tick + (frame - self.origin_frame) / self.frames_per_tick

    def tick_from(self, frame: int) -> int:
        """The first tick that falls on or after a frame, by the same rounding as `frame_at`."""
        tick = max(self.first_tick, math.floor(self.position_at(frame)))
        return tick if self.frame_at(tick) >= frame else tick + 1

    def continued(self, at_frame: int, from_frame: int, frames_per_tick: float) -> "Timeline":
        """Goes on, at `from_frame`, from where this one is at `at_frame`. No tick is lost or doubled."""
        tick = self.tick_from(at_frame)
        position = float(tick) if self.frame_at(tick) == at_frame else self.position_at(at_frame)
        return Timeline(position, from_frame, frames_per_tick, tick)
