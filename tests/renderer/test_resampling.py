"""Reading at another rate: no false tone over -70 dB, flat to 16 kHz, and no seam."""

import random

import numpy as np
import pytest
import soundfile
from scipy.signal.windows import kaiser

from beatwell.packs import load_project
from support import core
from support.listening import decibels
from support.rendering import render, write_project

FRAMES, SETTLED = 4096, 512
RATES = [*2 ** np.linspace(-2, 2, 49), 0.86, 0.999, 1.001, 1.04, 1.05]


def tone(cycles_a_frame, frames):
    return np.sin(2 * np.pi * cycles_a_frame * np.arange(frames) + 1)


def left_of(clip, sent, frames, rate=48_000):
    return core.play(clip, sent, frames, rate=rate)[:, 0].astype(float)


def true_and_false_db(audio, phases):
    """The level of the sine with those phases, and of the strongest tone in what is left without it."""
    basis, window = np.stack([np.sin(phases), np.cos(phases)], axis=1), kaiser(len(audio), 9)
    parts = np.linalg.lstsq(basis * window[:, None], audio * window)[0]
    rest = np.abs(np.fft.rfft((audio - basis @ parts) * window, 4 * len(audio))).max() * 2 / window.sum()
    return decibels(np.hypot(*parts) + 1e-12), decibels(rest + 1e-12)


