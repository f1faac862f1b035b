"""Gathers the moves of emitters, which come thousands of times a second, to be carried out together."""

from collections.abc import Callable

from beatwell.commands.areas.emitters import MoveEmitter
from beatwell.commands.command import Command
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


class Moves:
    """They are carried out before any command that came after them, so gathering them changes no order."""

    def __init__(self, rate_limiter: RateLimiter, refuse: Callable[[Peer, str], None]) -> None:
        self.gathered: list[tuple[Command, Peer]] = []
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
        for address, args, _ in messages:
            try:
                if command := read_command(address, args, project):
                    charge(command, "moves", peer, self._rate_limiter)
                    self.gathered.append((command, peer))
            except Refusal as refusal:
                self._refuse(peer, str(refusal))
        return True

    def take(self) -> list[tuple[Command, Peer]]:
        gathered, self.gathered = self.gathered, []
        return gathered
