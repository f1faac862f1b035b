"""Wires a bed, as its YAML declares it, out of live pyo objects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from beatwell.project.beds import Bed, BedLayer
from beatwell.renderer.chain import Chain, ChainRecipe
from beatwell.renderer.pyo_server import BIQUAD_TYPES, pyo
from beatwell.renderer.samples import HIGHEST_SHARE, LOWEST_SHARE
from beatwell.sources import waves

_NOISE_SECONDS = 5
_LOWEST_CUTOFF_HZ = 10.0


def needed_params(bed: Bed) -> list[str]:
    """The parameters that silence the bed while all are at their least. Empty if it always sounds."""
    moves = [move for layer in bed.layers for move in layer.moves if move.target == "level"]
    return [] if any(layer.level for layer in bed.layers) else [move.param for move in moves]


@dataclass(frozen=True)
class BedChain(ChainRecipe):
    layers: tuple[BedLayer, ...]
    controls: tuple[tuple[str, int], ...]
    """The control of each parameter that it follows."""

    @classmethod
    def of(cls, bed: Bed, numbers: Mapping[str, int]) -> "BedChain":
        params = {move.param: numbers[f"param/{move.param}"] for layer in bed.layers for move in layer.moves}
        return cls(bed.layers, tuple(params.items()))

    def wire(self, chain: Chain) -> Sequence[Any]:
        wiring = _Wiring(chain, dict(self.controls))
        sides: list[Any] = [0, 0]
        for layer in self.layers:
            sound = wiring.layer(layer)
            sides = [
                pyo.Sig(sound, mul=gain, add=side)
                for side, gain in zip(sides, waves.pan_gains(layer.pan), strict=True)
            ]
        return sides


class _Wiring:
    def __init__(self, chain: Chain, controls: Mapping[str, int]) -> None:
        self._chain = chain
        self._controls = controls
        self._rate = chain.sample_rate
        # pyo's Sine keeps its phase in single precision, which puts a slow LFO off by a percent.
        self._sine = chain.table(waves.CYCLE_FRAMES)
        self._sine.hold_cycle(waves.cycle("sine", 1, self._rate))

    def layer(self, layer: BedLayer) -> Any:
        base_hz = next((source.hz for source in layer.sources if source.tone), 1.0)
        pitch = self._moved(layer, "hz", base_hz)
        rise = sum(max(0.0, move.to - base_hz) for move in layer.moves if move.target == "hz")
        highest_hz = base_hz + rise + sum(lfo.depth for lfo in layer.lfos if lfo.target == "hz")
        sound: Any = 0  # pyo's Mix is slower than adding, as it calls a method of each input for every block
        for source in layer.sources:
            table = self._chain.table(waves.CYCLE_FRAMES if source.tone else _NOISE_SECONDS * self._rate)
            if source.tone:
                share = source.hz / base_hz
                table.hold_cycle(waves.cycle(source.tone, highest_hz * share, self._rate))
                hz = pitch * share if isinstance(pitch, float) else pyo.Sig(pitch, mul=share)
                sound = pyo.Osc(table.pyo, hz, mul=source.level, add=sound)
            else:
                gain = source.level * waves.noise_gain(
                    layer.filter.type if layer.filter else None, self._rate
                )
                np.multiply(waves.noise(source.noise or 0, len(table.samples)), gain, out=table.samples)
                sound = pyo.TableScan(table.pyo, add=sound)
        level = self._moved(layer, "level", layer.level)
        if not layer.filter:
            return pyo.Sig(sound, mul=level)
        cutoff, top_hz = self._moved(layer, "cutoff", layer.filter.hz), HIGHEST_SHARE * self._rate
        bottom_hz = max(_LOWEST_CUTOFF_HZ, LOWEST_SHARE * self._rate)
        cutoff = (
            min(max(cutoff, bottom_hz), top_hz)
            if isinstance(cutoff, float)
            else pyo.Clip(cutoff, bottom_hz, top_hz)
        )
        return pyo.Biquad(sound, cutoff, layer.filter.q, BIQUAD_TYPES[layer.filter.type], mul=level)

    def _moved(self, layer: BedLayer, target: str, base: float) -> Any:
        """A plain number if nothing moves the target, else a signal."""
        value: Any = float(base)
        for move in layer.moves:
            if move.target == target:
                share = self._chain.control(self._controls[move.param])
                if move.curve != 1:
                    share = pyo.Pow(share, move.curve)
                value = pyo.Sig(share, mul=move.to - base, add=value)
        for lfo in layer.lfos:
            if lfo.target == target == "level":
                value = pyo.Sig(pyo.Osc(self._sine.pyo, lfo.hz, mul=lfo.depth, add=1), mul=value)
            elif lfo.target == target:
                value = pyo.Osc(self._sine.pyo, lfo.hz, mul=lfo.depth, add=value)
        return value
