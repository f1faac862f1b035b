"""OSC over TCP. A connection's first byte says whether its packets are framed by length or by SLIP."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Self, cast

from pythonosc import slip

from beatwell.errors import Refusal
from beatwell.server.osc.access import Access
from beatwell.server.server import Server
from beatwell.server.wall_clock import Alarm

MOST_CONNECTIONS = 64
LARGEST_PACKET_BYTES = 1 << 16
LARGEST_BACKLOG_BYTES = 1 << 20
HALF_PACKET_SECONDS = 5

_SEND_BUFFER_BYTES = 1 << 16
_TURN_SECONDS = 0.001
"""For all connections together."""
_SLIP_STARTS = slip.END + b"/#"
"""Some senders put END only after a packet."""
_TOO_LARGE = f"a packet may have at most {LARGEST_PACKET_BYTES:,} bytes"

_log = logging.getLogger(__name__)


class Connection(asyncio.Protocol):
    """One client, which is also the peer that its replies and events go to."""

    host = ""

    def __init__(self, server: Server, access: Access, connections: set["Connection"]) -> None:
        self._server, self._access, self._connections = server, access, connections
        self._wall = server.output.wall
        self._unread = bytearray()
        self._searched = 0
        """How much of `_unread` is known to hold no END."""
        self.is_slip: bool | None = None
        self._next_turn = Alarm(self._wall, self._serve)
        self._deadline = Alarm(
            self._wall, lambda: self.cut_off(f"half a packet came, and no more in {HALF_PACKET_SECONDS} s")
        )

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        address = transport.get_extra_info("peername")  # None if the caller has already hung up
        if address is None or not self._access.admits(address[0]):
            return self._transport.abort()
        self.host = address[0]
        if len(self._connections) >= MOST_CONNECTIONS:  # idle connections must not lock a controller out
            silent = next((each for each in self._connections if each.is_slip is None), self)
            silent.cut_off(f"at most {MOST_CONNECTIONS} connections may be open")
            if silent is self:
                return
        self._connections.add(self)
        sock = transport.get_extra_info("socket")
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)

    def data_received(self, data: bytes) -> None:
        if self.is_slip is None:
            self.is_slip = data[0] in _SLIP_STARTS
        self._unread += data
        self._serve()

    def connection_lost(self, error: Exception | None) -> None:
        """The whole packets that it has sent are still carried out."""
        self._deadline.cancel()
        self._connections.discard(self)
        self._server.outbox.unsubscribe(self)

    def send(self, packet: bytes) -> None:
        """Never waits. A reader that falls too far behind is cut off, rather than left with gaps."""
        if not self._transport.is_closing():
            self._transport.write(slip.encode(packet) if self.is_slip else len(packet).to_bytes(4) + packet)
            if self._transport.get_write_buffer_size() > LARGEST_BACKLOG_BYTES:
                _log.warning("a TCP connection from %s was closed: it does not read its replies", self.host)
                self.close()

    def at_port(self, port: int) -> Self:
        return self

    def cut_off(self, why: str) -> None:
        self._server.outbox.refuse(self, f"a TCP connection from {self.host} was closed: {why}")
        self.close()

    def close(self) -> None:
        self._unread.clear()
        self._connections.discard(self)
        self._transport.abort()

    def _serve(self) -> None:
        """For a moment only, so that a flood delays nobody else. TCP then holds the sender back."""
        until = self._wall.now() + _TURN_SECONDS / max(1, len(self._connections))
        try:
            while (packet := self._take_slip() if self.is_slip else self._take_counted()) is not None:
                self._deadline.cancel()
                if packet:
                    self._server.receive(packet, self)
                if self._unread and self._wall.now() > until:
                    self._transport.pause_reading()
                    return self._next_turn.ring_in(0)
        except Refusal as refusal:
            return self.cut_off(str(refusal))
        if self not in self._connections:
            return self._server.outbox.unsubscribe(self)
        self._transport.resume_reading()
        if self._unread:
            self._deadline.ring_in(HALF_PACKET_SECONDS)

    def _take_counted(self) -> bytes | None:
        if len(self._unread) < 4:
            return None
        if (size := int.from_bytes(self._unread[:4])) > LARGEST_PACKET_BYTES:
            raise Refusal(f"{_TOO_LARGE}, framed by SLIP or by its length, and one claims {size:,}")
        if len(self._unread) < 4 + size:
            return None
        packet = bytes(self._unread[4 : 4 + size])
        del self._unread[: 4 + size]
        return packet

    def _take_slip(self) -> bytes | None:
        if (end := self._unread.find(slip.END, self._searched)) < 0:
            self._searched = len(self._unread)
            if self._searched > 2 * LARGEST_PACKET_BYTES:  # escapes may double a packet
                raise Refusal(_TOO_LARGE)
            return None
        frame, self._searched = bytes(self._unread[:end]), 0
        del self._unread[: end + 1]
        try:
            packet: bytes = slip.decode(frame)
        except slip.ProtocolError:
            self._server.outbox.refuse(self, "malformed OSC packet: it has a wrong SLIP escape")
            return b""
        if len(packet) > LARGEST_PACKET_BYTES:
            raise Refusal(_TOO_LARGE)
        return packet


@asynccontextmanager
async def serving_tcp(
    server: Server, sockets: Sequence[socket.socket], access: Access
) -> AsyncIterator[None]:
    """Takes connections on the bound sockets until the block ends, which waits for no client."""
    connections: set[Connection] = set()
    loop, listeners = asyncio.get_running_loop(), []
    try:
        for sock in sockets:
            listeners.append(
                await loop.create_server(lambda: Connection(server, access, connections), sock=sock)
            )
        yield
    finally:
        for listener in listeners:
            listener.close()
        for connection in list(connections):
            connection.close()
