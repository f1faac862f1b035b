"""A smooth local copy of the server's heard beat. It is handed every time, and owns no socket or thread.

The server read its beat somewhere between a poll's sending and the reply's arrival, so each reply bounds
the time at which beat 0 was heard. The quickest trip out and the quickest trip back pin that time from
either side, and they need not belong to the same poll.
"""

from collections import deque
from enum import IntEnum
from math import inf
from statistics import median_high
from typing import NamedTuple

POLL_SECONDS = 0.05  # how often a client should poll
WINDOW_POLLS = 128  # short enough that a crystal 100 ppm off costs a third of a millisecond
SLEW = 0.1  # while it catches up, the beat runs this much fast or slow
SNAP_SECONDS = 0.05  # further off than this it skips ahead, or waits
DOUBT_SECONDS = 0.25  # under a stream of tempo changes, a poll is believed at least this often
MAX_PENDING = 256


class State(IntEnum):
    STOPPED = 0
    PLAYING = 1
    PAUSED = 2


class _Change(NamedTuple):
    beat: float
    due: float
    bpm: float
    state: State


def _moves(state: int, bpm: float) -> bool:
    """During a stop in the tempo map, the music plays at a tempo of 0."""
    return state == State.PLAYING and bpm > 0


class BeatClock:
    """Times are seconds on any one monotonic clock. Call it from one thread at a time."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """Forgets everything, for when the server has restarted."""
        self.bpm = 0.0
        self.state = State.STOPPED
        self.run = -1
        self.one_way_seconds = 0.0
        self._origin = 0.0  # while the beat moves: when beat 0 is heard, at this tempo
        self._resting_beat = 0.0  # otherwise
        self._bounds: list[tuple[float, float]] = []  # earliest and latest origin, newest poll first
        self._round_trips: deque[float] = deque(maxlen=15)
        self._pending: list[_Change] = []
        self._changed_at = self._polled_at = self._shown_at = -inf
        self._polled_beat = inf
        self._shown = 0.0

    def beat(self, now: float) -> float:
        """The beat being heard. Within one run it never goes backwards."""
        while self._pending and (due := self._due(self._pending[0])) <= now:
            self._glide(due)
            self._apply(self._pending.pop(0), due)
        self._glide(now)
        return self._shown

    def on_poll(self, sent: float, received: float, beat: float, bpm: float, state: int, run: int) -> None:
        """Takes a /beat reply."""
        if sent < self._polled_at:
            return  # overtaken by a later poll
        self._round_trips.append(received - sent)
        self.one_way_seconds = median_high(self._round_trips) / 2
        self.beat(received)
        changed = (bpm, state, run) != (self.bpm, self.state, self.run)
        if changed:
            if sent < self._changed_at and (run != self.run or sent < self._polled_at + DOUBT_SECONDS):
                return  # it may have been answered before the last change
            self._changed_at = received
        held = beat == self._polled_beat  # the server waits while its latency grows
        self._polled_at, self._polled_beat = sent, beat
        if changed or held or not self._is_moving:
            self._set_line(beat, (sent + received) / 2, bpm, State(state))
        if self._is_moving and not held:
            self._narrow(sent - beat * 60 / bpm, received - beat * 60 / bpm)
        if run != self.run:
            self._begin_run(run, received)

    def on_transport(
        self, received: float, beat: float, bpm: float, state: int, run: int, delay_seconds: float
    ) -> None:
        """Takes an /event/transport, so that a change is met on time and not a poll later."""
        self.beat(received)
        due = received - self.one_way_seconds + delay_seconds
        if run > self.run:
            self._set_line(beat, due, bpm, State(state))
            self._begin_run(run, received)
        elif run == self.run and due >= self._polled_at and len(self._pending) < MAX_PENDING:
            self._pending.append(_Change(beat, due, bpm, State(state)))
            self._pending.sort(key=lambda change: change[:2])

    @property
    def _is_moving(self) -> bool:
        return _moves(self.state, self.bpm)

    def _line(self, now: float) -> float:
        return (now - self._origin) * self.bpm / 60 if self._is_moving else self._resting_beat

    def _set_line(self, beat: float, heard_at: float, bpm: float, state: State) -> None:
        self.bpm, self.state, self._resting_beat, self._bounds = bpm, state, beat, []
        if self._is_moving:
            self._origin = heard_at - beat * 60 / bpm

    def _begin_run(self, run: int, now: float) -> None:
        self.run, self._pending = run, []
        self._shown, self._shown_at, self._changed_at = self._line(now), now, now

    def _narrow(self, earliest: float, latest: float) -> None:
        kept = [(earliest, latest)]
        for low, high in self._bounds[: WINDOW_POLLS - 1]:
            if low > latest or high < earliest:
                break  # the server's clock has moved since: this poll and all before it are void
            earliest, latest = max(earliest, low), min(latest, high)
            kept.append((low, high))
        self._bounds, self._origin = kept, (earliest + latest) / 2

    def _due(self, change: _Change) -> float:
        # An event's beat is exact, where its delay is only as good as the network.
        return self._origin + change.beat * 60 / self.bpm if self._is_moving else change.due

    def _apply(self, change: _Change, due: float) -> None:
        # The beat is continuous through a tempo change, so what the polls have taught still holds.
        carried = self._bounds if _moves(change.state, change.bpm) else []
        before = self._origin
        self._set_line(change.beat, due, change.bpm, change.state)
        shift = self._origin - before
        self._bounds = [(low + shift, high + shift) for low, high in carried]
        self._changed_at = max(self._changed_at, due)

    def _glide(self, now: float) -> None:
        if now < self._shown_at:
            return
        target = self._line(now)
        if self._is_moving:
            step = (now - self._shown_at) * self.bpm / 60
            if abs(target - self._shown - step) <= SNAP_SECONDS * self.bpm / 60:
                target = min(max(target, self._shown + step * (1 - SLEW)), self._shown + step * (1 + SLEW))
            if self._pending and not _moves(self._pending[0].state, self._pending[0].bpm):
                target = min(target, self._pending[0].beat)
        self._shown, self._shown_at = max(self._shown, target), now
