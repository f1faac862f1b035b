"""Ties a process to the one that started it: by its standard input, or by that one's id."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

_WATCH_SECONDS = 0.2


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


def on_end_of_process(pid: int, callback: Callable[[], object]) -> None:
    """Calls back, on a thread of its own, once that process has ended, or at once if there is none."""

    def watch() -> None:
        with suppress(OSError):
            if sys.platform == "win32":
                import _winapi

                _winapi.WaitForSingleObject(
                    _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid), _winapi.INFINITE
                )
            else:
                # A process that has ended answers signals until it is waited for, but gives up its children.
                is_parent = os.getppid() == pid
                while not is_parent or os.getppid() == pid:
                    with suppress(PermissionError):
                        os.kill(pid, 0)
                    time.sleep(_WATCH_SECONDS)
        callback()

    threading.Thread(target=watch, name="parent", daemon=True).start()
