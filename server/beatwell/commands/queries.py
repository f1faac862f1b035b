"""Commands that a live server answers itself, and what their handlers may use of it."""

import math
from abc import abstractmethod
from typing import Any, Protocol

from beatwell.commands.command import Command, Context
from beatwell.commands.peer import Peer
from beatwell.engine.conductor import Conductor
from beatwell.engine.note_judge import NoteJudge
from beatwell.project.model import Project
from beatwell.project.note_table import Listing
from beatwell.time.calibration import Calibration

_BELOW_ONE = 1 - 2.0**-24
"""The largest float32 under 1."""

Reply = tuple[Any, ...]
"""An address and its arguments: at most one string, which comes last."""


def split_beat(beat: float) -> tuple[int, float]:
    """A beat as it goes on the wire. One float32 would be 2 ms coarse after eight hours."""
    whole = math.floor(beat)
    return whole, min(beat - whole, _BELOW_ONE)


class Latency(Protocol):
    def choose(self, latency_ms: float) -> None: ...

    def frame(self) -> float:
        """The one being heard."""

    def is_last_tap(self, age_seconds: float) -> bool: ...

    def calibrate(self) -> Calibration: ...


class Subscriptions(Protocol):
    def subscribe(self, sender: Peer, listener: Peer) -> None: ...

    def unsubscribe(self, listener: Peer) -> None: ...


class LinkSwitch(Protocol):
    def switch(self, on: bool) -> None: ...


class Judges(Protocol):
    def of(self, sender: Peer, player: int) -> NoteJudge: ...

    def watch(self, judge: NoteJudge, listener: Peer, part: str, on: bool) -> None: ...


class Songs(Protocol):
    def listing(self, name: str) -> Listing | None:
        """That of a song in `songs/`, if it is known without reading the song."""


class Server(Protocol):
    conductor: Conductor
    sample_rate: int
    instance: int

    @property
    def project(self) -> Project: ...

    @property
    def latency(self) -> Latency: ...

    @property
    def outbox(self) -> Subscriptions: ...

    @property
    def link(self) -> LinkSwitch: ...

    @property
    def judges(self) -> Judges: ...

    @property
    def songs(self) -> Songs: ...

    def status(self) -> dict[str, Any]: ...

    def step(self, seconds: float) -> None: ...

    def act(self, command: Command) -> None:
        """Carries it out now, and enters it in the journal. This is how a query changes what sounds."""


class Query(Command):
    """A command about the server or its listener. It is left out offline, and out of the journal."""

    port = 0

    def handle(self, context: Context) -> None:
        context.ask(self)

    def listener(self, sender: Peer) -> Peer:
        return sender.at_port(self.port) if self.port else sender

    @abstractmethod
    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        """The handler."""
