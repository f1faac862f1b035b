"""The score of a launched loop: one lap, repeated both ways from the tick on which it was launched."""

import math
from collections.abc import Iterator
from copy import copy

from beatwell.music.score import Note, Score, Stem
from beatwell.music.written import WrittenScore
from beatwell.project.model import Project
from beatwell.project.tracks import Track
from beatwell.time.form import Loop


class LoopScore(Score):
    track: Track

    def __init__(self, project: Project, name: str, origin_tick: float) -> None:
        self.name, self.entry, self.origin_tick = name, project.loops[name], origin_tick
        self.track = self.entry.track
        self.form, self._lap = self.track.song.form, WrittenScore(project, self.track)
        self.lap_ticks = self.form.end_tick
        if self.entry.file:
            self.stems = (Stem(name, self.entry.file, self.entry.gain, loops=True),)

    def notes(self, start: float, end: float) -> list[Note]:
        return [
            note._replace(tick=note.tick + first)
            for first in self._laps(start, end)
            for note in self._lap.notes(max(0, start - first), min(self.lap_ticks, end - first))
        ]

    def sustained(self, tick: float) -> list[Note]:
        first = self.lap_start(tick)
        return [note._replace(tick=note.tick + first) for note in self._lap.sustained(tick - first)]

    def lap_start(self, tick: float) -> float:
        return self.origin_tick + math.floor((tick - self.origin_tick) / self.lap_ticks) * self.lap_ticks

    def after_loop(self, loop: Loop) -> "LoopScore":
        """It plays on in time while the clock's beat jumps, so it may be longer than a track's loop."""
        score = copy(self)
        score.origin_tick += loop.start - loop.end
        return score

    def _laps(self, start: float, end: float) -> Iterator[float]:
        first = self.lap_start(start)
        while first < end:
            yield first
            first += self.lap_ticks
