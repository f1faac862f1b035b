"""Raw material: band-limited cycles, seeded noise, and the pan law."""

import math
from functools import lru_cache

import numpy as np

from beatwell.renderer.samples import HIGHEST_SHARE, Samples

CYCLE_FRAMES = 4096
_MOST_HARMONICS = 400
_NOISE_RATE = 48_000


def cycle(wave: str, highest_hz: float, sample_rate: int) -> Samples:
    """One cycle, with only the overtones that stay below Nyquist up to that pitch."""
    harmonics = 1 if wave == "sine" else int(HIGHEST_SHARE * sample_rate / highest_hz)
    spare_bits = max(0, harmonics.bit_length() - 5)  # neighbouring pitches then share a cycle
    return _cycle(wave, max(1, min(harmonics >> spare_bits << spare_bits, _MOST_HARMONICS)))


@lru_cache(maxsize=64)
def _cycle(wave: str, harmonics: int) -> Samples:
    n = np.arange(1, harmonics + 1)
    odd = n % 2
    amplitudes = {
        "sine": 1.0 * (n == 1),
        "triangle": 8 / math.pi**2 * odd * (-1.0) ** (n // 2) / n**2,
        "saw": 2 / math.pi * (-1.0) ** (n + 1) / n,
        "square": 4 / math.pi * odd / n,
    }[wave]
    spectrum = np.zeros(CYCLE_FRAMES // 2 + 1, complex)
    spectrum[n] = -0.5j * CYCLE_FRAMES * amplitudes
    return np.fft.irfft(spectrum).astype(np.float32)


def noise(seed: int, frames: int) -> Samples:
    """Uniform from -1 to 1. A longer run begins with the shorter one. NumPy keeps raw PCG64 bits stable."""
    bits = np.random.PCG64(seed).random_raw(frames) >> np.uint64(40)
    return bits.astype(np.float32) * np.float32(2.0**-23) - np.float32(1)


def noise_gain(filter_type: str | None, sample_rate: int) -> float:
    """Noise spreads thinner at higher rates. This keeps a band of it equally loud at all of them."""
    return math.sqrt(sample_rate / _NOISE_RATE) if filter_type in ("lowpass", "bandpass") else 1.0


def pan_gains(pan: float) -> tuple[float, float]:
    """Equal power: left and right gain, for a pan from -1 to 1."""
    angle = (1 - (-1.0 if pan < -1 else 1.0 if pan > 1 else pan)) * (math.pi / 4)
    return math.sin(angle), math.sin(math.pi / 2 - angle)
