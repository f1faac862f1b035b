"""Random streams whose sequence no Python or NumPy release can change."""

from collections.abc import Sequence
from hashlib import sha256
from typing import TypeVar

T = TypeVar("T")

_MASK = (1 << 64) - 1


def seed_of(name: str) -> int:
    return int.from_bytes(sha256(name.encode()).digest()[:8], "big")


class Stream:
    """SplitMix64, seeded by a name. Melodies and journals depend on every bit of it."""

    def __init__(self, name: str) -> None:
        self._state = seed_of(name)

    def unit(self) -> float:
        """From 0 up to but not including 1."""
        self._state = z = (self._state + 0x9E3779B97F4A7C15) & _MASK
        z = ((z ^ (z >> 30)) * 0xBF58476D1CE4E5B9) & _MASK
        z = ((z ^ (z >> 27)) * 0x94D049BB133111EB) & _MASK
        return ((z ^ (z >> 31)) >> 11) / (1 << 53)

    def chance(self, probability: float) -> bool:
        return self.unit() < probability

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.unit()

    def whole(self, low: int, high: int) -> int:
        """Both ends included."""
        return low + int(self.unit() * (high - low + 1))

    def pick(self, choices: Sequence[T]) -> T:
        return choices[self.whole(0, len(choices) - 1)]
