"""The MIDI messages that are about to be due."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

NOTE_OFF, NOTE_ON, CONTROL_CHANGE, PROGRAM_CHANGE = 0x80, 0x90, 0xB0, 0xC0
CLOCK, START, CONTINUE, STOP, SONG_POSITION = 0xF8, 0xFA, 0xFB, 0xFC, 0xF2
MOST_UNSENT = 8192

_FEEDBACK_SECONDS = 0.001
"""For each message: a MIDI cable takes that long, so more would overflow a device or delay the clock."""
_FEEDBACK_AT_ONCE = 8

Message = tuple[int, ...]


class Due(NamedTuple):
    order: tuple[float, ...]
    """It grows from each message to the next, and stays the same when a message is given a new time."""
    at: float
    """On `time.perf_counter`, which all processes share."""
    message: Message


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


class Outgoing:
    """What one port is sent: the clock's schedule, if it has that, and feedback at a cable's pace."""

    def __init__(self) -> None:
        self.clock: Schedule | None = None
        self.feedback: deque[Message] = deque(maxlen=MOST_UNSENT)
        self._busy_until = -math.inf

    def next_at(self) -> float:
        return min(
            self.clock.next_at() if self.clock else math.inf, self._busy_until if self.feedback else math.inf
        )

    def take(self, until: float) -> Iterator[Due]:
        if clock := self.clock:
            yield from clock.take(until)
        self._busy_until = max(self._busy_until, until - _FEEDBACK_AT_ONCE * _FEEDBACK_SECONDS)
        while self.feedback and self._busy_until < until:
            yield Due((), self._busy_until, self.feedback.popleft())
            self._busy_until += _FEEDBACK_SECONDS
