"""Reads a library's charts in the background, to answer a song list at once and to list the bad songs."""

import logging
import pickle
import threading
from collections import deque
from contextlib import closing

from beatwell.project.library import Library
from beatwell.project.note_table import Listing
from beatwell.worker import Worker, WorkerLost

_SONGS_IN_A_CALL = 16

_log = logging.getLogger(__name__)


class SongSurvey:
    """A worker process reads them, one after another, and ends when it is done. It decodes no audio."""

    def __init__(self) -> None:
        self.songs_to_read = 0
        self.new_problems: deque[str] = deque()
        self._library, self._worker = Library(), Worker()
        self._listings: dict[str, tuple[int, bytes]] = {}
        """They are pickled, which takes a quarter of the memory."""
        self._problems: dict[str, tuple[int, str]] = {}
        """Both are by name, with the stamp of the files that were read."""

    def follow(self, library: Library) -> None:
        """At the start, and after each edit. Only the songs that have changed are read again."""
        self.close()
        self._library, self._worker, self.songs_to_read = library, Worker(), len(library.folders)
        self._listings = {
            name: each for name, each in self._listings.copy().items() if name in library.folders
        }
        self._problems = {
            name: each for name, each in self._problems.copy().items() if name in library.folders
        }
        if library:
            threading.Thread(
                target=self._read, args=(library, self._worker), name="songs", daemon=True
            ).start()

    def listing(self, name: str) -> Listing | None:
        """None unless the song has been read as it is now, and can be played."""
        stamp, listing = self._listings.get(name, (0, None))
        return pickle.loads(listing) if listing and stamp == self._library.stamp(name) else None

    def problems(self) -> list[str]:
        return [problem for _, problem in self._problems.copy().values()]

    def close(self) -> None:
        self._library = Library()
        self._worker.close()

    def _read(self, library: Library, worker: Worker) -> None:
        names = list(library.folders)
        with closing(worker):
            for first in range(0, len(names), _SONGS_IN_A_CALL):
                some = names[first : first + _SONGS_IN_A_CALL]
                known = {n: each[0] for n in some if (each := self._listings.get(n) or self._problems.get(n))}
                try:
                    found = worker.call(library.only(some).survey, known)
                except (WorkerLost, RuntimeError) as error:
                    found = []
                    if library is self._library:
                        _log.warning("some songs were not checked, and are read when asked for: %s", error)
                if library is not self._library:
                    return
                for name, stamp, result in found:
                    self._note(name, stamp, result)
                self.songs_to_read -= len(some)

    def _note(self, name: str, stamp: int, result: Listing | str) -> None:
        if isinstance(result, str):
            self._listings.pop(name, None)
            self._problems[name] = stamp, result
            self.new_problems.append(result)
        else:
            self._problems.pop(name, None)
            self._listings[name] = stamp, pickle.dumps(result)
