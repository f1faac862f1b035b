"""The files that a server writes as it plays."""

import json
import queue
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from beatwell.engine.events import Event
from beatwell.errors import Refusal, escaped_path
from beatwell.renderer.samples import Samples
from beatwell.takes.cues import JournalHeader
from beatwell.takes.drafts import first_free, reserving
from beatwell.takes.wav import WavWriter

_BACKLOG = 8192
_CLOSE_SECONDS = 10


class TakeFiles(NamedTuple):
    record: Path | None = None
    events: Path | None = None
    journal: Path | None = None
    overwrite: bool = False
    bits: int = 32

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.record, self.events, self.journal) if path]

    def numbered(self) -> "TakeFiles":
        """The same files under names that are free, so that none is overwritten."""
        free = dict(zip(self.paths, first_free(self.paths), strict=True))
        record, events, journal = (path and free[path] for path in (self.record, self.events, self.journal))
        return self._replace(record=record, events=events, journal=journal, overwrite=False)

    def why_kept(self, _: Path) -> str | None:
        return None if self.overwrite else "already exists. Choose another name, or add --numbered or --force"


def event_line(event: Event) -> str:
    return json.dumps(event.as_json()) + "\n"


class Recorder:
    """Writes a take's files. One that fails is ended, with a line in `failures`, and the others go on.

    With `threaded`, a slow disk never holds up the caller.
    """

    def __init__(self, files: TakeFiles, header: JournalHeader, threaded: bool) -> None:
        self.failures: deque[str] = deque()
        self._files = files
        self._open: dict[Path, Any] = {}
        self._ended: set[Path] = set()
        for path in files.paths:  # another server may have made one while this one started
            if path.is_file() and (reason := files.why_kept(path)):
                raise Refusal(f"{escaped_path(path)} {reason}")
        with reserving(files.paths):
            if files.record:  # first, as only this one can still fail: it writes a header
                self._open[files.record] = WavWriter(
                    files.record, header.sample_rate, files.bits, channels=header.channels
                )
            for path in filter(None, (files.events, files.journal)):
                self._open[path] = path.open("w", buffering=1, encoding="utf-8")
        self._backlog: queue.Queue[tuple[Path, Any] | None] = queue.Queue(_BACKLOG)
        self._writer = threading.Thread(target=self._work, daemon=True) if threaded and self._open else None
        if self._writer:
            self._writer.start()
        self.note(header.line)

    def add_audio(self, audio: Samples) -> None:
        self._put(self._files.record, audio)

    def add_draft_audio(self, audio: Samples) -> None:
        """Writes frames that the next `add_audio` will overwrite. Not for a threaded recorder."""
        if path := self._files.record:
            self._put(path, audio)
            if path not in self._ended:
                self._open[path].take_back(len(audio))

    def add_event(self, event: Event) -> None:
        self._put(self._files.events, event_line(event))

    @property
    def has_journal(self) -> bool:
        return bool(self._files.journal)

    def note(self, line: Callable[[], str]) -> None:
        """Adds a line to the journal. With no journal, `line` is not called."""
        if self._files.journal:
            self._put(self._files.journal, line())

    def close(self) -> None:
        if self._writer:
            with suppress(queue.Full):
                self._backlog.put(None, timeout=_CLOSE_SECONDS)
            self._writer.join(_CLOSE_SECONDS)
        else:
            self._close_files()

    def _put(self, path: Path | None, data: Any) -> None:
        if path is None or path in self._ended:
            return
        if self._writer is None:
            self._write(path, data)
            return
        try:
            self._backlog.put_nowait((path, data))
        except queue.Full:
            self._end(path, "the disk cannot keep up")

    def _work(self) -> None:
        while item := self._backlog.get():
            self._write(*item)
        self._close_files()

    def _write(self, path: Path, data: Any) -> None:
        try:
            if path not in self._ended:
                self._open[path].write(data)
        except OSError as error:
            self._end(path, error.strerror)

    def _end(self, path: Path, why: str | None) -> None:
        self._ended.add(path)
        self.failures.append(f"{escaped_path(path.name)} was ended, and the sound goes on: {why}")

    def _close_files(self) -> None:
        for file in self._open.values():
            with suppress(OSError):  # only a file whose failure was reported has anything left to write
                file.close()
