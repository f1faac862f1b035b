"""The meter, on the synthetic cases of EBU Tech 3341 and beside another implementation."""

import math

import numpy as np
import pyloudnorm
import pytest

from beatwell.loudness import LoudnessMeter, PeakMeter, integrated_lufs, true_peak_db

RATE = 48_000


def tones(*parts, rate=RATE):
    """1 kHz on both sides: for each part its peak in dBFS, and its seconds."""
    gains = np.concatenate([np.full(round(seconds * rate), 10 ** (db / 20)) for db, seconds in parts])
    side = (gains * np.sin(2 * np.pi * 1000 / rate * np.arange(len(gains)))).astype(np.float32)
    return np.column_stack([side, side])


@pytest.mark.parametrize(
    ("parts", "lufs"),
    [
        ([(-23, 20)], -23),
        ([(-33, 20)], -33),
        ([(-36, 10), (-23, 60), (-36, 10)], -23),
        ([(-72, 10), (-36, 10), (-23, 60), (-36, 10), (-72, 10)], -23),
        ([(-26, 20), (-20, 20.1), (-26, 20)], -23),
    ],
    ids=["case 1", "case 2", "case 3", "case 4", "case 5"],
)
def test_integrated_loudness(parts, lufs):
    assert integrated_lufs(tones(*parts), RATE) == pytest.approx(lufs, abs=0.1)


@pytest.mark.parametrize(
    ("figure", "parts", "settles_seconds"),
    [("short_term", [(-20, 1.34), (-30, 1.66)] * 5, 3), ("momentary", [(-20, 0.18), (-30, 0.22)] * 25, 1)],
    ids=["case 9", "case 12"],
)
def test_a_window_as_long_as_the_pattern_reads_steadily(figure, parts, settles_seconds):
    meter, readings = LoudnessMeter(RATE, most_seconds=3), []
    for tenth in tones(*parts).reshape(-1, RATE // 10, 2):
        meter.add(tenth)
        readings.append(getattr(meter, figure))
    assert readings[10 * settles_seconds :] == pytest.approx(
        [-23] * (len(readings) - 10 * settles_seconds), abs=0.1
    )


@pytest.mark.parametrize(
    ("period", "amplitude", "degrees", "db"),
    [(4, 0.5, 0, -6), (4, 0.5, 45, -6), (6, 0.5, 60, -6), (8, 0.5, 67.5, -6), (4, 1.41, 45, 3)],
    ids=["case 15", "case 16", "case 17", "case 18", "case 19"],
)
def test_true_peak(period, amplitude, degrees, db):
    side = amplitude * np.sin(2 * np.pi * np.arange(RATE // 4) / period + math.radians(degrees))
    assert -0.4 <= true_peak_db(np.column_stack([side, side])) - db <= 0.2


@pytest.mark.parametrize("offset", range(4), ids=["case 20", "case 21", "case 22", "case 23"])
def test_true_peak_of_one_faster_and_louder_cycle(offset):
    """At four times the rate: a sixth of the rate at 0.5, with one cycle of a quarter of the rate at 1."""
    slow = 0.5 * np.sin(2 * np.pi * np.arange(24 * 400) / 24)
    spectrum = np.fft.rfft(np.concatenate([slow, np.sin(2 * np.pi * np.arange(16) / 16), slow]))
    spectrum[len(spectrum) // 4 :] = 0
    assert -0.4 <= true_peak_db(np.fft.irfft(spectrum)[offset::4, None]) <= 0.2


@pytest.mark.parametrize("rate", [16_000, 22_050, 44_100, 96_000, 192_000])
def test_other_sample_rates(rate):
    assert integrated_lufs(tones((-23, 2), rate=rate), rate) == pytest.approx(-23, abs=0.1)


@pytest.mark.parametrize("slope", [0, 1, 2])
def test_noise_of_any_colour_measures_as_in_pyloudnorm(slope):
    spectrum = np.fft.rfft(np.random.default_rng(slope).standard_normal((5 * RATE, 2)), axis=0)
    noise = np.fft.irfft(spectrum / (np.arange(len(spectrum))[:, None] + 20.0) ** (slope / 2), axis=0)
    noise *= 0.1 / noise.std() * np.repeat([1, 0.02, 0.5, 0, 1], RATE)[:, None]
    expected = pyloudnorm.Meter(RATE, "DeMan").integrated_loudness(noise)
    assert integrated_lufs(noise, RATE) == pytest.approx(expected, abs=0.01)


def test_how_the_audio_is_cut_changes_no_figure():
    chance = np.random.default_rng(1)
    audio = np.cumsum(chance.standard_normal((2 * RATE, 2)), axis=0) / 5000 + chance.normal(
        0, 0.1, (2 * RATE, 2)
    )
    loudness, peak = LoudnessMeter(RATE), PeakMeter()
    for piece in np.split(audio, np.sort([1, 2, 2, 33, *chance.integers(0, len(audio), 300)])):
        loudness.add(piece)
        peak.add(piece)
    assert loudness.integrated == pytest.approx(integrated_lufs(audio, RATE), abs=1e-3)
    assert peak.peak_db == pytest.approx(true_peak_db(audio), abs=1e-3)


@pytest.mark.parametrize("frames", [0, 1, 100, RATE])
def test_silence_is_minus_infinity(frames):
    silence = np.zeros((frames, 2), np.float32)
    assert (integrated_lufs(silence, RATE), true_peak_db(silence)) == (-math.inf, -math.inf)


@pytest.mark.parametrize("seconds", [0.05, 0.39])
def test_less_than_one_block_is_measured_over_its_own_length(seconds):
    assert integrated_lufs(tones((-23, seconds)), RATE) == pytest.approx(-23, abs=0.1)
    assert integrated_lufs(tones((-80, seconds)), RATE) == -math.inf
