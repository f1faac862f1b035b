"""A bus's effects as one chain of pyo objects."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from beatwell.project.buses import Effect, Signal
from beatwell.renderer.chain import Chain, ChainRecipe
from beatwell.renderer.graph import Node
from beatwell.sources import waves

BEAT_SECONDS = "beat-seconds"
"""The control that holds the length of a beat."""
DRY, WET = "dry", "wet"
"""The controls of an effect with a `bypass`: the shares of the sound that go round it and through it."""


@dataclass(frozen=True)
class Slot:
    """An effect on a bus. Two that differ only in their settings are equal, as they make the same objects."""

    effect: Effect = field(compare=False)
    fixed: tuple[Any, ...]
    controls: tuple[tuple[str, int], ...]
    keys: tuple[tuple[str, Node], ...]
    """The buses that the effect listens to (its side chains)."""
    meter: int


@dataclass(frozen=True)
class BusChain(ChainRecipe):
    slots: tuple[Slot, ...]

    def wire(self, chain: Chain) -> Sequence[Any]:
        sides: Sequence[Signal] = chain.audio()
        for slot in self.slots:
            wiring = _SlotWiring(chain, slot)
            before, sides = sides, slot.effect.wire(wiring, sides)
            if DRY in dict(slot.controls):
                dry, wet = wiring.setting(DRY), wiring.setting(WET)
                sides = [
                    chain.pyo.Sig(after, mul=wet, add=chain.pyo.Sig(side, mul=dry))
                    for side, after in zip(before, sides, strict=True)
                ]
        return sides


class _SlotWiring:
    """The `Wiring` of one effect."""

    def __init__(self, chain: Chain, slot: Slot) -> None:
        self.pyo, self.sample_rate = chain.pyo, chain.sample_rate
        self._chain = chain
        self._slot = slot

    def setting(self, key: str) -> Signal:
        return self._chain.control(dict(self._slot.controls)[key])

    def beat_seconds(self) -> Signal:
        return self.setting(BEAT_SECONDS)

    def listen(self, bus: str) -> Sequence[Signal]:
        return self._chain.audio(dict(self._slot.keys)[bus])

    def sine(self) -> Any:
        table = self._chain.table(waves.CYCLE_FRAMES)
        table.hold_cycle(waves.cycle("sine", 1, self.sample_rate))
        return table.pyo

    def stay_awake(self, seconds: float) -> None:
        self._chain.tail_seconds += seconds

    def show(self, share: Signal) -> None:
        self._chain.add_gain_reduction_meter(self._slot.meter, share)
