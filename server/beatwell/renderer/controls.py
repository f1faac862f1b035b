"""Values that move in time, computed in closed form at absolute frames.

The conductor keeps its own copy, to know where each new ramp starts from.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from beatwell.renderer.ops import Ramp
from beatwell.synth.samples import BLOCK, Samples

FOLLOW_SPAN = 14.0
"""Time constants in a `follow` ramp. By then it is within a millionth of its target."""

_OFFSETS = np.arange(BLOCK, dtype=np.float64)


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


class Controls:
    def __init__(self, rest: Mapping[str, float]) -> None:
        self._settled = dict(rest)
        self._ramps: dict[str, list[Ramp]] = {}
        self._block_frame = -1
        self._block: dict[str, float | Samples] = {}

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

    def at(self, control: str, frame: int) -> float:
        for ramp in reversed(self._ramps.get(control, ())):
            if ramp.frame <= frame:
                elapsed = frame - ramp.frame
                return float(_along(ramp, elapsed)) if elapsed < ramp.frames else _final(ramp)
        return self._settled.get(control, 1.0)

    def block(self, control: str, frame: int) -> float | Samples:
        """One number while it stands still, else a block of them. Frames must not go backwards."""
        ramps = self._ramps.get(control)
        if not ramps or ramps[0].frame >= frame + BLOCK:
            return self._settled.get(control, 1.0)
        if frame != self._block_frame:
            self._block_frame, self._block = frame, {}
        if control not in self._block:
            self._block[control] = self._moving_block(control, ramps, frame)
        return self._block[control]

    def _moving_block(self, control: str, ramps: list[Ramp], frame: int) -> float | Samples:
        self.forget(control, frame + 1)
        if ramps[0].frame + ramps[0].frames <= frame:
            self._settled[control] = _final(ramps.pop(0))
            if not ramps or ramps[0].frame >= frame + BLOCK:
                return self._settled[control]
        values = np.empty(BLOCK, np.float32)
        if ramps[0].frame > frame:
            values[:] = self._settled.get(control, 1.0)
        for ramp in ramps:
            elapsed = frame - ramp.frame
            if elapsed <= -BLOCK:
                break
            first, last = max(0, -elapsed), max(0, min(BLOCK, ramp.frames - elapsed))
            if first < last:
                values[first:last] = _along(ramp, _OFFSETS[first:last] + elapsed)
            if last < BLOCK:
                values[last:] = _final(ramp)
        return values
