"""One-shot sounds, beds, and the parameters that beds follow."""

from collections.abc import Sequence
from typing import Annotated

from beatwell.commands.arguments import Argument, Gain, Named, Number, Sound
from beatwell.commands.command import Change
from beatwell.engine.conductor import Conductor
from beatwell.sources.cache import ClipNeed


class Play(Change, address="/play", method="play"):
    """Plays a sound. Gain 0 plays nothing."""

    name: Sound
    gain: Gain = 1.0
    pan: Annotated[float, Argument(-1, 1, clamped=True)] = 0.0
    semitones: Annotated[float, Argument(-48, 48)] = 0.0

    budget = "sounds"
    ordering = "lone sound"

    def clips(self, conductor: Conductor) -> Sequence[ClipNeed]:
        return conductor.sounds.clips(self.name, self.semitones)

    def run(self, conductor: Conductor) -> None:
        conductor.sounds.play(self.name, self.gain, self.pan, self.semitones)


class SetParam(Change, address="/param", method="set_param"):
    """Sets a parameter that beds follow, clamped to its range."""

    name: Annotated[str, Named(kind="params")]
    value: Number

    ordering = "fader"
    status_key = "params"

    def run(self, conductor: Conductor) -> None:
        conductor.set_param(self.name, self.value)


class SetBed(Change, address="/bed", method="set_bed"):
    """Fades a continuous sound in or out."""

    name: Annotated[str, Named(kind="beds")]
    gain: Gain

    ordering = "fader"
    status_key = "beds"

    def run(self, conductor: Conductor) -> None:
        conductor.beds.set(self.name, self.gain)
