"""OSCQuery's LISTEN: the values of the addresses that a WebSocket asks for, as they change."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress

from beatwell.commands.peer import Peer
from beatwell.commands.table import commands_of
from beatwell.project.keys import canonical
from beatwell.project.model import Project
from beatwell.server.feed.feed import Feed, Follower
from beatwell.server.osc.packets import encode

MAX_LISTENED = 8192

_LONGEST_PATH = 256


class Listener:
    """One WebSocket's. It follows the feed only from its first LISTEN."""

    def __init__(
        self, feed: Feed, project: Project, peer: Peer, send_text: Callable[[str], Awaitable[None]]
    ) -> None:
        self._with_values = [f"{each.address}/" for each in commands_of(project).values() if each.status_key]
        self._feed, self._peer, self._send_text = feed, peer, send_text
        self._paths: set[str] = set()
        self._new_paths: set[str] = set()
        self._follower: Follower | None = None
        self._task: asyncio.Task[None] | None = None

    def read(self, text: str) -> bool:
        """False if it is not an OSCQuery command. Other programs' own commands are let pass in silence."""
        try:
            request = json.loads(text)
            command, path = request["COMMAND"], request.get("DATA")
        except (ValueError, TypeError, KeyError, RecursionError):
            return False
        if isinstance(path, str) and len(path := canonical(path).rstrip("/")) <= _LONGEST_PATH:
            if command == "LISTEN":
                self._listen(path)
            elif command == "IGNORE":
                self._paths.discard(path)
        return True

    def close(self) -> None:
        if self._task:
            self._task.cancel()

    def _listen(self, path: str) -> None:
        """Some programs ask for every node, so one that can have no value is no mistake."""
        self._task = self._task or asyncio.create_task(self._follow())
        folder = f"{path}/"
        if path in self._paths or not any(
            a.startswith(folder) or folder.startswith(a) for a in self._with_values
        ):
            return
        if len(self._paths) >= MAX_LISTENED:
            self._peer.send(encode("/error", f"LISTEN: at most {MAX_LISTENED:,} paths; listen to a folder"))
            return
        self._paths.add(path)
        if self._follower and not self._new_paths:
            asyncio.get_running_loop().call_soon(self._send_new)
        self._new_paths.add(path)

    def _send_new(self) -> None:
        assert self._follower
        paths, self._new_paths = self._new_paths & self._paths, set()
        self._send(self._follower.state["addresses"], paths)

    def _send(self, values: dict[str, int | float | str | None], paths: set[str]) -> None:
        for address, value in values.items():
            if value is not None and not paths.isdisjoint(_path_and_folders(canonical(address))):
                self._peer.send(encode(address, value))

    async def _follow(self) -> None:
        with suppress(ConnectionError), self._feed.following(["addresses", "server"]) as follower:
            await anext(follower)
            self._follower = follower
            self._send_new()
            async for patch in follower:
                self._send(patch.get("addresses", {}), self._paths)
                if "digest" in patch.get("server", {}):
                    await self._send_text(json.dumps({"COMMAND": "PATH_CHANGED", "DATA": "/"}))


def _path_and_folders(address: str) -> Iterator[str]:
    yield address
    while address:
        yield (address := address.rpartition("/")[0])
