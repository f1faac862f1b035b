"""Whoever sent a packet."""

from typing import NamedTuple, Protocol


class Peer(Protocol):
    """Equal for the same sender."""

    @property
    def host(self) -> str: ...

    def __hash__(self) -> int: ...

    def send(self, packet: bytes) -> None:
        """Never blocks and never raises: what cannot be sent is lost."""

    def at_port(self, port: int) -> "Peer":
        """The same host, listening on another port."""


class LocalPeer(NamedTuple):
    """A MIDI control. Each has rate limits of its own, and nobody reads its replies."""

    name: str
    host: str = "127.0.0.1"

    def send(self, packet: bytes) -> None:
        pass

    def at_port(self, port: int) -> "LocalPeer":
        return self
