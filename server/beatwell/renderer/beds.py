"""Wires a bed, as its YAML declares it, out of live pyo objects."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from beatwell.project.patches import Bed, BedLayer
from beatwell.renderer.controls import is_up
from beatwell.renderer.pyo_server import BIQUAD_TYPES, Table, pyo
from beatwell.renderer.samples import BLOCK, HIGHEST_SHARE, LOWEST_SHARE, Samples
from beatwell.renderer.wiring import Group, Lane, total
from beatwell.sources import waves

_NOISE_SECONDS = 5
_LOWEST_CUTOFF_HZ = 10.0


class WiredBed:
    """`sides` are its outputs, and `gain` takes its fader."""

    def __init__(
        self, bed: Bed, params: Mapping[str, Lane], sample_rate: int, lane_frames: int = BLOCK
    ) -> None:
        self.group = Group()
        self.gain = Lane(lane_frames)
        self.sides: list[Any] = [0, 0]
        self._needs_any: list[str] = []
        """If there are any: it is silent while all of these parameters are at their least."""
        if not any(layer.level for layer in bed.layers):
            moves = [move for layer in bed.layers for move in layer.moves if move.target == "level"]
            self._needs_any = [f"param/{move.param}" for move in moves]
        self._params = params
        self._rate = sample_rate
        self._tables: list[Table] = []
        # pyo's Sine keeps its phase in single precision, which puts a slow LFO off by a percent.
        self._sine = Table(waves.CYCLE_FRAMES)
        self._sine.hold_cycle(waves.cycle("sine", 1, sample_rate))
        for layer in bed.layers:
            sound = self.group(pyo.Sig(self._layer(layer), mul=self.gain.signal))
            for side, gain in enumerate(waves.pan_gains(layer.pan)):
                self.sides[side] = self.group(pyo.Sig(sound, mul=gain, add=self.sides[side]))

    def is_audible(self, params: Mapping[str, float | Samples]) -> bool:
        for name in self._needs_any:
            if is_up(params[name]):
                return True
        return not self._needs_any

    def _layer(self, layer: BedLayer) -> Any:
        own = self.group
        base_hz = next((source.hz for source in layer.sources if source.tone), 1.0)
        pitch = self._moved(layer, "hz", base_hz)
        rise = sum(max(0.0, move.to - base_hz) for move in layer.moves if move.target == "hz")
        highest_hz = base_hz + rise + sum(lfo.depth for lfo in layer.lfos if lfo.target == "hz")
        sounds = []
        for source in layer.sources:
            table = Table(waves.CYCLE_FRAMES if source.tone else _NOISE_SECONDS * self._rate)
            self._tables.append(table)
            if source.tone:
                share = source.hz / base_hz
                table.hold_cycle(waves.cycle(source.tone, highest_hz * share, self._rate))
                hz = pitch * share if isinstance(pitch, float) else own(pyo.Sig(pitch, mul=share))
                sounds.append(own(pyo.Osc(table.pyo, hz, mul=source.level)))
            else:
                gain = source.level * waves.noise_gain(
                    layer.filter.type if layer.filter else None, self._rate
                )
                np.multiply(waves.noise(source.noise or 0, len(table.samples)), gain, out=table.samples)
                sounds.append(own(pyo.TableScan(table.pyo)))
        sound = total(sounds, own)
        if layer.filter:
            cutoff, top_hz = self._moved(layer, "cutoff", layer.filter.hz), HIGHEST_SHARE * self._rate
            bottom_hz = max(_LOWEST_CUTOFF_HZ, LOWEST_SHARE * self._rate)
            cutoff = (
                min(max(cutoff, bottom_hz), top_hz)
                if isinstance(cutoff, float)
                else own(pyo.Clip(cutoff, bottom_hz, top_hz))
            )
            sound = own(pyo.Biquad(sound, cutoff, layer.filter.q, BIQUAD_TYPES[layer.filter.type]))
        return own(pyo.Sig(sound, mul=self._moved(layer, "level", layer.level)))

    def _moved(self, layer: BedLayer, target: str, base: float) -> Any:
        """A plain number if nothing moves the target, else a signal."""
        own = self.group
        value: Any = float(base)
        for move in layer.moves:
            if move.target == target:
                share = self._params[move.param].signal
                if move.curve != 1:
                    share = own(pyo.Pow(share, move.curve))
                value = own(pyo.Sig(share, mul=move.to - base, add=value))
        for lfo in layer.lfos:
            if lfo.target == target == "level":
                value = own(pyo.Sig(own(pyo.Osc(self._sine.pyo, lfo.hz, mul=lfo.depth, add=1)), mul=value))
            elif lfo.target == target:
                value = own(pyo.Osc(self._sine.pyo, lfo.hz, mul=lfo.depth, add=value))
        return value
