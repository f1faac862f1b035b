"""The conductor's event loop, whose timers are good to a millisecond on every platform."""

import asyncio
import sys
import time

if sys.platform == "win32":
    import ctypes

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
    EventLoop = asyncio.SelectorEventLoop
