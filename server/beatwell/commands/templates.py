"""Reads the messages that differ from an earlier one only in their last floats, such as moves and plays.

Their address and names are looked up once, which makes reading them about five times as quick.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from math import hypot
from struct import Struct

from beatwell.commands.arguments import Argument
from beatwell.commands.command import Command
from beatwell.commands.places import Places, read_places

_MOST_TEMPLATES = 16_384
_NAMES_THEN_FLOATS = re.compile(",([siTF]*)(f*)")

Template = Callable[[Sequence[float]], Command | None]
"""Makes the command from its floats, or returns None if one of them is out of range."""


def template_of(command: Command, address: str, names: int, floats: Sequence[float]) -> Template | None:
    """For a command that was read from that address, then so many names, and then those floats."""
    kind = type(command)
    args = [each for each in kind.args[names:][: len(floats)] if type(each) is Argument and each.tag == "f"]
    # A slow command may name today's track, and a query has a new token each time.
    if address != kind.address or len(args) < len(floats) or kind.slow or kind.repeats or not kind.journaled:
        return None
    make: Callable[..., Command] = partial(kind, *command.values[:names])
    ranges = [(index, *each.span) for index, each in enumerate(args)]
    radius = min((min(-low, high) for _, low, high in ranges), default=0.0)

    def fill(floats: Sequence[float]) -> Command | None:
        if radius > 0 and hypot(*floats) <= radius:  # one test serves all of a place's numbers
            return make(*floats)
        for index, low, high in ranges:
            if not low <= floats[index] <= high:
                return None
        return make(*floats)

    with suppress(TypeError):  # a default may have to be looked up too
        return fill if fill(floats) == command else None
    return None


class OscTemplates:
    """For one version of the project. A template's key is its message without the floats."""

    def __init__(self) -> None:
        self._by_size: dict[int, tuple[int, Struct, dict[bytes, Template]]] = {}
        self._latest: tuple[int, Struct, dict[bytes, Template]] = (0, Struct(""), {})
        self._batch: tuple[bytes, Callable[..., Command]] | None = None
        """The padded address and the class of the command that takes `Places`, once one has come."""

    def read(self, data: bytes) -> Command | None:
        size, floats, templates = self._latest
        if (fill := templates.get(data[: -size or None])) is None:
            for size, floats, templates in self._by_size.values():
                if fill := templates.get(data[: -size or None]):
                    self._latest = size, floats, templates
                    break
            else:
                return self._read_batch(data)
        return fill(floats.unpack_from(data, -size))

    def learn(self, data: bytes, address: str, tags: str, command: Command) -> None:
        """`command` is what the message was read as in full."""
        if command.repeats and address == command.address and isinstance(command.values[0], Places):
            self._batch = data[: (len(address) | 3) + 1], type(command)
        elif command.journaled and (found := _NAMES_THEN_FLOATS.fullmatch(tags)):
            floats = Struct(">" + found[2])
            if fill := template_of(command, address, len(found[1]), floats.unpack_from(data, -floats.size)):
                templates = self._by_size.setdefault(floats.size, (floats.size, floats, {}))[2]
                if len(templates) >= _MOST_TEMPLATES:
                    templates.clear()
                templates[data[: -floats.size or None]] = fill

    def _read_batch(self, data: bytes) -> Command | None:
        if not (self._batch and data.startswith(head := self._batch[0])):
            return None
        return self._batch[1](places) if (places := read_places(data[len(head) :])) else None
