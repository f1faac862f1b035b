"""Follows one server: polls it, keeps the subscription alive, and notices when it goes or restarts."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from math import inf

from .agenda import Agenda
from .clock import POLL_SECONDS, BeatClock, State
from .errors import NoServerError
from .events import ConnectedEvent, DisconnectedEvent, TransportEvent, read_event
from .outbox import Outbox
from .remote import TOKENS
from .wire import Endpoint, Message, Wire

POLLS_PER_SUBSCRIBE = 20
POLLS_REMEMBERED = 64
TURNS_REMEMBERED = 4096
SCHEDULING_DOUBT_SECONDS = 0.01  # a busy game can keep this thread from its socket for about so long

log = logging.getLogger("beatwell_client")


class Listener:
    """Hold `lock` to touch `clock`, `agenda`, `run_start` or `turned_runs`."""

    def __init__(
        self, server: Endpoint, timeout_seconds: float, now: Callable[[], float], outbox: Outbox
    ) -> None:
        self.lock = threading.Condition()
        self.clock = BeatClock()
        self.agenda = Agenda()
        self.run_start: TransportEvent | None = None
        self.turned_runs: dict[int, tuple[float | None, float]] = {}
        """The first beat, if known, and the last of each run that ends by itself, as a loop's does."""
        self.restarts = 0
        self.connected = threading.Event()
        self.is_lost = False
        """The server has not answered within the timeout. It is false until the first one has passed."""
        self.closing = threading.Event()
        self.wire = Wire(server)
        self.now = now
        self.on_error: Callable[[str], None] = log.warning
        self._outbox = outbox
        self._timeout_seconds = timeout_seconds
        self._instance: int | None = None
        self._token = 0
        self._sent_at: dict[int, float] = {}
        self._unanswered = 0
        self._fresh_at = -inf
        self._subscribe()  # here and not on the thread, to be ahead of the first command

    def run(self) -> None:
        while not self.closing.is_set():
            with self.lock, suppress(NoServerError):
                self._poll()
            for message in self.wire.receive(POLL_SECONDS):
                self.handle(message, self.now())
            # Counted in polls, so that a game stopped in a debugger does not blame the server.
            self._unanswered += 1
            if self._unanswered == max(2, round(self._timeout_seconds / POLL_SECONDS)):
                self._lose()

    def handle(self, message: Message, received: float) -> None:
        with self.lock:
            match message:
                case "/identity", [instance, _]:
                    self._meet(instance, received)
                case "/beat", [token, whole, fraction, bpm, state, run] if token in self._sent_at:
                    sent = self._sent_at.pop(token)
                    self.clock.on_poll(sent, received, whole + fraction, bpm, state, run)
                    self._answered(token, sent, received)
                    with self._outbox.lock:
                        self._outbox.state.on_poll(sent, whole + fraction if state else -inf)
                case "/event/turn", [whole, fraction, run, _]:
                    start = self.run_start
                    self.turned_runs[run] = (
                        start.beat if start and start.run == run else None,
                        whole + fraction,
                    )
                    if len(self.turned_runs) > TURNS_REMEMBERED:
                        del self.turned_runs[next(iter(self.turned_runs))]
                case _:
                    self._note(message, received)
        if message.address == "/error":
            self.on_error(message.args[0])
            self._outbox.on_refusal(message.args[0])
        elif message.address == "/event/track":
            self._outbox.state.track = message.args[1]

    def catch_up(self) -> None:
        """Waits until all that the server has sent so far is taken in. Call it from any other thread."""
        with self.lock:
            asked = self.now()
            self._poll()
            if not self.lock.wait_for(lambda: self._fresh_at >= asked, self._timeout_seconds):
                raise self.wire.server.silent()

    def close(self) -> None:
        with suppress(NoServerError):
            self.wire.send("/unsubscribe")
        self.wire.close()
        self.connected.clear()

    def _subscribe(self) -> None:
        with suppress(NoServerError):
            self.wire.send("/subscribe")

    def _poll(self) -> None:
        self._token = (self._token + 1) % TOKENS
        if self._token % POLLS_PER_SUBSCRIBE == 0 or not self.connected.is_set():
            self._subscribe()
        self._sent_at.pop((self._token - POLLS_REMEMBERED) % TOKENS, None)
        self.wire.send("/identify")  # first, so that a new server's beat never meets the old clock
        self._sent_at[self._token] = self.now()
        self.wire.send("/beat/poll", self._token)

    def _meet(self, instance: int, now: float) -> None:
        if self._instance not in (None, instance):
            self.restarts += 1
            beat: float | None = self.clock.beat(now)
            if self.clock.state == State.STOPPED:
                beat = None
            self.clock.reset()
            self.run_start, self.turned_runs = None, {}
            self.agenda.forget_after(now)
            self._subscribe()
            self._outbox.restore(True, beat)
            self._connect(True, now)
        self._instance = instance

    def _answered(self, token: int, sent: float, now: float) -> None:
        self._unanswered, self._fresh_at = 0, max(sent, self._fresh_at)
        self.lock.notify_all()
        if not self.connected.is_set():
            # A server that answers the very first poll has been there for every command.
            if token != 1 or self._outbox.is_starting:
                self._outbox.restore(False, None)
            self._connect(False, now)

    def _connect(self, restarted: bool, now: float) -> None:
        self.agenda.add(ConnectedEvent(restarted=restarted, heard_at=now), 0)
        self.is_lost, self._unanswered = False, 0
        self.connected.set()

    def _lose(self) -> None:
        with self.lock:
            self.connected.clear()
            self.is_lost = True
            self.agenda.add(DisconnectedEvent(heard_at=self.now()), 0)
        log.warning("%s", self.wire.server.silent())

    def _note(self, message: Message, received: float) -> None:
        one_way = self.clock.one_way_seconds
        event = read_event(message, received - one_way)
        if isinstance(event, TransportEvent):
            if event.run > self.clock.run:
                self.run_start = event
            self.clock.on_transport(received, event.beat, event.bpm, event.state, event.run, message.args[-1])
        if event is not None:
            self.agenda.add(event, SCHEDULING_DOUBT_SECONDS + 2 * one_way)
