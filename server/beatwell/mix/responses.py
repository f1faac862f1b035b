"""Impulse responses, made of seeded noise or read from a file."""

from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from beatwell.errors import Refusal
from beatwell.project.reverbs import Reverb
from beatwell.renderer.graph import ResponseRecipe
from beatwell.renderer.samples import Samples
from beatwell.sources import waves
from beatwell.sources.file_cache import Decoding
from beatwell.sources.recordings import Recordings

_BURST_SECONDS = 0.004
_BURST_GAIN = 5.0
_BURST_FALL = 0.8
_RUMBLE_HZ = 45.0
_CUT_SHARE = 0.25
"""How much of a file's response fades out, when `seconds` cuts it short."""
_NEVER_TRIM_BYTES = 1 << 60


@dataclass(frozen=True)
class Response(ResponseRecipe):
    reverb: Reverb

    @classmethod
    def of(cls, reverb: Reverb) -> "Response":
        """Without the keys that only route it, so that its tail rings on through an edit of those."""
        return cls(replace(reverb, gain=1.0, to=""))

    def response(self, sample_rate: int) -> Samples:
        return (_recorded_response if self.reverb.file else impulse_response)(self.reverb, sample_rate)


def _recorded_response(reverb: Reverb, sample_rate: int) -> Samples:
    """Silent if the file is bad, which the conductor finds out and reports for itself."""
    assert reverb.file
    frames = round(reverb.seconds * sample_rate)
    with closing(Recordings(sample_rate, _NEVER_TRIM_BYTES)) as recordings:
        try:
            recording = recordings.wait(Decoding(reverb.file))
        except Refusal:
            return np.zeros((frames, 2), np.float32)
        response = recording.read(0, frames) * np.array([1, reverb.balance])
    if not len(response):
        return np.zeros((frames, 2), np.float32)
    if recording.frames > frames + 1:
        fade = np.cos(np.linspace(0, np.pi / 2, round(_CUT_SHARE * frames))) ** 2
        response[-len(fade) :] *= fade[:, None]
    return _normalized(response, sample_rate)


@lru_cache(maxsize=8)
def impulse_response(reverb: Reverb, sample_rate: int) -> Samples:
    frames = round(reverb.seconds * sample_rate)
    t = np.arange(frames, dtype=np.float32) / frames
    envelope = np.exp(-reverb.decay * t) if reverb.shape == "exponential" else (1 - t) ** reverb.decay
    if reverb.reflection_seconds:
        for count in range(1, reverb.reflections + 1):
            start = round(count * reverb.reflection_seconds * sample_rate)
            burst = envelope[start : start + round(_BURST_SECONDS * sample_rate)]
            burst *= 1 + _BURST_GAIN * _BURST_FALL ** (count - 1)
    size = 1 << (frames - 1).bit_length()
    hz = np.fft.rfftfreq(size, 1 / sample_rate).astype(np.float32)
    colour = hz / np.sqrt((hz**2 + _RUMBLE_HZ**2) * (1 + (hz / reverb.damping_hz) ** 4))
    sides = [
        np.fft.irfft(np.fft.rfft(waves.noise(seed, size)) * colour)[:frames] * envelope for seed in (71, 72)
    ]
    return _normalized(np.stack([sides[0], sides[1] * reverb.balance], axis=1), sample_rate)


def _normalized(response: Samples, sample_rate: int) -> Samples:
    """To a mean energy of 1 a side at 48 kHz, and the same gain in each band at any rate."""
    energy = np.square(response).sum() / 2 * sample_rate / 48_000
    return np.asarray(response / np.sqrt(energy or 1), np.float32)
