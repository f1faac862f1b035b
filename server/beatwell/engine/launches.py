"""Commands that wait for a beat."""

from bisect import bisect_right, insort
from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import NamedTuple

from beatwell.errors import Refusal

MAX_PENDING = 256

Action = Callable[[], object]
Words = tuple[str | float, ...]


class Launch(NamedTuple):
    tick: int
    action: Action
    words: Words
    """The command's address and arguments, to show what is waiting."""


class Launches:
    """Sorted by tick, and then in the order sent. Their frames move with the tempo, so the transport keeps
    one timer on the queue, for the first of them.
    """

    def __init__(self) -> None:
        self._waiting: list[Launch] = []

    def __iter__(self) -> Iterator[Launch]:
        return iter(self._waiting)

    @property
    def next_tick(self) -> int | None:
        return self._waiting[0][0] if self._waiting else None

    def add(self, tick: int, action: Action, words: Words) -> None:
        if len(self._waiting) >= MAX_PENDING:
            raise Refusal(f"at most {MAX_PENDING} commands may be waiting for a beat")
        insort(self._waiting, Launch(tick, action, words), key=itemgetter(0))

    def take(self, tick: int) -> list[Action]:
        """Removes all that is due by that tick together, so that none of those commands can drop another."""
        count = bisect_right(self._waiting, tick, key=itemgetter(0))
        due, self._waiting = self._waiting[:count], self._waiting[count:]
        return [launch.action for launch in due]

    def clear(self) -> None:
        self._waiting.clear()
