"""Sounds as they are compiled from the project: all that a play would otherwise have to look up."""

from functools import cached_property

from beatwell.engine.faders import Faders
from beatwell.engine.space import Carry
from beatwell.engine.voices import Route
from beatwell.project.containers import Child
from beatwell.project.model import Project
from beatwell.project.patches import INHERITED, Patch
from beatwell.time.frames import FrameClock

_MOST_LEAVES = 1024
"""Of one container, that a live server makes ready before it starts it."""


def loops(patch: Patch, until_released: bool) -> bool:
    """A note that is held down loops a stretch of its sustain."""
    if patch.loop:
        return True
    return until_released and patch.length == "held" and any(layer.sustain for layer in patch.synthesized)


class Definition:
    """A sound with what it inherits from the containers above it. It is a container itself, or a leaf."""

    def __init__(self, definitions: "Definitions", name: str, parent: Patch | None) -> None:
        clock, written = definitions.clock, definitions.project.sounds[name]
        self.name, self.parent = name, parent
        self.patch = patch = written.under(parent) if parent else written
        self.kind = patch.kind
        self.children: list[tuple[Child, Definition]] = [
            (child, definitions.under(child.sound, patch)) for child in patch.children
        ]
        below = [definition for _, definition in self.children]
        buses = {definition.bus for definition in below}
        queues = {each.queue_bus for each in below} or {definitions.queue_buses.get(patch.bus, "")}
        self.queue_bus: str = queues.pop() if len(queues) == 1 and self.kind != "scatter" else ""
        """The bus in whose queue it takes one turn. Without one, each of its children queues by itself."""
        self.bus: str = buses.pop() if len(buses) == 1 else self.queue_bus or patch.bus
        """A container is on the bus of its children, if they all have the same."""
        self.inherited_send = None if patch.send == written.send else patch.send
        self.loops = bool(patch.loop) or self.kind == "scatter"
        self.may_loop: bool = self.loops or any(definition.may_loop for definition in below)
        gather = any if self.kind in ("all", "sequence") else all
        self.is_endless: bool = self.loops or (bool(below) and gather(each.is_endless for each in below))
        """Whatever it draws, it lasts until it is released."""
        moves = [*patch.moves, *(move for child in patch.children for move in child.moves)]
        params = {move.param for move in moves}.union(*(definition.params for definition in below))
        if self.kind == "switch" and self.may_loop:
            params.add(patch.switch)
        self.params: set[str] = params
        """The parameters that a play of it follows."""
        self.names = [child.sound for child in patch.children]
        weights = [child.weight for child in patch.children]
        self.weights = weights if len(set(weights)) > 1 else []
        """Those of its children, unless they are all the same."""
        places, otherwise = {label: at for at, label in enumerate(patch.cases)}, len(patch.cases)
        labels = definitions.project.params[patch.switch].labels if patch.switch else ()
        self.case_places = [places.get(label, otherwise if patch.otherwise else None) for label in labels]
        """For a switch: which child each label plays."""
        self.has_files = bool(patch.recorded)
        self.variations = patch.file_counts
        self.is_varied = self.variations != (1,) or bool(patch.vary.semitones or patch.vary.db)
        self.cooldown_frames = clock.frames(patch.cooldown_seconds)
        self.release_frames = 0 if patch.length == "fixed" else clock.frames(patch.release)
        self.written_frames = clock.frames(patch.seconds) if self.release_frames and not self.has_files else 0
        """The length of a held or stretched sound that is not played as a note. Its clip may be longer."""
        self.route: Route | None = None
        """Its own, once it has been played. Until then it adds no tail to a render."""
        self.definitions = definitions

    def route_on(self, bus: str | None) -> Route:
        route = self.definitions.faders.route(bus or self.bus, self.patch.reverb)
        if not bus:
            self.route = route
        return route

    @cached_property
    def carry(self) -> Carry:
        return Carry.of(self.patch)

    @cached_property
    def leaves(self) -> list[tuple["Definition", float]]:
        """The sounds with clips that it may play, each with the semitones that are added on the way down."""
        if not self.kind:
            return [(self, 0.0)]
        found = {
            (leaf.name, child.semitones + semitones): leaf
            for child, definition in self.children
            for leaf, semitones in definition.leaves
        }
        return [(leaf, semitones) for (_, semitones), leaf in found.items()][:_MOST_LEAVES]

    def plays_as(self, other: "Definition", compared: set[tuple[int, int]] | None = None) -> bool:
        """Whether a play of one can go on as the other. A leaf follows most edits of its own by itself."""
        if not (self.kind or other.kind):
            return (self.loops, self.params) == (other.loops, other.params)
        compared = set() if compared is None else compared
        if (id(self), id(other)) in compared:
            return True
        compared.add((id(self), id(other)))
        return self.patch == other.patch and all(
            ours.plays_as(theirs, compared)
            for (_, ours), (_, theirs) in zip(self.children, other.children, strict=True)
        )


class Definitions(dict[str, Definition]):
    """Each is compiled at its first use after a load, so that a project of many sounds starts quickly."""

    def __init__(self, project: Project, clock: FrameClock, faders: Faders) -> None:
        self.project, self.clock, self.faders = project, clock, faders
        self.queue_buses = {
            bus: above
            for bus in project.buses
            for above in reversed(project.lineage(bus))
            if project.buses[above].queue
        }
        """For each bus at or below a queue: the nearest bus that has one."""
        self._inheriting: dict[tuple[object, ...], Definition] = {}

    def __missing__(self, name: str) -> Definition:
        definition = self[name] = Definition(self, name, None)
        return definition

    def under(self, name: str, parent: Patch | None) -> Definition:
        """That sound as a child of a container."""
        key = (
            name,
            *((key, getattr(parent, key)) for key in sorted(INHERITED) if parent and key in parent.given),
        )
        if len(key) == 1:
            return self[name]
        if key not in self._inheriting:
            self._inheriting[key] = Definition(self, name, parent)
        return self._inheriting[key]

    def edited(self, before: Definition) -> Definition | None:
        """What has become of a definition of an earlier load. None if its sound is gone."""
        return self.under(before.name, before.parent) if before.name in self.project.sounds else None
