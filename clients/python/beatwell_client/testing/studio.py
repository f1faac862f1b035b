"""A stepped server that records, kept from one test to the next."""

import json
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import soundfile

from ..process import ServerProcess
from ..remote import Remote
from .replay import Replay
from .take import Audio

BLOCK_FRAMES = 256
MOST_FRAMES = 64_000_000  # half a gigabyte of recording, after which a new server starts a new file
TIMEOUT_SECONDS = 30


class Settings(NamedTuple):
    project: Path | None = None
    seed: int = 0
    sample_rate: int = 48000


class Studio:
    def __init__(self, settings: Settings) -> None:
        self.sample_rate = settings.sample_rate
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="beatwell-")))
            self._recording, log = folder / "audio.wav", folder / "events.jsonl"
            journal = folder / "journal.cues"
            self.replay = Replay(journal, settings.project, settings.sample_rate)
            self.server = stack.enter_context(
                ServerProcess(
                    *("--output", "stepped", "--no-http", "--record", self._recording, "--events", log),
                    "--defer-record",
                    *("--journal", journal, "--seed", settings.seed, "--sample-rate", settings.sample_rate),
                    *(("--project", settings.project) if settings.project else ()),
                )
            )
            self._remote = stack.enter_context(Remote(self.server.port, timeout_seconds=TIMEOUT_SECONDS))
            self._log = stack.enter_context(log.open(encoding="utf-8"))
            self.close = stack.pop_all().close

    @property
    def usable(self) -> bool:
        return self.server.running and self._recording.stat().st_size < MOST_FRAMES * 8

    def clear(self) -> int:
        """Makes it sound as a new server would, and gives the frame that it is on."""
        frame: int = self._remote.status()["frame"]
        to_next_block = BLOCK_FRAMES - frame % BLOCK_FRAMES
        self._remote.stop()  # or the reset would log a stop on the next test's first frame
        self._remote.step(to_next_block / self.sample_rate)
        self._remote.set_latency(0)
        self._remote.reset()
        self._remote.step(0)
        self.new_entries()
        return frame + to_next_block

    def new_entries(self) -> list[dict[str, Any]]:
        """The lines of the event log that were written since the last call."""
        return [json.loads(line) for line in self._log.readlines()]

    def onset_names(self) -> list[str]:
        names = self._remote.names
        return [
            *names("sounds"),
            *(names("terrains") if "terrain" in self._remote.status() else ()),
            *names("parts"),
            *(section for track in names("tracks") for section in self._remote.track_map(track).sections),
        ]

    def buses(self) -> dict[str, str]:
        """Each, with the one that it joins."""
        buses: dict[str, str] = self._remote.status()["buses"]
        return buses

    def read(self, start_frame: int, end_frame: int) -> Audio:
        if self.server.running:
            self._remote.step(0)  # brings the recording up to date
        audio: Audio = soundfile.read(self._recording, start=start_frame, stop=end_frame, dtype="float32")[0]
        return audio
