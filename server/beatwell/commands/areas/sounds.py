"""Sounds that are on no emitter, beds, and the parameters that both follow."""

from collections.abc import Sequence
from typing import Annotated, Any

from beatwell.commands.arguments import Argument, Gain, Named, Sound
from beatwell.commands.command import Change, Command
from beatwell.commands.kept import Kept
from beatwell.engine.conductor import Conductor
from beatwell.errors import is_plain_text
from beatwell.project.keys import canonical
from beatwell.project.model import Project
from beatwell.project.patches import tree_of
from beatwell.sources.cache import ClipNeed


class NumberOrLabel(Argument):
    takes_words: bool = True

    @property
    def expected(self) -> str:
        return f"{super().expected}, or a label"

    def read(self, value: Any, project: Project) -> Any:
        if isinstance(value, str) and 0 < len(value) <= 128 and is_plain_text(value):
            return canonical(value)
        return super().read(value, project)


def check_label(values: Sequence[Any], project: Project) -> None:
    """For a command that ends with a parameter and its value."""
    if isinstance(values[-1], str):
        project.params[values[-2]].number(values[-1])


ParamName = Annotated[str, Named(kind="params")]
ParamValue = Annotated[float | str, NumberOrLabel()]
Seconds = Annotated[float, Argument(0, 600)]


class Play(Change, address="/play", method="play"):
    """Plays a sound. Gain 0 plays nothing."""

    name: Sound
    gain: Gain = 1.0
    pan: Annotated[float, Argument(-1, 1, clamped=True)] = 0.0
    semitones: Annotated[float, Argument(-48, 48)] = 0.0

    budget = "sounds"
    ordering = "lone sound"
    kept = Kept("play {name}")

    def restored(self, age_seconds: float, project: Project) -> Command | None:
        return self if any(each.loop or each.scatter for each in tree_of(project.sounds, self.name)) else None

    def clips(self, conductor: Conductor) -> Sequence[ClipNeed]:
        return conductor.sounds.clips(self.name, self.semitones)

    def run(self, conductor: Conductor) -> None:
        conductor.sounds.play(self.name, self.gain, self.pan, self.semitones)


class StopSound(Change, address="/stop", method="stop_sound"):
    """Fades out every play of a sound: on emitters and in containers too."""

    name: Sound
    seconds: Seconds = 0.0

    budget = "moves"
    ordering = "after sounds"
    kept = Kept("stop {name}", forgets=("play {name}",))

    def run(self, conductor: Conductor) -> None:
        conductor.sounds.stop(self.name, self.seconds)


class SetParam(Change, address="/param", method="set_param"):
    """Sets a parameter that sounds and beds follow: to a label, or to a number, clamped to its range."""

    name: ParamName
    value: ParamValue

    check = check_label
    ordering = "fader"
    status_key = "params"
    kept = Kept("param {name}")

    def run(self, conductor: Conductor) -> None:
        conductor.set_param(self.name, conductor.project.params[self.name].number(self.value))


class SetBed(Change, address="/bed", method="set_bed"):
    """Fades a continuous sound in or out."""

    name: Annotated[str, Named(kind="beds")]
    gain: Gain

    ordering = "fader"
    status_key = "beds"
    kept = Kept("bed {name}")

    def run(self, conductor: Conductor) -> None:
        conductor.beds.set(self.name, self.gain)
