"""The MIDI messages that are about to be due."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

CLOCK, START, CONTINUE, STOP, SONG_POSITION = 0xF8, 0xFA, 0xFB, 0xFC, 0xF2


class Due(NamedTuple):
    order: tuple[float, ...]
    """It grows from each message to the next, and stays the same when a message is given a new time."""
    at: float
    """On `time.perf_counter`, which all processes share."""
    message: tuple[int, ...]


class Schedule:
    """One thread replaces it while another takes from it. No message is sent twice, however it moves."""

    def __init__(self) -> None:
        self._messages: tuple[Due, ...] = ()
        self._taken: tuple[float, ...] = ()
        self.is_running = False
        """The follower has been started, and not yet stopped."""

    def replace(self, messages: Iterable[Due]) -> None:
        self._messages = tuple(messages)

    def restart(self) -> None:
        """For a new follower, which must not be sent all that it missed."""
        self._taken = max([self._taken, *(due.order for due in self._messages)])
        self.is_running = False

    def stop(self) -> None:
        self.replace([Due((math.inf,), 0.0, (STOP,))])

    def next_at(self) -> float:
        return next((due.at for due in self._messages if due.order > self._taken), math.inf)

    def take(self, until: float) -> Iterator[Due]:
        for due in self._messages:
            if due.order > self._taken:
                if due.at >= until:
                    return
                self._taken = due.order
                if due.message[0] == STOP and not self.is_running:
                    continue
                if due.message[0] in (START, CONTINUE, STOP):
                    self.is_running = due.message[0] != STOP
                yield due
