"""The server as a whole: its state, its names, its subscribers and its stepping."""

import json
from itertools import islice
from typing import Annotated

from beatwell import __version__
from beatwell.commands.arguments import Argument, ListKind, Port, Token
from beatwell.commands.command import Change
from beatwell.commands.kept import EVERYTHING, Kept
from beatwell.commands.peer import Peer
from beatwell.commands.queries import Query, Reply, Server
from beatwell.engine.conductor import Conductor

PAGE_ITEMS = 128

_LONGEST_STATUS = 60_000
"""So that it fits one datagram."""


def _as_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


class Reset(Change, address="/reset", method="reset"):
    """Silence and a fresh state, back at the seed. Subscriptions and latency stay."""

    budget = "music"
    ordering = "reset"
    kept = Kept(forgets=(EVERYTHING,), traits=("fence", "jumps"))

    def run(self, conductor: Conductor) -> None:
        conductor.reset()


class List(Query, address="/list"):
    """Names and ids (−1 for none)."""

    kind: Annotated[str, ListKind()]
    port: Port = 0

    replies = "/listed/item id:i name:s for each, then /listed/end count:i"
    budget = "charts"

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        return _listed(server, self.kind, 0, None)


class ListPage(Query, address="/list/page"):
    """As /list, but the 128 after the `first` so many, as a longer list may overflow a socket's buffer."""

    kind: Annotated[str, ListKind()]
    first: Annotated[int, Argument(0, 1_000_000, tag="i")] = 0
    port: Port = 0

    replies = List.replies
    budget = "charts"

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        return _listed(server, self.kind, self.first, self.first + PAGE_ITEMS)


def _listed(server: Server, kind: str, first: int, end: int | None) -> list[Reply]:
    titles = server.project.titles if kind == "tracks" else {}
    items = [
        ("/listed/item", -1 if id is None else id, titles.get(name) or name)
        for name, id in islice(server.project.ids(kind).items(), first, end)
    ]
    return [*items, ("/listed/end", len(items))]


class Status(Query, address="/status"):
    """The server's health and state."""

    port: Port = 0

    replies = "/status/json text:s"
    slow = True

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        status = server.status()
        while len(text := _as_json(status)) > _LONGEST_STATUS:
            longest = max(status, key=lambda name: len(_as_json(status[name])))
            status |= {longest: {}, "too_long": [*status.get("too_long", ()), longest]}
        return [("/status/json", text)]


class Identify(Query, address="/identify"):
    """The instance differs after a restart."""

    port: Port = 0

    replies = "/identity instance:i version:s"

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        return [("/identity", server.instance, __version__)]


class Sync(Query, address="/sync"):
    """Answers once all that came before it is applied."""

    token: Token = 0
    port: Port = 0

    replies = "/synced token:i"
    ordering = "sync"

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        return [("/synced", self.token)]


class Step(Query, address="/step"):
    """With --output stepped: moves time on, and brings the files up to date."""

    seconds: Annotated[float, Argument(0, 600)]
    token: Token = 0
    port: Port = 0

    replies = "/stepped token:i"
    ordering = "step"

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        server.step(self.seconds)
        return [("/stepped", self.token)]


class Subscribe(Query, address="/subscribe"):
    """Sends events and errors to the sender, or that port of its host."""

    port: Port = 0

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        server.outbox.subscribe(sender, self.listener(sender))
        return []


class Unsubscribe(Query, address="/unsubscribe"):
    """Ends a subscription."""

    port: Port = 0

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        server.outbox.unsubscribe(self.listener(sender))
        return []
