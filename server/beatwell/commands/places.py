"""Many emitters' places in one argument, read in bulk."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from beatwell.commands.arguments import Argument, Id, Repeated
from beatwell.errors import Refusal

FURTHEST = 1_000_000_000
COORDINATE = Argument(-FURTHEST, FURTHEST)

Place = tuple[str, float, float, float]
"""An id, and its x, y and z."""

_MOST_KNOWN_IDS = 16_384
_TEXT = rb"(?:...[^\0]){0,32}+...\0"


class Places:
    """Groups of id, x, y and z. `points` is [ids, 3]."""

    def __init__(self, ids: Sequence[str], points: Any) -> None:
        self.ids, self.points = ids, points

    @classmethod
    def of(cls, places: Sequence[tuple[Any, ...]]) -> "Places":
        ids = (values := list(chain.from_iterable(places)))[::4]
        del values[::4]
        return cls(ids, np.fromiter(values, float, len(values)).reshape(-1, 3))

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return ((id, *point) for id, point in zip(self.ids, self.points.tolist(), strict=True))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Places) and list(self) == list(other)

    def __hash__(self) -> int:
        return hash(tuple(self))


class RepeatedPlaces(Repeated):
    is_each_apart = True

    def __init__(self) -> None:
        super().__init__(id=Id(), x=COORDINATE, y=COORDINATE, z=COORDINATE)

    def joined(self, groups: Sequence[tuple[Any, ...]]) -> Places:
        return Places.of(groups)


class _Entries(dict[bytes, str]):
    """Reads entries that all have the same OSC types. It maps each id's bytes to the id."""

    def __init__(self, is_text: bool, number: str) -> None:
        self._is_text, self._place = is_text, np.dtype((number, 3))
        id = _TEXT if is_text else b"...."
        self._pattern = re.compile(b"(%s)(.{%d})" % (id, self._place.itemsize), re.DOTALL)
        self._ids_in = lru_cache(32)(self._read_ids)  # a game moves the same things in frame after frame

    def __missing__(self, data: bytes) -> str:
        text = data.rstrip(b"\0")
        if len(data) != ((len(text) | 3) + 1 if self._is_text else 4):
            raise ValueError("not one whole id")
        if len(self) >= _MOST_KNOWN_IDS:
            self.clear()
        value = text.decode() if self._is_text else int.from_bytes(data, signed=True)
        id = self[data] = Id().clean(value)
        return id

    def read(self, data: bytes, count: int) -> Places | None:
        """Raises ValueError or Refusal unless there are that many, and each is whole and has a good id."""
        id_size, rest = divmod(len(data) - count * self._place.itemsize, count)
        if id_size > 0 and not rest:
            with suppress(ValueError, Refusal):  # most often, the ids all have one length
                entries = np.frombuffer(data, [("id", f"V{id_size}"), ("place", self._place)])
                return in_range(self._ids_in(entries["id"].tobytes(), id_size), entries["place"])
        pieces = self._pattern.split(data)
        if len(pieces) != 3 * count + 1 or any(pieces[::3]):
            raise ValueError("not whole entries")
        ids = list(map(self.__getitem__, pieces[1::3]))
        return in_range(ids, np.frombuffer(b"".join(pieces[2::3]), self._place))

    def _read_ids(self, data: bytes, size: int) -> Sequence[str]:
        return tuple(map(self.__getitem__, np.frombuffer(data, f"V{size}").tolist()))


def in_range(ids: Sequence[str], numbers: Any) -> Places | None:
    """`numbers` is [ids, 2 or 3]. None if any is out of range."""
    points = np.zeros((len(ids), 3))
    with np.errstate(invalid="ignore"):
        points[:, : numbers.shape[1]] = numbers
        return Places(ids, points) if np.abs(points).max() <= FURTHEST else None


_BY_TAGS = {f"{id}{number * 3}".encode(): _Entries(id == "s", f">{number}") for id in "si" for number in "fd"}


def read_places(data: bytes) -> Places | None:
    """Reads an OSC message from its type tags on, with no Python for each entry.

    None unless its entries are all alike and all good. Reading it in full then names the fault.
    """
    tags, end = data[1:5], data.find(0)
    if tags in _BY_TAGS and 0 < (count := end // 4) <= Repeated.most and data[:end] == b"," + tags * count:
        with suppress(ValueError, Refusal):
            return _BY_TAGS[tags].read(data[(end | 3) + 1 :], count)
    return None
