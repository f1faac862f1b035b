"""OSC over UDP."""

import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from beatwell.commands.peer import Peer
from beatwell.server.osc.access import Access

_BATCH = 1024
"""Packets read at one waking. A waking costs more than a packet, but timers must get their turn."""


class UdpPeer(NamedTuple):
    socket: socket.socket
    address: tuple[Any, ...]

    @property
    def host(self) -> str:
        return str(self.address[0])

    def send(self, packet: bytes) -> None:
        with suppress(OSError):
            self.socket.sendto(packet, self.address)

    def at_port(self, port: int) -> "UdpPeer":
        return UdpPeer(self.socket, (self.address[0], port, *self.address[2:]))


class UdpReader:
    def __init__(
        self, sockets: list[socket.socket], access: Access, receive: Callable[[bytes, Peer], None]
    ) -> None:
        self._sockets = sockets
        self._access = access
        self._receive = receive
        self._reading: set[socket.socket] = set()

    def read(self, sock: socket.socket, most: int = _BATCH) -> None:
        self._reading.add(sock)
        try:
            for _ in range(most):
                try:
                    packet, address = sock.recvfrom(65_536)
                except ConnectionError:  # Windows reports here that an earlier reply found nobody
                    continue
                except BlockingIOError:
                    return
                if self._access.admits(address[0]):
                    self._receive(packet, UdpPeer(sock, address))
        finally:
            self._reading.discard(sock)

    def catch_up(self) -> None:
        """Reads the other sockets, so that a game on IPv6 is heard before a test's /step on IPv4."""
        for sock in self._sockets:
            if sock not in self._reading:
                self.read(sock, most=16 * _BATCH)
