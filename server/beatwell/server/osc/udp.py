"""OSC over UDP."""

import socket
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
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
    def __init__(self, sockets: list[socket.socket], access: Access) -> None:
        self._sockets = sockets
        self._reading: set[socket.socket] = set()
        self._peer_at = lru_cache(1024)(
            lambda sock, address: UdpPeer(sock, address) if access.admits(address[0]) else None
        )

    def packets(self, sock: socket.socket, most: int = _BATCH) -> Iterator[tuple[bytes, Peer]]:
        self._reading.add(sock)
        try:
            for _ in range(most):
                try:
                    packet, address = sock.recvfrom(65_536)
                except ConnectionError:  # Windows reports here that an earlier reply found nobody
                    continue
                except BlockingIOError:
                    return
                if peer := self._peer_at(sock, address):
                    yield packet, peer
        finally:
            self._reading.discard(sock)

    def others(self) -> Iterator[tuple[bytes, Peer]]:
        """What the other sockets hold, so that a game on IPv6 is heard before a test's /step on IPv4."""
        for sock in self._sockets:
            if sock not in self._reading:
                yield from self.packets(sock, most=16 * _BATCH)
