"""The mixer."""

from typing import Annotated

from beatwell.commands.arguments import Argument, Gain, Named, Number, On
from beatwell.commands.command import Change
from beatwell.commands.kept import Kept
from beatwell.engine.conductor import Conductor

Fader = Annotated[str, Named(kind="volumes")]
Bus = Annotated[str, Named(kind="buses")]
Seconds = Annotated[float | None, Argument(0, 600)]


class Set(Change, address="/set", method="set_setting"):
    """Moves a setting, such as world.gain, clamped to its range. Snapshots are laid over it."""

    setting: Annotated[str, Named(kind="settings")]
    value: Number
    seconds: Seconds = None

    ordering = "fader"
    status_key = "settings"
    kept = Kept("setting {setting}")

    def run(self, conductor: Conductor) -> None:
        conductor.mixer.set(self.setting, self.value, self.seconds)


class Unset(Change, address="/unset", method="unset_setting"):
    """Gives a setting the project's value again. The gain of a part then follows its tracks again."""

    setting: Annotated[str, Named(kind="settings")]
    seconds: Seconds = None

    kept = Kept("setting {setting}")

    def run(self, conductor: Conductor) -> None:
        conductor.mixer.unset(self.setting, self.seconds)


class SetSnapshot(Change, address="/snapshot", method="set_snapshot"):
    """Fades a snapshot to an amount, in its own time unless told. 0 takes it off."""

    name: Annotated[str, Named(kind="snapshots")]
    amount: Annotated[float, Argument(0, 1, clamped=True)] = 1.0
    seconds: Seconds = None

    ordering = "fader"
    status_key = "snapshots"
    kept = Kept("snapshot {name}")

    def run(self, conductor: Conductor) -> None:
        conductor.mixer.snapshot(self.name, self.amount, self.seconds)


class SetVolume(Change, address="/volume", method="set_volume"):
    """Sets the player's volume of a bus, or of a part of the music. No setting or snapshot overrides it."""

    name: Fader
    gain: Gain
    seconds: Seconds = None

    ordering = "fader"
    status_key = "volumes"
    kept = Kept("volume {name}")

    def run(self, conductor: Conductor) -> None:
        conductor.faders.set_volume(self.name, self.gain, self.seconds)


class Mute(Change, address="/mute", method="mute"):
    """Silences a bus or a part, and keeps its volume."""

    name: Fader
    on: On

    status_key = "mutes"
    kept = Kept("mute {name}")

    def run(self, conductor: Conductor) -> None:
        conductor.mixer.mute(self.name, self.on)


class Solo(Change, address="/solo", method="solo"):
    """While any bus or part is soloed, only those are heard, with their reverb."""

    name: Fader
    on: On

    budget = "music"
    status_key = "solos"
    kept = Kept("solo {name}")

    def run(self, conductor: Conductor) -> None:
        conductor.mixer.solo(self.name, self.on)


class Unsolo(Change, address="/unsolo", method="unsolo"):
    """Takes every solo off."""

    budget = "music"
    kept = Kept("unsolo", forgets=("solo",))

    def run(self, conductor: Conductor) -> None:
        conductor.mixer.unsolo()


class PauseBus(Change, address="/bus/pause", method="pause_bus"):
    """Holds the sounds on a bus and below it, which later go on from where they were. So does the beat, if
    the music is there."""

    name: Bus
    on: On

    budget = "music"
    status_key = "paused_buses"
    kept = Kept("pause {name}")

    def run(self, conductor: Conductor) -> None:
        conductor.mixer.pause(self.name, self.on)


class StopBus(Change, address="/bus/stop", method="stop_bus"):
    """Fades out the sounds, beds, loops and music on a bus and below it, for good."""

    name: Bus
    seconds: Annotated[float, Argument(0, 600)] = 0.02

    budget = "music"
    kept = Kept("silence {name}")

    def run(self, conductor: Conductor) -> None:
        conductor.loops.stop_buses(conductor.project.buses_under({self.name}), self.seconds)
        conductor.mixer.stop(self.name, self.seconds)


class Panic(Change, address="/panic", method="panic"):
    """Silence at once, tails too, and nothing waits any longer. Faders, settings and snapshots stay."""

    budget = "music"
    ordering = "reset"
    kept = Kept("panic", forgets=("music", "loop", "play", "sound"), traits=("jumps",))

    def run(self, conductor: Conductor) -> None:
        conductor.panic()


class Muffle(Change, address="/muffle", method="muffle"):
    """Moves the low-pass over everything."""

    hz: Annotated[float, Argument(20, 20_000, clamped=True)]
    seconds: Annotated[float, Argument(0, 600)] = 0.05

    ordering = "fader"
    status_key = "muffle_hz"
    kept = Kept("muffle")

    def run(self, conductor: Conductor) -> None:
        conductor.faders.set_muffle(self.hz, self.seconds)


class Headphones(Change, address="/headphones", method="set_headphones"):
    """Makes placed sounds binaural, with a short crossfade. Music and sounds with no place are untouched."""

    on: On

    ordering = "fader"
    status_key = "headphones"
    kept = Kept("headphones")

    def run(self, conductor: Conductor) -> None:
        conductor.faders.set_headphones(self.on)
