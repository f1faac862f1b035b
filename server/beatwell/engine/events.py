"""What is about to sound, for subscribers, and what really sounded, for the log."""

from collections.abc import Callable
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count
from typing import Any, Literal

Kind = Literal["transport", "terrain", "note", "sound", "beat", "end", "cancel", "void"]

_LOGGED = {"transport": 0, "terrain": 1, "note": 2, "sound": 3}
"""The kinds that are logged, and their order within a frame."""


@dataclass(slots=True)
class Event:
    frame: int
    kind: Kind
    name: str = ""
    details: dict[str, Any] = field(default_factory=dict)
    void: bool = False
    """Set when it is cancelled before its frame."""

    def as_json(self) -> dict[str, Any]:
        return {"frame": self.frame, "kind": self.kind, "name": self.name, **self.details}


class Events:
    def __init__(self) -> None:
        self.on_scheduled: Callable[[Event], None] | None = None
        self.on_sounded: Callable[[Event], None] | None = None
        self._pending: list[tuple[int, int, bool, int, Event]] = []
        self._order = count()

    def add(self, event: Event) -> None:
        self.log(event)
        self.announce(event)

    def announce(self, event: Event) -> None:
        if self.on_scheduled and event.kind != "note":
            self.on_scheduled(event)

    def retract(self, event: Event) -> None:
        """Takes back a sound that was announced, and will not be heard after all."""
        if not event.void:
            event.void = True
            self.announce(Event(event.frame, "void", event.name, event.details))

    def log(self, event: Event, ahead: bool = False) -> None:
        """`ahead` marks the music's, so that the log's order does not depend on when they were scheduled."""
        if self.on_sounded and event.kind in _LOGGED:
            heappush(self._pending, (event.frame, _LOGGED[event.kind], ahead, next(self._order), event))

    def commit(self, frame: int) -> None:
        """Nothing before this frame can change any more."""
        while self._pending and self._pending[0][0] < frame:
            event = heappop(self._pending)[-1]
            if self.on_sounded and not event.void:
                self.on_sounded(event)
