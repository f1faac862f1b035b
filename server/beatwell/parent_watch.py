"""Ties a process to whoever holds the other end of its standard input."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress


def on_end_of_input(callback: Callable[[], object], on_input: Callable[[], object] = lambda: None) -> None:
    """Calls back, on a thread of its own, once standard input has closed.

    The input is moved to a private descriptor first. On Windows, a DLL that is being loaded looks at the
    standard input, and would wait for ever behind a read of it.
    """
    lifeline = os.dup(0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def watch() -> None:
        with suppress(OSError):
            while os.read(lifeline, 4096):
                on_input()
        callback()

    threading.Thread(target=watch, name="lifeline", daemon=True).start()
