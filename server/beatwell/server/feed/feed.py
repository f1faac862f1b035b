"""Reads the parts that someone follows, and hands each follower what has changed for it."""

import asyncio
import logging
import pkgutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import count
from typing import NamedTuple
from urllib.parse import unquote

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


class Wanted(NamedTuple):
    name: str
    thing: tuple[()] | tuple[str]
    """The name of what the part is of, if it takes one."""


def _wanted(text: str) -> Wanted:
    """Such as `faders`, or `tree:engine`. The name after the colon may be percent-encoded."""
    name, colon, thing = text.partition(":")
    if name not in PARTS:
        raise Refusal(f"unknown part {quoted(name)}; expected some of: {', '.join(PARTS)}")
    if bool(colon) != bool(kind := PARTS[name].of):
        raise Refusal(f"expected {name}:{kind.upper()}" if kind else f"expected {name} with no colon")
    return Wanted(name, (unquote(thing),) if colon else ())


class Follower:
    """`async for change in follower` gives its parts whole, and then merge patches of them.

    Nothing queues for a slow follower: its next patch leads straight to the newest state.
    """

    def __init__(self, feed: "Feed") -> None:
        self.state: State = {}
        """Its parts by name, as of the last change that it took."""
        self.wanted: dict[str, Wanted] = {}
        self.has_news = asyncio.Event()
        self._feed = feed

    def choose(self, names: Iterable[str]) -> None:
        """Follows these parts from now on. The next patch adds the new ones whole, and removes the rest."""
        self.wanted = {each.name: each for each in map(_wanted, names)}
        self._feed.read_now(self.wanted.values())
        self.has_news.set()

    def __aiter__(self) -> "Follower":
        return self

    async def __anext__(self) -> State:
        while True:
            await self.has_news.wait()
            self.has_news.clear()
            before, self.state = self.state, self._feed.state_of(self.wanted.values())
            if patch := merge_patch(before, self.state):
                return patch


class Feed:
    """With no follower it has no task, and reads nothing. Use it on the event loop's thread."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._readings: dict[Wanted, tuple[State, object]] = {}
        """Each with its stamp."""
        self._hurried_at = 0.0
        self._faulty: set[str] = set()
        self._followers: list[Follower] = []
        self._reading: asyncio.Task[None] | None = None

    @contextmanager
    def following(self, names: Iterable[str] | None = None) -> Iterator[Follower]:
        """Those parts, or all that take no name. Raises `Refusal` for a name that is none."""
        follower = Follower(self)
        follower.choose([name for name in PARTS if not PARTS[name].of] if names is None else names)
        self._followers.append(follower)
        self._reading = self._reading or asyncio.create_task(self._read_in_turns())
        try:
            yield follower
        finally:
            self._followers.remove(follower)
            if not self._followers:
                self._reading.cancel()
                self._reading = None
                self._readings.clear()

    def state_of(self, wanted: Iterable[Wanted]) -> State:
        return {each.name: self._readings[each][0] for each in wanted}

    def read_now(self, wanted: Iterable[Wanted]) -> None:
        """The new parts and the quick ones, so that a follower can see a command's result without a wait."""
        now = time.perf_counter()
        if may_hurry := now >= self._hurried_at + TURN_SECONDS:
            self._hurried_at = now
        for each in wanted:
            if each not in self._readings or (may_hurry and PARTS[each.name].turns == 1):
                self._read(each)

    async def _read_in_turns(self) -> None:
        for turn in count(1):
            await asyncio.sleep(TURN_SECONDS)
            began = time.perf_counter()
            followed = {each for follower in self._followers for each in follower.wanted.values()}
            self._readings = {each: last for each, last in self._readings.items() if each in followed}
            for index, each in enumerate(list(self._readings)):
                if (turn + index) % PARTS[
                    each.name
                ].turns == 0:  # the index spreads slow parts over the turns
                    self._read(each)
                if time.perf_counter() - began > _LONGEST_WORK_SECONDS:
                    await asyncio.sleep(0)
                    began = time.perf_counter()
            for follower in self._followers:
                follower.has_news.set()

    def _read(self, wanted: Wanted) -> None:
        name, thing = wanted
        part = PARTS[name]
        try:
            stamp = part.stamp(self._server) if part.stamp else object()
            if wanted not in self._readings or stamp != self._readings[wanted][1]:
                self._readings[wanted] = part.read(self._server, *thing), stamp
        except Exception:
            self._readings.setdefault(wanted, ({}, None))
            if name not in self._faulty:
                self._faulty.add(name)
                _log.exception("a fault in Beatwell while reading the feed's part %s", name)
