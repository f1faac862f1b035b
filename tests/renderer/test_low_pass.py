"""A voice's low-pass, against SciPy's Butterworth and against its equations taken frame by frame."""

import numpy as np
import pytest
from scipy import signal

from support import core
from support.rendering import RATE

NOISE = np.random.default_rng(0).uniform(-0.5, 0.5, 3000).astype(np.float32)


@pytest.mark.parametrize("hz", [30, 600, 13_000])
def test_a_steady_one_is_a_butterworth_and_rings_out_after_its_clip(hz):
    audio = core.play(NOISE, core.start(NOISE, frame=11, pan=-1, cutoff_hz=hz), 9000)[11:, 0]
    expected = signal.lfilter(*signal.butter(2, hz, fs=RATE), np.pad(NOISE, (0, len(audio) - len(NOISE))))
    assert np.allclose(audio, expected, atol=2e-6)


@pytest.mark.parametrize(("from_hz", "to_hz"), [(12_000, 300), (300, 12_000), (3000, 3010)])
def test_a_moving_one_is_tuned_on_every_frame(from_hz, to_hz):
    sent = core.start(NOISE, pan=-1, cutoff_hz=from_hz) + core.move(0, 2944, pan=-1, cutoff_hz=to_hz)
    expected, band, low = [], 0.0, 0.0
    at_each_block = np.tan(np.pi * np.geomspace(from_hz, to_hz, 47) / RATE)
    for sample, slope in zip(NOISE, np.interp(np.arange(2944) / 64, range(47), at_each_block), strict=False):
        middle = (band + slope * (sample - low)) / (1 + slope * (slope + 2**0.5))
        expected.append(low + slope * middle)
        band, low = 2 * middle - band, 2 * expected[-1] - low
    assert np.allclose(core.play(NOISE, sent, 2944)[:, 0], expected, atol=2e-6)
