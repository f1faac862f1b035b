"""Lets processes that share a cache folder see which of its files are in use.

Windows needs no lock, as it refuses to remove a file that is open or mapped.
"""

import os
import sys
from contextlib import suppress
from typing import BinaryIO

if sys.platform != "win32":
    import fcntl


def mark_in_use(file: BinaryIO) -> None:
    """The mark lasts until the file is closed and unmapped, or its process ends."""
    if sys.platform != "win32":
        with suppress(OSError):  # some network disks have no locks
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)


def remove_unless_in_use(path: str) -> bool:
    """Says whether it removed the file."""
    try:
        if sys.platform != "win32":
            with open(path, "rb") as file:
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except OSError as error:
                    if isinstance(error, BlockingIOError):
                        raise
        os.remove(path)
    except OSError:
        return False
    return True
