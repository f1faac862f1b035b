"""All that a stepped server records for the pytest fixture, which reads it in `testing/tape.py`.

The folder has a file of raw float32 for the output and for each bus, and one for the limiter. Silence is
not written, so each has holes, and may end early. `log.jsonl` has the project's names on its first line.
Each later line is a list of entries: those of the event log, and these:

    {"frame", "kind": "present", "began": [...], "ended": [...]}    each item is a `Presence`
    {"frame", "kind": "use", "section", "name", "reason"}           an action ran, or a sound was left out
"""

import json
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from beatwell.engine.audibility import Audibility, Presence
from beatwell.engine.engine import Engine
from beatwell.engine.events import Event
from beatwell.renderer.samples import Samples
from beatwell.takes.coverage import catalogue_of
from beatwell.takes.drafts import open_output

_MOST_HELD_ENTRIES = 1000


class Tape:
    """The engine must have two channels, and stems. `add_audio` may be called on the engine's own thread."""

    def __init__(self, folder: Path, engine: Engine, step_end: Callable[[], float]) -> None:
        self._engine, conductor = engine, engine.conductor
        with ExitStack() as stack:
            names = ["log.jsonl", "limiter", *(f"pair-{number}" for number in range(1 + len(engine.taps)))]
            self._log, self._limiter, *self._pairs = (
                stack.enter_context(open_output(folder / name)) for name in names
            )
            self.close = stack.pop_all().close
        self._frame = self._drafted_to = 0
        self._ends: dict[BinaryIO, int] = {}
        self._present: set[Presence] = set()
        self._entries: list[dict[str, Any]] = []
        self._write_line({"buses": engine.taps, "catalogue": catalogue_of(conductor.project)})
        Audibility(conductor, self._note_change, step_end)
        conductor.events.on_use = self._note_use

    def add_event(self, event: Event) -> None:
        self._note(event.as_json())

    def add_audio(self, audio: Samples) -> None:
        self._write(audio)
        self._frame += len(audio)

    def bring_up_to_date(self) -> None:
        """The last frames are a preview, which later audio replaces."""
        if self._drafted_to < (frame := self._engine.conductor.clock.frame):
            self._write(self._engine.preview())
            self._drafted_to = frame
        self._write_entries()
        for file in (self._log, self._limiter, *self._pairs):
            file.flush()

    def _write(self, audio: Samples) -> None:
        if not len(audio):
            return
        pairs = audio.view(np.uint64).T.copy()  # a frame of one pair in each item
        for file, samples, sounds in zip(self._pairs, pairs, pairs.max(axis=1), strict=True):
            if sounds or self._frame < self._drafted_to:
                self._write_at(file, samples)
        if (reductions := self._engine.reductions(self._frame, len(audio))).any():
            self._write_at(self._limiter, reductions)

    def _write_at(self, file: BinaryIO, frames: NDArray[Any]) -> None:
        """From the present frame on. Each call into the system hands the GIL over, so it seldom seeks."""
        if self._ends.get(file, 0) != self._frame:
            file.seek(self._frame * frames.itemsize)
        file.write(frames.data)
        self._ends[file] = self._frame + len(frames)

    def _note_change(self, frame: int, present: set[Presence]) -> None:
        before, self._present = self._present, present
        began, ended = list(present - before), list(before - present)
        self._note({"frame": frame, "kind": "present", "began": began, "ended": ended})

    def _note_use(self, section: str, name: str, reason: str | None) -> None:
        frame = self._engine.conductor.clock.frame
        self._note({"frame": frame, "kind": "use", "section": section, "name": name, "reason": reason})

    def _note(self, entry: dict[str, Any]) -> None:
        self._entries.append(entry)
        if len(self._entries) >= _MOST_HELD_ENTRIES:
            self._write_entries()

    def _write_entries(self) -> None:
        self._write_line(self._entries)
        self._entries.clear()

    def _write_line(self, value: object) -> None:
        self._log.write(f"{json.dumps(value)}\n".encode())
