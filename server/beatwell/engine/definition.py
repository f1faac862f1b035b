"""Sounds as they are compiled from the project: all that a play would otherwise have to look up."""

from struct import Struct

from beatwell.engine.faders import Faders
from beatwell.engine.voices import Route
from beatwell.project.model import Project
from beatwell.project.patches import Patch
from beatwell.time.frames import FrameClock

FALLOFF = Struct("4d")
"""`full`, `silent`, 1 for a linear curve, and the strength of Doppler: a row of a NumPy array."""


def loops(patch: Patch, until_released: bool) -> bool:
    """A note that is held down loops a stretch of its sustain."""
    if patch.loop:
        return True
    return until_released and patch.length == "held" and any(layer.sustain for layer in patch.synthesized)


class Definition:
    def __init__(self, name: str, patch: Patch, clock: FrameClock, faders: Faders) -> None:
        self.name, self.patch = name, patch
        self.loops = bool(patch.loop)
        self.has_files = bool(patch.recorded)
        self.is_varied = patch.variations > 1 or bool(patch.vary.semitones or patch.vary.db)
        self.cooldown_frames = clock.frames(patch.cooldown_seconds)
        self.release_frames = 0 if patch.length == "fixed" else clock.frames(patch.release)
        self.written_frames = clock.frames(patch.seconds) if self.release_frames and not self.has_files else 0
        """The length of a held or stretched sound that is not played as a note. Its clip may be longer."""
        distance = patch.distance
        self.falloff = FALLOFF.pack(distance.full, distance.silent, distance.curve == "linear", patch.doppler)
        self.route: Route | None = None
        """Its own, once it has been played. Until then it adds no tail to a render."""
        self._faders = faders

    def route_on(self, bus: str | None) -> Route:
        route = self._faders.route(bus or self.patch.bus, self.patch.reverb)
        if not bus:
            self.route = route
        return route


class Definitions(dict[str, Definition]):
    """Each is compiled at its first use after a load, so that a project of many sounds starts quickly."""

    def __init__(self, project: Project, clock: FrameClock, faders: Faders) -> None:
        self._project, self._clock, self._faders = project, clock, faders

    def __missing__(self, name: str) -> Definition:
        definition = self[name] = Definition(name, self._project.sounds[name], self._clock, self._faders)
        return definition

    def find(self, name: str) -> Definition | None:
        return self[name] if name in self._project.sounds else None
