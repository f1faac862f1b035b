"""Rate limits, so that one client cannot starve the music or the other clients."""

import time
from collections.abc import Callable, Hashable

from cachetools import FIFOCache

RATES = {
    "replies": 5000,
    "host-replies": 10_000,
    "errors": 500,
    "shared-errors": 20,
    "log-lines": 10,
    "sounds": 1000,
    "moves": 20_000,
    "pings": 100,
    "charts": 100,
    "music": 200,
    "new-clips": 150,
}
"""Each a second, for each sender. New clips count seconds of synthesized layers."""
BURST_SECONDS = 2

_SENDERS = 4096


class RateLimiter:
    """A token bucket for each sender and kind of cost."""

    def __init__(self, unlimited: bool, clock: Callable[[], float] = time.perf_counter) -> None:
        self._unlimited = unlimited
        self._clock = clock
        self._paid_until: FIFOCache[tuple[Hashable, str], list[float]] = FIFOCache(_SENDERS)

    def spend(self, sender: Hashable, kind: str, cost: float = 1.0) -> bool:
        """False, and nothing spent, once it is used up. The last spending may overdraw it."""
        if self._unlimited:
            return True
        now = self._clock()
        try:
            paid_until = self._paid_until[sender, kind]
        except KeyError:
            paid_until = self._paid_until[sender, kind] = [now]
        if paid_until[0] - now >= BURST_SECONDS:
            return False
        paid_until[0] = max(paid_until[0], now) + cost / RATES[kind]
        return True
