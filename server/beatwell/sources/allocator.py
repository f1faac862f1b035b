"""Hands out stretches of the memory that clips live in."""

from bisect import bisect


class Allocator:
    """First fit, with free neighbours joined. Addresses and sizes count samples."""

    def __init__(self, start: int, end: int) -> None:
        self._free = [(start, end)]

    def take(self, size: int) -> int | None:
        for index, (start, end) in enumerate(self._free):
            if end - start >= size:
                self._free[index : index + 1] = [(start + size, end)] if end - start > size else []
                return start
        return None

    def give_back(self, start: int, size: int) -> None:
        end = start + size
        first = last = bisect(self._free, (start, end))
        if first and self._free[first - 1][1] == start:
            first -= 1
            start = self._free[first][0]
        if last < len(self._free) and self._free[last][0] == end:
            end = self._free[last][1]
            last += 1
        self._free[first:last] = [(start, end)]
