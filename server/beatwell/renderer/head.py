"""The head through which placed sounds are heard on headphones: a delay and a filter for each direction.

The measurements are those of a KEMAR dummy head by Bill Gardner and Keith Martin (MIT Media Lab, 1994), which
pyo holds in its source. The head is symmetrical, so only the left ear is kept.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from beatwell.renderer.core import lib
from beatwell.renderer.pyo_server import pyo
from beatwell.renderer.samples import Samples

_MEASURED_RATE = 44_100
_LOWEST_RING = 5
"""The measurements begin 40° below the ears, which is this many rings above the bottom."""
_FFT_FRAMES = 256
_HZ = np.fft.rfftfreq(_FFT_FRAMES, 1 / _MEASURED_RATE)
_TOP_HZ = 17_000
"""Above this the measurements are mostly noise, so their level there is held."""
_EVEN_BELOW_HZ = 1000
"""Well below this, the two ears together get the same power from every direction."""
_TIMING_HZ = np.arange(25, 1500, 50)
"""A listener hears the delay between the ears in the sound below 1.5 kHz."""
_TRUSTED_TIMING_HZ = _TIMING_HZ[_TIMING_HZ > 400]
"""The measurements are too short for lower tones."""
_OCTAVES_HZ = np.array([2000, 4000, 8000])
_RESTORED_SHARES = np.array([0.7, 1.2, 0.75])
"""How much each ear makes up of what equalizing changes in those octaves. They are fitted to the head."""


class Head(NamedTuple):
    """By ring from straight below to straight above, and then clockwise from ahead to ahead again."""

    responses: Samples
    """[rings, azimuths, taps], close to minimum phase, so that neighbours blend with no comb filtering."""
    delays: Samples
    """[rings, azimuths], in frames."""


@lru_cache(maxsize=2)
def head_at(sample_rate: int) -> Head:
    lefts, rights = pyo.lib.hrtf.ImpulseResponseTables().getTables()
    ears = np.array([[each for ring in side for each in ring] for side in (lefts, rights)], np.float32)
    measured = np.abs(np.fft.rfft(ears, _FFT_FRAMES)) ** 2
    scale = math.ceil(sample_rate / 48_000)
    hz = np.fft.rfftfreq(_FFT_FRAMES * scale, 1 / sample_rate)
    powers = _wanted_powers(measured) @ _interpolation(_HZ, np.minimum(hz, _TOP_HZ))
    responses = _short_filters(powers, hz, taps=lib.BW_EAR_TAP_GROUP * scale)
    wanted_lag = _lag_seconds(ears, _MEASURED_RATE, _TRUSTED_TIMING_HZ)
    lag = (wanted_lag - _lag_seconds(responses, sample_rate, _TIMING_HZ)) * sample_rate
    delays = lib.BW_EAR_LEAST_DELAY + (np.abs(lag).max() + np.stack([lag, -lag])) / 2
    grid = _on_grid(np.concatenate([responses, delays[..., None]], axis=-1), list(map(len, lefts)))
    return Head(np.ascontiguousarray(grid[..., :-1]), np.ascontiguousarray(grid[..., -1]))


def _wanted_powers(measured: Any) -> Any:
    """Takes and returns [ears, directions, frequencies]."""
    powers = measured + 1e-9
    # The measurements are too short for the two lowest bins, where a head's shadow fades away.
    both = np.sqrt(powers.prod(axis=0))
    powers[..., :2] = both[..., :2] * (powers / both)[..., 2:3] ** [0.2, 0.55]
    # Equalizing changes which frequencies dominate an octave, and so its difference between the ears.
    pitches, octaves = np.log2(_HZ + 1), np.log2(_OCTAVES_HZ)
    bands = np.abs(pitches[:, None] - octaves) < 0.5
    lost = np.log((powers @ bands) / (_equalized(powers) @ bands))
    spread = _interpolation([octaves[0] - 1, *octaves, octaves[-1] + 1], pitches)[1:-1]
    return _equalized(powers * np.exp(_RESTORED_SHARES * (lost - lost[::-1]) @ spread))


def _equalized(powers: Any) -> Any:
    """Takes out the colour that all directions share, and makes each as loud as a sound in the centre."""
    powers = powers / powers.mean(axis=(0, 1))
    both = powers.mean(axis=0)
    treble = _HZ**2 / (_HZ**2 + _EVEN_BELOW_HZ**2)
    pink = treble / np.maximum(_HZ, 1) * (_HZ < _TOP_HZ)
    loudness = (both @ pink / pink.sum())[:, None]
    return np.maximum(powers / (both ** (1 - treble) * loudness**treble), 1e-3)


def _short_filters(powers: Any, hz: Any, taps: int) -> Any:
    """The least-squares fit to the minimum-phase responses, which weighs each octave and each level alike."""
    cepstra = np.fft.irfft(np.log(powers.astype(np.float32)) / 2)
    cepstra[..., 1 : len(hz) - 1] *= 2
    cepstra[..., len(hz) :] = 0
    weights = (1 / (hz + 200) / (powers + 0.03)).astype(np.float32)
    products = np.fft.irfft(weights)[..., np.abs(np.subtract.outer(range(taps), range(taps)))]
    wanted = np.fft.irfft(weights * np.exp(np.fft.rfft(cepstra)))
    return np.linalg.solve(products, wanted[..., :taps, None])[..., 0]


def _lag_seconds(responses: Any, sample_rate: int, hz: Any) -> Any:
    """How much later the left ear hears than the right: the peak of their cross-correlation."""
    lags = np.linspace(-0.0003, 0.0009, 601)
    left, right = responses @ np.exp(-2j * np.pi * np.outer(range(responses.shape[-1]), hz) / sample_rate)
    return lags[(left * right.conj() @ np.exp(2j * np.pi * np.outer(hz, lags))).real.argmax(axis=-1)]


def _interpolation(known: Any, wanted: Any) -> Any:
    """The matrix that takes a row of values at `known` to values at `wanted`, along straight lines."""
    return np.array([np.interp(wanted, known, unit) for unit in np.eye(len(known))], np.float32)


def _on_grid(values: Any, ring_sizes: list[int]) -> Samples:
    """Each ring was measured from ahead to behind. The right ear gives the left ear's other half."""
    rings = []
    for left, right in np.split(values, np.cumsum(ring_sizes)[:-1], axis=1):
        # The ring 50° up has 45 places, so none of them is straight behind.
        azimuths = np.linspace(0, 176 if len(left) == 23 else 180, len(left))
        known = np.concatenate([azimuths, 360 - azimuths[::-1]])
        ring = _interpolation(known, np.linspace(0, 360, lib.BW_HEAD_AZIMUTHS)).T @ [*left, *right[::-1]]
        ring[-1] = ring[0]
        rings.append(ring if len(left) > 1 else np.broadcast_to(ring[0], ring.shape))
    below = np.linspace(rings[0].mean(axis=0, keepdims=True), rings[0], _LOWEST_RING, endpoint=False)
    return np.array([*below, *rings], np.float32)
