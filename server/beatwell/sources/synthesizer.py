"""Makes the samples of a patch with pyo's oscillators and filters."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from beatwell.project.layers import Layer
from beatwell.project.patches import Patch
from beatwell.renderer.samples import HIGHEST_SHARE, LOWEST_SHARE, Samples
from beatwell.sources import waves
from beatwell.sources.layer_synth import CHUNK, Filtering, LayerSynth, Tone

_LOOP_FRAMES = 1800
"""The least length of a loop. Fitting whole cycles into it moves a pitch by under half a cent."""
_SETTLING = 24
"""Twelve time constants of a filter, in units of Q over its angular frequency."""
_SILENT = -14.0
"""exp() of this ends a decay, far from the denormal numbers that slow a CPU."""
_TAPER_SHARE = 0.15
_TAPER_MOST_SECONDS = 0.05


class Placing(NamedTuple):
    """Layers that are placed alike are summed into one mono clip layer."""

    pan: float
    send: float | None
    ducked: bool


def layers_by_placing(patch: Patch) -> dict[Placing, list[Layer]]:
    layers: dict[Placing, list[Layer]] = {}
    for layer in patch.synthesized:
        layers.setdefault(Placing(layer.pan, layer.send, layer.ducked), []).append(layer)
    return layers


class Synthesizer:
    def __init__(self, sample_rate: int) -> None:
        self.sample_rate = sample_rate
        self._layer_synth = LayerSynth(sample_rate)

    def close(self) -> None:
        self._layer_synth.close()

    def add_layer(self, into: Samples, layer: Layer, ratio: float, stretch: float, held: bool) -> None:
        """Adds a layer, with its pitches times `ratio` and its times times `stretch`.

        A held layer with a sustain fills `into`, and its start is the same however long that is.
        """
        rate = self.sample_rate
        per_second = rate * stretch
        endless = held and layer.sustain > 0
        start = round(layer.delay * per_second)
        frames = (
            len(into) - start if endless else min(len(into) - start, max(2, int(layer.seconds * per_second)))
        )
        if frames <= 0:
            return
        sound = self._source(layer, ratio, per_second, frames)
        envelope, area = (_short_envelope if frames <= rate else _envelope)(
            layer, per_second, frames, endless, rate
        )
        sound *= envelope
        if not endless and area:
            # A thump of a few cycles is lopsided. Taking the excess out under the envelope adds no click.
            sound -= envelope * (sound.sum() / area)
        into[start : start + frames] += sound

    def shaped(self, samples: Samples, layer: Layer, is_cut: bool) -> Samples:
        """Puts mono samples through a layer's filter and envelope. If `is_cut`, their end fades."""
        rate, frames = self.sample_rate, len(samples)
        filtered = self._run(layer, 1.0, rate, frames, samples) if layer.filter else samples
        return filtered * _envelope(layer, rate, frames, not is_cut, rate)[0]

    def _source(self, layer: Layer, ratio: float, per_second: float, frames: int) -> Samples:
        """A layer's filtered tone or noise. Once a tone has settled, one loop of it is repeated."""
        if layer.tone is None:
            return self._run(layer, ratio, per_second, frames)
        rate, shape = self.sample_rate, layer.filter
        written_hz = layer.to_hz or layer.hz
        last_hz = min(written_hz * ratio, HIGHEST_SHARE * rate)
        cycles = math.ceil(_LOOP_FRAMES * last_hz / rate)
        loop = round(cycles * rate / last_hz)
        sweeps = [each.sweep_seconds or layer.seconds for each in (layer, shape) if each and each.to_hz]
        settled = math.ceil(max(sweeps, default=0) * per_second) + 2
        if shape:
            cutoff_hz = min((shape.to_hz or shape.hz) * ratio**shape.keytrack, HIGHEST_SHARE * rate)
            settled += math.ceil(
                _SETTLING * max(shape.q, 0.5 / shape.q) / math.sin(math.tau * cutoff_hz / rate)
            )
        head = self._run(layer, cycles * rate / loop / written_hz, per_second, min(frames, settled + loop))
        if frames == len(head):
            return head
        sound = np.empty(frames + loop, np.float32)
        sound[:settled] = head[:settled]
        loops = (len(sound) - settled) // loop
        sound[settled : settled + loops * loop].reshape(loops, loop)[:] = head[settled:]
        return sound[:frames]

    def _run(
        self, layer: Layer, ratio: float, per_second: float, frames: int, recorded: Samples | None = None
    ) -> Samples:
        chunks = -(-frames // CHUNK)
        padded, top_hz = chunks * CHUNK, HIGHEST_SHARE * self.sample_rate

        def sweep(hz: float, to_hz: float | None, seconds: float | None, scale: float) -> float | Samples:
            hz = min(hz * scale, top_hz)
            if to_hz is None:
                return hz
            progress = np.arange(padded, dtype=np.float32) / np.float32(
                (seconds or layer.seconds) * per_second + 1
            )
            octaves = math.log2(min(to_hz * scale, top_hz) / hz)
            swept: Samples = np.exp2(np.minimum(progress, 1) * octaves) * hz
            return swept

        source: Tone | Samples
        if recorded is not None:
            source = np.pad(recorded, (0, padded - frames))
        elif layer.tone is None:
            source = waves.noise(layer.noise or 0, padded)
        else:
            cycle = waves.cycle(layer.tone, max(layer.hz, layer.to_hz or 0) * ratio, self.sample_rate)
            source = Tone(cycle, sweep(layer.hz, layer.to_hz, layer.sweep_seconds, ratio))
        filtering = None
        if (shape := layer.filter) is not None:
            cutoff = sweep(shape.hz, shape.to_hz, shape.sweep_seconds, ratio**shape.keytrack)
            floor = np.maximum if isinstance(cutoff, np.ndarray) else max
            filtering = Filtering(shape.type, floor(cutoff, LOWEST_SHARE * self.sample_rate), shape.q)
        return self._layer_synth.run(source, filtering, chunks)[:frames]


def _envelope(
    layer: Layer, per_second: float, frames: int, endless: bool, sample_rate: int
) -> tuple[Samples, float]:
    """The envelope's samples, and their sum."""
    frame = np.arange(1, frames + 1, dtype=np.float32)
    attack = max(1.0, layer.attack * per_second)
    decay = max(1.0, (layer.decay or (layer.seconds - layer.attack) / 4) * per_second)
    envelope: Samples = np.exp(np.clip((attack - frame) / decay, _SILENT, 0))
    envelope *= 1 - layer.sustain
    envelope += layer.sustain
    rising = frame[: int(attack)]
    envelope[: len(rising)] *= rising / attack
    if not endless:
        taper = max(1, int(min(_TAPER_SHARE * frames, _TAPER_MOST_SECONDS * sample_rate)))
        envelope[-taper:] *= np.cos(frame[:taper] * (math.pi / 2 / taper)) ** 2
    filter_type = layer.filter.type if layer.filter else None
    envelope *= layer.level * (1.0 if layer.tone else waves.noise_gain(filter_type, sample_rate))
    return envelope, float(envelope.sum())


_short_envelope = lru_cache(maxsize=8)(_envelope)
