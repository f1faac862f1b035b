"""Continues a recording past both of its ends, by linear prediction.

A file that was cut out of a longer sound begins and ends with a step. Resampling or stretching would ring at
that step, and a join could not crossfade over it. The margins give both something to read.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from beatwell.renderer.samples import Samples
from beatwell.sources.decoding import resampled

MARGIN_SECONDS = 0.25
"""Covers the window of a stretch, and a crossfade at the highest speed."""

_ORDER = 32
_KNOWN_FRAMES = 2048
_BLOCK_FRAMES = 256
_NOISE_FLOOR = 1e-6
"""What lies this far under the loudest tone is taken for rounding errors."""


def margin_frames(sample_rate: int) -> int:
    return round(MARGIN_SECONDS * sample_rate)


def with_margins(blocks: Iterable[Samples], channels: int, from_hz: int, to_hz: int) -> Iterator[Samples]:
    """The frames at the new rate, with `margin_frames` before the first, and as many after the last."""
    margin, step = margin_frames(from_hz), from_hz // math.gcd(from_hz, to_hz)
    lead_in = math.ceil((margin + 1) / step) * step  # so that the first frame falls on a whole new one
    skip = lead_in * to_hz // from_hz - margin_frames(to_hz)
    source = continued(iter(blocks), lead_in, margin)
    for block in resampled(source, channels, from_hz, to_hz):
        yield block[max(0, skip) :]
        skip -= len(block)


def continued(blocks: Iterator[Samples], lead_in: int, margin: int) -> Iterator[Samples]:
    known = next(blocks)
    before = _predicted(known[:_KNOWN_FRAMES][::-1], margin)[::-1]
    yield np.pad(before, ((lead_in - margin, 0), (0, 0)))
    last = known[:0]
    for block in chain([known], blocks):
        last = np.concatenate([last, block[-_KNOWN_FRAMES:]])[-_KNOWN_FRAMES:]
        yield block
    yield _predicted(last, margin)


def _predicted(known: Samples, frames: int) -> Samples:
    """What would follow. It is never louder than what is known, give or take the peaks between samples."""
    loudest = 1.1 * np.abs(known).max()
    sides = [_run_on(side.astype(np.float64), frames) for side in known.T]
    return np.clip(np.stack(sides, axis=1), -loudest, loudest).astype(np.float32)


def _run_on(known: NDArray[np.float64], frames: int) -> NDArray[np.float64]:
    weights = _weights(known)
    # Each row gives one of the next samples from the last known ones, so a block takes one product.
    rows = np.concatenate([np.eye(_ORDER), np.zeros((_BLOCK_FRAMES, _ORDER))])
    for row in range(_ORDER, len(rows)):
        rows[row] = weights @ rows[row - _ORDER : row]
    blocks = [np.pad(known, (_ORDER, 0))]
    for _ in range(math.ceil(frames / _BLOCK_FRAMES)):
        blocks.append(rows[_ORDER:] @ blocks[-1][-_ORDER:])
    return np.concatenate(blocks[1:])[:frames]


def _weights(samples: NDArray[np.float64]) -> NDArray[np.float64]:
    """The weights, oldest sample first, that best predict the next sample, both forwards and backwards."""
    if len(samples) < 4 * _ORDER or not samples.any():
        return np.zeros(_ORDER)
    windows = sliding_window_view(samples, _ORDER + 1)
    windows = np.concatenate([windows, windows[:, ::-1]])
    weights = np.linalg.lstsq(windows[:, :-1], windows[:, -1], rcond=_NOISE_FLOOR)[0]
    poles = np.roots(np.append(1, -weights[::-1]))
    stable = np.poly(poles / np.maximum(1, np.abs(poles)) ** 2)  # a pole that would grow is turned inwards
    return np.asarray(-np.real(stable)[:0:-1], np.float64)
