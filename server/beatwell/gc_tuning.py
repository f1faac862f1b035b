"""Python's collector of cycles, which by default walks the same live objects again and again."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


@contextmanager
def few_collections() -> Iterator[None]:
    """Collects less often. Only for work that has no deadline, since each collection then takes longer."""
    before = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*before)


def finish_start_up() -> None:
    """Keeps what exists out of later collections, so that they are short, and gives back freed memory."""
    gc.freeze()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
