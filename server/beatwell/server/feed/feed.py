"""Reads the parts that someone follows, and hands each follower what has changed for it."""

import asyncio
import logging
import pkgutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import count

from beatwell.errors import Refusal, quoted
from beatwell.server.feed import areas
from beatwell.server.feed.merge_patch import State, merge_patch
from beatwell.server.feed.parts import PARTS, TURN_SECONDS
from beatwell.server.server import Server

_LONGEST_WORK_SECONDS = 0.0005
"""After this much reading, polls and commands get their turn."""

_log = logging.getLogger(__name__)

for _area in pkgutil.iter_modules(areas.__path__):
    import_module(f"{areas.__name__}.{_area.name}")


class Follower:
    """`async for change in follower` gives its parts whole, and then merge patches of them.

    Nothing queues for a slow follower: its next patch leads straight to the newest state.
    """

    def __init__(self, feed: "Feed") -> None:
        self.state: State = {}
        """Its parts by name, as of the last change that it took."""
        self.names: tuple[str, ...] = ()
        self.has_news = asyncio.Event()
        self._feed = feed

    def choose(self, names: Iterable[str]) -> None:
        """Follows these parts from now on. The next patch adds the new ones whole, and removes the rest."""
        names = tuple(names)
        if unknown := [name for name in names if name not in PARTS]:
            raise Refusal(f"unknown part {quoted(unknown[0])}; expected some of: {', '.join(PARTS)}")
        self.names = names
        self._feed.read_now(names)
        self.has_news.set()

    def __aiter__(self) -> "Follower":
        return self

    async def __anext__(self) -> State:
        while True:
            await self.has_news.wait()
            self.has_news.clear()
            before, self.state = self.state, {name: self._feed.state[name] for name in self.names}
            if patch := merge_patch(before, self.state):
                return patch


class Feed:
    """With no follower it has no task, and reads nothing. Use it on the event loop's thread."""

    def __init__(self, server: Server) -> None:
        self.state: dict[str, State] = {}
        self._server = server
        self._stamps: dict[str, object] = {}
        self._hurried_at = 0.0
        self._faulty: set[str] = set()
        self._followers: list[Follower] = []
        self._reading: asyncio.Task[None] | None = None

    @contextmanager
    def following(self, names: Iterable[str] | None = None) -> Iterator[Follower]:
        """Those parts, or all of them. Raises `Refusal` for a name that is none."""
        follower = Follower(self)
        follower.choose(PARTS if names is None else names)
        self._followers.append(follower)
        self._reading = self._reading or asyncio.create_task(self._read_in_turns())
        try:
            yield follower
        finally:
            self._followers.remove(follower)
            if not self._followers:
                self._reading.cancel()
                self._reading = None
                self.state.clear()

    def read_now(self, names: Iterable[str]) -> None:
        """The new parts and the quick ones, so that a follower can see a command's result without a wait."""
        now = time.perf_counter()
        if may_hurry := now >= self._hurried_at + TURN_SECONDS:
            self._hurried_at = now
        for name in names:
            if name not in self.state or (may_hurry and PARTS[name].turns == 1):
                self._read(name)

    async def _read_in_turns(self) -> None:
        for turn in count(1):
            await asyncio.sleep(TURN_SECONDS)
            began = time.perf_counter()
            for index, (name, part) in enumerate(PARTS.items()):
                if not any(name in follower.names for follower in self._followers):
                    self.state.pop(name, None)
                elif (turn + index) % part.turns == 0:  # the index spreads the slow parts over the turns
                    self._read(name)
                if time.perf_counter() - began > _LONGEST_WORK_SECONDS:
                    await asyncio.sleep(0)
                    began = time.perf_counter()
            for follower in self._followers:
                follower.has_news.set()

    def _read(self, name: str) -> None:
        part = PARTS[name]
        try:
            stamp = part.stamp(self._server) if part.stamp else object()
            if name not in self.state or stamp != self._stamps.get(name):
                self.state[name], self._stamps[name] = part.read(self._server), stamp
        except Exception:
            self.state.setdefault(name, {})
            if name not in self._faulty:
                self._faulty.add(name)
                _log.exception("a fault in Beatwell while reading the feed's part %s", name)
