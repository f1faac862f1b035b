"""What is about to sound, for subscribers, and what really sounded, for the log."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sized
from dataclasses import dataclass, field, replace
from heapq import heappop, heappush
from itertools import count
from typing import Any

from beatwell.engine.instance import Instance, Instances
from beatwell.engine.voices import Route

AUDIBLE = ("note", "sound")
"""The kinds that are heard. The others tell of a state or of the time."""

_MOST_MUTED_NAMES = 32
_FLEETING = (*AUDIBLE, "beat", "bar")
_UNLOGGED = ("beat", "bar", "track", "end", "cancel", "void")
_NOT_POSITIONS = ("track", "end", "cancel", "turn", "emitter", "line")
"""The other kinds say where the music is, which a client that rejoins must not hear on the way."""
_LOG_ORDER = {"transport": 0, "note": 2, "sound": 3}
"""Within a frame. Sections, and the kinds that a score's cues give, come second."""


@dataclass(slots=True)
class Event:
    frame: int
    kind: str
    """The last part of its OSC address."""
    name: str = ""
    details: dict[str, Any] = field(default_factory=dict)
    void: bool = False
    """Set when it is cancelled before its frame."""
    at_boundary: bool = False
    """A new run that no command began: at the end of a loop, or of a track that stops there."""
    route: Route | None = field(default=None, compare=False)
    """Its faders scale the gain in `details`, which is the sound's own."""
    announced_gain: float = field(default=0.0, compare=False)
    instance: Instance | None = field(default=None, compare=False)
    """What plays it. That of a note is looked for only if a fader keeps it silent."""

    def as_json(self) -> dict[str, Any]:
        bus = {"bus": self.route.bus} if self.route else {}
        return {"frame": self.frame, "kind": self.kind, "name": self.name, **self.details, **bus}


