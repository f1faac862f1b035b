"""Before a request is given its frame: rate limits, and the synthesis that would make it late."""

from beatwell.commands.requests import Request
from beatwell.engine.conductor import Conductor
from beatwell.engine.sounds import clip_key
from beatwell.errors import Refusal
from beatwell.server.osc.peer import Peer
from beatwell.server.rate_limits import RATES, RateLimiter

_NOUNS = {"music": "transport and terrain commands", "charts": "lists and charts"}
_SLOW = ("/beat/speed", "/beat/bpm", "/hit", "/status")
MAX_SLOW = 32
"""In one packet, since no other client has a turn until all of it is done."""


def is_slow(request: Request) -> bool:
    command = request.innermost.command
    return command.budget in ("music", "charts") or command.address in _SLOW


def check_slow(request: Request, count: int) -> None:
    if count > MAX_SLOW:
        raise Refusal(
            f"{request.command.address}: a packet may hold at most {MAX_SLOW} music commands, charts, "
            "hits and status queries; send the rest in another"
        )


def admit(request: Request, sender: Peer, conductor: Conductor, rate_limiter: RateLimiter) -> None:
    command = request.innermost.command
    if command.budget is None:
        return
    try:
        if not rate_limiter.spend(sender, command.budget):
            noun = _NOUNS.get(command.budget, command.budget)
            raise Refusal(f"over the limit of {RATES[command.budget]:,} {noun} a second")
        _warm(request.innermost, sender, conductor, rate_limiter)
    except Refusal as refusal:
        raise Refusal(f"{command.address}: {refusal}") from None


def _warm(request: Request, sender: Peer, conductor: Conductor, rate_limiter: RateLimiter) -> None:
    address, args = request.command.address, request.args
    key = clip_key(args[0], args[3] if address == "/play" else 0) if address in ("/play", "/place") else None
    if not (address in ("/beat/start", "/beat/seek") or (key and not conductor.sound_clips.holds(key))):
        return
    if not rate_limiter.spend(sender, "new-clips", 0):
        raise Refusal(
            f"over the limit of {RATES['new-clips']} s of new clips a second; use fewer different pitches"
        )
    cache = conductor.sound_clips if key else conductor.music_clips
    before = cache.synthesized_seconds
    if key:
        cache.get(key)
    elif address == "/beat/start":
        conductor.transport.warm(*args)
    elif conductor.transport.track_name:
        conductor.transport.warm(None, args[0], conductor.transport.speed)
    rate_limiter.spend(sender, "new-clips", cache.synthesized_seconds - before)
