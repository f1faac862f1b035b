"""Whoever sent a packet."""

from typing import Protocol


class Peer(Protocol):
    """Equal for the same sender."""

    @property
    def host(self) -> str: ...

    def __hash__(self) -> int: ...

    def send(self, packet: bytes) -> None:
        """Never blocks and never raises: what cannot be sent is lost."""

    def at_port(self, port: int) -> "Peer":
        """The same host, listening on another port."""
