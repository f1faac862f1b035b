"""What each part of a run of an ambience has: a clock that a pause freezes, timers, and playback."""

import math
from collections.abc import Callable, Hashable

from beatwell.engine.queue import Order, Queue, Timer
from beatwell.packs.cave.sections import CaveProject
from beatwell.packs.cave.space import Offset
from beatwell.project.keys import Span
from beatwell.random_streams import Stream
from beatwell.time.frames import FrameClock


class Run:
    """`now` and the timers count frames of play, leaving out pauses."""

    def __init__(
        self,
        project: CaveProject,
        clock: FrameClock,
        queue: Queue,
        stream: Callable[[str], Stream],
        play: Callable[[str, float, float, Offset | None], object],
    ) -> None:
        self.project = project
        self.stream = stream
        self.frames = clock.frames
        self._clock = clock
        self._play = play
        self._origin = clock.frame
        self._paused_at: int | None = None
        self._timers: dict[Hashable, tuple[int, Callable[[], None]]] = {}
        self._soonest = Timer(queue, Order.PACK, self._fire)

    @property
    def now(self) -> int:
        return self._clock.frame - self._origin if self._paused_at is None else self._paused_at

    def pause(self, paused: bool) -> None:
        now = self.now
        self._origin, self._paused_at = self._clock.frame - now, now if paused else None
        self._find_soonest()

    def play(self, sound: str, gain: float = 1.0, pan: float = 0.0, offset: Offset | None = None) -> None:
        if self._paused_at is None:
            self._play(sound, gain, pan, offset)

    def after_gap(self, stream: Stream, gap_seconds: Span) -> int:
        return self.now + self.frames(stream.between(*gap_seconds))

    def due(self, timer: Hashable) -> float:
        return self._timers[timer][0] if timer in self._timers else math.inf

    def set(self, timer: Hashable, due: int, callback: Callable[[], None]) -> None:
        self._timers[timer] = (max(due, self.now), callback)
        self._find_soonest()

    def cancel(self, timer: Hashable) -> None:
        if self._timers.pop(timer, None):
            self._find_soonest()

    def _fire(self) -> None:
        timer = min(self._timers, key=self.due)
        callback = self._timers[timer][1]
        self.cancel(timer)
        callback()

    def _find_soonest(self) -> None:
        soonest = min((due for due, _ in self._timers.values()), default=math.inf)
        self._soonest.set(soonest + self._origin if self._paused_at is None else math.inf)
