"""Projects whose recordings tell their own position, for tests of transitions and loops."""

import numpy as np

from beatwell.packs import load_project
from support.rendering import RATE, write_project
from support.songs import ORGAN, TICK, wav

FIRST_LEVEL, LEVEL_A_SECOND = 0.1, 0.02


def slope(seconds, rate=RATE):
    """A stereo file whose level rises evenly."""
    levels = FIRST_LEVEL + LEVEL_A_SECOND * np.arange(round(seconds * rate)) / rate
    return wav(np.repeat(levels[:, None], 2, axis=1), rate)


def seconds_in_file(audio, frame):
    """Where in a `slope` the audio is on that frame, or None for silence."""
    return (float(audio[frame, 0]) - FIRST_LEVEL) / LEVEL_A_SECOND if audio[frame, 0] else None


def overlapping(folder, text, files, buses="one two three four"):
    """With the sounds `tick` and `organ`, and dry buses of these names."""
    for name, content in files.items():
        (folder / name).write_bytes(content)
    listed = ", ".join(f"{name}: {{to: master, send: 0}}" for name in buses.split())
    return load_project(write_project(folder, f"sounds: {{{TICK}, {ORGAN}}}\nbuses: {{{listed}}}\n{text}"))
