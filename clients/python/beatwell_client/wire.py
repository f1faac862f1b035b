"""OSC packets, and a UDP socket that talks to one server."""

import ipaddress
import socket
import time
from collections.abc import Iterable, Iterator
from functools import lru_cache
from numbers import Integral, Real
from typing import Any, NamedTuple

from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message import OscMessage, ParseError
from pythonosc.osc_message_builder import OscMessageBuilder

from .errors import NoServerError

Argument = float | str


class Message(NamedTuple):
    address: str
    args: list[Any]


def encode(address: str, args: Iterable[Argument]) -> OscMessage:
    builder = OscMessageBuilder(address)
    for arg in args:
        if isinstance(arg, str):
            builder.add_arg(arg)
        elif isinstance(arg, Integral):
            builder.add_arg(int(arg))
        elif isinstance(arg, Real):
            builder.add_arg(float(arg), "d")  # a float32 is too coarse for a late beat or a long step
        else:
            raise TypeError(f"{address}: expected numbers and strings, not {arg!r}")
    return builder.build()


def encode_bundle(commands: Iterable[tuple[str, Iterable[Argument]]], unix_time: float | None) -> bytes:
    builder = OscBundleBuilder(IMMEDIATELY if unix_time is None else unix_time)  # type: ignore[arg-type]
    for address, args in commands:
        builder.add_content(encode(address, args))
    return builder.build().dgram


@lru_cache(8)
def _decoded(packet: bytes) -> tuple[str, tuple[Any, ...]]:
    """A stepped server gives the same two replies to every step."""
    message = OscMessage(packet)
    return message.address, tuple(message.params)


class Endpoint(NamedTuple):
    """Where a server listens."""

    family: socket.AddressFamily
    address: tuple[Any, ...]

    @classmethod
    def resolve(cls, host: str, port: int) -> "Endpoint":
        if not isinstance(port, Integral):
            raise TypeError(f"the port comes first, and is a whole number, not {port!r}")
        if not 0 < port < 65536:
            raise ValueError(f"port must be from 1 to 65535, not {port}")
        try:
            found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
        except (OSError, UnicodeError) as error:
            raise NoServerError(f"cannot find the host {host!r}: {error}") from error
        # IPv4 first: a server opened with --host often listens on nothing else.
        return min(cls(family, address) for family, *_, address in found)

    def __str__(self) -> str:
        return f"{self.address[0]} port {self.address[1]}"

    def silent(self) -> NoServerError:
        return NoServerError(f"no answer from a Beatwell server at {self}: is `beatwell serve` running?")


class Wire:
    """Left unconnected, so that nothing breaks while the server is not there."""

    def __init__(self, server: Endpoint) -> None:
        self.server = server
        self._socket = socket.socket(server.family, socket.SOCK_DGRAM)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 20)  # macOS: the largest datagram
        loopback = "::1" if server.family == socket.AF_INET6 else "127.0.0.1"
        self._socket.bind((loopback if ipaddress.ip_address(server.address[0]).is_loopback else "", 0))
        self.port: int = self._socket.getsockname()[1]

    def send(self, address: str, *args: Argument) -> None:
        self.send_packet(encode(address, args).dgram)

    def send_packet(self, packet: bytes) -> None:
        try:
            self._socket.sendto(packet, self.server.address)
        except OSError as error:
            raise NoServerError(f"cannot send to {self.server}: {error.strerror}") from error

    def receive(self, seconds: float) -> Iterator[Message]:
        """The server's messages as they come, for this long. With 0, those that are already here."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0 or seconds == 0:
            self._socket.settimeout(max(left, 0))
            try:
                packet, sender = self._socket.recvfrom(65536)
                # The port alone: a server with several addresses may answer from another of them.
                if sender[1] == self.server.address[1]:
                    address, args = _decoded(packet)
                    yield Message(address, list(args))
            except (TimeoutError, BlockingIOError):
                return
            except (ConnectionResetError, ParseError, UnicodeDecodeError):
                continue  # Windows reports a closed server as a reset

    def close(self) -> None:
        self._socket.close()
