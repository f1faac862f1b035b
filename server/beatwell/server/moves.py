"""Gathers the moves of emitters, which come thousands of times a second, to be carried out together."""

from collections.abc import Callable
from typing import Any

from beatwell.commands.areas.emitters import FURTHEST, MoveEmitter
from beatwell.commands.arguments import known_id
from beatwell.commands.peer import Peer
from beatwell.commands.reading import read_command
from beatwell.engine.emitters import MOVE_SECONDS
from beatwell.errors import Refusal
from beatwell.project.model import Project
from beatwell.server.admission import charge
from beatwell.server.osc.packets import Message
from beatwell.server.rate_limits import RateLimiter

MOST_GATHERED = 256

_AT_ONCE = ((), (1,))
"""The timetags of a message that is alone, or in a bundle for now."""

Move = tuple[Any, ...]
"""The values of a `MoveEmitter`."""


def _read(args: list[Any], project: Project) -> Move:
    """An id and floats that are in range need no more reading, which takes half as long as the move."""
    if len(args) in (3, 4) and (id := known_id(args[0])):
        x, y, z = args[1], args[2], args[3] if len(args) == 4 else 0.0
        if type(x) is type(y) is type(z) is float and abs(x) + abs(y) + abs(z) <= FURTHEST:
            return id, x, y, z
    command = read_command(MoveEmitter.address, args, project)
    assert command
    return command.values


class Moves:
    """They are carried out before any command that came after them, so gathering them changes no order."""

    def __init__(self, rate_limiter: RateLimiter, refuse: Callable[[Peer, str], None]) -> None:
        self.gathered: list[tuple[Move, Peer]] = []
        self._rate_limiter = rate_limiter
        self._refuse = refuse

    @property
    def seconds(self) -> float:
        """How long they may take."""
        return len(self.gathered) * MOVE_SECONDS

    def gather(self, messages: list[Message], peer: Peer, project: Project) -> bool:
        """Takes a packet that holds nothing but moves for now, and says whether it did."""
        for address, _, timetags in messages:
            if address != MoveEmitter.address or timetags not in _AT_ONCE:
                return False
        for _, args, _ in messages:
            try:
                move = _read(args, project)
                charge(MoveEmitter.address, "moves", peer, self._rate_limiter)
                self.gathered.append((move, peer))
            except Refusal as refusal:
                self._refuse(peer, str(refusal))
        return True

    def take(self) -> list[tuple[Move, Peer]]:
        gathered, self.gathered = self.gathered, []
        return gathered
