"""Commands that wait for a beat, and the lines of the music that they can wait for."""

import math
from bisect import bisect_right, insort
from collections.abc import Callable
from operator import itemgetter
from typing import NamedTuple

from beatwell.engine.queue import Order, Queue, Timer
from beatwell.engine.transport import Transport
from beatwell.errors import Refusal
from beatwell.project.transitions import Line
from beatwell.time.frames import FrameClock
from beatwell.time.playhead import State
from beatwell.time.ticks import TICKS_PER_BEAT, round_up

MAX_PENDING = 256

Callback = Callable[[], object]
Words = tuple[str | float, ...]


class Launch(NamedTuple):
    tick: float
    action: Callback
    words: Words
    """The command's address and arguments, to show what is waiting."""
    line: Callable[[], float] | None = None
    """Finds its tick again after a change of the clock. One without this is dropped by a start or a seek."""


class Launches:
    """They run before a loop boundary on the same beat, so that one of them can clear the loop there."""

    def __init__(self, clock: FrameClock, queue: Queue, transport: Transport) -> None:
        self._clock, self._transport = clock, transport
        self.waiting: list[Launch] = []
        """Sorted by tick. Their frames move with the tempo, so only the first has a timer."""
        self._timer = Timer(queue, Order.LAUNCHES, self._fire)
        self._fired_tick: float | None = None
        transport.listeners.append(self._follow)

    @property
    def next_frame(self) -> float:
        return self._timer.frame

    def next_line(self, kind: Line, bars: int = 1) -> float | None:
        """None unless the music is playing, so that a command does not wait then."""
        is_running = self._transport.segment.is_playing or self._transport.resumes_when_ready
        return self.line(kind, bars=bars) if is_running else None

    def line(self, kind: Line, later: bool = False, bars: int = 1) -> float:
        """The tick of the next line of that kind. With `later` it is not one on the present frame.

        A bar line counts only if its number is a multiple of `bars`. The track's end counts as a section.
        """
        form = self._transport.score.form
        tick = self._coming_tick() + (later and self._transport.now.is_exact)
        line: float = form.end_from(tick)
        if kind == "beat":
            line = round_up(tick, TICKS_PER_BEAT)
        elif kind == "bar":
            line = form.meter.tick_of_bar(round_up(form.meter.bar_from(tick).number, bars))
        elif kind == "section":
            line = next((section.tick for section in form.sections_in(tick, line)), line)
        return self._within_lap(line, later)

    def at(
        self, tick: float | None, action: Callback, foresee: Callback | None = None, words: Words = ()
    ) -> None:
        """Runs the action on that tick, or now if it has passed.

        If it has not passed, `foresee` is called at once, so that the score can lead into the change.
        """
        transport = self._transport
        if tick is not None:
            transport.score_of(None)
        now = transport.now
        is_ahead = self._clock.frame < transport.segment.frame_of(tick) < math.inf  # it may lie between ticks
        if tick is None or (tick < now.tick and not is_ahead):
            action()
            return
        is_due = now == (tick, True) and (transport.state == State.PLAYING or tick == self._fired_tick)
        if not is_due:
            self._add(Launch(tick, action, words))
        if foresee:
            foresee()
        if is_due:
            action()

    def book(self, line: Callable[[], float], action: Callback, words: Words) -> None:
        """Runs the action on the tick that `line` gives, which is asked again whenever the clock changes."""
        self._add(Launch(line(), action, words, line))

    def call_off(self, action: Callback) -> None:
        self.waiting = [launch for launch in self.waiting if launch.action is not action]
        self._set_timer()

    def _add(self, launch: Launch) -> None:
        if len(self.waiting) >= MAX_PENDING:
            raise Refusal(f"at most {MAX_PENDING} commands may be waiting for a beat")
        insort(self.waiting, launch, key=itemgetter(0))
        self._set_timer()

    def _fire(self) -> None:
        """Takes all that is due together, so that none of those commands can drop another."""
        self._fired_tick = max(self.waiting[0].tick, self._transport.now.sounding_tick)
        count = bisect_right(self.waiting, self._fired_tick, key=itemgetter(0))
        due, self.waiting = self.waiting[:count], self.waiting[count:]
        for launch in due:
            launch.action()
        self._set_timer()

    def _follow(self, change: str) -> None:
        if change in ("start", "seek", "stop", "end", "loop"):
            self._fired_tick = None
        if change in ("stop", "end"):
            self.waiting = []
        elif change in ("start", "seek"):
            self.waiting = [launch for launch in self.waiting if launch.line]
        moved = (launch._replace(tick=launch.line()) if launch.line else launch for launch in self.waiting)
        self.waiting = sorted(moved, key=itemgetter(0))
        self._set_timer()

    def _set_timer(self) -> None:
        self._timer.set(self._transport.segment.frame_of(self.waiting[0].tick if self.waiting else None))

    def _coming_tick(self) -> int:
        """While a track waits for its audio, its first tick passes as if it had begun at once."""
        transport = self._transport
        now, origin_frame = transport.now, transport.segment.timeline.origin_frame
        has_waited = transport.resumes_when_ready and self._clock.frame > origin_frame
        return now.tick + (has_waited and now.is_exact)

    def _within_lap(self, tick: float, later: bool = False) -> float:
        """A loop boundary counts as a line of every kind, on either side of the jump back."""
        segment = self._transport.segment
        if not later and segment.looped_from and self._transport.position == segment.looped_from.start:
            return segment.looped_from.start
        if segment.boundary_tick is None:
            return tick
        is_reached = later and segment.boundary_frame <= self._clock.frame
        return segment.boundary_tick + 1 if is_reached else min(tick, segment.boundary_tick)
