"""Many emitters' places in one argument, read in bulk."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from beatwell.commands.arguments import Argument, Id, Repeated

FURTHEST = 1_000_000_000
COORDINATE = Argument(-FURTHEST, FURTHEST)

_MOST_KNOWN_IDS = 16_384
_ENTRIES = {
    b"sfff": (re.compile(rb"((?:...[^\0]){0,32}+...\0)(.{12})", re.DOTALL), ">f4"),
    b"sddd": (re.compile(rb"((?:...[^\0]){0,32}+...\0)(.{24})", re.DOTALL), ">f8"),
    b"ifff": (re.compile(rb"(....)(.{12})", re.DOTALL), ">f4"),
    b"iddd": (re.compile(rb"(....)(.{24})", re.DOTALL), ">f8"),
}
"""By the OSC type tags of one entry: a pattern for its id and its place, and the type of its numbers."""


class Places:
    """Groups of id, x, y and z. `points` is [ids, 3]."""

    def __init__(self, ids: Sequence[str], points: Any) -> None:
        self.ids, self.points = ids, points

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
        points = np.array([group[1:] for group in groups], float).reshape(-1, 3)
        return Places([group[0] for group in groups], points)


class PlacesReader:
    """Reads the OSC messages whose ids have all come before, with no Python for each entry."""

    def __init__(self) -> None:
        self._ids: dict[bytes, dict[bytes, str]] = {tags: {} for tags in _ENTRIES}

    def read(self, data: bytes) -> Places | None:
        """`data` is a message from its type tags on. None if it needs reading in full."""
        with suppress(KeyError):
            tags, ids, numbers = _split(data)
            points = np.frombuffer(b"".join(numbers), _ENTRIES[tags][1]).reshape(-1, 3)
            if np.abs(points).max() <= FURTHEST:
                return Places(list(map(self._ids[tags].__getitem__, ids)), points.astype(float))
        return None

    def learn(self, data: bytes, places: Places) -> None:
        """`places` is what all of that message was read as in full."""
        with suppress(KeyError):
            tags, ids, _ = _split(data)
            if len(known := self._ids[tags]) >= _MOST_KNOWN_IDS:
                known.clear()
            known.update(zip(ids, places.ids, strict=True))


def _split(data: bytes) -> tuple[bytes, list[bytes], list[bytes]]:
    """The tags of an entry, the ids and the places. Raises KeyError unless all are whole and alike."""
    tags, end = data[1:5], data.find(0)
    count = end // 4
    if data[:end] == b"," + tags * count and count <= Repeated.most:
        pieces = _ENTRIES[tags][0].split(data[(end | 3) + 1 :])
        if len(pieces) == 3 * count + 1 and not any(pieces[::3]):
            return tags, pieces[1::3], pieces[2::3]
    raise KeyError(tags)
