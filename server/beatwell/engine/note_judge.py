"""One player's judge. It remembers the notes that were hit, held and let pass, and keeps the score."""

import math
from collections.abc import Hashable, Iterator, Mapping
from copy import deepcopy
from itertools import count
from typing import Any, NamedTuple

from beatwell.engine.played_music import PlayedMusic, Span
from beatwell.errors import Refusal
from beatwell.music.judgement import MISS, grade
from beatwell.music.score import ANY_PITCH, Note
from beatwell.music.tally import Kind, Outcome, Tally
from beatwell.time.ticks import FINE_TICK

_GRACE_SECONDS = 0.1
"""A miss is told this long after its window closes, since a press that was in time may be on its way."""
_SETTLED_SECONDS = 4
"""Longer than the age of a press and a change of /latency together."""


class Verdict(NamedTuple):
    tick: float
    error_ms: float
    grade: str


class NoteJudge:
    """Frames are those being heard. A miss stays open to a press that comes late but was made in time."""

    def __init__(self, music: PlayedMusic, sample_rate: int, windows_ms: Mapping[str, float]) -> None:
        self.windows_ms = windows_ms
        self.watched: dict[str, float] = {}
        """The parts whose misses are counted, each with the time up to which they have been."""
        self._music, self._rate = music, sample_rate
        self._recent: dict[Hashable, Outcome] = {}
        """A note's key is its run, part, tick and pitch. Other outcomes are numbered."""
        self._numbers = count()
        self._settles_at = -math.inf
        self._settled: dict[tuple[str, int], Tally] = {}
        """The older outcomes of the last run, and of the last start."""
        self._held: dict[tuple[str, int], tuple[Span, Note]] = {}

    @property
    def _window(self) -> float:
        return max(self.windows_ms.values(), default=0) * self._rate / 1000

    def press(self, frame: float, part: str, midi: int) -> Verdict | None:
        """None if there is no note for it."""
        if (time := self._music.time_at(frame, self._window)) is None:
            return None
        self._settle(time)
        for span, note in self._candidates(time, part, midi):
            key, due = (span.segment.run, part, note.tick, note.midi), span.time_of(note.tick)
            verdict = self._verdict(note.tick, time - due)
            if verdict.grade != MISS and (key not in self._recent or self._recent[key].kind == "passed"):
                self._recent[key] = _outcome(due, "hit", span, verdict)
                self._held.pop((part, note.midi), None)
                if note.ticks:
                    self._held[part, note.midi] = span, note
                return verdict
        return None

    def count_stray(self, frame: float) -> None:
        time = self._music.time_reached(frame)
        span = (self._music.between(time, time) or [self._music.latest])[-1]
        self._recent[next(self._numbers)] = _outcome(time, "stray", span)

    def release(self, frame: float, part: str, midi: int) -> Verdict | None:
        """None if no note is held. A loop's end, a seek or a stop ends a hold early."""
        if (time := self._music.time_at(frame)) is None:
            raise Refusal("the music is paused")
        keys = [key for key in self._held if key[0] == part and midi in (ANY_PITCH, key[1])]
        if not keys:
            return None
        first_span, note = self._held.pop(keys[0])
        end_tick, run = note.tick + note.ticks, first_span.segment.run
        spans = [
            span for span in self._music.between(-math.inf, time + self._window) if span.segment.run == run
        ]
        span = next(
            (span for span in spans if end_tick < span.tick_from(math.inf)), (spans or [first_span])[-1]
        )
        verdict = self._verdict(end_tick, time - min(span.time_of(end_tick), span.ends))
        self._recent[next(self._numbers)] = _outcome(time, "release", span, verdict)
        return verdict

    def watch(self, frame: float, part: str, on: bool) -> None:
        if on:
            self.watched.setdefault(part, self._music.time_reached(frame))
        else:
            self.watched.pop(part, None)

    def new_misses(self, frame: float) -> list[Note]:
        """The notes of the watched parts that have been let pass since the last call."""
        now, misses = self._music.time_reached(frame), []
        until = now - self._window - _GRACE_SECONDS * self._rate
        for part, since in self.watched.items():
            for span in self._music.between(since, until) if since < until else ():
                for note in span.score.notes(span.tick_from(since), span.tick_from(until)):
                    key = (span.segment.run, part, note.tick, note.midi)
                    if note.part == part and key not in self._recent:
                        self._recent[key] = _outcome(span.time_of(note.tick), "passed", span)
                        misses.append(note)
            self.watched[part] = max(since, until)
        self._settle(now)
        return misses

    def score(self) -> dict[str, Any]:
        """Of the run that is playing, or that played last, and of all since its track was started."""
        latest, tallies = self._music.latest, deepcopy(self._settled)
        for outcome in sorted(self._recent.values()):
            _add(outcome, tallies)
        run, since_start = (
            tallies.get(key, Tally()).as_json(self.windows_ms)
            for key in _keys(latest.segment.run, latest.starts)
        )
        return {"run": latest.segment.run, **run, "since_start": since_start}

    def _candidates(self, time: float, part: str, midi: int) -> Iterator[tuple[Span, Note]]:
        """The last note whose time has come, and then those that are coming. Any earlier are passed over."""
        now, last = time + 0.5, time + self._window
        spans = self._music.between(time - self._window, last)
        for span in reversed(spans):
            tick = span.score.around(span.tick_from(now), part, midi)[0]
            if tick is not None and tick >= span.tick_from(-math.inf):
                yield from _notes_on(span, tick, part, midi)
                break
        for span in spans:
            first, end = span.tick_from(now), span.tick_from(last + 1)
            while (tick := span.score.around(first, part, midi)[1]) is not None and tick < end:
                yield from _notes_on(span, tick, part, midi)
                first = tick + FINE_TICK

    def _verdict(self, tick: float, late_frames: float) -> Verdict:
        error_ms = 1000 * late_frames / self._rate
        return Verdict(tick, error_ms, grade(error_ms, self.windows_ms))

    def _settle(self, now: float) -> None:
        """Adds up, once a second, the outcomes that no press can change any more."""
        if now < self._settles_at:
            return
        self._settles_at, oldest = now + self._rate, now - _SETTLED_SECONDS * self._rate - self._window
        for outcome in sorted(each for each in self._recent.values() if each.time < oldest):
            _add(outcome, self._settled)
        self._recent = {key: each for key, each in self._recent.items() if each.time >= oldest}
        kept = _keys(self._music.latest.segment.run, self._music.latest.starts)
        self._settled = {key: tally for key, tally in self._settled.items() if key in kept}


def _notes_on(span: Span, tick: float, part: str, midi: int) -> Iterator[tuple[Span, Note]]:
    notes = span.score.notes(tick, tick + FINE_TICK)
    return ((span, note) for note in notes if note.part == part and midi in (ANY_PITCH, note.midi))


def _outcome(time: float, kind: Kind, span: Span, verdict: Verdict | None = None) -> Outcome:
    outcome = Outcome(time, kind, span.segment.run, span.starts)
    return outcome._replace(grade=verdict.grade, error_ms=verdict.error_ms) if verdict else outcome


def _keys(run: int, starts: int) -> tuple[tuple[str, int], ...]:
    return ("run", run), ("start", starts)


def _add(outcome: Outcome, tallies: dict[tuple[str, int], Tally]) -> None:
    for key in _keys(outcome.run, outcome.starts):
        (tallies.get(key) or tallies.setdefault(key, Tally())).add(outcome)
