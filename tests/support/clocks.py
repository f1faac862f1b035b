"""A wall clock that moves only when a test moves it."""

import math
from types import SimpleNamespace


class ManualClock:
    """Timers ring `wakes_late_seconds` after their time, as those of a busy machine do."""

    def __init__(self, unix_start=1.8e9, wakes_late_seconds=0.0):
        self.seconds, self.unix_start, self.wakes_late_seconds = 0.0, unix_start, wakes_late_seconds
        self._timers = []

    def now(self):
        return self.seconds

    def unix_now(self):
        return self.unix_start + self.seconds

    def call_later(self, seconds, action):
        timer = SimpleNamespace(at=self.seconds + seconds + self.wakes_late_seconds, action=action)
        timer.cancel = lambda: setattr(timer, "at", math.inf)
        self._timers.append(timer)
        return timer

    def run_to(self, seconds):
        """Rings each timer that is due by then, at its own time."""
        while due := [timer for timer in self._timers if timer.at <= seconds + 1e-9]:
            first = min(due, key=lambda timer: timer.at)
            self._timers = [timer for timer in self._timers if timer is not first and timer.at != math.inf]
            self.seconds = max(self.seconds, first.at)
            first.action()
        self.seconds = seconds
