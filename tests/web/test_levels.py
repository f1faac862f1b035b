import numpy as np
import pytest

from beatwell.server.levels import BANDS, FLOOR_DB, measure_levels, window_frames


@pytest.mark.parametrize("sample_rate", [22_050, 48_000, 96_000])
@pytest.mark.parametrize("hz", [200, 1000, 9000])
def test_a_sine_shows_at_its_pitch_and_level(sample_rate, hz):
    sine = np.sin(2 * np.pi * hz * np.arange(window_frames(sample_rate)) / sample_rate)
    levels = measure_levels(np.outer(sine, [0.5, 0]).astype(np.float32), sample_rate)
    centres_hz = np.geomspace(*levels["span_hz"], 2 * BANDS + 1)[1::2]
    assert len(levels["bands_db"]) == BANDS
    assert centres_hz[np.argmax(levels["bands_db"])] == pytest.approx(hz, rel=0.1)
    assert max(levels["bands_db"]) == pytest.approx(
        -12.7, abs=0.8
    )  # half of −6, less the window's scalloping
    assert levels["peak_db"] == pytest.approx([-6, FLOOR_DB], abs=0.1)
    assert levels["rms_db"] == pytest.approx([-9, FLOOR_DB], abs=0.1)