class Events:
    """A note or sound is told of at the gain at which it is heard.

    If a fader makes that 0, it is told of when the fader opens, or never if it is over by then.
    """

    def __init__(self, heard_gain: Callable[[Route, int], float], instances: Instances) -> None:
        self.on_scheduled: Callable[[Event], None] | None = None
        self.audience: Sized = [self]
        """Those whom `on_scheduled` tells. While there are none, a sound needs no event."""
        self.on_sounded: Callable[[Event], None] | None = None
        self.on_bar: Callable[[Event], None] | None = None
        """The log has no bar lines. This hears of each as it is scheduled, so it may yet become void."""
        self.on_commit: Callable[[int], None] | None = None
        self.on_use: Callable[[str, str, str | None], None] | None = None
        """Given the kind and name of an action that runs, or of a sound that is left out, with the reason."""
        self.muted: dict[str, tuple[int, int]] = {}
        """Names that were last kept out of the log by a fader: on which frame first, and on which last."""
        self.is_rejoining = False
        """A /beat/rejoin follows on this frame, so subscribers are not told where the music is before it."""
        self.too_late_before = 0
        """A live output has played past this frame, so what is only now scheduled before it is not heard."""
        self.missed = 0
        """Notes and sounds that came too late."""
        self._heard_gain, self._instances = heard_gain, instances
        self._frame = 0
        self._pending: list[tuple[int, int, bool, int, Event]] = []
        self._order = count()
        self._coming: dict[Route, tuple[bool, list[Event]]] = {}
        """For each route: whether it was open when last looked at, and its sounds that have yet to begin."""
        self._silenced: dict[Route, dict[Instance, Event]] = {}
        """The plays that began behind a closed fader, and have not been heard yet."""

    def is_followed(self, frame: int) -> bool:
        """Whether anything would come of a sound's event on that frame."""
        return bool(self.on_sounded or (self.on_scheduled and self.audience) or frame < self.too_late_before)

    def add(self, event: Event) -> None:
        self.log(event)
        self.announce(event)

    def announce(self, event: Event) -> None:
        if not self.on_scheduled or event.kind == "note" or self._is_too_late(event):
            return
        if event.kind == "sound":
            if self.on_sounded and not self.audience:
                return
            self._watch(event)
            self._announce_if_heard(event)
            if not (event.announced_gain or self.on_sounded):
                self._enqueue(event)
        elif not self.is_rejoining or event.kind in _NOT_POSITIONS:
            self.on_scheduled(event)

    def stand_in(self, event: Event, announced: Event) -> None:
        """For one that takes the place of its equal, of which subscribers already know."""
        event.announced_gain = announced.announced_gain
        self._watch(event)

    def retract(self, event: Event) -> None:
        """Takes back a sound that will not be heard after all."""
        event.void = True
        self._announce_void(event)

    def log(self, event: Event, ahead: bool = False) -> None:
        """`ahead` marks the music's, so that the log's order does not depend on when they were scheduled."""
        if self._is_too_late(event):
            self.missed += event.kind in AUDIBLE
        elif self.on_bar and event.kind == "bar":
            self.on_bar(event)
        elif self.on_sounded and event.kind not in _UNLOGGED:
            self._enqueue(event, ahead)

    def commit(self, frame: int) -> None:
        """Nothing before this frame can change any more."""
        if self._coming:
            self._follow_faders()
        first, self._frame = self._frame, frame
        if self._silenced and first < frame:
            for route in list(self._silenced):
                self._tell_of_opened(route, first)
        while self._pending and self._pending[0][0] < frame:
            event = heappop(self._pending)[-1]
            if event.void:
                continue
            if event.route and not (gain := self._gain(event)):
                self._note_muted(event, event.route)
            elif self.on_sounded and event.route:
                self.muted.pop(event.name, None)
                self.on_sounded(_at_gain(event, gain))
            elif self.on_sounded:
                self.on_sounded(event)
        if self.on_commit:
            self.on_commit(frame)

    def first_open_frame(self, route: Route, first: int, end: int) -> float:
        """The first of those frames on which the route's faders let sound through, or infinity."""
        if self._heard_gain(route, first):
            return first
        if not self._heard_gain(route, end - 1):
            return math.inf
        return first + bisect_left(range(first, end), True, key=lambda at: self._heard_gain(route, at) > 0)

    def _enqueue(self, event: Event, ahead: bool = False) -> None:
        heappush(self._pending, (event.frame, _LOG_ORDER.get(event.kind, 1), ahead, next(self._order), event))

    def _tell_of_opened(self, route: Route, first: int) -> None:
        """Gives each silenced play on the route that is now heard an event, on its first audible frame."""
        silenced, opens = self._silenced[route], self.first_open_frame(route, first, self._frame)
        for instance, event in list(silenced.items()):
            frame = opens
            if opens < (begins := max(event.frame, instance.start_frame)) < self._frame:
                frame = self.first_open_frame(route, begins, self._frame)
            frame = max(frame, begins)
            if frame < min(instance.end, self._frame) and not (instance.pauses or instance.why_voiceless()):
                late = Event(
                    int(frame), event.kind, event.name, event.details | {"unmuted": True}, route=route
                )
                self._enqueue(late, ahead=route.part is not None)
                if self.on_scheduled and event.kind == "sound":
                    self._announce_if_heard(late)
            elif instance.end > self._frame:
                continue
            del silenced[instance]
        if not silenced:
            del self._silenced[route]

    def _instance_of(self, event: Event, route: Route) -> Instance | None:
        """A note's instance began on its frame, on its part. It is among the newest."""
        silenced, name = self._silenced.get(route, ()), event.details.get("sound", event.name)
        for each in reversed(self._instances.all):
            is_alike = each.start_frame == event.frame and each.name == name and each.route.part == route.part
            if is_alike and each.end > event.frame and each not in silenced:
                return each
        return None

    def _is_too_late(self, event: Event) -> bool:
        return event.frame < self.too_late_before and event.kind in _FLEETING

    def _gain(self, event: Event) -> float:
        gain: float = event.details["gain"]
        return gain * self._heard_gain(event.route, event.frame) if event.route else gain

    def _announce_if_heard(self, event: Event) -> None:
        event.announced_gain = self._gain(event)
        if event.announced_gain and self.on_scheduled:
            self.on_scheduled(_at_gain(event, event.announced_gain))

    def _announce_void(self, event: Event) -> None:
        gain, event.announced_gain = event.announced_gain, 0.0
        if gain and self.on_scheduled:
            self.on_scheduled(Event(event.frame, "void", event.name, event.details | {"gain": gain}))

    def _watch(self, event: Event) -> None:
        if (route := event.route) and event.frame > self._frame:
            if route not in self._coming:
                self._coming[route] = (self._heard_gain(route, self._frame) > 0, [])
            self._coming[route][1].append(event)

    def _follow_faders(self) -> None:
        """Voids the coming sounds of each route that has been muted, and announces those of one opened."""
        for route, (was_open, events) in list(self._coming.items()):
            while events and events[0].frame < self._frame:
                del events[0]
            if not events:
                del self._coming[route]
            elif (self._heard_gain(route, self._frame) > 0) != was_open:
                self._coming[route] = (not was_open, events)
                for event in events:
                    if event.void or event.frame < self._frame:
                        continue
                    if not self._gain(event):
                        self._announce_void(event)
                    elif not event.announced_gain:
                        self._announce_if_heard(event)

    def _note_muted(self, event: Event, route: Route) -> None:
        """One whose own gain is 0 is not waited for, since no fader can make it heard."""
        if event.details["gain"] and (instance := event.instance or self._instance_of(event, route)):
            self._silenced.setdefault(route, {})[instance] = event
            if self._heard_gain(route, self._frame - 1):
                self._tell_of_opened(route, event.frame)
        for name in (
            dict.fromkeys((event.name, event.details.get("sound", event.name))) if self.on_sounded else ()
        ):
            self.muted[name] = (self.muted.pop(name, (event.frame,))[0], event.frame)
        while len(self.muted) > _MOST_MUTED_NAMES:
            del self.muted[next(iter(self.muted))]


def _at_gain(event: Event, gain: float) -> Event:
    return event if gain == event.details["gain"] else replace(event, details=event.details | {"gain": gain})
