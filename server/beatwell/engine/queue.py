"""The one queue: all that waits for a frame, by that frame and then by its order."""

import math
from collections.abc import Callable
from enum import IntEnum
from heapq import heappop, heappush
from itertools import count


class Order(IntEnum):
    """Timers that are due on one frame fire in this order, and then in the order in which they were set."""

    LAUNCHES = -1
    TRANSPORT = 0
    PACK = 1
    CALIBRATION = 2
    EMITTERS = 3
    SOUNDS = 4
    AFTER_SOUNDS = 5
    """For what must see all that containers and queues start on that frame."""
    MIXER = 6
    METRONOME = 7
    TIMETAG = 100


class Queue:
    def __init__(self) -> None:
        self.heap: list[tuple[float, int, int, Timer]] = []
        """It also holds entries of timers that have since been moved or cancelled."""
        self.numbers = count()

    def next_frame(self) -> float:
        heap = self.heap
        while heap:
            frame, _, number, timer = heap[0]
            if number == timer.number and frame == timer.frame:
                return frame
            heappop(heap)
            if number == timer.number:  # it was put off or cancelled
                timer.queued_frame = math.inf
                timer.set(timer.frame)
        return math.inf

    def fire(self) -> None:
        """Runs the timer whose frame `next_frame` has just given."""
        timer = heappop(self.heap)[3]
        timer.frame = timer.queued_frame = math.inf
        timer.action()

    def clear(self) -> None:
        """Cancels the engine's timers. Commands that wait for a timetag outlive a reset of the engine."""
        for _, order, _, timer in self.heap:
            if order != Order.TIMETAG:
                timer.cancel()


class Timer:
    """Calls its action once, on the frame that it was last set to."""

    __slots__ = ("_order", "_queue", "action", "frame", "number", "queued_frame")

    def __init__(self, queue: Queue, order: int, action: Callable[[], object]) -> None:
        self._queue, self._order, self.action = queue, order, action
        self.frame = self.queued_frame = math.inf
        self.number = -1

    def set(self, frame: float) -> None:
        """Infinity cancels it. Putting it off costs nothing until its earlier frame comes."""
        self.frame = frame
        if frame < self.queued_frame:
            self.queued_frame, self.number = frame, next(self._queue.numbers)
            heappush(self._queue.heap, (frame, self._order, self.number, self))

    def set_no_later(self, frame: float) -> None:
        if frame < self.frame:
            self.set(frame)

    def cancel(self) -> None:
        self.frame = math.inf
