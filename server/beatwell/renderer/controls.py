"""Values that move in time, computed in closed form at absolute frames.

The conductor keeps its own copy, to know where each new ramp starts from.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from beatwell.renderer.ops import Ramp
from beatwell.renderer.samples import BLOCK, Samples

FOLLOW_SPAN = 14.0
"""Time constants in a `follow` ramp. By then it is within a millionth of its target."""

SPAN = 8 * BLOCK
"""The most that is worked out at once. A NumPy call costs more than a block's arithmetic."""

_OFFSETS = np.arange(SPAN, dtype=np.float64)


def is_up(value: float | Samples) -> bool:
    """For a value of `Controls.block`: whether it is moving, or above zero."""
    return not isinstance(value, float) or value > 0


def _final(ramp: Ramp) -> float:
    return 1.0 if ramp.curve == "dip" else ramp.to


def _along(ramp: Ramp, elapsed: Any) -> Any:
    """The value after so many frames, a number or an array, short of the ramp's end."""
    if ramp.curve == "follow":
        return ramp.to + (ramp.start - ramp.to) * np.exp(elapsed * (-FOLLOW_SPAN / ramp.frames))
    if ramp.curve == "glide":
        return ramp.start * (ramp.to / ramp.start) ** (elapsed / ramp.frames)
    if ramp.curve == "dip":
        return np.interp(elapsed, (0, ramp.attack, ramp.frames), (ramp.start, ramp.to, 1.0))
    return ramp.start + elapsed * ((ramp.to - ramp.start) / ramp.frames)


def _moving_until(ramps: list[Ramp]) -> int:
    """The end of the first ramp that no other takes over from."""
    end = ramps[0].frame
    for ramp in ramps:
        if ramp.frame > end:
            break
        end = ramp.frame + ramp.frames
    return end


class Controls:
    def __init__(self, rest: Mapping[str, float]) -> None:
        self._settled = dict(rest)
        self._ramps: dict[str, list[Ramp]] = {}
        self._ahead: dict[str, tuple[Ramp, int, Samples]] = {}

    def add_rest(self, rest: Mapping[str, float]) -> None:
        self._settled = dict(rest) | self._settled

    def add(self, ramp: Ramp) -> None:
        self.drop(ramp.control, ramp.frame)
        self._ramps.setdefault(ramp.control, []).append(ramp)

    def drop(self, control: str, frame: int) -> bool:
        ramps = self._ramps.get(control, [])
        count = len(ramps)
        while ramps and ramps[-1].frame >= frame:
            ramps.pop()
        return len(ramps) < count

    def forget(self, control: str, frame: int) -> None:
        """Drops ramps that no longer matter at or after this frame."""
        ramps = self._ramps.get(control, [])
        while len(ramps) > 1 and ramps[1].frame < frame:
            del ramps[0]

    def ramps(self) -> Iterator[Ramp]:
        return (ramp for ramps in self._ramps.values() for ramp in ramps)

    def target(self, control: str) -> float:
        ramps = self._ramps.get(control)
        return _final(ramps[-1]) if ramps else self._settled.get(control, 1.0)

    def is_still_from(self, control: str, frame: int) -> bool:
        ramps = self._ramps.get(control)
        return not ramps or ramps[-1].frame + ramps[-1].frames <= frame

    def at(self, control: str, frame: int) -> float:
        for ramp in reversed(self._ramps.get(control, ())):
            if ramp.frame <= frame:
                elapsed = frame - ramp.frame
                return float(_along(ramp, elapsed)) if elapsed < ramp.frames else _final(ramp)
        return self._settled.get(control, 1.0)

    def reach(self, frame: int, most: int) -> int:
        """Forgets what ended before this frame. Says for how many blocks nothing starts or stops moving."""
        end = frame + most * BLOCK
        for control, ramps in list(self._ramps.items()):
            if len(ramps) > 1:
                self.forget(control, frame + 1)
            if ramps and ramps[0].frame + ramps[0].frames <= frame:
                self._settled[control] = _final(ramps.pop(0))
            if not ramps:
                del self._ramps[control]
            elif ramps[0].frame >= frame + BLOCK:
                end = min(end, ramps[0].frame - ramps[0].frame % BLOCK)
            elif most > 1:
                end = min(end, _moving_until(ramps))
        return max(1, -((frame - end) // BLOCK))

    def block(self, control: str, frame: int, blocks: int = 1) -> float | Samples:
        """One number if it stands still in so many blocks, else one for each frame."""
        ramps, end = self._ramps.get(control), frame + blocks * BLOCK
        if not ramps or ramps[0].frame >= end:
            return self._settled.get(control, 1.0)
        ramp = ramps[0]
        if (
            ramp.frame <= frame
            and end <= ramp.frame + ramp.frames
            and (len(ramps) == 1 or end <= ramps[1].frame)
        ):
            return self._mid_ramp(ramp, frame, end)
        return self._changing(control, ramps, frame, end - frame)

    def away_from_one(self, controls: Iterable[str], frame: int, blocks: int) -> dict[str, float | Samples]:
        """The `block` of each that may differ from 1."""
        ramps, settled = self._ramps, self._settled
        return {c: self.block(c, frame, blocks) for c in controls if c in ramps or settled.get(c, 1.0) != 1.0}

    def _mid_ramp(self, ramp: Ramp, frame: int, end: int) -> Samples:
        known, first, values = self._ahead.get(ramp.control, (None, 0, None))
        if values is None or known is not ramp or frame < first or end > first + len(values):
            elapsed = _OFFSETS[: ramp.frame + ramp.frames - frame] + (frame - ramp.frame)
            first, values = frame, _along(ramp, elapsed).astype(np.float32)
            self._ahead[ramp.control] = (ramp, first, values)
        return values[frame - first : end - first]

    def _changing(self, control: str, ramps: list[Ramp], frame: int, frames: int) -> Samples:
        values = np.full(frames, self._settled.get(control, 1.0), np.float32)
        for ramp, stop in zip(ramps, [*(ramp.frame - frame for ramp in ramps[1:]), frames], strict=True):
            elapsed, stop = frame - ramp.frame, min(max(0, stop), frames)
            if elapsed <= -frames:
                break
            first, last = max(0, -elapsed), max(0, min(stop, ramp.frames - elapsed))
            if first < last:
                values[first:last] = _along(ramp, _OFFSETS[first:last] + elapsed)
            if last < stop:
                values[last:stop] = _final(ramp)
        return values