@pytest.mark.parametrize("sample_rate", [44_100, 48_000, 96_000])
def test_at_each_rate_the_band_is_flat_and_has_no_false_tone(sample_rate):
    """Each tone has its own part of the clip. One that would pass half the sample rate must vanish."""
    tones_hz, part = [100, 3000, 7000, 10_000, 13_000, 15_000, 16_000, 19_000, 0.49 * sample_rate], 2048
    for rate in RATES:
        heard_hz = [*(hz * rate for hz in tones_hz), *([16_000, 0.505 * sample_rate] * int(rate > 1.02))]
        frames = round((part + SETTLED) * rate)
        clip = np.concatenate([tone(hz / rate / sample_rate, frames) for hz in heard_hz])
        audio = left_of(clip, core.start(clip, rate=rate, pan=-1), round(len(clip) / rate), sample_rate)
        for index, hz in enumerate(heard_hz):
            piece = audio[round(index * frames / rate) + SETTLED // 2 :][:part]
            true_db, false_db = true_and_false_db(piece, 2 * np.pi * hz / sample_rate * np.arange(part))
            assert false_db < -70, (rate, hz)
            if hz > sample_rate / 2:
                assert true_db < -70, (rate, hz)
            elif max(hz, hz / rate) <= 16_000:
                assert abs(true_db) < 0.5, (rate, hz)


DRIVE_PAST = [f"{n / 50} /emitter/move e {34.3 * n / 50 + 2} 0" for n in range(50)]


@pytest.mark.parametrize("file_rate", [44_100, 48_000])
@pytest.mark.parametrize(("hz", "cues", "rate"), [
    (10_000, ["0 /play a 1 0 1"], 2 ** (1 / 12)),
    (15_000, ["0 /play a 1 0 12"], 2),
    (15_000, ["0 /play a 1 0 -24"], 1 / 4),
    (10_000, ["0 /emitter/play e a", "0.1 /emitter/set e semitones 3 0.1"], 2 ** (3 / 12)),
    (15_000, ["0 /emitter/play e a", *DRIVE_PAST], 1 / 1.1),
    (10_000, ["0 /beat/start song 0 1.3"], 1.3),
], ids=["up", "past the top", "down", "glide", "doppler", "turntable"])  # fmt: skip
def test_each_command_that_changes_a_files_rate_leaves_only_the_true_tone(
    tmp_path, hz, cues, rate, file_rate
):
    soundfile.write(tmp_path / "a.wav", tone(hz / file_rate, 2 * file_rate) / 2, file_rate, "FLOAT")
    text = """
        sounds: {a: {file: a.wav, doppler: 1, distance: {full: 1000, silent: 2000}}}
        tracks: {song: {id: 99, file: a.wav, bpm: 120, keep_pitch: false}}
    """
    audio = (
        render(cues, 0.7, project=load_project(write_project(tmp_path, text))).master[-FRAMES:].astype(float)
    )
    level = np.hypot(*(2 * audio).T) * np.sign(audio[:, 1])  # whatever its pan
    true_db, false_db = true_and_false_db(level, 2 * np.pi * hz * rate / 48_000 * np.arange(FRAMES))
    assert false_db < -70 and (true_db < -70 if hz * rate > 24_000 else abs(true_db) < 0.5)


@pytest.mark.parametrize("rate", [6, 11, 20, 32])
def test_the_fastest_rates_have_no_false_tone_either(rate):
    clip = tone(0.1 / rate, FRAMES * rate) + tone(0.6 / rate, FRAMES * rate)
    audio = left_of(clip, core.start(clip, rate=rate, pan=-1), FRAMES)[SETTLED:-SETTLED]
    true_db, false_db = true_and_false_db(audio, 0.2 * np.pi * np.arange(len(audio)))
    assert abs(true_db) < 0.5 and false_db < -70


@pytest.mark.parametrize("channels", [1, 2])
def test_at_rate_1_no_sample_changes_even_through_a_move(channels):
    clip = np.random.default_rng(0).uniform(-1, 1, (FRAMES, 2)).astype(np.float32)
    clip, pan = (clip, 0) if channels == 2 else (clip[:, 0], -1)
    audio = core.play(clip, core.start(clip, position=1e-9, pan=pan) + core.move(100, 1000, pan=pan), FRAMES)
    assert np.array_equal(audio if channels == 2 else audio[:, 0], clip)


@pytest.mark.parametrize("hz", [1000, 16_000, 21_000])
def test_at_rate_1_between_frames_the_whole_band_passes(hz):
    clip = tone(hz / 48_000, 2 * FRAMES)
    audio = left_of(clip, core.start(clip, position=1000.37, pan=-1), FRAMES)
    assert (
        decibels(abs(audio - np.sin(2 * np.pi * hz / 48_000 * (1000.37 + np.arange(FRAMES)) + 1)).max()) < -70
    )


@pytest.mark.parametrize(("start", "end"), [(0.25, 4), (4, 0.25), (1, 1.3), (1, 0.7)])
@pytest.mark.parametrize("hz", [440, 3900, 15_000])
def test_a_glide_leaves_only_its_true_tone(start, end, hz):
    frames, at = 48_000, np.arange(48_000)
    clip = tone(hz / 48_000, 3 * frames)
    sent = core.start(clip, position=1000, rate=start, pan=-1) + core.move(0, frames, rate=end, pan=-1)
    audio, rates = left_of(clip, sent, frames), start + (end - start) * at / frames
    phases = 2 * np.pi * hz / 48_000 * (start * at + (end - start) * at**2 / 2 / frames)
    for first in range(128, frames - 256, 256):
        piece = slice(first, first + 256)
        true_db, false_db = true_and_false_db(audio[piece], phases[piece])
        if hz * rates[piece].min() > 24_000:
            assert decibels(abs(audio[piece]).max() + 1e-12) < -70
        elif hz * max(rates[piece].max(), 1) <= 16_000:
            # Its level may move within the flat band's half decibel, which is no tone of its own.
            assert abs(true_db) < 0.5 and false_db < (-70 if hz * rates[piece].max() < 8000 else -45), first


def test_leaving_rate_1_makes_no_click():
    clip = tone(1000 / 48_000, 2 * FRAMES)
    audio = left_of(clip, core.start(clip, pan=-1) + core.move(1000, 0, rate=1.0001, pan=-1), FRAMES)
    positions = np.arange(FRAMES) + 0.0001 * np.maximum(np.arange(FRAMES) - 1000, 0)
    assert decibels(abs(audio - np.sin(2 * np.pi * positions / 48 + 1)).max()) < -70


@pytest.mark.parametrize("seed", range(20))
def test_a_loop_of_any_length_sounds_as_its_turns_end_to_end_would(seed):
    """What lies before and after the loop is other noise, which must not leak in after the first turn."""
    draw, noise = random.Random(seed), np.random.default_rng(seed).uniform(-1, 1, (4000, 2))
    clip = noise if seed % 2 else noise[:, 0]
    first, length = draw.randint(0, 700), draw.choice([1, 7, 100, draw.randint(500, 3000)])
    unrolled = np.concatenate([clip[:first], *[clip[first : first + length]] * (20_000 // length)])
    own, glide = {"rate": 2 ** draw.uniform(-2, 2)}, core.move(900, 2000, rate=2 ** draw.uniform(-2, 2))
    looped = core.play(clip, core.start(clip, loop=(first, first + length), **own) + glide, FRAMES)
    assert np.allclose(looped, core.play(unrolled, core.start(unrolled, **own) + glide, FRAMES), atol=1e-4)
