"""A project of recorded test tones, and ways to play and judge it."""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

from beatwell.packs import load_project
from support.listening import cut, decibels
from support.rendering import RATE, render, write_project

HZ, LEVEL = 500, 0.25

_FOLDER = tempfile.TemporaryDirectory()


def sine(hz, seconds, level=LEVEL):
    return level * np.sin(2 * np.pi * hz * np.arange(round(seconds * RATE)) / RATE)


@cache
def tones(hum_keys="", more=""):
    """`hum` is a looped sine, `beep` half a second of it, and `ramp` a looped second that tells its position.

    `more` is YAML that goes on from the last of the sounds, which are indented by two spaces.
    """
    folder = Path(tempfile.mkdtemp(dir=_FOLDER.name))
    (folder / "samples").mkdir()
    files = {"hum": sine(HZ, 0.1), "beep": sine(HZ, 0.5), "ramp": np.arange(RATE) / RATE * LEVEL}
    for name, samples in (files | {f"step-{n}": sine(400 + 200 * n, 0.05) for n in range(4)}).items():
        soundfile.write(folder / "samples" / f"{name}.wav", samples, RATE, "FLOAT")
    sounds = f"sounds:\n  hum: {{file: samples/hum.wav, loop: true, {hum_keys}}}\n"
    return load_project(
        write_project(folder, f"{sounds}  ramp: {{file: samples/ramp.wav, loop: true}}\n{more}")
    )


def in_order(cues):
    return sorted(cues, key=lambda cue: float(cue.split()[0]))


def hear(cues, seconds, hum_keys="", more="", seed=0):
    """Renders cues with that project. `audio` is the effects bus."""
    heard = render(in_order(cues), seconds, project=tones(hum_keys, more), seed=seed)
    assert heard.refusals == []
    heard.audio = heard.stem("effects")
    return heard


def path(address, place_at, seconds, moves_a_second=60):
    times = (n / moves_a_second for n in range(round(seconds * moves_a_second) + 1))
    return [f"{time} {address} {' '.join(map(str, place_at(time)))}" for time in times]


def assert_no_click(audio, start=0.02, end=None):
    """A click reaches far above the tones. One of a thousandth of their level would show here."""
    highs = signal.sosfilt(signal.butter(8, 8000, "highpass", fs=RATE, output="sos"), audio, axis=0)
    assert decibels(np.abs(cut(highs, start, end)).max() / LEVEL) < -72
