"""The events of the music that is scheduled ahead: which were announced, and which a change has voided."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from beatwell.engine.events import Event, Events
from beatwell.engine.voices import Route
from beatwell.music.score import Note
from beatwell.time.frames import FrameClock
from beatwell.time.ticks import TICKS_PER_BEAT

_FORGET_AT = 64


class Announcer:
    """An event past a loop boundary is not announced until its run has begun.

    Clients drop the music's events when they learn of a new run, so those must not come before that news.
    """

    def __init__(self, clock: FrameClock, events: Events, run: int) -> None:
        self._clock, self._events, self._run = clock, events, run
        self._ahead: list[tuple[int, Event]] = []
        self._is_rewriting = False
        self.names: dict[str, str] = {}
        """For each kind of event, the name last given on a frame that has passed."""

    def add(self, run: int, event: Event) -> None:
        if len(self._ahead) % _FORGET_AT == 0:
            self._forget_past()
        self._ahead.append((run, event))
        self._events.log(event, ahead=True)
        if run == self._run and not self._is_rewriting:
            self._events.announce(event)

    def add_if_changed(self, run: int, event: Event) -> None:
        names = (other.name for _, other in reversed(self._ahead) if other.kind == event.kind)
        if event.name != next(names, self.names.get(event.kind)):
            self.add(run, event)

    def logs_note_on(self, frame: int) -> bool:
        return bool(self._events.on_sounded) or frame < self._events.too_late_before

    def add_note(self, run: int, frame: int, note: Note, route: Route, sound_gain: float) -> None:
        gain, beat = note.gain * note.control_gain * sound_gain, note.tick / TICKS_PER_BEAT
        if note.part:
            beats = note.ticks / TICKS_PER_BEAT
            details = {"beat": beat, "midi": note.midi, "beats": beats, "gain": gain, "sound": note.sound}
        else:
            details = {"gain": gain, "pan": note.pan, "beat": beat}
        self.add(
            run, Event(frame, "note" if note.part else "sound", note.part or note.sound, details, route=route)
        )

    def void_notes(self, route: Route) -> None:
        """Takes back the notes of that route's bus and part, from the present frame on."""
        self._forget_past()
        for _, event in self._ahead:
            if event.route and (event.route.bus, event.route.part) == (route.bus, route.part):
                event.void = True

    def begin_run(self, run: int, news: Event, more: list[Event]) -> None:
        self._run = run
        self._events.add(news)
        self._ahead += ((run, event) for event in more)
        for event in self._announced():
            self._events.announce(event)

    @contextmanager
    def rewriting(
        self, frame: int, run: int, news: Iterable[Event], moved: bool, new_song: bool
    ) -> Iterator[None]:
        """Voids all from that frame on. Subscribers get a cancel, unless it is all added again unchanged."""
        self._forget_past()
        standing, voided = self._announced(), self._ahead
        if new_song:
            self.names.clear()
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

    def _forget_past(self) -> None:
        frame = self._clock.frame
        self.names |= {event.kind: event.name for _, event in self._ahead if event.frame < frame}
        self._ahead = [(run, event) for run, event in self._ahead if event.frame >= frame]

    def _announced(self) -> list[Event]:
        return [event for run, event in self._ahead if run == self._run and event.kind != "note"]
