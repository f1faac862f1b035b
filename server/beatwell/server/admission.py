"""Before a command is given a frame: rate limits, and a start on the clips that it needs."""

import math
from collections.abc import Callable, Sequence

from beatwell.commands.command import Command
from beatwell.commands.peer import Peer
from beatwell.engine.conductor import Conductor
from beatwell.errors import Refusal
from beatwell.server.rate_limits import RATES, RateLimiter
from beatwell.sources.cache import ClipNeed
from beatwell.sources.clips import Clip

_NOUNS = {"music": "transport and terrain commands", "charts": "lists and charts"}


class Admission:
    """A stepped server's: it has no limits, but refuses the play of a bad file, as a live one does."""

    most_slow: float = math.inf
    """Slow commands in one packet."""
    _checks_all = False

    def __init__(self, conductor: Conductor, rate_limiter: RateLimiter) -> None:
        self.rate_limiter = rate_limiter
        self._conductor = conductor

    def admit(
        self, commands: Sequence[Command], sender: Peer, refuse: Callable[[Peer, str], None]
    ) -> tuple[Sequence[Command], Sequence[Clip]]:
        """The commands that may go on, and the clips that they must wait for."""
        admitted: list[Command] = []
        clips: list[Clip] = []
        costs = [each.cost for each in commands if each.budget == "moves"] if len(commands) > 1 else ()
        paid = "moves" if costs and self.admit_moves(sum(costs), sender) else ""
        for command in commands:
            try:
                if command.budget == "sounds" or (self._checks_all and command.budget != paid):
                    clips += self._check(command, sender)
                admitted.append(command)
            except Refusal as refusal:
                refuse(sender, f"{command.innermost.address}: {refusal}")
        return admitted, clips

    def admit_moves(self, cost: float, sender: Peer) -> bool:
        """All at once, as they need no clips. False leaves them to `admit`."""
        return True

    def _check(self, command: Command, sender: Peer) -> Sequence[Clip]:
        for need in command.clips(self._conductor):
            if isinstance(need, ClipNeed) and not need.optional:
                need.cache.prepare_files(need.key)
        return ()


class LiveAdmission(Admission):
    most_slow = 32
    _checks_all = True

    def admit_moves(self, cost: float, sender: Peer) -> bool:
        return self.rate_limiter.spend(sender, "moves", cost)

    def _check(self, command: Command, sender: Peer) -> Sequence[Clip]:
        inner = command.innermost if command.wraps else command
        if (budget := inner.charged_to()) is None or command.changes_nothing(self._conductor):
            return ()
        if not self.rate_limiter.spend(sender, budget, inner.cost):
            raise Refusal(f"over the limit of {RATES[budget]:,} {_NOUNS.get(budget, budget)} a second")
        if not (needs := inner.clips(self._conductor)):
            return ()
        clips = [clip for need in needs for clip in self._prepare(need, sender)]
        # A lone sound that waits for a beat has until then, and must not hold up other commands meanwhile.
        return () if command.wraps and inner.ordering == "lone sound" else clips

    def _prepare(self, need: ClipNeed | Clip, sender: Peer) -> Sequence[Clip]:
        """Charges the sender for a clip that is new."""
        if isinstance(need, Clip):
            return (need,)
        cache, key, held_frames, optional = need
        if not (cache.holds(key, held_frames) or self.rate_limiter.spend(sender, "new-clips", 0)):
            raise Refusal(
                f"over the limit of {RATES['new-clips']} s of new clips a second; use fewer different pitches"
            )
        before = cache.synthesized_seconds
        try:
            return cache.prepare(key, held_frames)
        except Refusal:
            if not optional:
                raise
            return ()
        finally:
            if cost := cache.synthesized_seconds - before:
                self.rate_limiter.spend(sender, "new-clips", cost)
