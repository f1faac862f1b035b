"""Makes a synthesized sound into a loop with no seam."""

import math
from typing import NamedTuple

import numpy as np

from beatwell.project.layers import MAX_SOUND_SECONDS, Layer
from beatwell.project.patches import Patch
from beatwell.renderer.samples import Samples
from beatwell.sources.synthesizer import Synthesizer

_CROSSFADE_SECONDS = 0.03
_MOST_RETUNING = 2 ** (25 / 1200)
_SUSTAINED_SECONDS = 1.5
_SETTLED_SHARE = 0.03
"""A layer has settled once it is this near its sustain, which is a quarter of a decibel."""
_LONGEST_HEAD_SECONDS = 7.0


class Seam(NamedTuple):
    """A loop in frames. For `fade` frames past `end`, the clip crossfades into what follows `first`."""

    first: int
    end: int
    fade: int

    @property
    def loop(self) -> tuple[int, int]:
        return self.first + self.fade, self.end + self.fade

    @classmethod
    def of(cls, patch: Patch, ratio: float, sample_rate: int) -> "Seam":
        """The patch's own loop, or else a stretch of its sustain, for a note that is held down."""
        span = patch.loop if isinstance(patch.loop, tuple) else (0.0, patch.seconds)
        if not patch.loop:
            span = _sustain(patch, ratio)
        elif span[0] >= patch.seconds or span[1] > MAX_SOUND_SECONDS:  # written for the files beside it
            span = (0.0, patch.seconds)
        first, end = (round(seconds * sample_rate) for seconds in span)
        return cls(first, end, min(round(_CROSSFADE_SECONDS * sample_rate), end - first))


def _sustain(patch: Patch, ratio: float) -> tuple[float, float]:
    """A span that begins once the layers have settled, and lasts whole cycles of their lowest tone."""
    layers = patch.synthesized
    first = min(max(map(_settled_seconds, layers)), _LONGEST_HEAD_SECONDS)
    tones_hz = [(layer.to_hz or layer.hz) * ratio for layer in layers if layer.tone and layer.sustain]
    lowest_hz = max(1.0, min(tones_hz, default=1.0))
    return first, first + round(_SUSTAINED_SECONDS * lowest_hz) / lowest_hz


def _settled_seconds(layer: Layer) -> float:
    if not layer.sustain:
        return layer.delay + layer.seconds
    decays = math.log(max(1.0, (1 - layer.sustain) / (layer.sustain * _SETTLED_SHARE)))
    decay = layer.decay or (layer.seconds - layer.attack) / 4
    sweeps = [each.sweep_seconds or layer.seconds for each in (layer, layer.filter) if each and each.to_hz]
    return layer.delay + max([layer.attack + decays * decay, *sweeps])


def add_looped_layer(
    synthesizer: Synthesizer, into: Samples, patch: Patch, layer: Layer, ratio: float, seam: Seam
) -> None:
    """A layer that sustains to the end is held through the seam. One that has died away just starts again."""
    first, end, fade = seam
    rate = synthesizer.sample_rate
    is_held = layer.sustain > 0 and (not patch.loop or layer.delay + layer.seconds >= patch.seconds)
    if is_held and layer.tone and not (layer.to_hz and patch.loop):
        # With a whole number of cycles in the loop, the two sides of the crossfade do not cancel.
        cycles = (layer.to_hz or layer.hz) * ratio * (end - first) / rate
        if 1 / _MOST_RETUNING <= (retuning := round(cycles) / cycles) <= _MOST_RETUNING:
            ratio *= retuning
    sound = np.zeros(max(end + fade, math.ceil(patch.seconds * rate)), np.float32)
    synthesizer.add_layer(sound, layer, ratio, 1.0, held=is_held)
    ending, start = sound[end : end + fade], sound[first : first + fade].copy()
    rising = np.sin(np.linspace(0, math.pi / 2, fade, dtype=np.float32)) ** 2
    if layer.tone is None:
        rising = np.sin(rising * (math.pi / 2))
    ending *= rising[::-1]
    ending += start * rising if is_held or first else start
    into += sound[: len(into)]
