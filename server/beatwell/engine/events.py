"""What is about to sound, for subscribers, and what really sounded, for the log."""

from collections.abc import Callable
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count
from typing import Any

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
    is_turn: bool = False
    """A new run that no command began: at the end of a loop, or of a track that stops there."""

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
        if self.on_sounded and event.kind not in _UNLOGGED:
            rank = _LOG_ORDER.get(event.kind, 1)
            heappush(self._pending, (event.frame, rank, ahead, next(self._order), event))

    def commit(self, frame: int) -> None:
        """Nothing before this frame can change any more."""
        while self._pending and self._pending[0][0] < frame:
            event = heappop(self._pending)[-1]
            if self.on_sounded and not event.void:
                self.on_sounded(event)
