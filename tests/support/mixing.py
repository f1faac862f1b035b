"""Small mixes, and steady sounds to measure them with."""

from functools import cache

import numpy as np

from support.listening import cut, rms
from support.rendering import project_of

LEVEL = 0.1
STEADY = "seconds: 8, attack: 0.001, sustain: 1"


def tone(bus, hz=1000, keys="", level=LEVEL):
    """The YAML of a sound that holds a sine for 8 s."""
    return f"{{bus: {bus}, layers: [{{tone: sine, hz: {hz}, level: {level}, {STEADY}}}], {keys}}}"


@cache
def through(*effects):
    """Sounds play on `dry`, which joins `wet`. That has these effects, as fx0, fx1 and so on."""
    return project_of(f"""
        buses:
          dry: {{to: wet}}
          wet: {{effects: {{{", ".join(f"fx{index}: {each}" for index, each in enumerate(effects))}}}}}
          key: {{}}
        sounds:
          noise:
            bus: dry
            layers:
              - {{noise: 1, level: 0.2, pan: -1, seconds: 1, sustain: 1}}
              - {{noise: 2, level: 0.1, pan: 1, seconds: 1, sustain: 1}}
          blip: {{bus: dry, layers: [{{tone: sine, hz: 900, level: 0.3, seconds: 0.02}}]}}
          tone: {tone("dry")}
          speech: {{bus: key, layers: [{{tone: sine, hz: 300, level: 0.1, seconds: 0.5, sustain: 1}}]}}
        """)


def amplitude(audio, hz, start, end):
    """Of the sine at that frequency, in both sides together, as a share of LEVEL."""
    piece = cut(audio, start, end).astype(float)
    window = np.hanning(len(piece))
    turning = window * np.exp(-2j * np.pi * hz * np.arange(len(piece)) / 48_000)
    return float(np.linalg.norm(turning @ piece) * 2 / window.sum() / LEVEL)


def gain_at(after, before, seconds):
    """Over the 2 ms around that time."""
    return rms(after, seconds - 0.001, seconds + 0.001) / rms(before, seconds - 0.001, seconds + 0.001)


def roughness(audio, hz):
    """The largest step that a steady sine of that frequency cannot make, as a share of LEVEL.

    A jump in its gain of 1 gives up to 0.7 here, and a fade of 5 ms about 0.003.
    """
    audio = audio.astype(float)
    return float(
        np.abs(audio[2:] - 2 * np.cos(2 * np.pi * hz / 48_000) * audio[1:-1] + audio[:-2]).max() / LEVEL
    )
