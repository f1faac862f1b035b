"""Finds an entry by its id, or the one that was meant, as quickly among ten thousand names as among ten."""

from bisect import bisect_left
from collections.abc import Mapping
from functools import cached_property

from beatwell.errors import suggestion

_NEIGHBOURS = 16
_FEW = 100


class NameIndex:
    def __init__(self, ids: Mapping[str, int | None]) -> None:
        self._names = list(ids)
        self.by_id = {id: name for name, id in ids.items() if id is not None}
        self.by_dashes = {name.replace("_", "-"): name for name in ids if "_" in name}

    @cached_property
    def _sorted(self) -> tuple[list[str], list[str]]:
        return sorted(self._names), sorted(name[::-1] for name in self._names)

    def suggestion(self, wrong: str) -> str:
        """A typo leaves a name's start or its end intact, so only neighbours in those orders are tried."""
        near = self._names
        if len(near) > _FEW:
            forwards, backwards = self._sorted
            near = [*_around(wrong, forwards), *(name[::-1] for name in _around(wrong[::-1], backwards))]
        return suggestion(wrong, (name for name in near if name != wrong))


def _around(name: str, names: list[str]) -> list[str]:
    at = bisect_left(names, name)
    return names[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS]
