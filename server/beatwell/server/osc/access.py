"""Where the server listens, and whom it hears."""

import errno
import os
import socket
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from itertools import product
from typing import NamedTuple

from beatwell.errors import Refusal

_RECEIVE_BUFFER_BYTES = 4 << 20
_SEND_BUFFER_BYTES = 1 << 20
"""macOS refuses a datagram that is larger than this buffer, which is 9,216 bytes unless raised."""
_FREE_PORT_TRIES = 20
_NO_IPV6 = (errno.EAFNOSUPPORT, errno.EADDRNOTAVAIL)
_IN_USE = {
    "udp": "UDP port {} is already in use. Stop what uses it, or choose another with --port",
    "http": "TCP port {} is already in use. Choose another with --port, or do without the console: --no-http",
    "tcp": "TCP port {} is already in use. Stop what uses it, or choose another with --tcp-port",
}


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
    http: list[socket.socket]
    tcp: list[socket.socket]
    """For OSC, on a port of its own."""


def bind(access: Access, port: int, http: bool, tcp_port: int | None = None) -> Sockets:
    if http and port and tcp_port == port:
        raise Refusal(f"TCP port {port} is the console's. Give --tcp-port another, or add --no-http")
    tcp = [] if tcp_port is None else _bind(access, tcp_port, ["tcp"])["tcp"]
    bound = _bind(access, port, ["udp", "http"] if http else ["udp"])
    return Sockets(bound["udp"][0].getsockname()[1], bound["udp"], bound.get("http", []), tcp)


def _bind(access: Access, port: int, uses: list[str]) -> dict[str, list[socket.socket]]:
    """Port 0 picks a number that is free on every address, for all of its uses."""
    for _ in range(_FREE_PORT_TRIES - 1 if port == 0 else 0):
        with suppress(Refusal):
            return _bind_all(access, port, uses)
    return _bind_all(access, port, uses)


def _bind_all(access: Access, port: int, uses: list[str]) -> dict[str, list[socket.socket]]:
    bound: dict[str, list[socket.socket]] = {use: [] for use in uses}
    with ExitStack() as on_failure:
        for use, address in product(uses, access.addresses):
            family = socket.AF_INET6 if ":" in address else socket.AF_INET
            try:
                sock = socket.socket(family, socket.SOCK_DGRAM if use == "udp" else socket.SOCK_STREAM)
                _bind_one(on_failure.enter_context(sock), address, port)
            except OSError as error:
                if bound[use] and ":" in address and error.errno in _NO_IPV6:
                    continue
                if error.errno == errno.EADDRINUSE:
                    raise Refusal(_IN_USE[use].format(port)) from None
                raise Refusal(f"cannot listen on {address} port {port}: {error.strerror}") from None
            bound[use].append(sock)
            port = sock.getsockname()[1]
        on_failure.pop_all()
    return bound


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
