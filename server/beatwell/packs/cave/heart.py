"""The player's heartbeat."""

from functools import partial

from beatwell.packs.cave.hunters import Threat
from beatwell.packs.cave.run import Run


class Heart:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._fear: float | None = None
        """0 with the nearest hunter at `reach_tiles`, 1 at no distance, and None while the heart rests."""
        self._last_beat: int | None = None

    def follow(self, threat: Threat) -> None:
        reach = self._run.project.cave.heartbeat.reach_tiles
        fear = 1 - threat.nearest_tiles / reach if threat.alert and threat.nearest_tiles <= reach else None
        if fear != self._fear:
            self._fear = fear
            self._schedule_beat()

    def _between(self, span: tuple[float, float]) -> float:
        return span[0] + (span[1] - span[0]) * (self._fear or 0.0)

    def _period_seconds(self) -> float:
        return 60 / self._between(self._run.project.cave.heartbeat.bpm)

    def _schedule_beat(self) -> None:
        run = self._run
        if self._fear is None:
            run.cancel("heart")
        else:
            due = run.now if self._last_beat is None else self._last_beat + run.frames(self._period_seconds())
            run.set("heart", due, self._beat)

    def _beat(self) -> None:
        run, rules = self._run, self._run.project.cave.heartbeat
        gain = self._between(rules.gain)
        run.play(rules.first, gain)
        second = run.now + run.frames(rules.second_share * self._period_seconds())
        run.set("heart-second", second, partial(self._second, gain))
        if (self._fear or 0.0) > 0.5 and run.stream("gasps").chance(rules.gasp_chance):
            run.play(rules.gasp, gain)
        self._last_beat = run.now
        self._schedule_beat()

    def _second(self, gain: float) -> None:
        self._run.play(self._run.project.cave.heartbeat.second, gain)
