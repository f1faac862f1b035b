"""The cave's commands: its runs, hunters, pings and death."""

from collections.abc import Sequence
from typing import Annotated

from beatwell.commands.arguments import Argument, Id, Named, Number, On, Repeated, Sound
from beatwell.commands.command import Change
from beatwell.commands.kept import Kept
from beatwell.engine.conductor import Conductor
from beatwell.packs.cave.hunters import Sighting
from beatwell.packs.cave.pack import TENSION, Cave
from beatwell.packs.cave.space import Wall, gain_and_pan, wall_at
from beatwell.sources.cache import ClipNeed


class StartAmbience(Change, address="/ambience/start", method="start_ambience"):
    """A new run: beds and scares on, muffle open, tension 0, no hunters, flashlight on. With no name,
    the project's default ambience."""

    name: Annotated[str | None, Named(kind="ambiences")] = None

    budget = "music"
    kept = Kept("cave run", forgets=("cave", "hunter"))

    def run(self, conductor: Conductor) -> None:
        conductor.pack(Cave).start(self.name)


class StopAmbience(Change, address="/ambience/stop", method="stop_ambience"):
    """Ends the run and fades its beds."""

    kept = Kept("cave run", forgets=("cave", "hunter"))

    def run(self, conductor: Conductor) -> None:
        conductor.pack(Cave).stop()


class PauseAmbience(Change, address="/ambience/pause", method="pause_ambience"):
    """Fades all beds and freezes the run's timers."""

    kept = Kept("cave pause")

    def run(self, conductor: Conductor) -> None:
        conductor.pack(Cave).pause(True)


class ResumeAmbience(Change, address="/ambience/resume", method="resume_ambience"):
    """Ends the pause."""

    kept = Kept("cave pause")

    def run(self, conductor: Conductor) -> None:
        conductor.pack(Cave).pause(False)


class SetTension(Change, address="/tension", method="set_tension"):
    """Tension follows the larger of this and the hunters' value."""

    target: Annotated[float, Argument(0, 1, clamped=True)]

    ordering = "fader"
    status_key = "tension"
    kept = Kept("cave tension")

    def run(self, conductor: Conductor) -> None:
        conductor.pack(Cave).set_param(TENSION, self.target)


class SetTensionAlone(SetTension, address="/ambience/tension", method="set_ambience_tension"):
    """As /tension, but it never starts a run. A scene uses it."""

    def run(self, conductor: Conductor) -> None:
        conductor.pack(Cave).set_tension(self.target)


class SetHunter(Change, address="/hunter", method="set_hunter"):
    """Adds or moves a hunter, in tiles from the player, +dx to the right and +dy ahead. Fine at frame
    rate."""

    id: Annotated[str, Id()]
    kind: Annotated[str, Named(kind="hunters")]
    dx: Number
    dy: Number
    alert: On

    ordering = "fader"
    kept = Kept("hunter {id}")

    def run(self, conductor: Conductor) -> None:
        conductor.pack(Cave).report_hunter(self.id, Sighting(self.kind, self.dx, self.dy, self.alert))


class RemoveHunter(Change, address="/hunter/remove", method="remove_hunter"):
    """Removes one hunter, or all."""

    id: Annotated[str | None, Id()] = None

    kept = Kept(forgets=("hunter {id}",))

    def run(self, conductor: Conductor) -> None:
        conductor.pack(Cave).remove_hunter(self.id)


class Ping(Change, address="/ping", method="ping"):
    """The ping, and echoes from the nearest walls."""

    distances: Annotated[tuple[tuple[float], ...], Repeated(distance=Argument(0))]

    budget = "pings"

    def run(self, conductor: Conductor) -> None:
        conductor.pack(Cave).ping(Wall(distance) for (distance,) in self.distances)


class PingWalls(Change, address="/ping/walls", method="ping_walls"):
    """A ping with each echo from its wall's side."""

    walls: Annotated[tuple[tuple[float, float], ...], Repeated(dx=Argument(), dy=Argument())]

    budget = "pings"

    def run(self, conductor: Conductor) -> None:
        conductor.pack(Cave).ping(wall_at(*wall) for wall in self.walls)


class PlayAtOffset(Change, address="/place", method="place"):
    """Plays a sound, panned and attenuated by position."""

    name: Sound
    dx: Number
    dy: Number

    budget = "sounds"
    ordering = "lone sound"

    def clips(self, conductor: Conductor) -> Sequence[ClipNeed]:
        return conductor.sounds.clips(self.name)

    def run(self, conductor: Conductor) -> None:
        rules = conductor.pack(Cave).project.cave.distance
        conductor.sounds.play(self.name, *gain_and_pan(self.dx, self.dy, rules), offset=(self.dx, self.dy))


class SetFlashlight(Change, address="/flashlight", method="set_flashlight"):
    """The switch sounds when it changes. There is a hiss while it is off."""

    on: On

    budget = "sounds"
    status_key = "flashlight"
    kept = Kept("cave flashlight")

    def run(self, conductor: Conductor) -> None:
        conductor.pack(Cave).set_flashlight(self.on)


class Death(Change, address="/death", method="death"):
    """Closes the muffle. No hunters or scares until /ambience/start."""

    budget = "sounds"
    kept = Kept("cave death", forgets=("hunter",))

    def run(self, conductor: Conductor) -> None:
        conductor.pack(Cave).die()
