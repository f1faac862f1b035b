"""Where in its clip a sound has got to."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np


class Cursor:
    """A position that moves at a rate, which may be ramping. It mirrors that of the core's voice."""

    __slots__ = ("_frame", "_from_rate", "_position", "_ramp_frames", "rate")

    def __init__(self, frame: int, position: float, rate: float) -> None:
        self._frame, self._position = frame, position
        self._ramp_frames = 0
        self._from_rate = self.rate = rate
        """The rate once the ramp is over."""

    @property
    def state(self) -> Sequence[float]:
        """All of it, for a row of a table."""
        return self._frame, self._position, self._from_rate, self.rate, self._ramp_frames

    @state.setter
    def state(self, state: Sequence[float]) -> None:
        frame, self._position, self._from_rate, self.rate, ramp_frames = state
        self._frame, self._ramp_frames = int(frame), int(ramp_frames)

    def at(self, frame: int) -> float:
        return self.state_at(frame)[0]

    def state_at(self, frame: int) -> tuple[float, float, int]:
        """The position, the rate, and the frames for which the rate goes on changing."""
        elapsed, ramp, rate, start = frame - self._frame, self._ramp_frames, self.rate, self._from_rate
        if elapsed >= ramp:
            return self._position + rate * elapsed + (start - rate) * ramp / 2, rate, 0
        left = ramp - elapsed if start != rate else 0
        reached = rate + (start - rate) * left / ramp if ramp else rate
        return self._position + max(0, elapsed) * (start + reached) / 2, reached, left

    def ramp(self, frame: int, rate: float, frames: int) -> bool:
        """Replaces any ramp that is under way. Says whether that changes anything."""
        if rate == self.rate and (rate == self._from_rate or frame >= self._frame + self._ramp_frames):
            return False
        self._position, self._from_rate, _ = self.state_at(frame)
        self._frame, self.rate, self._ramp_frames = frame, rate, frames
        return True

    def put_off(self, frames: int) -> None:
        self._frame += frames

    def go_back(self, frames: float) -> None:
        self._position -= frames

    def frame_at(self, position: float) -> int:
        """The first frame on which it is there."""
        left, ramp, start = position - self._position, self._ramp_frames, self._from_rate
        if (in_ramp := (start + self.rate) / 2 * ramp) <= left:
            return self._frame + ramp + math.ceil((left - in_ramp) / self.rate)
        if left <= 0:
            return self._frame + math.ceil(left / start)
        bend = (self.rate - start) / ramp
        return self._frame + math.ceil(2 * left / (start + math.sqrt(start * start + 2 * bend * left)))


def ramp_columns(states: Any, frame: int, to_rate: Any, frames: Any) -> tuple[Any, Any]:
    """`Cursor.ramp` to the last bit, for the states of many that have begun. Gives their new states too."""
    since, position, start, rate, ramp = states
    elapsed = frame - since
    is_ramping = elapsed < ramp
    changes = (to_rate != rate) | ((to_rate != start) & is_ramping)
    if not changes.any():
        return states, changes
    reached = rate + (start - rate) * np.maximum(ramp - elapsed, 0) / np.maximum(ramp, 1)
    position = np.where(
        is_ramping,
        position + elapsed * (start + reached) / 2,
        position + rate * elapsed + (start - rate) * ramp / 2,
    )
    return np.where(changes, (since + elapsed, position, reached, to_rate, frames), states), changes
