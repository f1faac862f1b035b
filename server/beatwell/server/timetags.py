"""Commands that wait for a bundle's timetag."""

import math
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count

from beatwell.commands.command import Command
from beatwell.commands.peer import Peer
from beatwell.errors import Refusal

MAX_AHEAD_SECONDS = 60
MAX_TIMED = 1024


def check_ahead(seconds: float) -> None:
    if seconds > MAX_AHEAD_SECONDS:
        raise Refusal(f"the timetag is {seconds:,.0f} s ahead; the limit is {MAX_AHEAD_SECONDS} s")


class Timed:
    """In order of frame, and of arrival within one frame."""

    def __init__(self) -> None:
        self._waiting: list[tuple[int, int, Command, Peer]] = []
        self._order = count()

    def hold(self, frame: int, command: Command, peer: Peer) -> None:
        address = command.address
        if command.moves_time:
            raise Refusal(f"{address}: it moves time, so it cannot wait for a timetag")
        if len(self._waiting) >= MAX_TIMED:
            raise Refusal(f"{address}: at most {MAX_TIMED:,} commands may be waiting for a timetag")
        heappush(self._waiting, (frame, next(self._order), command, peer))

    def next_frame(self) -> float:
        return self._waiting[0][0] if self._waiting else math.inf

    def take_up_to(self, frame: int) -> Iterator[tuple[int, Command, Peer]]:
        while self.next_frame() <= frame:
            due, _, command, peer = heappop(self._waiting)
            yield due, command, peer

    def clear(self) -> None:
        self._waiting.clear()
