"""Where in its clip a sound has got to."""

import math


class Cursor:
    """A position that moves at a rate, which may be ramping. It mirrors that of the core's voice."""

    __slots__ = ("_frame", "_from_rate", "_position", "_ramp_frames", "rate")

    def __init__(self, frame: int, position: float, rate: float) -> None:
        self._frame, self._position = frame, position
        self._ramp_frames = 0
        self._from_rate = self.rate = rate
        """The rate once the ramp is over."""

    def at(self, frame: int) -> float:
        elapsed, ramp = frame - self._frame, self._ramp_frames
        if elapsed >= ramp:
            return self._position + self.rate * elapsed + (self._from_rate - self.rate) * ramp / 2
        if elapsed <= 0:
            return self._position
        return self._position + elapsed * (self._from_rate + self.rate_at(frame)) / 2

    def rate_at(self, frame: int) -> float:
        left = self._frame + self._ramp_frames - frame
        if left <= 0 or not self._ramp_frames:
            return self.rate
        return self.rate + (self._from_rate - self.rate) * left / self._ramp_frames

    def ramp_left(self, frame: int) -> int:
        return max(0, self._frame + self._ramp_frames - frame) if self._from_rate != self.rate else 0

    def ramp(self, frame: int, rate: float, frames: int) -> bool:
        """In place of any ramp that is under way. Says whether that changes anything."""
        if rate == self.rate and not self.ramp_left(frame):
            return False
        self._position = self.at(frame)
        self._from_rate = self.rate if frame >= self._frame + self._ramp_frames else self.rate_at(frame)
        self._frame, self.rate, self._ramp_frames = frame, rate, frames
        return True

    def frame_at(self, position: float) -> float:
        """The first frame on which it is there. At a rate of 0 that is never."""
        left, ramp, start = position - self._position, self._ramp_frames, self._from_rate
        if not self.rate:
            return math.inf
        if (in_ramp := (start + self.rate) / 2 * ramp) <= left:
            return self._frame + ramp + math.ceil((left - in_ramp) / self.rate)
        if left <= 0:
            return self._frame + math.ceil(left / start)
        bend = (self.rate - start) / ramp
        return self._frame + math.ceil(2 * left / (start + math.sqrt(start * start + 2 * bend * left)))
