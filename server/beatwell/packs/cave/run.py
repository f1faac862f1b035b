"""What the parts of one run of an ambience share: a clock that a pause freezes, its timers, and a voice."""

import math
from collections.abc import Callable, Hashable

from beatwell.packs.cave.sections import CaveProject
from beatwell.project.keys import Span
from beatwell.random_streams import Stream


class Run:
    """`now` and the timers count frames of play, leaving out pauses."""

    def __init__(
        self,
        project: CaveProject,
        sample_rate: int,
        stream: Callable[[str], Stream],
        play: Callable[[str, float, float], object],
        frame: int,
    ) -> None:
        self.project = project
        self.stream = stream
        self.now = 0
        self.paused = False
        self._rate = sample_rate
        self._play = play
        self._origin = frame
        self._timers: dict[Hashable, tuple[int, Callable[[], None]]] = {}
        self._soonest = math.inf

    def move_to(self, frame: int) -> None:
        if self.paused:
            self._origin = frame - self.now
        else:
            self.now = frame - self._origin

    def play(self, sound: str, gain: float = 1.0, pan: float = 0.0) -> None:
        if not self.paused:
            self._play(sound, gain, pan)

    def frames(self, seconds: float) -> int:
        return round(seconds * self._rate)

    def after_gap(self, stream: Stream, gap_seconds: Span) -> int:
        return self.now + self.frames(stream.between(*gap_seconds))

    def due(self, timer: Hashable) -> float:
        return self._timers[timer][0] if timer in self._timers else math.inf

    def set(self, timer: Hashable, due: int, action: Callable[[], None]) -> None:
        self._timers[timer] = (max(due, self.now), action)
        self._find_soonest()

    def cancel(self, timer: Hashable) -> None:
        if self._timers.pop(timer, None):
            self._find_soonest()

    def next_frame(self) -> float:
        return math.inf if self.paused else self._soonest + self._origin

    def fire(self) -> None:
        timer = min(self._timers, key=self.due)
        action = self._timers[timer][1]
        self.cancel(timer)
        action()

    def _find_soonest(self) -> None:
        self._soonest = min((due for due, _ in self._timers.values()), default=math.inf)
