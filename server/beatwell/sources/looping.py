"""Lays out a recording so that a voice can loop it with no seam.

Resampling a loop by itself would ring at both of its ends, and its length would fall between frames. So
the loop is repeated first, the whole is resampled by a ratio that makes its length whole, and the voice
loops a stretch that starts a little later than the file's own loop does.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from beatwell.errors import Refusal
from beatwell.renderer.samples import Samples
from beatwell.sources.decoding import resampled
from beatwell.sources.file_cache import Loop

_LEAST_SECONDS = 0.5
"""A shorter loop is repeated up to this, so that rounding its length moves its pitch by under 0.1 cent."""
_MEND_SECONDS = 0.005
_SETTLING_FRAMES = 512
"""How far the resampler's filter reaches, at the lower of the two rates."""
_CLICK_RATIO = 2.0
_ATTACK_RISE = 4.0
"""A loop that begins this much louder than it ends begins with an attack, whose edge is no click."""
_NEAR_FRAMES = 512


def looped(
    blocks: Iterable[Samples], channels: int, from_hz: int, to_hz: int, first: int, end: int
) -> tuple[Iterator[Samples], Loop]:
    """The frames at the new rate, and the loop in them. `first` and `end` count the file's frames."""
    length = end - first
    if length < 2:
        raise Refusal("its loop lies past its end, or is shorter than two frames")
    period = length * (1 if from_hz == to_hz else math.ceil(_LEAST_SECONDS * from_hz / length))
    new_period = round(period * to_hz / from_hz)
    settling = math.ceil(_SETTLING_FRAMES * max(1, from_hz / to_hz))
    mend = min(round(_MEND_SECONDS * from_hz), length // 2)
    start = math.ceil((first + mend + settling) * new_period / period)
    extra = period - length + mend + 3 * settling
    source = _repeated(blocks, first, end, extra, mend)
    frames = _first_frames(resampled(source, channels, period, new_period), start + new_period)
    scale = new_period / period
    return frames, Loop(start, start + new_period, first * scale, end * scale)


def _repeated(blocks: Iterable[Samples], first: int, end: int, extra: int, mend: int) -> Iterator[Samples]:
    """Up to `end`, and then `extra` frames more of the loop."""
    head: list[Samples] = []
    tail: list[Samples] = []
    at = 0
    for block in blocks:
        if len(block := block[: max(0, end - at)]):
            if len(part := block[max(0, first - at) : max(0, first + extra - at)]):
                head.append(part)
            tail = [*tail[-1:], block]
            at += len(block)
            yield block
    cycle, ending = np.concatenate(head), np.concatenate(tail)[first - end :]
    _mend_seam(ending, cycle, mend)
    yield cycle[np.arange(extra) % len(cycle)]


def _mend_seam(ending: Samples, beginning: Samples, frames: int) -> None:
    """Unless the seam is clean or an attack, `beginning` fades in over a continuation of `ending`."""
    before, after = ending[-_NEAR_FRAMES:], beginning[:_NEAR_FRAMES]
    if np.abs(after).max() > _ATTACK_RISE * np.abs(before).max():
        return
    bends = np.abs(np.diff(np.concatenate([before, after]), 2, axis=0)).max(axis=1)
    seam = [len(before) - 2, len(before) - 1]
    if bends[seam].max() > _CLICK_RATIO * np.delete(bends, seam).max(initial=0):
        continuation = 2 * ending[-1] - ending[-2::-1][:frames]
        rise = np.sin(np.arange(frames, dtype=np.float32) * (math.pi / 2 / frames))[:, None] ** 2
        beginning[:frames] = continuation + rise * (beginning[:frames] - continuation)


def _first_frames(blocks: Iterable[Samples], frames: int) -> Iterator[Samples]:
    for block in blocks:
        yield block[: max(0, frames)]
        frames -= len(block)
