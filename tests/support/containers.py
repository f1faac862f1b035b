"""A project of short recorded tones for containers to play, and a player of cue sheets for it."""

import tempfile
import textwrap
from functools import cache
from pathlib import Path

import numpy as np
import soundfile

from beatwell.packs import load_project
from support.listening import cut
from support.rendering import RATE, render
from support.tones import LEVEL, in_order, sine

CENTRE = 0.5**0.5
"""The gain of each side for a mono sound in the middle."""
TONES = {"a": (500, 0.1), "b": (1000, 0.2), "c": (1500, 0.3), "long": (2000, 2.0)}
"""The pitch and the seconds of each. All are whole cycles."""
LOOPS = {"low": (300, 0.1), "high": (700, 0.1)}
FILES = {name: sine(hz, seconds) for name, (hz, seconds) in (TONES | LOOPS).items()}
FILES["ramp"] = np.arange(RATE) / RATE * LEVEL
"""Each sample tells its own position."""
FILES["noise"] = np.random.default_rng(0).uniform(-LEVEL, LEVEL, RATE)
PARAMS = """
params:
  rpm: {range: [0, 8000]}
  quick: {range: [0, 1], follow: 500}
  surface: {labels: [stone, grass, metal]}
"""

_FOLDER = tempfile.TemporaryDirectory()


def write(folder, sounds, more=""):
    """`sounds` are lines under `sounds:`. Each of FILES is a sound too, and those of LOOPS loop."""
    for part in ("samples", "patches"):
        (folder / part).mkdir(exist_ok=True)
    for name, samples in FILES.items():
        if not (path := folder / "samples" / f"{name}.wav").exists():
            soundfile.write(path, samples, RATE, "FLOAT")
    lines = [f"{name}: {{loop: true}}" for name in LOOPS if f"\n{name}:" not in f"\n{sounds}"]
    lines += textwrap.dedent(sounds).splitlines()
    text = "version: 2\nsounds:\n" + "".join(f"  {line}\n" for line in lines) + PARAMS + textwrap.dedent(more)
    (folder / "patches" / "own.yaml").write_text(text, "utf-8")
    return folder


@cache
def project(sounds, more=""):
    return load_project(write(Path(tempfile.mkdtemp(dir=_FOLDER.name)), sounds, more))


def hear(sounds, cues, seconds, more="", seed=0):
    """`cues` are lines, or one text with `;` between them. `left` is the left side, at the files' level."""
    lines = [line.strip() for line in cues.split(";")] if isinstance(cues, str) else cues
    heard = render(in_order(lines), seconds, project=project(sounds, more), seed=seed)
    assert heard.refusals == []
    heard.left = heard.master[:, 0] / CENTRE
    return heard


def laid(seconds, *pieces):
    """Silence with each (start in seconds, samples or a file's name) added to it."""
    audio = np.zeros(round(seconds * RATE))
    for start, samples in pieces:
        into, samples = audio[round(start * RATE) :], FILES[samples] if isinstance(samples, str) else samples
        into[: len(samples)] += samples[: len(into)]
    return audio


def level(audio, hz, start, end):
    """Of a tone of that pitch, as a share of the files' level."""
    span = cut(audio, start, end)
    window = np.hanning(len(span))
    phases = np.exp(-2j * np.pi * hz * np.arange(len(span)) / RATE)
    return 2 * abs(np.sum(span * window * phases)) / window.sum() / LEVEL
