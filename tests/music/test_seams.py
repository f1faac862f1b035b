"""Audio that was seamless stays so: round any loop of a track, and across any join."""

import random

import numpy as np
import pytest
from scipy import signal

from beatwell.packs import load_project
from support.listening import decibels
from support.rendering import RATE, render, write_project
from support.songs import click_frames, click_track, frames_near, wav

LEVEL = 0.3
NOISE = np.random.default_rng(0).uniform(-0.2, 0.2, (2 * RATE, 2)).astype(np.float32)


def cosine(cycles, frames, phase=0.0):
    return LEVEL * np.cos(2 * np.pi * cycles * np.arange(frames) / frames + phase)


def click_db(audio, rate=RATE, above_hz=3000):
    """The peak above 3 kHz against the tone's, once the tone's own sudden start has rung out."""
    highs = signal.sosfilt(signal.butter(12, above_hz, "highpass", fs=rate, output="sos"), audio[:, 0])
    return decibels(np.abs(highs[rate // 20 :]).max() / np.abs(audio).max())


def quietest(audio, rate=RATE):
    """The least level of any 20 ms, against the most."""
    levels = np.convolve(audio[rate // 20 :, 0] ** 2, np.ones(rate // 50), "valid")
    return np.sqrt(levels.min() / levels.max())


@pytest.mark.parametrize("keep_pitch", ["true", "false"])
@pytest.mark.parametrize(("bpm", "file_rate", "speed"), [
    (133, RATE, 1), (120, 44_100, 1), (133, 44_100, 1), (120, RATE, 0.75), (133, 44_100, 0.75),
    (97, 22_050, 1.3),
])  # fmt: skip
def test_one_bar_of_a_cosine_loops_with_no_click(song, bpm, file_rate, speed, keep_pitch):
    seconds = 240 / bpm
    bar = wav(cosine(round(440 * seconds), round(seconds * file_rate)), file_rate)
    project = song(f"file: a.wav, bpm: {bpm}, loop: true, keep_pitch: {keep_pitch}", {"a.wav": bar})
    audio = render(
        f"0 /beat/start song 0 {speed}", 3.2 * seconds / speed, project=project, stems=False
    ).master
    assert click_db(audio) < -70
    assert quietest(audio) > (0.7 if speed != 1 and keep_pitch == "true" else 0.95)


@pytest.mark.parametrize(("seconds", "lap"), [(1, 1), (25.17, 25.17), (1.54, 1.5), (1.46, 1.5), (1.56, 1.56)])
def test_a_looped_track_repeats_at_its_own_length_or_on_a_beat_within_50_ms(song, seconds, lap):
    project = song("file: a.wav, bpm: 120, loop: true", {"a.wav": click_track([0.1], seconds, 44_100)})
    heard = render("0 /beat/start song", 4 * lap, project=project, stems=False)
    assert frames_near(click_frames(heard.master), [0.1 + n * lap for n in range(4)], RATE, within=1.5)
    assert heard.frames("loop") == [round(n * lap * RATE) for n in (1, 2, 3)]


@pytest.mark.parametrize("short_seconds", [0.0004, 0.03])
def test_a_tone_that_is_a_little_short_of_its_beat_leaves_no_gap(song, short_seconds):
    tone = cosine(220, 44_100)[: round((1 - short_seconds) * 44_100)]
    project = song("file: a.wav, bpm: 120, loop: true", {"a.wav": wav(tone, 44_100)})
    audio = render("0 /beat/start song", 3.2, project=project, stems=False).master
    assert click_db(audio) < -70
    assert quietest(audio) > 0.9


def test_a_file_of_an_odd_length_is_repeated_sample_for_sample(song):
    project = song("file: a.wav, bpm: 120, loop: true", {"a.wav": wav(NOISE[:30_011], RATE)})
    audio = render("0 /beat/start song", 3, project=project, stems=False).master
    assert np.allclose(audio, np.tile(NOISE[:30_011], (5, 1))[: len(audio)], atol=1e-5)


@pytest.mark.parametrize("command", ["/beat/pause", "/beat/seek 0.77", "/beat/loop", "/beat/stop"])
@pytest.mark.parametrize("wait", ["/next/section", "/at end"])
def test_a_command_on_an_exact_join_still_fades_the_old_voice(song, wait, command):
    project = song("file: a.wav, bpm: 120, loop: true", {"a.wav": wav(cosine(220, RATE), RATE)})
    audio = render(f"0 /beat/start song\n0.1 {wait} {command}", 1.2, project=project, stems=False).master
    assert click_db(audio) < -60


def test_a_command_waits_for_an_end_that_lies_between_ticks(song):
    project = song("file: a.wav, bpm: 120, loop: true", {"a.wav": wav(NOISE[:30_011], RATE)})
    heard = render("0 /beat/start song\n0.6245 /next/section /play tick", 1, project=project, stems=False)
    assert heard.frames("tick") == [30_011]


@pytest.mark.parametrize("seed", range(16))
def test_a_tone_that_is_cut_into_loops_and_joins_has_no_click(tmp_path, seed):
    """Three files hold one stretch of a tone between them, and a fourth holds all of it."""
    chance = random.Random(seed)
    bpm, rate = round(chance.uniform(90, 200), 2), chance.choice([44_100, 48_000, 96_000])
    keep_pitch = seed % 4 == 0
    speed = round(
        chance.uniform(0.5, 1.5) if keep_pitch else chance.choice([1, 2 ** chance.uniform(-2, 2)]), 3
    )
    beats = [chance.randint(1, 2) for _ in range(3)]
    file_rate, seconds = chance.choice([22_050, 32_000, 44_100, 48_000, 96_000]), sum(beats) * 60 / bpm
    cycles_a_beat = round(chance.uniform(100, 400) * 60 / bpm)
    tone = cosine(cycles_a_beat * sum(beats), round(seconds * file_rate), chance.uniform(0, 7))
    cuts = np.round(np.cumsum(beats[:-1]) * 60 / bpm * file_rate).astype(int)
    shared, text = f"bpm: {bpm}, meter: 1/4, keep_pitch: {keep_pitch}", "tracks:\n"
    for name, samples in zip("abcd", [*np.split(tone, cuts), tone], strict=True):
        (tmp_path / f"{name}.wav").write_bytes(wav(samples, file_rate))
        text += f"  {name}: {{file: {name}.wav, {shared}, loop: {name == 'd'}}}\n"
    lap, beat = seconds / speed, 60 / bpm / speed
    starts = np.cumsum([0, *beats]) * beat
    sheet = [f"0 /beat/start a 0 {speed}"]
    sheet += [f"{at + beat / 2} /at end /beat/start {name} 0 {speed}" for at, name in zip(starts, "bcd")]  # noqa: B905
    first = chance.randrange(sum(beats) - 1)
    sheet += [f"{3.1 * lap} /beat/loop {first} {first + 1}", f"{3.1 * lap} /next/beat /beat/seek {first}"]
    project = load_project(write_project(tmp_path, text))
    heard = render(sheet, 3.1 * lap + 3 * beat, project=project, rate=rate, stems=False)
    assert heard.refusals == []
    assert len(heard.frames("start")) == 4
    assert click_db(heard.master, rate) < -60
    assert quietest(heard.master, rate) > (0.5 if keep_pitch else 0.75)
