"""The runner's commands: terrains and fever."""

from collections.abc import Callable
from typing import Annotated

from beatwell.commands.arguments import PLACE, Named, On, Repeated
from beatwell.commands.command import Change
from beatwell.commands.kept import Kept
from beatwell.engine.conductor import Conductor
from beatwell.packs.runner.course import Zone
from beatwell.packs.runner.pack import Runner
from beatwell.time.form import SongPosition

_TERRAIN = Named(kind="terrains")


class SetTerrain(Change, address="/terrain", method="set_terrain"):
    """Changes terrain now, and drops the track's own plan."""

    name: Annotated[str, _TERRAIN]

    budget = "music"
    status_key = "terrain"
    kept = Kept("music terrain")

    def run(self, conductor: Conductor) -> None:
        conductor.pack(Runner).change(self.name)

    def wait(self, conductor: Conductor, tick: float | None, perform: Callable[[], None]) -> None:
        conductor.pack(Runner).book(tick, self.name, perform, tuple(self.words()))


class SetZones(Change, address="/zones", method="set_zones"):
    """Replaces the boundaries, in any order. Each is played into. None clears them."""

    zones: Annotated[tuple[tuple[SongPosition, str], ...], Repeated(beat=PLACE, name=_TERRAIN)]

    budget = "music"
    kept = Kept("music zones")

    def run(self, conductor: Conductor) -> None:
        form = conductor.transport.score.form
        conductor.pack(Runner).set_zones([Zone(round(form.tick_of(beat)), name) for beat, name in self.zones])


class SetFever(Change, address="/fever", method="set_fever"):
    """Opens the low-pass, and adds a harmony and an arpeggio."""

    on: On

    budget = "music"
    status_key = "fever"
    kept = Kept("music fever")

    def run(self, conductor: Conductor) -> None:
        conductor.pack(Runner).change(self.on)

    def wait(self, conductor: Conductor, tick: float | None, perform: Callable[[], None]) -> None:
        conductor.pack(Runner).book(tick, self.on, perform, tuple(self.words()))
