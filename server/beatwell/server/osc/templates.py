"""Reads the messages that differ from an earlier one only in their last floats, such as moves and plays.

Their address and names are looked up once, which makes reading them about five times as quick.
"""

import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from struct import Struct
from typing import Any, NamedTuple

from beatwell.commands.arguments import Argument
from beatwell.commands.command import Command

_MOST_TEMPLATES = 16_384
_NAMES_THEN_FLOATS = re.compile(",([siTF]*)(f*)")


class _Template(NamedTuple):
    make: Callable[..., Command]
    unpack: Callable[[bytes, int], tuple[Any, ...]]
    ranges: tuple[tuple[int, float, float], ...]


class Templates:
    """For one version of the project. A template's key is its message without the floats."""

    def __init__(self) -> None:
        self._by_size: dict[int, dict[bytes, _Template]] = {}
        self._latest: tuple[int, dict[bytes, _Template]] = (0, {})

    def read(self, data: bytes) -> Command | None:
        """None if the message has no template, or if a float is out of range."""
        size, templates = self._latest
        if (template := templates.get(data[: -size or None])) is None:
            for size, templates in self._by_size.items():
                if template := templates.get(data[: -size or None]):
                    self._latest = size, templates
                    break
            else:
                return None
        make, unpack, ranges = template
        floats = unpack(data, -size)
        for index, low, high in ranges:
            if not low <= floats[index] <= high:
                return None
        return make(*floats)

    def learn(self, data: bytes, address: str, tags: str, command: Command) -> None:
        """`command` is what the message was read as in full."""
        kind, found = type(command), _NAMES_THEN_FLOATS.fullmatch(tags)
        if not (found and address == kind.address) or kind.slow or kind.repeats:
            return  # a slow command may name today's track
        names, count = len(found[1]), len(found[2])
        args = kind.args[names : names + count]
        if names + count > len(kind.args) or any(
            type(each) is not Argument or each.tag != "f" for each in args
        ):
            return
        ranges = tuple((index, *_range(each)) for index, each in enumerate(args))
        template = _Template(partial(kind, *command.values[:names]), Struct(f">{count}f").unpack_from, ranges)
        with suppress(TypeError):  # a default may have to be looked up too
            if template.make(*template.unpack(data, -4 * count)) == command:
                templates = self._by_size.setdefault(4 * count, {})
                if len(templates) >= _MOST_TEMPLATES:
                    templates.clear()
                templates[data[: -4 * count or None]] = template


def _range(argument: Argument) -> tuple[float, float]:
    low, high, largest = argument.low, argument.high, sys.float_info.max
    return -largest if low is None else float(low), largest if high is None else float(high)
