"""Music that overlaps: transitions between tracks, and loops."""

from collections.abc import Sequence
from typing import Annotated, Any

from beatwell.commands.arguments import Argument, Choice, Label, Named, TrackName
from beatwell.commands.command import Change
from beatwell.commands.kept import Kept
from beatwell.engine.conductor import Conductor
from beatwell.engine.transitions import WAITS
from beatwell.errors import Refusal
from beatwell.project.model import Project
from beatwell.project.transitions import MAX_FADE_SECONDS
from beatwell.sources.cache import ClipNeed
from beatwell.sources.clips import Clip

_CROSSFADE_SECONDS = 0.008
"""The time allowed to schedule two tracks and their fades."""


class LoopOrBus(Label):
    """A loop by name or id, or else a bus."""

    kind: str | None = "loops"

    def read(self, value: Any, project: Project) -> str:
        wanted = super().read(value, project)
        try:
            return project.find("loops", wanted)
        except Refusal as refusal:
            try:
                return project.find("buses", wanted)
            except Refusal:
                raise Refusal(f"{refusal}; or give a bus") from None


class GoToTrack(Change, address="/music", method="music"):
    """Goes to a track by the first of the `transitions` that fits, or else crossfades at once, over `seconds`
    or 1 s. It waits at least until `at`. Naming the track that plays only calls off a transition that
    waits."""

    track: Annotated[str, TrackName()]
    seconds: Annotated[float | None, Argument(0, MAX_FADE_SECONDS)] = None
    at: Annotated[str | None, Choice(choices=WAITS)] = None

    budget = "music"
    kept = Kept("music track", traits=("standing",))

    def clips(self, conductor: Conductor) -> Sequence[ClipNeed | Clip]:
        return conductor.transitions.clips(self.track, self.seconds)

    def changes_nothing(self, conductor: Conductor) -> bool:
        return conductor.transitions.is_bound_for(self.track)

    def extra_seconds(self, conductor: Conductor) -> float | None:
        return 0.0 if self.changes_nothing(conductor) else _CROSSFADE_SECONDS

    def run(self, conductor: Conductor) -> None:
        conductor.transitions.go_to(self.track, self.seconds, self.at)


class StartLoop(Change, address="/loop/start", method="start_loop"):
    """Starts a loop on the next bar line, in place of any other on its bus. With no music playing it starts
    the clock at once, at its own tempo."""

    name: Annotated[str, Named(kind="loops")]

    budget = "music"
    slow = False  # it only books a launch, so a scene may start every loop
    kept = Kept("loop {name} start")

    def clips(self, conductor: Conductor) -> Sequence[ClipNeed | Clip]:
        return conductor.loops.clips(self.name)

    def run(self, conductor: Conductor) -> None:
        conductor.loops.start(self.name)


class StopLoop(Change, address="/loop/stop", method="stop_loop"):
    """Stops a loop, or those on a bus and below it, on the next bar line. The clock goes on."""

    name: Annotated[str, LoopOrBus()]

    budget = "music"
    slow = False
    kept = Kept("loop {name} stop")

    def run(self, conductor: Conductor) -> None:
        conductor.loops.stop(self.name)
