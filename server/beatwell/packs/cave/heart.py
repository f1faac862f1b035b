"""The player's heartbeat."""

from functools import partial

from beatwell.packs.cave.hunters import Threat
from beatwell.packs.cave.run import Run


class Heart:
    def __init__(self, run: Run) -> None:
        self.run = run
        self._fear: float | None = None
        """0 with the nearest hunter at `reach_tiles`, 1 at no distance, and None while the heart rests."""
        self._last_beat: int | None = None

    def sounds(self) -> tuple[str, ...]:
        rules = self.run.project.cave.heartbeat
        return rules.first, rules.second, rules.gasp

    def follow(self, threat: Threat) -> None:
        reach = self.run.project.cave.heartbeat.reach_tiles
        fear = 1 - threat.nearest_tiles / reach if threat.alert and threat.nearest_tiles <= reach else None
        if fear != self._fear:
            self._fear = fear
            self._schedule_beat()

    def _between(self, span: tuple[float, float]) -> float:
        return span[0] + (span[1] - span[0]) * (self._fear or 0.0)

    def _period_seconds(self) -> float:
        return 60 / self._between(self.run.project.cave.heartbeat.bpm)

    def _schedule_beat(self) -> None:
        run = self.run
        if self._fear is None:
            run.cancel("heart")
        else:
            due = run.now if self._last_beat is None else self._last_beat + run.frames(self._period_seconds())
            run.set("heart", due, self._beat)

    def _beat(self) -> None:
        run, rules = self.run, self.run.project.cave.heartbeat
        gain = self._between(rules.gain)
        run.play(rules.first, gain)
        second = run.now + run.frames(rules.second_share * self._period_seconds())
        run.set("heart-second", second, partial(self._second, gain))
        if (self._fear or 0.0) > 0.5 and run.stream("gasps").chance(rules.gasp_chance):
            run.play(rules.gasp, gain)
        self._last_beat = run.now
        self._schedule_beat()

    def _second(self, gain: float) -> None:
        self.run.play(self.run.project.cave.heartbeat.second, gain)
