"""Where the server listens, and whom it hears."""

import errno
import os
import socket
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from typing import NamedTuple

from beatwell.errors import Refusal

_RECEIVE_BUFFER_BYTES = 4 << 20
_SEND_BUFFER_BYTES = 1 << 20
"""macOS refuses a datagram that is larger than this buffer, which is 9,216 bytes unless raised."""
_FREE_PORT_TRIES = 20
_NO_IPV6 = (errno.EAFNOSUPPORT, errno.EADDRNOTAVAIL)


@lru_cache(maxsize=1024)
def _ip(text: str) -> IPv4Address | IPv6Address:
    address = ip_address(text.partition("%")[0])
    return getattr(address, "ipv4_mapped", None) or address


@lru_cache(maxsize=1024)
def is_loopback(ip: str) -> bool:
    return _ip(ip).is_loopback


@dataclass(frozen=True)
class Access:
    host: str | None = None
    networks: tuple[IPv4Network | IPv6Network, ...] = ()
    """If there are any, only they are heard."""
    origins: tuple[str, ...] = ()
    """Web pages from elsewhere that may connect."""

    @cached_property
    def addresses(self) -> list[str]:
        if self.host is None or self.host.lower() == "localhost":
            return ["127.0.0.1", "::1"]
        if self.host == "::":
            return ["0.0.0.0", "::"]
        try:
            return list(dict.fromkeys(str(info[4][0]) for info in socket.getaddrinfo(self.host, None)))
        except (OSError, UnicodeError) as error:
            raise Refusal(f"--host {self.host}: not an address of this machine ({error})") from None

    @property
    def is_open(self) -> bool:
        return not all(map(is_loopback, self.addresses))

    def admits(self, ip: str) -> bool:
        return not self.networks or any(_ip(ip) in network for network in self.networks)


class Sockets(NamedTuple):
    port: int
    udp: list[socket.socket]
    tcp: list[socket.socket]


def bind(access: Access, port: int, http: bool) -> Sockets:
    """Port 0 picks a number that is free on every address, for both protocols."""
    for _ in range(_FREE_PORT_TRIES - 1 if port == 0 else 0):
        try:
            return _bind_all(access, port, http)
        except Refusal:
            continue
    return _bind_all(access, port, http)


def _bind_all(access: Access, port: int, http: bool) -> Sockets:
    udp: list[socket.socket] = []
    tcp: list[socket.socket] = []
    with ExitStack() as on_failure:
        for bound, kind in [(udp, socket.SOCK_DGRAM), *([(tcp, socket.SOCK_STREAM)] if http else [])]:
            for address in access.addresses:
                try:
                    sock = on_failure.enter_context(
                        socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET, kind)
                    )
                    _bind_one(sock, address, port)
                except OSError as error:
                    if bound and ":" in address and error.errno in _NO_IPV6:
                        continue
                    raise _refusal(error, address, port, kind) from None
                bound.append(sock)
                port = sock.getsockname()[1]
        on_failure.pop_all()
    return Sockets(port, udp, tcp)


def _bind_one(sock: socket.socket, address: str, port: int) -> None:
    if sock.family == socket.AF_INET6:
        sock.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
    if sock.type == socket.SOCK_DGRAM:
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _RECEIVE_BUFFER_BYTES)
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
    elif os.name == "posix":
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    sock.bind((address, port))
    sock.setblocking(False)


def _refusal(error: OSError, address: str, port: int, kind: socket.SocketKind) -> Refusal:
    if error.errno != errno.EADDRINUSE:
        return Refusal(f"cannot listen on {address} port {port}: {error.strerror}")
    if kind == socket.SOCK_DGRAM:
        return Refusal(f"UDP port {port} is already in use. Stop what uses it, or choose another with --port")
    return Refusal(
        f"TCP port {port} is already in use. Choose another with --port, or do without the console: --no-http"
    )
