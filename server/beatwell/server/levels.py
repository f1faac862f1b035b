"""The output's spectrum and loudness, for the console's display."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

BANDS = 64
LOWEST_HZ = 30
HIGHEST_HZ = 16_000
FLOOR_DB = -96


def window_frames(sample_rate: int) -> int:
    """About 85 ms: enough to show the bass, and longer than the console's 50 ms between looks."""
    return 4096 if sample_rate <= 48_000 else 8192


@cache
def _window_and_edges(frames: int, sample_rate: int) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """The window is scaled so that a sine comes out at its amplitude. The edges of the bands are in bins."""
    edges_hz = np.geomspace(LOWEST_HZ, HIGHEST_HZ, BANDS + 1)
    edges = np.minimum(np.rint(edges_hz * frames / sample_rate).astype(np.int64), frames // 2)
    return (np.hanning(frames) * 4 / frames).astype(np.float32), edges


def measure_levels(audio: NDArray[np.float32], sample_rate: int) -> dict[str, list[float]]:
    """In dBFS: each channel's peak and RMS, and the strongest partial in each of 64 log-spaced bands."""
    window, edges = _window_and_edges(len(audio), sample_rate)
    channels = np.ascontiguousarray(audio.T)
    partials = np.abs(np.fft.rfft(channels.mean(axis=0) * window))
    return {
        "span_hz": [LOWEST_HZ, HIGHEST_HZ],
        "bands_db": _decibels(np.maximum.reduceat(partials, edges)[:BANDS]),
        "peak_db": _decibels(np.abs(channels).max(axis=1)),
        "rms_db": _decibels(np.sqrt(np.square(channels).mean(axis=1))),
    }


def whole_decibels(amplitudes: NDArray[np.floating]) -> list[int]:
    return [round(decibels) for decibels in _decibels(amplitudes)]


def _decibels(amplitudes: NDArray[np.floating]) -> list[float]:
    decibels = 20 * np.log10(np.maximum(amplitudes.astype(float), 10 ** (FLOOR_DB / 20)))
    return list(decibels.round(1).tolist())
