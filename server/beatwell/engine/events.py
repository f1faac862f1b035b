"""What is about to sound, for subscribers, and what really sounded, for the log."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from heapq import heappop, heappush
from itertools import count
from typing import Any

from beatwell.engine.voices import Route

AUDIBLE = ("note", "sound")
"""The kinds that are heard. The others tell of a state or of the time."""

_MOST_MUTED_NAMES = 32
_FLEETING = (*AUDIBLE, "beat", "bar")
_UNLOGGED = ("beat", "bar", "end", "cancel", "void")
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

    def as_json(self) -> dict[str, Any]:
        bus = {"bus": self.route.bus} if self.route else {}
        return {"frame": self.frame, "kind": self.kind, "name": self.name, **self.details, **bus}


class Events:
    """A note or sound is told of at the gain at which it is heard, and not at all if that is 0."""

    def __init__(self, heard_gain: Callable[[Route, int], float]) -> None:
        self.on_scheduled: Callable[[Event], None] | None = None
        self.on_sounded: Callable[[Event], None] | None = None
        self.on_bar: Callable[[Event], None] | None = None
        """The log has no bar lines. This hears of each as it is scheduled, so it may yet become void."""
        self.muted: dict[str, tuple[int, int]] = {}
        """Names that were last kept out of the log by a fader: on which frame first, and on which last."""
        self.too_late_before = 0
        """A live output has played past this frame, so what is only now scheduled before it is not heard."""
        self.missed = 0
        """Notes and sounds that came too late."""
        self._heard_gain = heard_gain
        self._frame = 0
        self._pending: list[tuple[int, int, bool, int, Event]] = []
        self._order = count()
        self._coming: dict[Route, tuple[bool, list[Event]]] = {}
        """For each route: whether it was open when last looked at, and its sounds that have yet to begin."""

    def add(self, event: Event) -> None:
        self.log(event)
        self.announce(event)

    def announce(self, event: Event) -> None:
        if not self.on_scheduled or event.kind == "note" or self._is_too_late(event):
            return
        if event.kind == "sound":
            self._watch(event)
            self._announce_if_heard(event)
        else:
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
            rank = _LOG_ORDER.get(event.kind, 1)
            heappush(self._pending, (event.frame, rank, ahead, next(self._order), event))

    def commit(self, frame: int) -> None:
        """Nothing before this frame can change any more."""
        if self._coming:
            self._follow_faders()
        self._frame = frame
        while self._pending and self._pending[0][0] < frame:
            event = heappop(self._pending)[-1]
            if not self.on_sounded or event.void:
                continue
            if event.route is None:
                self.on_sounded(event)
            elif gain := self._gain(event):
                self.muted.pop(event.name, None)
                self.on_sounded(_at_gain(event, gain))
            else:
                self._note_muted(event)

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

    def _note_muted(self, event: Event) -> None:
        for name in dict.fromkeys((event.name, event.details.get("sound", event.name))):
            self.muted[name] = (self.muted.pop(name, (event.frame,))[0], event.frame)
        while len(self.muted) > _MOST_MUTED_NAMES:
            del self.muted[next(iter(self.muted))]


def _at_gain(event: Event, gain: float) -> Event:
    return event if gain == event.details["gain"] else replace(event, details=event.details | {"gain": gain})
