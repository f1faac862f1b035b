"""The core knows only numbers. A name keeps its number through every edit, so what sounds keeps its place."""

import threading
from itertools import islice

from beatwell.errors import Refusal


class Numbering(dict[str, int]):
    """Looking a name up gives it a number. Any thread may do so."""

    def __init__(self, noun: str, most: int) -> None:
        self._noun = noun
        self._most = most
        self._idle: dict[str, int] = {}
        """Names that have not been looked up since the last edit, the least recently used first."""
        self._free: list[int] = []
        self._lock = threading.Lock()

    def __missing__(self, name: str) -> int:
        with self._lock:
            if name in self._idle:
                return self.setdefault(name, self._idle.pop(name))
            if name not in self:
                if (count := len(self) + len(self._idle)) >= self._most:
                    raise Refusal(f"this server has used all its {self._most:,} {self._noun}; restart it")
                self[name] = self._free.pop() if self._free else count
            return self[name]

    def recycle(self) -> dict[str, int]:
        """Call it after each edit. Returns the least recently used names, whose numbers are free again.

        It keeps a quarter of the numbers free, which is more than the largest project needs.
        """
        with self._lock:
            excess = max(0, len(self) + len(self._idle) - self._most * 3 // 4)
            freed = {name: self._idle.pop(name) for name in list(islice(self._idle, excess))}
            self._free += freed.values()
            self._idle |= self
            self.clear()
        return freed
