"""What a part of the feed is, and the table of them."""

from collections.abc import Callable
from typing import NamedTuple

from beatwell.server.feed.merge_patch import State
from beatwell.server.server import Server

TURN_SECONDS = 0.05

Reading = Callable[..., State]
"""It takes the server, and for a part that is `of` something, that thing's name."""
Stamp = Callable[[Server], object]


class Part(NamedTuple):
    read: Reading
    turns: int
    stamp: Stamp | None
    of: str | None = None


PARTS: dict[str, Part] = {}


def part(
    name: str, seconds: float = TURN_SECONDS, stamp: Stamp | None = None, of: str | None = None
) -> Callable[[Reading], Reading]:
    """Adds a function's result to the feed under that name.

    It is called on the event loop every `seconds`, while someone follows the part, and with a `stamp` only
    when that has changed. It must be quick, and return plain JSON that nothing changes afterwards.
    A part that is `of` a kind of thing tells of the one that its follower names, as in `tree:engine`.
    """

    def add(read: Reading) -> Reading:
        PARTS[name] = Part(read, max(1, round(seconds / TURN_SECONDS)), stamp, of)
        return read

    return add


def each_edit(server: Server) -> object:
    """The stamp of a part that depends only on the project."""
    return server.project.origin.digest
