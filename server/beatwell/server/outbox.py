"""All that leaves the server: replies, errors, and events for subscribers."""

import logging
from itertools import count

from beatwell.commands.peer import Peer
from beatwell.commands.queries import Reply
from beatwell.server.osc.access import is_loopback
from beatwell.server.osc.packets import encode
from beatwell.server.rate_limits import RateLimiter

MAX_SUBSCRIBERS = 64
_ERROR_CHARACTERS = 1200
"""So that an error fits one datagram."""

_log = logging.getLogger(__name__)


class Outbox:
    def __init__(self, rate_limiter: RateLimiter) -> None:
        self._rate_limiter = rate_limiter
        self.subscribers: dict[Peer, Peer] = {}
        """Each listener and the sender that subscribed it."""
        self._last_heard: dict[Peer, int] = {}
        self._packet_numbers = count()
        self.rejected = 0
        self.unanswered = 0

    def may_reply(self, sender: Peer, count: int = 1) -> bool:
        """A forged sender's address could turn replies on a stranger, so a remote host has a limit too."""
        spend = self._rate_limiter.spend
        if spend(sender, "replies", count) and (
            is_loopback(sender.host) or spend(sender.host, "host-replies", count)
        ):
            return True
        self.count_unanswered()
        return False

    def reply(self, sender: Peer, listener: Peer, replies: list[Reply]) -> None:
        """After `may_reply`, which has charged the sender for the first of them."""
        for reply in replies:
            listener.send(encode(*reply))
        if len(replies) > 1:
            self.may_reply(sender, len(replies) - 1)

    def count_unanswered(self) -> None:
        self.unanswered += 1

    def refuse(self, sender: Peer, text: str) -> None:
        self.rejected += 1
        if self._rate_limiter.spend(sender, "errors") and self.may_reply(sender):
            sender.send(encode("/error", text[:_ERROR_CHARACTERS]))
            self.complain(text, but=sender)

    def complain(self, text: str, but: Peer | None = None) -> None:
        """Tells the log and the subscribers."""
        if but is None or self._rate_limiter.spend(None, "shared-errors"):
            _log.warning("%s", text)
            self.publish(encode("/error", text[:_ERROR_CHARACTERS].encode(errors="replace").decode()), but)

    def publish(self, packet: bytes, but: Peer | None = None) -> None:
        for listener in self.subscribers:
            if listener != but:
                listener.send(packet)

    def heard_from(self, sender: Peer) -> None:
        if sender in self._last_heard:
            self._last_heard[sender] = next(self._packet_numbers)

    def subscribe(self, sender: Peer, listener: Peer) -> None:
        """Past the limit, the subscription gives way whose listener and sender have been silent longest."""
        subscribers, heard = self.subscribers, self._last_heard
        subscribers[listener] = sender
        heard[listener] = heard[sender] = next(self._packet_numbers)
        if len(subscribers) > MAX_SUBSCRIBERS:
            del subscribers[min(subscribers, key=lambda each: max(heard[each], heard[subscribers[each]]))]
        self._last_heard = {peer: heard[peer] for pair in subscribers.items() for peer in pair}

    def unsubscribe(self, listener: Peer) -> None:
        self.subscribers.pop(listener, None)
