"""Audio that was seamless stays so on an emitter: behind a wall, on headphones, and at any pitch."""

import random

import numpy as np
import pytest
import soundfile
from scipy import signal

from beatwell.packs import load_project
from support.containers import write
from support.listening import decibels
from support.rendering import render
from support.tones import LEVEL, in_order, path


@pytest.mark.parametrize("seed", range(24))
def test_a_tone_that_is_cut_into_a_sequence_with_a_loop_has_no_click(tmp_path, seed):
    """The cuts fall anywhere in its cycle. The loop is whole cycles, and a tail follows it in its file."""
    chance = random.Random(seed)
    file_rate, rate = (chance.choice([22_050, 44_100, 48_000, 96_000]) for _ in range(2))
    hz, semitones = chance.randrange(150, 500, 10), chance.choice([0, chance.uniform(-12, 12)])
    tone = LEVEL * np.cos(2 * np.pi * hz * np.arange(3 * file_rate) / file_rate)
    cuts = np.cumsum([chance.uniform(0.12, 0.2), chance.uniform(0.05, 0.1), chance.uniform(0.21, 0.25)])
    write(tmp_path, "x: {sequence: [one, two, three, four]}\nthree: {loop: [0.1, 0.2]}")
    pieces = np.split(tone, (cuts * file_rate).astype(int))
    for name, piece in zip(("one", "two", "three", "four"), pieces, strict=True):
        soundfile.write(tmp_path / "samples" / f"{name}.wav", piece, file_rate, "FLOAT")
    x, y, speed = chance.uniform(-3, 3), chance.uniform(-3, 3), 4 * (seed >> 2 & 1)
    cues = path("/emitter/move", lambda at: ("e", x + speed * at, y), 1.5)
    cues += [f"0 /headphones {seed & 1}", f"0 /emitter/set e occlusion {(seed >> 1 & 1) * chance.random()}"]
    cues += [f"0.05 /emitter/play e x 1 {semitones}", "1.1 /emitter/release e"]
    heard = render(in_order(cues), 1.5, project=load_project(tmp_path), rate=rate, stems=False)
    assert heard.refusals == [] and heard.events("four")
    highs = signal.sosfilt(signal.butter(12, 3000, "highpass", fs=rate, output="sos"), heard.master, axis=0)
    click_db = decibels(abs(highs[rate // 10 :]).max() / abs(heard.master).max())
    assert click_db < -60
