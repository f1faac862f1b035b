"""Applies a project's YAML files as they are saved."""

import asyncio
import logging
from pathlib import Path

from watchfiles import awatch

from beatwell import DEFAULTS
from beatwell.errors import Refusal
from beatwell.project.loading import FOLDERS, is_project_file, load_project
from beatwell.service.desk import Desk

_QUIET_MS = 40
"""An editor may save in several writes."""

_log = logging.getLogger(__name__)


async def follow_edits(desk: Desk, folder: Path | None, stop: asyncio.Event) -> None:
    watched = [*(DEFAULTS / part for part in FOLDERS), *([folder] if folder else [])]
    changes = awatch(
        *watched,
        watch_filter=lambda _, path: is_project_file(Path(path)) or Path(path).name in FOLDERS,
        step=_QUIET_MS,
        debounce=5 * _QUIET_MS,
        stop_event=stop,
        ignore_permission_denied=True,
    )
    try:
        async for _ in changes:
            await _reload(desk, folder)
    except OSError as error:
        _log.warning(
            "saved edits will not take effect until a restart, as files cannot be watched: %s", error
        )


async def _reload(desk: Desk, folder: Path | None) -> None:
    try:
        desk.reload(await asyncio.to_thread(load_project, folder))
    except Refusal as refusal:
        desk.project_error = str(refusal)
        desk.outbox.complain(f"the edit was not applied, and the old sound stays: {refusal}")
