"""The mixer's answer to whether a thing is heard, as the feed gives it."""

from collections.abc import Iterable

from beatwell.engine.conductor import Conductor
from beatwell.engine.instance import Instance
from beatwell.engine.notes import LOOP_PART
from beatwell.engine.playable import Playable
from beatwell.engine.voices import Route
from beatwell.server.feed.merge_patch import State


class Hearing:
    """For one reading. It asks the mixer once for all that share a route and a state."""

    def __init__(self, conductor: Conductor) -> None:
        self._conductor = conductor
        self._answers: dict[tuple[Route, str | None], State | None] = {}

    def unheard(self, thing: Instance | Route) -> State | None:
        """The reason, and the bus or part that is the cause. None if it is heard."""
        key = (thing.route, thing.why_voiceless()) if isinstance(thing, Instance) else (thing, None)
        if key not in self._answers:
            answer = self._conductor.mixer.why_unheard(thing)
            self._answers[key] = answer._asdict() if answer else None
        return self._answers[key]

    def all_unheard(self, things: Iterable[Instance | Route]) -> State | None:
        """None if any is heard. Otherwise the answer for the first."""
        first = None
        for thing in things:
            if (answer := self.unheard(thing)) is None:
                return None
            first = first or answer
        return first

    def plays_unheard(self, plays: Iterable[Playable]) -> State | None:
        """A container's children may each have a bus. Between two children, its own bus answers for it."""
        return self.all_unheard(each for play in plays for each in list(play.leaves()) or [play])

    def track_unheard(self) -> State | None:
        project, track = self._conductor.project, self._conductor.transport.score.track
        return self._music_unheard(
            _route(project.part_bus(track, part), part) for part in project.parts_of(track)
        )

    def loop_unheard(self, bus: str) -> State | None:
        return self._music_unheard([_route(bus, LOOP_PART)])

    def sound_unheard(self, name: str) -> State | None:
        """If it were played now, with no place."""
        return self.unheard(_route(self._conductor.project.sounds[name].bus))

    def _music_unheard(self, routes: Iterable[Route]) -> State | None:
        transport = self._conductor.transport
        if answer := self.all_unheard(routes):
            return answer
        if transport.segment.is_playing:
            return None
        return {"reason": "being prepared" if transport.resumes_when_ready else "paused"}


def _route(bus: str, part: str | None = None) -> Route:
    """One to ask about. `Faders.route` would set up controls, and a reading must change nothing."""
    return Route(bus=bus, part=part, plain=b"", ducked=b"", faders=(), tails={})
