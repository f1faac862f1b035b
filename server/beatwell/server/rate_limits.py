"""Rate limits, so that one client cannot starve the music or the other clients."""

from collections.abc import Callable, Hashable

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
    """A token bucket for each sender and kind of cost. With no clock there are no limits."""

    def __init__(self, clock: Callable[[], float] | None) -> None:
        self._clock = clock
        self._paid_until: dict[tuple[Hashable, str], list[float]] = {}

    def spend(self, sender: Hashable, kind: str, cost: float = 1.0) -> bool:
        """False, and nothing spent, once it is used up. The last spending may overdraw it."""
        if self._clock is None:
            return True
        now = self._clock()
        if (paid_until := self._paid_until.get((sender, kind))) is None:
            if len(self._paid_until) >= _SENDERS:
                del self._paid_until[next(iter(self._paid_until))]
            paid_until = self._paid_until[sender, kind] = [now]
        if (owed_seconds := paid_until[0] - now) >= BURST_SECONDS:
            return False
        paid_until[0] = (paid_until[0] if owed_seconds > 0 else now) + cost / RATES[kind]
        return True
