"""Commands that wait for a beat."""

from bisect import bisect_right, insort
from collections.abc import Callable
from operator import itemgetter
from typing import NamedTuple

from beatwell.errors import Refusal

MAX_PENDING = 256

Callback = Callable[[], object]
Words = tuple[str | float, ...]


class Launch(NamedTuple):
    tick: float
    action: Callback
    words: Words
    """The command's address and arguments, to show what is waiting."""
    line: Callable[[], float] | None = None
    """Finds its tick again after a change of the clock. One without this is dropped by a jump."""


class Launches(list[Launch]):
    """Sorted by tick. Their frames move with the tempo, so only the first has a timer on the queue."""

    def add(
        self, tick: float, action: Callback, words: Words, line: Callable[[], float] | None = None
    ) -> None:
        if len(self) >= MAX_PENDING:
            raise Refusal(f"at most {MAX_PENDING} commands may be waiting for a beat")
        insort(self, Launch(tick, action, words, line), key=itemgetter(0))

    def follow_lines(self) -> None:
        moved = (launch._replace(tick=launch.line()) if launch.line else launch for launch in self)
        self[:] = sorted(moved, key=itemgetter(0))

    def take(self, tick: float) -> list[Launch]:
        """Removes all that is due by that tick together, so that none of those commands can drop another."""
        due = self[: bisect_right(self, tick, key=itemgetter(0))]
        del self[: len(due)]
        return due
