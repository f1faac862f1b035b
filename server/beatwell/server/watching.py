"""Notices changes in folders, and goes on doing so whatever happens to them."""

import asyncio
import logging
import os
from collections.abc import Callable, Iterable
from contextlib import aclosing, suppress

from watchfiles import Change, awatch

_QUIET_MS = 40
"""An editor may save in several writes."""
_LOOK_MS = 400
_POLL_SECONDS = 2.0
_MOST_FAILURES = 3

_log = logging.getLogger(__name__)

Identities = dict[str, tuple[int, int] | None]


async def watch(
    folders: Callable[[], Iterable[str]],
    recursive: bool,
    matters: Callable[[Change, str], bool],
    changed: asyncio.Event,
    stop: asyncio.Event,
) -> None:
    """Sets `changed` after each change that matters, and whenever one may have been missed."""
    missed, failures = False, 0
    while not stop.is_set():
        # A watch ends with its folder, so one that is moved or made anew needs another.
        identities = _identities(folders())
        if not (existing := [folder for folder, identity in identities.items() if identity]):
            if missed:
                changed.set()
            await _pause(stop, _LOOK_MS / 1000)
            missed = _identities(folders()) != identities
            continue
        batches = awatch(
            *existing,
            watch_filter=None,
            step=_QUIET_MS,
            debounce=5 * _QUIET_MS,
            stop_event=stop,
            rust_timeout=_LOOK_MS,
            yield_on_timeout=True,
            recursive=recursive,
            ignore_permission_denied=True,
        )
        try:
            async with aclosing(batches):
                async for changes in batches:
                    failures = 0
                    if missed or any(matters(*change) for change in changes):
                        changed.set()
                    if missed := _identities(folders()) != identities:
                        break
        except Exception as error:  # such as a name that is not UTF-8, which comes in an ExceptionGroup
            missed, failures = True, failures + 1
            changed.set()
            if failures == _MOST_FAILURES:
                _log.warning("files cannot be watched, so they are read every %g s: %s", _POLL_SECONDS, error)
            if failures >= _MOST_FAILURES:
                await _pause(stop, _POLL_SECONDS)


def _identities(folders: Iterable[str]) -> Identities:
    """A new folder may be given the inode of the old one, but not its time."""
    identities: Identities = dict.fromkeys(folders)
    for folder in identities:
        with suppress(OSError):
            identities[folder] = (stat := os.stat(folder)).st_ino, stat.st_ctime_ns
    return identities


async def _pause(stop: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(stop.wait(), seconds)
