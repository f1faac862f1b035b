import numpy as np
import pytest
from scipy.signal import resample_poly

from support.listening import decibels
from support.rendering import RATE, project_of, render


@pytest.mark.parametrize("rate", [44_100, RATE, 96_000])
def test_a_mix_four_times_too_loud_is_turned_down_and_never_clipped(rate):
    heard = render("0 /volume master 4\n0 /beat/start 5\n0 /fever 1", 5, rate=rate, stems=False)
    audio = heard.master.astype(float)
    assert heard.limited_blocks
    assert -1.3 < decibels(abs(audio).max()) <= -1
    assert decibels(abs(resample_poly(audio, 8, 1, axis=0)).max()) < -0.5
    at_top = abs(audio) > abs(audio).max() - 1e-6
    assert not (at_top[2:] & at_top[1:-1] & at_top[:-2]).any()


def test_looking_ahead_delays_no_file():
    project = project_of(
        "sounds: {blip: {send: 0, layers: [{noise: 1, seconds: 0.01, attack: 0, level: 1}]}}"
    )
    heard = render("0 /volume master 4\n0.5 /play blip 4", 0.75, project=project)
    assert heard.limited_blocks
    assert len(heard.master) == 0.75 * RATE
    assert np.flatnonzero(heard.master[:, 0])[0] == np.flatnonzero(heard.stem("effects")[:, 0])[0]
    assert np.flatnonzero(heard.master[:, 0])[0] - RATE // 2 in (0, 1)
