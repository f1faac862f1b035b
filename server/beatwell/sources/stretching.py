"""Changes a recording's speed and keeps its pitch. This is slow, so it runs in a worker."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from beatwell.renderer.samples import Samples

SLOWEST, FASTEST = 0.5, 1.5
"""Below this range the library adds random phases, so that two runs differ."""

_MARGIN_SECONDS = 0.5
"""The library fades both ends of what it is given, so each piece is given this much more."""
_JOIN_SECONDS = 0.05
_HOP_SECONDS, _HOPS_IN_A_WINDOW = 0.02, 6
"""The library's default of 4 hops in this window adds a buzz to a steady tone, at up to −50 dB."""
_MOST_SHIFT_SECONDS = 0.002
_STEPS = 500
"""Stretches are made at multiples of 1 over this. Resampling does the rest, which is under 4 cents."""


def nearest_stretch(speed: float) -> float:
    return round(speed * _STEPS) / _STEPS


@dataclass(frozen=True)
class Stretch:
    speed: float
    piece_seconds: float = 120.0
    """The library does not stream, so a long recording is stretched in pieces, to bound the memory."""

    def __call__(self, frames: Samples, sample_rate: int) -> Iterator[Samples]:
        """Frame n of the result is frame n × speed of the recording."""
        join, reach = round(_JOIN_SECONDS * sample_rate), round(_MOST_SHIFT_SECONDS * sample_rate)
        total = round(len(frames) / self.speed)
        step = round(self.piece_seconds * sample_rate)
        tail = None
        for start in range(0, total, step):
            length = min(step, total - start)
            piece = self._piece(frames, sample_rate, start - reach, length + join + 2 * reach)
            piece = piece[reach:] if tail is None else _joined(tail, piece, reach)
            yield piece[:length]
            tail = piece[length : length + join]

    def _piece(self, frames: Samples, sample_rate: int, start: int, length: int) -> Samples:
        """That span of the result."""
        from python_stretch import Signalsmith

        margin = round(_MARGIN_SECONDS * sample_rate)
        first, end = round((start - margin) * self.speed), round((start + length + margin) * self.speed)
        source = np.zeros((frames.shape[1], end - first), np.float32)
        within = frames[max(0, first) : end]
        source[:, max(0, -first) :][:, : len(within)] = within.T
        stretcher = Signalsmith.Stretch()
        stretcher.preset(frames.shape[1], sample_rate)
        hop = round(_HOP_SECONDS * sample_rate)
        stretcher.configure(frames.shape[1], _HOPS_IN_A_WINDOW * hop, hop)
        stretcher.setTimeFactor(self.speed)
        stretched: Samples = np.asarray(stretcher.process(source)).T
        return stretched[margin : margin + length]


def _joined(tail: Samples, piece: Samples, reach: int) -> Samples:
    """Two pieces differ in phase, so the second is moved to where it agrees best, and then faded in."""
    head = piece[: len(tail) + 2 * reach]
    agreement = sum(np.correlate(head[:, side], tail[:, side]) for side in range(tail.shape[1]))
    nearness = -1e-9 * np.abs(np.arange(-reach, reach + 1))  # silence stays where it is
    piece = piece[np.argmax(agreement + nearness) :]
    rise = np.linspace(0, 1, len(tail), dtype=np.float32)[:, None]
    piece[: len(tail)] = tail * (1 - rise) + piece[: len(tail)] * rise
    return piece
