"""Holds events until they are heard, and drops those that the server takes back."""

from bisect import bisect_left, bisect_right, insort
from collections import deque
from math import inf
from operator import attrgetter

from .events import BeatEvent, CancelEvent, EndEvent, Event, SoundEvent, TerrainEvent, TransportEvent

MAX_EVENTS = 4096
MUSIC_SOUNDS = frozenset({"riser", "impact", "click"})
HEARD_AT = attrgetter("heard_at")


def is_music(event: Event) -> bool:
    if isinstance(event, SoundEvent):
        return event.name in MUSIC_SOUNDS
    return isinstance(event, BeatEvent | TerrainEvent | EndEvent)


class Agenda:
    """Times are only as good as the network, and a cancel often falls on the very frame of an event.

    So an event too close to call is kept, and its second copy, if the server sends one, is dropped.
    """

    def __init__(self) -> None:
        self._waiting: list[Event] = []
        self._taken: deque[Event] = deque(maxlen=16)  # the music's, in this run
        self._doubted: list[Event] = []
        self._cancels: list[CancelEvent] = []
        self._run: int | None = None
        self._run_at = -inf

    def add(self, event: Event, doubt_seconds: float) -> None:
        if isinstance(event, CancelEvent):
            self._void(event.heard_at + doubt_seconds, event)
            near = event.heard_at - doubt_seconds
            standing = filter(is_music, (*self._taken, *self._waiting))
            self._doubted = [e for e in standing if e.heard_at >= near or e in self._doubted]
            return
        if isinstance(event, TransportEvent) and event.run != self._run:
            if self._run is not None:
                self._void(event.heard_at - doubt_seconds, CancelEvent(heard_at=event.heard_at))
            self._run, self._run_at, self._doubted = event.run, event.heard_at, []
            self._taken.clear()
        if self._doubted and event in self._doubted:
            first = self._doubted.pop(self._doubted.index(event))
            if isinstance(event, BeatEvent) or abs(first.heard_at - event.heard_at) <= 4 * doubt_seconds:
                return
        if isinstance(event, BeatEvent):  # a second copy replaces the first, even if the cancel was lost
            start = bisect_left(self._waiting, self._run_at, key=HEARD_AT)
            self._waiting[start:] = [e for e in self._waiting[start:] if e != event]
        insort(self._waiting, event, key=HEARD_AT)
        del self._waiting[:-MAX_EVENTS]

    def take(self, until: float) -> list[Event]:
        """Removes and returns what is heard by then, in order."""
        count = bisect_right(self._waiting, until, key=HEARD_AT)
        due, self._waiting = self._waiting[:count], self._waiting[count:]
        self._taken.extend(filter(is_music, due))
        cancels, self._cancels = self._cancels, []
        return [*cancels, *due]

    def forget_after(self, now: float) -> None:
        """The server has restarted: what it promised will not sound."""
        self._waiting = [event for event in self._waiting if event.heard_at <= now]
        self._run, self._doubted = None, []
        self._taken.clear()

    def _void(self, after: float, cancel: CancelEvent) -> None:
        self._waiting = [e for e in self._waiting if not (is_music(e) and e.heard_at > after)]
        if any(e.heard_at > after for e in self._taken):
            self._taken = deque((e for e in self._taken if e.heard_at <= after), self._taken.maxlen)
            self._cancels = [min([cancel, *self._cancels], key=HEARD_AT)]
