"""The events of the music that is scheduled ahead: which were announced, and which a change has voided."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from beatwell.engine.events import Event, Events


class _Scheduled(NamedTuple):
    run: int
    event: Event


class Announcer:
    """An event past the turn of a loop is not announced until its run has begun.

    Clients drop the music's events when they learn of a new run, so those must not come before that news.
    """

    def __init__(self, events: Events, run: int) -> None:
        self._events = events
        self._run = run
        self._ahead: list[_Scheduled] = []
        self._is_rewriting = False
        self._names: dict[str, str] = {}
        """For each kind of event, the name last given on a frame that has passed."""

    def assume(self, kind: str, name: str) -> None:
        self._names[kind] = name

    def add(self, run: int, event: Event) -> None:
        self._ahead.append(_Scheduled(run, event))
        self._events.log(event, ahead=True)
        if run == self._run and not self._is_rewriting:
            self._events.announce(event)

    def add_if_changed(self, run: int, event: Event) -> None:
        names = (other.name for _, other in reversed(self._ahead) if other.kind == event.kind)
        if event.name != next(names, self._names.get(event.kind)):
            self.add(run, event)

    def forget_before(self, frame: int) -> None:
        for _, event in self._ahead:
            if event.frame < frame:
                self._names[event.kind] = event.name
        self._ahead = [scheduled for scheduled in self._ahead if scheduled.event.frame >= frame]

    def begin_run(self, run: int, news: Event, more: list[Event]) -> None:
        self._run = run
        self._events.add(news)
        self._ahead += (_Scheduled(run, event) for event in more)
        for event in self._announced():
            self._events.announce(event)

    @contextmanager
    def rewriting(
        self, frame: int, run: int, news: Iterable[Event], moved: bool, new_song: bool
    ) -> Iterator[None]:
        """Voids all from that frame on. Subscribers get a cancel, unless it is all added again unchanged."""
        self.forget_before(frame)
        standing, voided = self._announced(), self._ahead
        if new_song:
            self._names.clear()
        self._ahead, self._run, self._is_rewriting = [], run, True
        try:
            yield
        finally:
            self._is_rewriting = False
        again = self._announced()
        if moved or any(event not in again for event in standing):
            for event in standing:
                if event.kind == "sound":
                    self._events.retract(event)
            self._events.announce(Event(frame, "cancel"))
            standing = []
        for event in news:
            self._events.add(event)
        for event in again:
            if event in standing:
                self._events.stand_in(event, standing[standing.index(event)])
            else:
                self._events.announce(event)
        for _, event in voided:
            event.void = True

    def _announced(self) -> list[Event]:
        return [event for run, event in self._ahead if run == self._run and event.kind != "note"]
