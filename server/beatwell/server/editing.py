"""Applies a project's YAML files as they are saved."""

import asyncio
import logging
from contextlib import aclosing, suppress
from pathlib import Path

from watchfiles import awatch

from beatwell import DEFAULTS
from beatwell.errors import Refusal
from beatwell.packs import load_project
from beatwell.project.loading import FOLDERS, is_project_file
from beatwell.server.dispatcher import Dispatcher

_QUIET_MS = 40
"""An editor may save in several writes."""
_LOOK_MS = 400

_log = logging.getLogger(__name__)


async def follow_edits(dispatcher: Dispatcher, folder: Path | None, stop: asyncio.Event) -> None:
    missed = False
    while not stop.is_set():
        # A watch ends with its folder, so one that is moved or made anew needs another.
        identity = _identity(folder)
        changes = awatch(
            *(DEFAULTS / part for part in FOLDERS),
            *([folder] if folder and identity else []),
            watch_filter=lambda _, path: is_project_file(Path(path)) or Path(path).name in FOLDERS,
            step=_QUIET_MS,
            debounce=5 * _QUIET_MS,
            stop_event=stop,
            rust_timeout=_LOOK_MS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        try:
            async with aclosing(changes):
                async for changed in changes:
                    if changed or missed:
                        await _reload(dispatcher, folder)
                    if missed := _identity(folder) != identity:
                        break
        except OSError as error:
            if _identity(folder) == identity:
                _log.warning("files cannot be watched, so saved edits need a restart: %s", error)
                return


def _identity(folder: Path | None) -> tuple[int, int] | None:
    """A new folder may be given the inode of the old one, but not its time."""
    with suppress(OSError):
        if folder:
            return (stat := folder.stat()).st_ino, stat.st_ctime_ns
    return None


async def _reload(dispatcher: Dispatcher, folder: Path | None) -> None:
    try:
        project = await asyncio.to_thread(load_project, folder)
    except Refusal as refusal:
        dispatcher.project_error = str(refusal)
        dispatcher.outbox.complain(f"the edit was not applied, and the old sound stays: {refusal}")
    else:
        if dispatcher.project_error or project != dispatcher.project:
            dispatcher.reload(project)
            _log.info("the edit was applied")
