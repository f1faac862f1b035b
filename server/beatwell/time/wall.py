"""The wall clock, which OSC timetags are read against."""

import sys
import time

if sys.platform == "win32":
    import ctypes

    _TICKS_PER_SECOND = 10_000_000
    _TICKS_TO_1970 = 11_644_473_600 * _TICKS_PER_SECOND

    def unix_seconds() -> float:
        """Before Python 3.13, time.time() moves in steps of 15.6 ms on Windows."""
        ticks = ctypes.c_uint64()
        ctypes.windll.kernel32.GetSystemTimePreciseAsFileTime(ctypes.byref(ticks))
        return (ticks.value - _TICKS_TO_1970) / _TICKS_PER_SECOND

else:

    def unix_seconds() -> float:
        return time.time()
