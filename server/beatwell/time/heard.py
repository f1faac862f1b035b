"""Which frame the device is playing at a given moment."""

from collections import deque
from statistics import linear_regression, median
from typing import NamedTuple

_WINDOW_SECONDS = 0.125
_WINDOWS = 160
_SLOPE_FROM_SECONDS = 3.0
_MOST_DRIFT = 0.002
_DAC_STEP_SECONDS, _CALLBACK_STEP_SECONDS = 0.0015, 0.004
"""Two windows in a row this far from the line mean that the device dropped audio."""
_LEAP_SECONDS = 0.03
"""One window is enough when it is this far off."""


class Report(NamedTuple):
    """One block, as the renderer saw it. Times are on `time.perf_counter`, never the wall clock."""

    frame: int
    called_at: float
    heard_at: float
    from_dac: bool
    """`heard_at` is the device's own word, and not the callback's time plus a latency."""
    dropout: bool


class HeardClock:
    """A line through the renderer's reports. Without reports it goes on at the pace that it had.

    It fits lateness, `heard_at - frame / sample_rate`, whose slope is the error of the device's crystal.
    """

    def __init__(self, sample_rate: int, now: float) -> None:
        self._rate = sample_rate
        self._points: deque[tuple[float, float]] = deque(maxlen=_WINDOWS)
        self._window: list[Report] = []
        self._stray: float | None = None
        self._leads: deque[float] = deque([0.0], maxlen=16)
        self._lateness, self._slope = now, 0.0
        self._anchored = False

    @property
    def lead_seconds(self) -> float:
        """How long before it is heard a block is rendered, at the most."""
        return max(self._leads)

    def frame_at(self, time: float) -> float:
        return (time - self._lateness) / (1 + self._slope) * self._rate

    def time_at(self, frame: float) -> float:
        return self._lateness + frame / self._rate * (1 + self._slope)

    def restart(self) -> None:
        """The next report comes from another stream, with a pace and latency of its own."""
        self._anchored = False
        self._points.clear()

    def add(self, report: Report) -> None:
        if report.dropout or not self._anchored:
            self._window.clear()
            if not self._anchored:
                self._leads = deque([report.heard_at - report.called_at], maxlen=16)
            self._shift(report.heard_at - self.time_at(report.frame))
            self._anchored, self._stray = True, 0.0
        self._window.append(report)
        if report.frame - self._window[0].frame >= _WINDOW_SECONDS * self._rate:
            self._close_window()

    def _close_window(self) -> None:
        window, self._window = self._window, []
        errors = [report.heard_at - self.time_at(report.frame) for report in window]
        # A DAC time errs either way, but a callback can only be late.
        error = median(errors) if window[0].from_dac else min(errors)
        if self._stray == 0.0 or abs(error) > _LEAP_SECONDS:
            self._shift(error)  # the anchor was one report; a whole window is surer
            error = 0.0
        elif abs(error) > (_DAC_STEP_SECONDS if window[0].from_dac else _CALLBACK_STEP_SECONDS):
            if self._stray is None or self._stray * error < 0:
                self._stray = error
                return
            step = min(error, self._stray, key=abs)
            self._shift(step)
            error = 0.0
        self._stray = None
        middle = window[len(window) // 2].frame
        seconds = middle / self._rate
        self._points.append((seconds, self.time_at(middle) + error - seconds))
        self._fit()
        self._leads.append(max(self.time_at(report.frame) - report.called_at for report in window))

    def _shift(self, seconds: float) -> None:
        self._lateness += seconds
        self._points = deque(((x, y + seconds) for x, y in self._points), maxlen=_WINDOWS)

    def _fit(self) -> None:
        xs, ys = zip(*self._points, strict=True)
        if xs[-1] - xs[0] >= _SLOPE_FROM_SECONDS:
            self._slope = max(-_MOST_DRIFT, min(_MOST_DRIFT, linear_regression(xs, ys).slope))
        self._lateness = (sum(ys) - self._slope * sum(xs)) / len(xs)
