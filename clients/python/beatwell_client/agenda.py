"""Holds events until they are heard, and drops those that the server takes back."""

from bisect import bisect_left, bisect_right, insort
from collections import deque
from math import inf
from operator import attrgetter

from .events import (
    BarEvent,
    BeatEvent,
    CancelEvent,
    EndEvent,
    Event,
    SectionEvent,
    SoundEvent,
    TerrainEvent,
    TransportEvent,
    VoidEvent,
)

MAX_EVENTS = 4096
MUSIC_SOUNDS = frozenset({"riser", "impact", "click"})
"""The built-in music's sounds, for programs that ask. The agenda goes by what the server voids."""
HEARD_AT = attrgetter("heard_at")
NUMBERED = (BeatEvent, BarEvent)


def is_music(event: Event) -> bool:
    """Whether a cancel voids it. A sound is voided by a message of its own."""
    return isinstance(event, BeatEvent | BarEvent | SectionEvent | TerrainEvent | EndEvent)


class Agenda:
    """Times are only as good as the network, and a cancel often falls on the very frame of an event.

    So an event too close to call is kept, and its second copy, if the server sends one, is dropped.
    """

    def __init__(self) -> None:
        self._waiting: list[Event] = []
        self._taken: deque[Event] = deque(maxlen=16)  # the music's, in this run
        self._taken_sounds: deque[Event] = deque(maxlen=64)
        self._doubted: list[Event] = []
        self._cancels: list[CancelEvent] = []
        self._run: int | None = None
        self._run_at = -inf

    def add(self, event: Event, doubt_seconds: float) -> None:
        if isinstance(event, VoidEvent):
            self._void_sound(event)
            return
        if isinstance(event, CancelEvent):
            self._void(event.heard_at + doubt_seconds, event)
            near = event.heard_at - doubt_seconds
            standing = (*self._taken, *filter(is_music, self._waiting))
            self._doubted = [e for e in standing if e.heard_at >= near or e in self._doubted]
            return
        if isinstance(event, TransportEvent) and event.run != self._run:
            if self._run is not None:
                self._void(event.heard_at - doubt_seconds, CancelEvent(heard_at=event.heard_at))
            self._run, self._run_at, self._doubted = event.run, event.heard_at, []
            self._taken.clear()
        if self._doubted and event in self._doubted:
            first = self._doubted.pop(self._doubted.index(event))
            if isinstance(event, NUMBERED) or abs(first.heard_at - event.heard_at) <= 4 * doubt_seconds:
                return
        if isinstance(event, NUMBERED):  # a second copy replaces the first, even if the cancel was lost
            start = bisect_left(self._waiting, self._run_at, key=HEARD_AT)
            self._waiting[start:] = [e for e in self._waiting[start:] if e != event]
        insort(self._waiting, event, key=HEARD_AT)
        del self._waiting[:-MAX_EVENTS]

    def take(self, until: float) -> list[Event]:
        """Removes and returns what is heard by then, in order."""
        count = bisect_right(self._waiting, until, key=HEARD_AT)
        due, self._waiting = self._waiting[:count], self._waiting[count:]
        self._taken.extend(filter(is_music, due))
        self._taken_sounds.extend(event for event in due if isinstance(event, SoundEvent))
        cancels, self._cancels = self._cancels, []
        return [*cancels, *due]

    def forget_after(self, now: float) -> None:
        """The server has restarted: what it promised will not sound."""
        self._waiting = [event for event in self._waiting if event.heard_at <= now]
        self._run, self._doubted = None, []
        self._taken.clear()

    def _void_sound(self, void: VoidEvent) -> None:
        """One that the game has had is counted as the music's, for the cancel that follows to deal with."""
        alike = [e for e in (*self._waiting, *self._taken, *self._taken_sounds) if e == void.sound]
        sound = min(alike, key=lambda event: abs(event.heard_at - void.heard_at), default=None)
        self._waiting = [event for event in self._waiting if event is not sound]
        for index, event in enumerate(self._taken_sounds):
            if event is sound:
                del self._taken_sounds[index]
                self._taken.append(event)
                break

    def _void(self, after: float, cancel: CancelEvent) -> None:
        self._waiting = [e for e in self._waiting if not (is_music(e) and e.heard_at > after)]
        if any(e.heard_at > after for e in self._taken):
            self._taken = deque((e for e in self._taken if e.heard_at <= after), self._taken.maxlen)
            self._cancels = [min([cancel, *self._cancels], key=HEARD_AT)]
