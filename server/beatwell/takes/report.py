"""The figures of a render: what `render` prints, and what `--report` writes for tests in any language."""

import math
from typing import Any

from beatwell.engine.audibility import Audibility, Presence
from beatwell.engine.engine import Engine
from beatwell.loudness import MixMeter, rounded
from beatwell.renderer.samples import Samples
from beatwell.takes.coverage import catalogue_of, unplayed

_DIGITS = 2


class Report:
    """It measures the first pair of channels. With `is_whole` the engine must have stems."""

    def __init__(self, engine: Engine, is_whole: bool) -> None:
        self._engine, conductor = engine, engine.conductor
        self._rate, self._frame = conductor.clock.sample_rate, 0
        self._output = MixMeter(self._rate)
        self._buses = {bus: MixMeter(self._rate) for bus in engine.taps if is_whole}
        self._played: set[tuple[str, str]] = set()
        self._left_out: dict[tuple[str, str], dict[str, Any]] = {}
        if is_whole:
            Audibility(conductor, self._note_heard)
            conductor.events.on_use = self._note_use

    def add_audio(self, audio: Samples) -> None:
        reductions, first = (
            self._engine.reductions(self._frame, len(audio)),
            self._engine.conductor.faders.channels,
        )
        self._frame += len(audio)
        self._output.add(audio[:, :2], reductions)
        for index, meter in enumerate(self._buses.values()):
            meter.add(audio[:, first + 2 * index : first + 2 * index + 2], reductions)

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

    def _note_heard(self, _frame: int, present: set[Presence]) -> None:
        self._played.update((each.kind, each.name) for each in present if each.reason is None)

    def _note_use(self, section: str, name: str, reason: str | None) -> None:
        if reason is None:
            self._played.add((section, name))
            return
        seconds = round(self._engine.conductor.clock.frame / self._rate, 6)
        first = {"name": name, "reason": reason, "times": 0, "first_seconds": seconds}
        self._left_out.setdefault((name, reason), first)["times"] += 1
