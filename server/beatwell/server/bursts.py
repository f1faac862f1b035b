"""Thins out a burst of moves of one fader to the newest."""

import math
import time
from collections.abc import Hashable, Iterable

from beatwell.commands.command import Command
from beatwell.commands.peer import Peer

MERGE_SECONDS = 0.002


class Bursts:
    def __init__(self) -> None:
        self.held: dict[Hashable, tuple[Command, Peer]] = {}
        self._until = -math.inf

    def hold(self, command: Command, peer: Peer) -> bool:
        """Keeps a fader's move if it comes within MERGE_SECONDS of another, and says whether it did."""
        if (now := time.perf_counter()) >= self._until:
            self._until = now + MERGE_SECONDS
            return False
        key = (command.address, command.values[: command.merges_by])
        self.held.pop(key, None)
        self.held[key] = (command, peer)
        return True

    def take(self) -> Iterable[tuple[Command, Peer]]:
        """The newest move of each fader, in the order of their arrival."""
        held, self.held = self.held, {}
        return held.values()
