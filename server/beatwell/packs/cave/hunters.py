"""The hunters of one run, and their calls."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from beatwell.errors import Refusal
from beatwell.packs.cave.run import Run
from beatwell.packs.cave.sections import Call
from beatwell.packs.cave.space import gain_and_pan
from beatwell.random_streams import Stream

MAX_HUNTERS = 64


class Sighting(NamedTuple):
    kind: str
    dx: float
    dy: float
    alert: bool


class Threat(NamedTuple):
    nearest_tiles: float
    alert: bool


@dataclass(slots=True)
class _Hunter:
    sighting: Sighting
    distance: float
    stream: Stream


class Hunters:
    """Only a change in what is reported has any effect, so how often a game reports makes no difference."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._hunters: dict[str, _Hunter] = {}
        # Outlives a hunter, so that one that blinks in and out of view does not raise the alarm each time.
        self._alert_until: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self._hunters)

    def sightings(self) -> dict[str, Sighting]:
        return {id: hunter.sighting for id, hunter in self._hunters.items()}

    def sounds(self) -> Iterator[str]:
        """Those that its timers may play."""
        for kind in self.run.project.hunters.values():
            yield from (kind.patrol.sound, kind.alert.sound)

    def threat(self) -> Threat:
        nearest, alert = math.inf, False
        for hunter in self._hunters.values():
            if hunter.distance < nearest:
                nearest = hunter.distance
            alert = alert or hunter.sighting.alert
        return Threat(nearest, alert)

    def report(self, id: str, sighting: Sighting) -> None:
        run, distance = self.run, math.hypot(sighting.dx, sighting.dy)
        if (hunter := self._hunters.get(id)) is None:
            if len(self._hunters) >= MAX_HUNTERS:
                raise Refusal(f"at most {MAX_HUNTERS} hunters at once; send /hunter/remove first")
            was_alert = False
            hunter = self._hunters[id] = _Hunter(sighting, distance, run.stream(f"hunter/{id}"))
            self._call_later(id)
        else:
            was_alert = hunter.sighting.alert
            hunter.sighting, hunter.distance = sighting, distance
        if sighting.alert and not was_alert:
            kind = run.project.hunters[sighting.kind]
            if run.now - self._alert_until.get(id, -math.inf) >= run.frames(kind.alarm_rest_seconds):
                self._sound(hunter, kind.alarm)
            soon = run.now + run.frames(kind.alert.gap_seconds[1])
            if soon < run.due(("call", id)):
                run.set(("call", id), soon, partial(self._call, id))
        elif was_alert and not sighting.alert:
            self._calmed(id)

    def remove(self, id: str | None = None) -> None:
        for each in list(self._hunters) if id is None else [id]:
            self.run.cancel(("call", each))
            if (hunter := self._hunters.pop(each, None)) and hunter.sighting.alert:
                self._calmed(each)

    def remove_unknown_kinds(self) -> None:
        for id in [id for id, h in self._hunters.items() if h.sighting.kind not in self.run.project.hunters]:
            self.remove(id)

    def _calmed(self, id: str) -> None:
        self._alert_until.pop(id, None)
        self._alert_until[id] = self.run.now
        if len(self._alert_until) > 4 * MAX_HUNTERS:
            del self._alert_until[next(iter(self._alert_until))]

    def _present_call(self, hunter: _Hunter) -> Call:
        kind = self.run.project.hunters[hunter.sighting.kind]
        return kind.alert if hunter.sighting.alert else kind.patrol

    def _call_later(self, id: str) -> None:
        hunter = self._hunters[id]
        due = self.run.after_gap(hunter.stream, self._present_call(hunter).gap_seconds)
        self.run.set(("call", id), due, partial(self._call, id))

    def _call(self, id: str) -> None:
        hunter = self._hunters[id]
        self._sound(hunter, self._present_call(hunter).sound)
        self._call_later(id)

    def _sound(self, hunter: _Hunter, sound: str) -> None:
        _, dx, dy, _ = hunter.sighting
        self.run.play(sound, *gain_and_pan(dx, dy, self.run.project.cave.distance), (dx, dy))
