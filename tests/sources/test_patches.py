"""The contract that every patch keeps, and the primitives."""

import numpy as np
import pytest

from support.listening import (
    band,
    centre_hz,
    cut,
    decibels,
    hz_of,
    last_frame,
    onset_frames,
    peak,
    pitch_hz,
    rms,
    spectrum,
)
from support.rendering import RATE, defaults, project_of, render

START = 1001


def alone(layer, semitones=0, seconds=1, rate=RATE):
    project = project_of(f"sounds: {{probe: {{layers: [{{{layer}}}]}}}}")
    return render(f"0 /play probe 1 -1 {semitones}", seconds, project=project, rate=rate).stem("effects")[
        :, 0
    ]


@pytest.mark.parametrize("name", defaults().sounds)
def test_contract(name):
    patch = defaults().sounds[name]
    heard = render(f"{START / RATE} /play {name}", patch.seconds + 0.1)
    audio = heard.stem(patch.bus)
    end = last_frame(audio)
    assert not heard.channels[:START].any()
    assert onset_frames(audio)[0] == START
    assert np.isfinite(heard.channels).all()
    assert 0.03 < peak(audio) < 0.7
    assert np.abs(audio[START:end].mean(axis=0)).max() < 0.004 * peak(audio)
    assert end <= START + patch.seconds * RATE + 1
    assert peak(audio[end - 8 :]) < 0.002 * peak(audio)


@pytest.mark.parametrize("wave", ["saw", "square", "triangle"])
@pytest.mark.parametrize("midi", [60, 99, 106])
def test_aliases_are_60_db_down_up_to_the_top_of_the_leads_range(wave, midi):
    hz, amplitude = spectrum(alone(f"tone: {wave}, seconds: 1, sustain: 1", midi - 69), 0.1, 0.8)
    off_harmonic = np.abs(hz - np.round(hz / hz_of(midi)) * hz_of(midi)) > 12
    assert decibels(amplitude[off_harmonic].max() / amplitude.max()) < -60


@pytest.mark.parametrize(
    ("wave", "overtones"),
    [("sine", [0, 0]), ("triangle", [0, 1 / 9]), ("saw", [1 / 2, 1 / 3]), ("square", [0, 1 / 3])],
)
def test_each_wave_has_its_overtones(wave, overtones):
    audio = alone(f"tone: {wave}, hz: 500, seconds: 1, sustain: 1")
    first, *rest = (band(audio, hz - 30, hz + 30, 0.1, 0.8) for hz in (500, 1000, 1500))
    assert [level / first for level in rest] == pytest.approx(overtones, abs=0.002)


def test_a_sweep_is_even_in_octaves_and_then_holds():
    audio = alone("tone: sine, hz: 400, to_hz: 1600, sweep_seconds: 0.5, seconds: 1, sustain: 1")
    assert pitch_hz(audio, 0.24, 0.26) == pytest.approx(800, rel=0.01)
    assert pitch_hz(audio, 0.6, 0.9) == pytest.approx(1600, rel=0.001)


def test_a_filter_sweeps():
    audio = alone("noise: 1, seconds: 1, sustain: 1, filter: {type: bandpass, hz: 500, to_hz: 8000, q: 12}")
    assert centre_hz(audio, 0.45, 0.55, high=4000) == pytest.approx(2000, rel=0.1)


def test_delay_attack_decay_and_sustain():
    audio = alone(
        "tone: sine, hz: 2000, level: 0.4, delay: 0.1, attack: 0.1, decay: 0.05, sustain: 0.5, seconds: 0.8"
    )
    assert onset_frames(audio) == [RATE // 10]
    levels = [peak(audio, t - 0.0005, t + 0.0005) for t in (0.15, 0.2, 0.25, 0.7)]
    assert levels == pytest.approx([0.2, 0.4, 0.2 + 0.2 / np.e, 0.2], rel=0.02)


def test_noise_comes_from_its_seed():
    one, same, other = (alone(f"noise: {seed}, seconds: 0.1", seconds=0.1) for seed in (1, 1, 2))
    assert np.array_equal(one, same)
    assert abs(np.corrcoef(one, other)[0, 1]) < 0.1


def test_a_band_of_noise_is_as_loud_at_any_rate():
    layer = "noise: 1, seconds: 1, sustain: 1, filter: {hz: 1500}"
    assert rms(alone(layer, rate=22_050)) == pytest.approx(rms(alone(layer, rate=96_000)), rel=0.06)


def test_a_pitch_past_nyquist_is_harmless():
    audio = alone(
        "tone: saw, hz: 9000, to_hz: 20000, seconds: 0.2, filter: {hz: 24000, q: 2}", 48, rate=22_050
    )
    assert np.isfinite(audio).all() and 0 < peak(cut(audio, 0, 0.1)) < 1
