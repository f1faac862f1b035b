"""The mixer."""

from typing import Annotated

from beatwell.commands.arguments import Argument, Gain, Named
from beatwell.commands.command import Change
from beatwell.engine.conductor import Conductor


class SetVolume(Change, address="/volume", method="set_volume"):
    """Sets the gain of a bus, or of a part of the music."""

    name: Annotated[str, Named(kind="volumes")]
    gain: Gain

    merges_by = 1
    status_key = "volumes"

    def run(self, conductor: Conductor) -> None:
        conductor.faders.set_volume(self.name, self.gain)


class Muffle(Change, address="/muffle", method="muffle"):
    """Moves the low-pass over everything."""

    hz: Annotated[float, Argument(20, 20_000, clamped=True)]
    seconds: Annotated[float, Argument(0, 600)] = 0.05

    merges_by = 0
    status_key = "muffle_hz"

    def run(self, conductor: Conductor) -> None:
        conductor.faders.set_muffle(self.hz, self.seconds)
