"""A sender of commands that is not on the network."""

from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class LocalPeer:
    """A MIDI control, or Link. Each has rate limits of its own, and its errors go to the log."""

    name: str
    host: str = "127.0.0.1"

    def send(self, packet: bytes) -> None:
        """There is nobody to read a reply."""

    def at_port(self, port: int) -> Self:
        return self
