"""Commands that wait for a beat."""

from bisect import bisect_right, insort
from collections.abc import Callable
from operator import itemgetter

from beatwell.errors import Refusal

MAX_PENDING = 256

Action = Callable[[], object]


class Launches:
    """In order of their ticks, and within a tick in the order sent."""

    def __init__(self) -> None:
        self._waiting: list[tuple[int, Action]] = []

    @property
    def next_tick(self) -> int | None:
        return self._waiting[0][0] if self._waiting else None

    def add(self, tick: int, action: Action) -> None:
        if len(self._waiting) >= MAX_PENDING:
            raise Refusal(f"at most {MAX_PENDING} commands may be waiting for a beat")
        insort(self._waiting, (tick, action), key=itemgetter(0))

    def take(self, tick: int) -> list[Action]:
        """All that is due by that tick, at once, so that none of them can drop another."""
        count = bisect_right(self._waiting, tick, key=itemgetter(0))
        due, self._waiting = self._waiting[:count], self._waiting[count:]
        return [action for _, action in due]

    def clear(self) -> None:
        self._waiting.clear()
