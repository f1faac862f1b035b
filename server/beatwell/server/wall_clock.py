"""Real time, good to a millisecond everywhere. Code is handed a `WallClock`, so a test can give its own."""

import asyncio
import math
import sys
import time
from collections.abc import Callable

if sys.platform == "win32":
    import ctypes

    _TICKS_PER_SECOND = 10_000_000
    _TICKS_TO_1970 = 11_644_473_600 * _TICKS_PER_SECOND

    def unix_seconds() -> float:
        """Before Python 3.13, time.time() moves in steps of 15.6 ms on Windows."""
        ticks = ctypes.c_uint64()
        ctypes.windll.kernel32.GetSystemTimePreciseAsFileTime(ctypes.byref(ticks))
        return (ticks.value - _TICKS_TO_1970) / _TICKS_PER_SECOND

    class EventLoop(asyncio.SelectorEventLoop):
        """Windows' default loop cannot watch a socket, which reading packets in batches needs.

        Its waits, and its monotonic clock before Python 3.13, would also move in steps of 15.6 ms.
        """

        def __init__(self) -> None:
            super().__init__()
            ctypes.windll.winmm.timeBeginPeriod(1)
            self._clock_resolution = time.get_clock_info("perf_counter").resolution

        def time(self) -> float:
            return time.perf_counter()

else:
    unix_seconds, EventLoop = time.time, asyncio.SelectorEventLoop


class WallClock:
    now = staticmethod(time.perf_counter)
    unix_now = staticmethod(unix_seconds)
    """What OSC timetags are read against."""

    def call_later(self, seconds: float, action: Callable[[], object]) -> asyncio.TimerHandle:
        return asyncio.get_running_loop().call_later(seconds, action)


class Alarm:
    """Calls its action once, at the earliest of the times asked for."""

    def __init__(self, wall: WallClock, action: Callable[[], object]) -> None:
        self._wall, self._action = wall, action
        self._handle: asyncio.TimerHandle | None = None
        self._at = math.inf

    def ring_in(self, seconds: float) -> None:
        if (at := self._wall.now() + seconds) < self._at:
            self.cancel()
            self._at, self._handle = at, self._wall.call_later(max(0.0, seconds), self._ring)

    def cancel(self) -> None:
        if self._handle:
            self._handle.cancel()
        self._at, self._handle = math.inf, None

    def _ring(self) -> None:
        self._at, self._handle = math.inf, None
        self._action()
