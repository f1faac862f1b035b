"""Rows of floats that are read one at a time, or many at once as NumPy columns.

A formula that takes `xp` is written once for both, and gives the same result for both. `xp` is `np` for
columns, and `FLOATS` for one row, where NumPy's calls would cost more.
"""

import math
from collections.abc import Sequence
from struct import Struct
from types import SimpleNamespace
from typing import Any

import numpy as np

FEWEST_FOR_COLUMNS = 16

Values = Any
"""A float, or a column of them."""

FLOATS = SimpleNamespace(
    minimum=lambda a, b: a if a < b else b,
    maximum=lambda a, b: a if a > b else b,
    where=lambda test, a, b: a if test else b,
    count_nonzero=bool,
    sqrt=math.sqrt,
    # The C library rounds these otherwise than NumPy's vector code does.
    exp2=lambda power: float(np.exp2(power)),
    arccos=lambda cosine: float(np.arccos(cosine)),
)

_FIRST_ROWS = 64


class Table:
    """Row 0 is there from the start. It and each removed row hold the values of `blank`."""

    def __init__(self, blank: Sequence[float]) -> None:
        self._blank, self._free_rows = blank, list[int]()
        row = Struct(f"{len(blank)}d")
        self._size, self._pack, self._unpack = row.size, row.pack_into, row.unpack_from
        self._use(bytearray(_FIRST_ROWS * row.size))
        self._rows = 0
        self.add(blank)

    def __len__(self) -> int:
        return self._rows - len(self._free_rows)

    @property
    def array(self) -> Any:
        """[rows, columns], of all the rows that have ever been used."""
        return self._array[: self._rows]

    def add(self, values: Sequence[float]) -> int:
        if self._free_rows:
            row = self._free_rows.pop()
        else:
            row, self._rows = self._rows, self._rows + 1
            if row == len(self._array):
                self._use(self._bytes * 2)
        self._pack(self._bytes, row * self._size, *values)
        return row

    def remove(self, row: int) -> None:
        self.put(row, self._blank)
        self._free_rows.append(row)

    def get(self, row: int) -> tuple[float, ...]:
        return self._unpack(self._bytes, row * self._size)

    def put(self, row: int, values: Sequence[float]) -> None:
        self._pack(self._bytes, row * self._size, *values)

    def columns(self, rows: Any) -> Any:
        """A copy of those rows, as [columns, rows]."""
        return self._array.take(rows, 0).T.copy()

    def put_columns(self, rows: Any, columns: Any, first: int = 0) -> None:
        self._array[rows, first : first + len(columns)] = np.asarray(columns).T

    def _use(self, memory: bytearray) -> None:
        self._bytes, self._array = memory, np.frombuffer(memory).reshape(-1, len(self._blank))
