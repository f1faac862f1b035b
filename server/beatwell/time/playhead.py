"""The beat at the listener's ear, which lags behind the beat being scheduled."""

import math
from collections import deque
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from beatwell.time.timeline import TICKS_PER_BEAT, Timeline

MEMORY_SECONDS = 6
"""Longer than the most device latency, /latency and age of a hit together."""


class State(IntEnum):
    STOPPED = 0
    PLAYING = 1
    PAUSED = 2


class Reading(NamedTuple):
    beat: float
    bpm: float
    state: State
    run: int


@dataclass(frozen=True, slots=True)
class Leg:
    """The transport from one change to the next."""

    timeline: Timeline
    bpm: float
    state: State
    run: int

    def reading_at(self, frame: float) -> Reading:
        ticks = self.timeline.position_at(frame) if self.state == State.PLAYING else self.timeline.origin_tick
        return Reading(ticks / TICKS_PER_BEAT, self.bpm, self.state, self.run)


class Playhead:
    """The recent legs of the present run. Before the first, its beat is extended backwards."""

    def __init__(self, sample_rate: int) -> None:
        self._memory_frames = MEMORY_SECONDS * sample_rate
        self._legs = deque([Leg(Timeline(0.0, 0, 1.0, 0), 0.0, State.STOPPED, 0)])
        self._floor_frame = self._floor_beat = -math.inf

    @property
    def leg(self) -> Leg:
        return self._legs[-1]

    def add(self, leg: Leg) -> None:
        legs, frame = self._legs, leg.timeline.origin_frame
        if leg.run != legs[-1].run:
            legs = self._legs = deque()  # a copy of the playhead keeps the old run's
            self._floor_frame = self._floor_beat = -math.inf
        elif legs[-1].timeline.origin_frame == frame:
            legs.pop()
        legs.append(leg)
        while len(legs) > 1 and legs[1].timeline.origin_frame < frame - self._memory_frames:
            legs.popleft()

    def at(self, frame: float) -> Reading:
        for leg in reversed(self._legs):
            if leg.timeline.origin_frame <= frame:
                break
        return leg.reading_at(frame)

    def poll(self, heard_frame: float) -> Reading:
        """Like `at`, but holds still where the answer would go back on an earlier one of this run."""
        self._floor_frame = max(self._floor_frame, heard_frame)
        reading = self.at(self._floor_frame)
        self._floor_beat = max(self._floor_beat, reading.beat)
        return reading._replace(beat=self._floor_beat)
