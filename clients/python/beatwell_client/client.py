"""The client that a game holds."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import ceil, inf
from operator import attrgetter
from typing import Any

from .clock import State
from .commands import Name
from .emitters import Emitter, Locate
from .errors import NoServerError
from .events import EmitterEvent, Event
from .listener import Listener
from .outbox import Outbox
from .remote import Remote
from .replies import Judgement, Position
from .wire import Argument, Message, Wire

TICKS_PER_BEAT = 24
TICK_SLACK = 1e-4  # a float32 fraction can fall a hair short of its tick


class Client(Remote):
    """Commands and queries, with a beat clock and events that a background thread keeps fresh.

    It may be made before the server is up, and outlives a restart. Either way it gives the server the game's
    state, such as volumes, loops and the track at its beat, unless `restores` is false.
    """

    def __init__(
        self, port: int = 9000, host: str = "127.0.0.1", *, timeout_seconds: float = 2, restores: bool = True
    ) -> None:
        super().__init__(port, host, timeout_seconds=timeout_seconds)
        self._outbox = Outbox(self._wire, self.now, restores)
        self._listener = Listener(self._server, timeout_seconds, self.now, self._outbox)
        self._ticking_run: tuple[int, int] | None = None
        self._next_tick = 0
        self._emitters: dict[Emitter, None] = {}
        self._thread = threading.Thread(target=self._listen, name="beatwell-client", daemon=True)
        self._thread.start()

    @property
    def connected(self) -> bool:
        """Whether the server has answered within the timeout."""
        return self._listener.connected.is_set()

    def wait_for_server(self, timeout_seconds: float | None = None) -> None:
        """Returns once connected, or raises NoServerError."""
        patience = self.timeout_seconds if timeout_seconds is None else timeout_seconds
        if not self._listener.connected.wait(patience):
            raise self._server.silent()

    def send(self, address: str, *args: Argument) -> None:
        self._outbox.send(address, args)

    @contextmanager
    def game_frame(self) -> Iterator[None]:
        """Put it around each frame of the game. Its commands go as one bundle, with the emitters' places."""
        with self._outbox.frame():
            yield
            self.update_emitters()

    def now(self) -> float:
        """The time in seconds, on the clock of each event's `heard_at`."""
        return time.perf_counter()  # monotonic() moves in 16 ms steps on Windows before Python 3.13

    def position(self) -> Position:
        """The heard beat with its tempo, state and run. Never waits for the network."""
        with self._listener.lock:
            clock = self._listener.clock
            return Position(clock.beat(self.now()), clock.bpm, clock.state, clock.run)

    def beat(self) -> float:
        """The heard beat: smooth, and never backwards within a run. It runs on if the server goes."""
        return self.position().beat

    def ticks(self) -> Iterator[float]:
        """The beat of each 1/24-beat step that has come since the last call, to step a simulation by.

        Within a run none is skipped or repeated, nor at the end of a loop. A start or a seek begins again
        from its own beat.
        """
        position, start = self.position(), self._listener.run_start
        with self._listener.lock:
            run, turned = position.run, self._listener.turned_runs.copy()
        while run - 1 in turned and not self._is_ticking(run):
            run -= 1
        for each in range(run, position.run):  # those that have led here by themselves
            first, last = turned[each]
            self._tick_through(each, last if first is None else first)
            yield from self._ticks_before(last * TICKS_PER_BEAT - TICK_SLACK)
        if position.state != State.STOPPED:
            self._tick_through(
                position.run, start.beat if start and start.run == position.run else position.beat
            )
            end = turned.get(position.run, (None, inf))[1] * TICKS_PER_BEAT - TICK_SLACK
            yield from self._ticks_before(min(position.beat * TICKS_PER_BEAT + TICK_SLACK, end))

    def _is_ticking(self, run: int) -> bool:
        return self._ticking_run == (self._listener.restarts, run)

    def _tick_through(self, run: int, first_beat: float) -> None:
        if not self._is_ticking(run):
            self._ticking_run = (self._listener.restarts, run)
            self._next_tick = ceil(first_beat * TICKS_PER_BEAT - TICK_SLACK)

    def _ticks_before(self, tick: float) -> Iterator[float]:
        while self._next_tick < tick:
            self._next_tick += 1
            yield (self._next_tick - 1) / TICKS_PER_BEAT

    def events(self, ahead_seconds: float = 0) -> list[Event]:
        """The events heard since the last call, in order, and those due within `ahead_seconds`."""
        with self._listener.lock:
            events = self._listener.agenda.take(self.now() + ahead_seconds)
        with self._outbox.lock:
            state = self._outbox.state
            for event in events:
                if isinstance(event, EmitterEvent):
                    state.on_finished(event.id)
            if self._listener.is_lost and not self._outbox.is_starting:
                events += (EmitterEvent(id, heard_at=self.now()) for id in state.give_up())
        return events

    def sync(self) -> None:
        """Waits until every command so far is applied, and shows in `position()` and `events()` if heard."""
        super().sync()
        self._listener.catch_up()

    def hit(self, age_seconds: float = 0, grid_beats: float = 1) -> Judgement:
        return super().hit(age_seconds + self._listener.clock.one_way_seconds, grid_beats)

    def judge(self, part: Name, on: bool = True) -> None:
        """While on, each note of that part that is let pass is a miss in the score, and a MissEvent."""
        self.send("/judge", part, on, self._listener.wire.port, self._player)

    def tap(self, age_seconds: float = 0) -> None:
        """A tap to a calibration click. After enough of them comes a CalibratedEvent or an ErrorEvent."""
        age_seconds += self._listener.clock.one_way_seconds
        self.send("/calibrate/tap", age_seconds, self._listener.wire.port)

    def emitter(
        self, owner: object = None, locate: Locate | None = None, *, id: str | None = None
    ) -> Emitter:
        """A thing that makes sounds. It follows its owner in each `game_frame`, and is freed with it.

        `locate` gives the owner's (x, y) or (x, y, z), which are its `position` by default.
        """
        locate = locate or attrgetter("position")
        emitter = Emitter(self, self._outbox.frame, owner, locate, id, self._emitters.pop)
        self._emitters[emitter] = None
        return emitter

    def update_emitters(self) -> None:
        """Sends the place of each owner that has moved, about 30 times a second. `game_frame` calls it."""
        now = self.now()
        with self._outbox.frame():
            for emitter in list(self._emitters):
                if place := emitter.place_to_send(now):
                    self.move_emitter(emitter.id, *place)

    def close(self) -> None:
        for emitter in list(self._emitters):
            emitter.remove()
        with suppress(NoServerError):
            self._outbox.flush()
        self._listener.closing.set()
        self._thread.join()
        self._listener.close()
        super().close()

    def _judged(self, address: str, part: Name, midi: int, age_seconds: float) -> Judgement:
        return super()._judged(address, part, midi, age_seconds + self._listener.clock.one_way_seconds)

    def _send_bundle(self, commands: list[tuple[str, tuple[Argument, ...]]], unix_time: float | None) -> None:
        self._outbox.send_bundle(commands, unix_time)

    def _replies(self, wire: Wire, address: str, *args: Argument, **options: Any) -> Iterator[Message]:
        self._outbox.flush()  # a query sees the commands before it, even in the middle of a frame
        return super()._replies(wire, address, *args, **options)

    def _listen(self) -> None:
        self._listener.run()
