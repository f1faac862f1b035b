"""Reads the messages that differ from an earlier one only in their last floats, such as moves and plays.

Their address and names are looked up once, which makes reading them about five times as quick.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from math import hypot
from struct import Struct
from typing import Any

import numpy as np

from beatwell.commands.areas.emitters import MoveEmitter, MoveEmitters
from beatwell.commands.arguments import Argument, Repeated
from beatwell.commands.command import Command
from beatwell.commands.places import FURTHEST, Place, in_range, read_places
from beatwell.engine.table import FEWEST_FOR_COLUMNS

_MOST_TEMPLATES, _MOST_STEPS = 16_384, 16
_NAMES_THEN_FLOATS = re.compile(",([siTF]*)(f*)")
_BATCH = MoveEmitters.address.encode() + b"\0\0"
_XY, _XYZ = Struct(">2f").unpack_from, Struct(">3f").unpack_from

Template = Callable[[Sequence[float]], Command | None]
"""Makes the command from its floats, or returns None if one of them is out of range."""


def template_of(command: Command, address: str, names: int, floats: Sequence[float]) -> Template | None:
    """For a command that was read from that address, then so many names, and then those floats."""
    kind = type(command)
    args = [each for each in kind.args[names:][: len(floats)] if each.tag == "f"]
    args = [each for each in args if type(each) is Argument or each.takes_words]
    # A slow command may name today's track, and a query has a new token each time.
    if address != kind.address or len(args) < len(floats) or kind.slow or kind.repeats or not kind.journaled:
        return None
    make: Callable[..., Command] = partial(kind, *command.values[:names])
    ranges = [(index, *each.span) for index, each in enumerate(args)]

    def fill(floats: Sequence[float]) -> Command | None:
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
        self._ids_2d: dict[bytes, str] = {}
        self._ids_3d: dict[bytes, str] = {}
        self._steps: dict[bytes, Command] = {}
        """The latest /step and /sync messages, since a test sends the same ones over and over."""

    def read_place(self, data: bytes) -> Place | None:
        """A move, as no more than its values. Games send thousands a second, which are joined as batches."""
        if id := self._ids_2d.get(data[:-8]):
            (x, y), z = _XY(data, -8), 0.0
        elif id := self._ids_3d.get(data[:-12]):
            x, y, z = _XYZ(data, -12)
        else:
            return None
        return (id, x, y, z) if hypot(x, y, z) <= FURTHEST else None

    def read_bundle(self, elements: bytes) -> Command | None:
        """A bundle's elements as one batch, if they are known moves of one length, and there are many."""
        size = int.from_bytes(elements[:4])
        count, rest = divmod(len(elements), size + 4)
        if rest or not FEWEST_FOR_COLUMNS <= count <= Repeated.most:
            return None
        for floats, known in ((2, self._ids_2d), (3, self._ids_3d)):
            if elements[4 : 4 + size - 4 * floats] in known:
                fields = [("size", ">u4"), ("head", f"V{size - 4 * floats}"), ("place", ">f4", floats)]
                moves = np.frombuffer(elements, fields)
                ids: list[Any] = list(map(known.get, moves["head"].tolist()))
                if all(ids) and (moves["size"] == size).all() and (places := in_range(ids, moves["place"])):
                    return MoveEmitters(places)
        return None

    def read(self, data: bytes) -> Command | None:
        if self._steps and (step := self._steps.get(data)):
            return step
        size, floats, templates = self._latest
        if (fill := templates.get(data[: -size or None])) is None:
            for size, floats, templates in self._by_size.values():
                if fill := templates.get(data[: -size or None]):
                    self._latest = size, floats, templates
                    break
            else:
                places = read_places(data[len(_BATCH) :]) if data.startswith(_BATCH) else None
                return MoveEmitters(places) if places else None
        return fill(floats.unpack_from(data, -size))

    def learn(self, data: bytes, address: str, tags: str, command: Command) -> None:
        """`command` is what the message was read as in full."""
        if command.ordering in ("sync", "step"):
            if len(self._steps) >= _MOST_STEPS:
                self._steps.clear()
            self._steps[data] = command
        elif command.journaled and (found := _NAMES_THEN_FLOATS.fullmatch(tags)):
            floats = Struct(">" + found[2])
            if fill := template_of(command, address, len(found[1]), floats.unpack_from(data, -floats.size)):
                templates = self._by_size.setdefault(floats.size, (floats.size, floats, {}))[2]
                if len(templates) >= _MOST_TEMPLATES:
                    templates.clear()
                templates[data[: -floats.size or None]] = fill
                if isinstance(command, MoveEmitter) and len(found[1]) == 1:
                    if len(ids := self._ids_2d if floats.size == 8 else self._ids_3d) >= _MOST_TEMPLATES:
                        ids.clear()
                    ids[data[: -floats.size]] = command.id
