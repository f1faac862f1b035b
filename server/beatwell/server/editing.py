"""Applies a project's files as they are saved."""

import asyncio
import logging
import os
from contextlib import closing
from pathlib import Path

from watchfiles import Change

from beatwell import DEFAULTS
from beatwell.errors import Refusal
from beatwell.packs import PACKS
from beatwell.project.files import Watched
from beatwell.project.folders import FOLDERS, is_project_file
from beatwell.server.checking import Checked, check_edit
from beatwell.server.server import Server
from beatwell.server.watching import watch
from beatwell.worker import Worker, WorkerLost

_log = logging.getLogger(__name__)


async def follow_edits(server: Server, folder: Path | None, stop: asyncio.Event) -> None:
    await _Editor(server, folder).follow(stop)


class _Editor:
    def __init__(self, server: Server, folder: Path | None) -> None:
        self._server = server
        self._folder = folder
        built_in = [DEFAULTS, *(pack.folder for pack in PACKS if pack.folder)]
        roots = [*(root / part for root in built_in for part in FOLDERS), *([folder] if folder else [])]
        self._own_roots = [os.path.abspath(root) for root in roots]
        self._changed = asyncio.Event()
        self._look_at(server.project.origin.watched)

    async def follow(self, stop: asyncio.Event) -> None:
        with closing(Worker()) as worker:
            checking = asyncio.create_task(self._check_each_change(worker))
            await asyncio.gather(
                watch(lambda: self._roots, True, self._matters, self._changed, stop),
                watch(lambda: self._elsewhere, False, self._matters, self._changed, stop),
                self._catch_up(),
            )
            checking.cancel()

    async def _catch_up(self) -> None:
        """With what was saved while the server started, before it began to watch."""
        if await asyncio.to_thread(self._watched.may_have_changed):
            self._changed.set()

    def _look_at(self, watched: Watched) -> None:
        self._roots = [*self._own_roots, *watched.trees]
        inside = tuple(os.path.join(os.path.realpath(root), "") for root in self._roots)
        self._watched = watched
        self._elsewhere = [folder for folder in watched.folders if not (folder + os.sep).startswith(inside)]
        """Folders that links, or paths with `..`, lead to."""

    def _matters(self, change: Change, path: str) -> bool:
        """Not a log or a recording that grows in the project's folder, nor an editor's hidden drafts."""
        folder, name = os.path.split(path)
        if name.startswith(".") and not os.path.isdir(path):
            return False
        folder = os.path.realpath(folder)
        if change == Change.modified:
            return os.path.join(folder, name) in self._watched.files or (
                folder in self._watched.folders and is_project_file(Path(name))
            )
        return folder in self._watched.folders

    async def _check_each_change(self, worker: Worker) -> None:
        while await self._changed.wait():
            self._changed.clear()
            digest = self._server.project.origin.digest
            try:
                checked = await asyncio.to_thread(worker.call, check_edit, self._folder, digest)
                if checked.project:
                    await asyncio.to_thread(self._server.conductor.faders.routing_for, checked.project)
                self._apply(checked)
            except (Refusal, WorkerLost) as error:
                self._refuse(str(error))
            except Exception:
                _log.exception("a fault in Beatwell while applying an edit")
                self._refuse("a fault in Beatwell; the server's log has the details")

    def _apply(self, checked: Checked) -> None:
        server = self._server
        if checked.error:
            self._look_at(checked.watched.joined(server.project.origin.watched))
            self._refuse(checked.error)
            return
        self._look_at(checked.watched)
        playing = checked.project and checked.project.tracks.get(server.conductor.transport.track_name or "")
        if playing and playing.song.problem:  # its file may be in the middle of an export
            self._refuse(playing.song.problem)
        elif checked.project or server.project_error:
            server.reload(checked.project or server.project)
            _log.info("the edit was applied")

    def _refuse(self, error: str) -> None:
        if error != self._server.project_error:
            self._server.project_error = error
            self._server.outbox.complain(f"the edit was not applied, and the old sound stays: {error}")
