"""Entries of `sounds` such as "vo/*", which give defaults to each sound that they match."""

import fnmatch
import re
from bisect import bisect_left
from collections.abc import Container, Iterable, Iterator
from functools import reduce
from typing import Any

from beatwell.project.containers import KINDS
from beatwell.project.keys import Mistake, canonical

MAX_PATTERNS = 256

_WILDCARD = re.compile(r"[*?\[]")
_NOT_A_DEFAULT = ("id", "file", "layers", *KINDS, "cases", "otherwise", "gap_seconds", "radius")
_ONLY_FOR_A_SOURCE = ("loop",)
"""Defaults that pass containers by, since they would mean something else there."""
_ANY_SOURCE = {"layers": [{"tone": "sine", "seconds": "1"}]}


class Patterns:
    """Works on the plain YAML values of `sounds`. Where patterns overlap, the one written later wins."""

    def __init__(self, sounds: dict[str, Any], samples: Container[str]) -> None:
        """Takes the patterns out of `sounds`. A key that names one of the `samples` is no pattern."""
        keys = [key for key in sounds if ("*" in key or "?" in key) and canonical(key) not in samples]
        self.values: dict[str, Any] = {canonical(key): sounds.pop(key) for key in keys}

    def mistakes(self) -> Iterator[Mistake]:
        for pattern in list(self.values)[MAX_PATTERNS:][:1]:
            yield Mistake(("sounds", pattern), f"more than the limit of {MAX_PATTERNS} patterns")
        for pattern, values in self.values.items():
            if not isinstance(values, dict):
                yield Mistake(("sounds", pattern), "expected keys and values")
                continue
            for key in filter(values.__contains__, _NOT_A_DEFAULT):
                yield Mistake(
                    ("sounds", pattern, key), "should be left out, as a pattern only gives defaults"
                )

    def matches(self, names: Iterable[str], folders: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """For each name that any pattern matches: those patterns. A `*` matches across folders.

        The sound of a folder plays its files, so `vo/*` matches the folder `vo` too.
        """
        ordered = sorted([*names, *(f"{folder}/" for folder in folders)]) if self.values else []
        found: dict[str, tuple[str, ...]] = {}
        for pattern in self.values:
            start = _WILDCARD.split(pattern)[0]
            near = ordered[bisect_left(ordered, start) : bisect_left(ordered, start + "\U0010ffff")]
            matched = filter(re.compile(fnmatch.translate(pattern)).match, near)
            for name in {each.removesuffix("/") for each in matched}:
                found[name] = (*found.get(name, ()), pattern)
        return found

    def beneath(self, sound: Any, patterns: Iterable[str]) -> Any:
        """The sound's values, with the defaults of these patterns for the keys that it lacks."""
        defaults: dict[str, Any] = reduce(_merged, map(self.values.get, patterns), {})
        if isinstance(sound, dict) and not sound.keys().isdisjoint(KINDS):
            defaults = {key: value for key, value in defaults.items() if key not in _ONLY_FOR_A_SOURCE}
        return _merged(defaults, sound)

    def example(self, patterns: Iterable[str]) -> Any:
        """A sound that has only these patterns' keys, by which they are validated."""
        return self.beneath(_ANY_SOURCE, patterns)


def _merged(base: Any, top: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(top, dict)):
        return top
    return base | {key: _merged(base.get(key), value) for key, value in top.items()}
