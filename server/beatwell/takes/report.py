"""The figures of a render: what `render` prints, and what `--report` writes for tests in any language."""

import math
from typing import Any

import numpy as np

from beatwell.engine.audibility import Audibility, Presence
from beatwell.engine.engine import Engine
from beatwell.loudness import MixMeter, rounded
from beatwell.renderer.samples import Samples
from beatwell.takes.coverage import catalogue_of, unplayed

_DIGITS = 2
_PIECE_FRAMES = 1 << 16
"""The meter is twice as quick on these as on the engine's own."""


class Report:
    """It measures the first pair of channels. With `is_whole` the engine must have stems."""

    def __init__(self, engine: Engine, is_whole: bool) -> None:
        self._engine, conductor = engine, engine.conductor
        self._rate, self._frame = conductor.clock.sample_rate, 0
        self._output = MixMeter(self._rate)
        self._buses = {bus: MixMeter(self._rate) for bus in engine.taps if is_whole}
        self._played: set[tuple[str, str]] = set()
        self._left_out: dict[tuple[str, str], dict[str, Any]] = {}
        self._unmeasured: list[tuple[Samples, Samples]] = []
        self._measured_frames = 0
        self._audibility = Audibility(conductor, self._note_heard) if is_whole else None
        if is_whole:
            conductor.events.on_use = self._note_use

    def add_audio(self, audio: Samples) -> None:
        self._unmeasured.append((audio, self._engine.reductions(self._frame, len(audio))))
        self._frame += len(audio)
        if self._frame - self._measured_frames >= _PIECE_FRAMES:
            self._measure()

    def finish(self) -> None:
        """Call it before asking for the figures."""
        self._measure()
        if self._audibility:
            self._audibility.end_window()

    def summary(self) -> str:
        lufs, peak_db, limited_db = self._output.figures().values()
        if peak_db == -math.inf:
            return "silence"
        loudness = f"{lufs:.1f} LUFS" if lufs > -math.inf else "under -70 LUFS"
        return f"{loudness}, true peak {peak_db:.1f} dB" + f", limited by {limited_db:.1f} dB" * bool(
            limited_db
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "seconds": self._frame / self._rate,
            **rounded(self._output.figures(), _DIGITS),
            "buses": {bus: rounded(meter.figures(), _DIGITS) for bus, meter in self._buses.items()},
            "left_out": list(self._left_out.values()),
            "unplayed": unplayed(catalogue_of(self._engine.conductor.project), self._played),
        }

    def _measure(self) -> None:
        pieces, self._unmeasured, self._measured_frames = self._unmeasured, [], self._frame
        if not pieces:
            return
        reductions, channels = (
            np.concatenate([each for _, each in pieces]),
            self._engine.conductor.faders.channels,
        )
        for pair, meter in [(0, self._output), *enumerate(self._buses.values(), channels // 2)]:
            frames = np.concatenate([audio.view(np.uint64)[:, pair] for audio, _ in pieces])
            meter.add(frames.view(np.float32).reshape(-1, 2), reductions)

    def _note_heard(self, _frame: int, present: set[Presence]) -> None:
        self._played.update((each.kind, each.name) for each in present if each.reason is None)

    def _note_use(self, section: str, name: str, reason: str | None) -> None:
        if reason is None:
            self._played.add((section, name))
            return
        seconds = round(self._engine.conductor.clock.frame / self._rate, 6)
        first = {"name": name, "reason": reason, "times": 0, "first_seconds": seconds}
        self._left_out.setdefault((name, reason), first)["times"] += 1
