"""Shares the conductor between senders, so that one client's flood costs only that client."""

from collections import OrderedDict, deque
from collections.abc import Callable, Sequence
from itertools import count

from beatwell.commands.peer import Peer
from beatwell.server.wall_clock import Alarm, WallClock

MAX_WAITING = 4096
MAX_WAITING_BYTES = 16 << 20

_IN_ORDER_UP_TO = 128
_SLICE_SECONDS = 0.001


class FairQueue:
    """Packets are served in order of arrival, and by turns once they pile up. The oldest give way first."""

    def __init__(
        self, receive: Callable[[bytes, Peer], None], on_shed: Callable[[], None], wall: WallClock
    ) -> None:
        self._now = wall.now
        self.alarm = Alarm(wall, self.serve)
        self._receive = receive
        self._on_shed = on_shed
        self._queues: OrderedDict[Peer, deque[tuple[int, bytes]]] = OrderedDict()
        self._arrivals = count()
        self._longest: Peer | None = None
        self._packets = self._bytes = 0

    def _put(self, packet: bytes, peer: Peer) -> None:
        if (queue := self._queues.get(peer)) is None:
            queue = self._queues[peer] = deque()
        queue.append((next(self._arrivals), packet))
        self._packets += 1
        self._bytes += len(packet)
        if self._longest is None or len(queue) > len(self._queues.get(self._longest, ())):
            self._longest = peer
        while self._packets > MAX_WAITING or self._bytes > MAX_WAITING_BYTES:
            self._take(self._longest if self._longest in self._queues else next(iter(self._queues)))
            self._on_shed()

    def serve(self, arrived: Sequence[tuple[bytes, Peer]] = ()) -> None:
        """For a moment only, so that the sockets are read again before they overflow. The rest follow."""
        until, is_prompt = self._now() + _SLICE_SECONDS, len(arrived) <= _IN_ORDER_UP_TO
        for packet, peer in arrived:
            if is_prompt and not self._packets and self._now() <= until:
                self._receive(packet, peer)
            else:
                self._put(packet, peer)
        while self._packets:
            peer = next(iter(self._queues))
            if self._packets > _IN_ORDER_UP_TO:
                self._queues.move_to_end(peer)
            elif len(self._queues) > 1:
                peer = min(self._queues.items(), key=lambda item: item[1][0][0])[0]
            self._receive(self._take(peer), peer)
            if self._packets and self._now() > until:
                return self.alarm.ring_in(0)

    def _take(self, peer: Peer) -> bytes:
        queue = self._queues[peer]
        _, packet = queue.popleft()
        if not queue:
            del self._queues[peer]
        self._packets -= 1
        self._bytes -= len(packet)
        return packet
