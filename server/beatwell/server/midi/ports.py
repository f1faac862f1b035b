"""What every kind of MIDI port can do, and how one is chosen by name."""

import re
from collections.abc import Callable, Sequence
from typing import Protocol

from beatwell.server.midi.schedule import Outgoing

Receiver = Callable[[Sequence[int]], None]

SYSTEM_CLIENT, JACK_CLIENT = "Beatwell", "Beatwell MIDI"

_OWN_PORT = re.compile(
    rf"{SYSTEM_CLIENT}(-\d+)?:{SYSTEM_CLIENT}( \d+:\d+)?|{JACK_CLIENT}(-\d+)?:(in|out) \d+"
)
"""JACK numbers the clients that share a name, and ALSA adds a port's address."""


class PortError(Exception):
    """The driver is not there, or a port would not open."""


class Connection(Protocol):
    def is_open(self) -> bool: ...

    def close(self) -> None: ...


class Driver(Protocol):
    def inputs(self) -> list[str]:
        """The ports that send to us."""

    def outputs(self) -> list[str]: ...

    def listen(self, name: str, receive: Receiver) -> Connection:
        """`receive` is called on the driver's thread."""

    def play(self, name: str, outgoing: Outgoing) -> Connection: ...

    def close(self) -> None: ...


def is_own(name: str) -> bool:
    """Whether a server made that port. A user's own, such as a loopback port, may be called Beatwell too."""
    return bool(_OWN_PORT.fullmatch(name))


def matching(wanted: str, names: Sequence[str]) -> str | None:
    """The port of that name in any letter case, or else the first that has it as a part."""
    text = wanted.strip().casefold()
    exact = [name for name in names if name.casefold() == text]
    return next(iter(exact or [name for name in names if text in name.casefold()]), None)
