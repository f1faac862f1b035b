"""Before a command is given its frame: rate limits, and a start on the clips that it needs."""

from beatwell.commands.command import Command
from beatwell.commands.peer import Peer
from beatwell.engine.conductor import Conductor
from beatwell.errors import Refusal
from beatwell.server.rate_limits import RATES, RateLimiter
from beatwell.sources.cache import ClipNeed
from beatwell.sources.clips import Clip

_NOUNS = {"music": "transport and terrain commands", "charts": "lists and charts"}
MAX_SLOW = 32
"""In one packet, since no other client has a turn until all of it is done."""


def check_slow(command: Command, count: int) -> None:
    if count > MAX_SLOW:
        raise Refusal(
            f"{command.address}: a packet may hold at most {MAX_SLOW} music commands, charts, "
            "hits and status queries; send the rest in another"
        )


def charge(address: str, budget: str, sender: Peer, rate_limiter: RateLimiter) -> None:
    if not rate_limiter.spend(sender, budget):
        noun = _NOUNS.get(budget, budget)
        raise Refusal(f"{address}: over the limit of {RATES[budget]:,} {noun} a second")


def admit(command: Command, sender: Peer, conductor: Conductor, rate_limiter: RateLimiter) -> list[Clip]:
    """Returns the clips that it plays on its first frame, which may not be ready yet."""
    command = command.innermost
    if (budget := command.charged_to()) is None:
        return []
    charge(command.address, budget, sender, rate_limiter)
    try:
        return _warm(command, sender, conductor, rate_limiter)
    except Refusal as refusal:
        raise Refusal(f"{command.address}: {refusal}") from None


def _warm(command: Command, sender: Peer, conductor: Conductor, rate_limiter: RateLimiter) -> list[Clip]:
    """Charges the sender for the clips that are new."""
    clips: list[Clip] = []
    for need in command.clips(conductor):
        if isinstance(need, Clip):
            clips.append(need)
            continue
        cache, key, held_frames, optional = need
        if not (cache.holds(key, held_frames) or rate_limiter.spend(sender, "new-clips", 0)):
            raise Refusal(
                f"over the limit of {RATES['new-clips']} s of new clips a second; use fewer different pitches"
            )
        before = cache.synthesized_seconds
        try:
            clips += cache.prepare(key, held_frames)
        except Refusal:
            if not optional:
                raise
        if cost := cache.synthesized_seconds - before:
            rate_limiter.spend(sender, "new-clips", cost)
    return clips


def check_files(command: Command, conductor: Conductor) -> None:
    """All that a stepped server asks: it refuses the play of a bad file, as a live one does."""
    try:
        for need in command.clips(conductor) if command.budget == "sounds" else ():
            if isinstance(need, ClipNeed):
                need.cache.prepare_files(need.key)
    except Refusal as refusal:
        raise Refusal(f"{command.address}: {refusal}") from None
