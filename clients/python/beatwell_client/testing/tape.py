"""Reads what the fixture's server records. `beatwell/takes/tape.py` describes the files."""

import json
from math import inf, log10
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Audio = NDArray[np.float32]
Catalogue = dict[str, dict[str, list[str]]]


def peak_db(audio: Audio) -> float:
    peak = max(float(audio.max(initial=0)), -float(audio.min(initial=0)))
    return 20 * log10(peak) if peak else -inf


class Tape:
    """It is whole up to the server's last /step of 0."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._log = (folder / "log.jsonl").open("rb")
        self.close = self._log.close
        header = json.loads(self._log.readline())
        self.buses: list[str] = header["buses"]
        self.catalogue: Catalogue = header["catalogue"]
        """The project's own names, for coverage."""

    @property
    def size_bytes(self) -> int:
        """On disk, where the system tells that. Silence takes no room."""
        stats = [path.stat() for path in self._folder.iterdir()]
        return sum(512 * getattr(each, "st_blocks", each.st_size // 512) for each in stats)

    def new_entries(self) -> list[dict[str, Any]]:
        """The entries of the log that were written since the last call."""
        lines = [line for line in self._log if line.endswith(b"\n")]  # a killed server may cut its last
        return [entry for line in lines for entry in json.loads(line)]

    def audio(self, bus: str | None, start_frame: int, end_frame: int) -> Audio:
        """With no bus, the output."""
        pair = 1 + self.buses.index(bus) if bus else 0
        return self._read(f"pair-{pair}", 2 * start_frame, 2 * end_frame).reshape(-1, 2)

    def reductions(self, start_frame: int, end_frame: int) -> Audio:
        """For each frame, 1 less the limiter's gain."""
        return self._read("limiter", start_frame, end_frame)

    def _read(self, name: str, first: int, end: int) -> Audio:
        samples = np.zeros(end - first, np.float32)
        with (self._folder / name).open("rb") as file:
            file.seek(first * samples.itemsize)
            file.readinto(samples.data)
        return samples
