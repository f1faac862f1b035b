"""A bus that plays one sound at a time."""

from collections.abc import Callable
from functools import partial

from beatwell.engine.instance import BY_QUEUE, Instances
from beatwell.engine.playable import Delay, Playable
from beatwell.engine.queue import Order, Queue, Timer

MAX_WAITING = 256


class DialogueQueue:
    """A sound that waits for its turn is a paused instance, which is stopped and moved as any other."""

    def __init__(
        self, queue: Queue, instances: Instances, leave_out: Callable[[Playable, str], object]
    ) -> None:
        self.wait_frames = 0
        self._queue, self._instances, self._clock = queue, instances, instances.voices.clock
        self._leave_out = leave_out
        self._current: Playable | None = None
        self._waiting: list[Playable] = []

    @property
    def current(self) -> Playable | None:
        return self._current if self._current and self._current.end > self._clock.frame else None

    @property
    def waiting(self) -> list[Playable]:
        """In the order in which they will play."""
        return [sound for sound in self._waiting if not sound.is_stopping and sound.end > self._clock.frame]

    def enter(self, sound: Playable) -> bool:
        """For a sound that is yet to start. Says whether it may, at once or paused."""
        self._go_on()
        current, self._waiting = self.current, self.waiting
        if current and _priority(sound) <= _priority(current):
            if not self.wait_frames or len(self._waiting) >= MAX_WAITING:
                self._leave_out(sound, "queue")
                return False
            sound.queue_wait = Delay(self._instances, sound.route, self.wait_frames, sound.pauses)
            sound.queue_wait.tell_end(Timer(self._queue, Order.AFTER_SOUNDS, partial(self._expire, sound)))
            sound.pauses |= BY_QUEUE
            self._waiting.append(sound)
            self._waiting.sort(key=_priority, reverse=True)
            return True
        if current:
            self._leave_out(current, "interrupted")
            current.cut()
        self._take_turn(sound)
        return True

    def open(self) -> None:
        """Starts all that waits, for a bus whose queue an edit has removed."""
        for sound in self.waiting:
            self._admit(sound)

    def _take_turn(self, sound: Playable) -> None:
        self._current = sound
        sound.tell_end(Timer(self._queue, Order.SOUNDS, self._go_on))

    def _go_on(self) -> None:
        if not self.current and (waiting := self.waiting):
            self._take_turn(waiting[0])
            self._admit(waiting[0])

    def _admit(self, sound: Playable) -> None:
        self._waiting.remove(sound)
        if wait := sound.queue_wait:
            sound.queue_wait = None
            wait.stop(0)
        sound.pause(BY_QUEUE, False)

    def _expire(self, sound: Playable) -> None:
        if sound in self.waiting:
            self._leave_out(sound, "queue")
            sound.stop(0)


def _priority(sound: Playable) -> float:
    return sound.definition.patch.priority
