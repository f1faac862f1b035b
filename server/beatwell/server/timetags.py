"""Commands that wait in the conductor's queue for a frame, such as the frame of a bundle's timetag."""

from collections.abc import Callable
from functools import partial

from beatwell.commands.command import Command, Context
from beatwell.commands.reading import still_valid
from beatwell.engine.conductor import Conductor
from beatwell.engine.queue import Order, Timer
from beatwell.errors import Refusal
from beatwell.project.model import Project

MAX_TIMED = 1024


class Timetags:
    """One timer serves all the commands of a frame, which run in the order in which they were booked."""

    def __init__(self, conductor: Conductor, perform: Callable[[Command, Context], None]) -> None:
        self._conductor, self._perform = conductor, perform
        self._booked: dict[int, tuple[Timer, list[tuple[Command, Context, Project]]]] = {}
        self._count = 0

    def book(self, frame: int, command: Command, context: Context) -> None:
        if command.ordering == "step":
            raise Refusal(f"{command.address}: it moves time, so it cannot wait for a timetag")
        if self._count >= MAX_TIMED:
            raise Refusal(f"{command.address}: at most {MAX_TIMED:,} commands may be waiting for a timetag")
        if (frame := max(frame, self._conductor.clock.frame)) not in self._booked:
            timer = Timer(self._conductor.queue, Order.TIMETAG, partial(self._fire, frame))
            timer.set(frame)
            self._booked[frame] = timer, []
        self._booked[frame][1].append((command, context, self._conductor.project))
        self._count += 1

    def clear(self) -> None:
        for timer, _ in self._booked.values():
            timer.cancel()
        self._booked, self._count = {}, 0

    def _fire(self, frame: int) -> None:
        _, due = self._booked.pop(frame)
        self._count -= len(due)
        for command, context, project in due:
            if still_valid(command, project, context):
                self._perform(command, context)
