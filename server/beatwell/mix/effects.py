"""The types of effect. Each is one class: its YAML keys, and its pyo objects."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from beatwell.project.buses import Effect, Signal
from beatwell.project.keys import Name, key
from beatwell.renderer.samples import HIGHEST_SHARE, OPEN_HZ

if TYPE_CHECKING:  # so that a project can be read without the time that pyo takes to load
    from beatwell.renderer.chain import Chain

Setting = Callable[[str], Signal]

_RING_SECONDS = 0.25


def _below_nyquist(chain: "Chain", hz: Signal) -> Signal:
    top_hz = HIGHEST_SHARE * chain.sample_rate
    return hz if top_hz >= OPEN_HZ else chain.pyo.Min(hz, top_hz)


class LowPass(Effect, name="lowpass"):
    """A two-pole low-pass."""

    hz: float = key("Cut-off", ge=20, le=OPEN_HZ)
    q: float = key("Resonance; 0.707 is flat", default=0.707, ge=0.1, le=30)
    resonant: bool = key("With false it is flat, has no `q`, and takes less than half the CPU", default=True)

    def settings(self) -> dict[str, float]:
        return super().settings() if self.resonant else {"hz": self.hz}

    @property
    def tail_seconds(self) -> float:
        return _RING_SECONDS

    def wire(self, chain: "Chain", sides: Sequence[Signal], setting: Setting) -> Sequence[Signal]:
        hz = _below_nyquist(chain, setting("hz"))
        if self.resonant:
            return [chain.pyo.Biquad(side, hz, setting("q")) for side in sides]
        return [chain.pyo.ButLP(side, hz) for side in sides]


class Pump(Effect, name="pump"):
    """A dip on the very frame of each note of one part of the music, unless that part is not heard."""

    part: Name = key("The part")
    gain: float = key("Lowest gain", default=0.4, ge=0, le=1)
    attack_seconds: float = key("Time to get there", default=0.003, ge=0.001, le=0.02)
    seconds: float = key("Time from the note until the gain is 1 again", default=0.26, ge=0.03, le=2)

    def wire(self, chain: "Chain", sides: Sequence[Signal], setting: Setting) -> Sequence[Signal]:
        """The conductor works out the dip, as it knows the notes before they sound."""
        return [chain.pyo.Sig(side, mul=setting("dip")) for side in sides]
