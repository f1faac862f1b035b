"""The beat at the listener's ear, which lags behind the beat being scheduled."""

import math
from collections import deque
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from beatwell.time.form import Loop
from beatwell.time.tempo import TempoMap
from beatwell.time.ticks import TICKS_PER_BEAT
from beatwell.time.timeline import Timeline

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


@dataclass(frozen=True)
class TimelineSegment:
    """The transport from one change to the next.

    A leg may end by itself, at its *turn*: the end of a loop, or of a track that stops there.
    """

    timeline: Timeline
    state: State
    run: int
    turn_tick: int | None = None
    loop: Loop | None = None
    """Given if the turn is the end of this loop."""
    came_round: Loop | None = None
    """Given if its run began at a turn of this loop."""
    unnudged_speed: float | None = None
    """Given while a nudge bends the timeline's speed."""

    @cached_property
    def turn_frame(self) -> float:
        if self.turn_tick is None or self.state != State.PLAYING:
            return math.inf
        return self.timeline.frame_at(self.turn_tick)

    def after_turn(self) -> "TimelineSegment":
        assert self.turn_tick is not None
        if self.loop is None:
            return TimelineSegment(self.timeline.jumped(self.turn_tick, 0), State.STOPPED, self.run + 1)
        timeline = self.timeline.jumped(self.loop.end, self.loop.start)
        return replace(self, timeline=timeline, run=self.run + 1, came_round=self.loop)

    def position_at(self, frame: float) -> float:
        """In ticks."""
        return self.timeline.position_at(frame) if self.state == State.PLAYING else self.timeline.origin_tick

    def reading_of(self, tick: float) -> Reading:
        bpm = 0.0 if self.state == State.STOPPED else self.timeline.bpm_at(tick)
        return Reading(tick / TICKS_PER_BEAT, bpm, self.state, self.run)


class Playhead:
    """The recent legs since the last start, seek or stop. Before the first, its beat is extended backwards.

    So those three show at once, and every other change when it is heard.
    """

    def __init__(self, sample_rate: int) -> None:
        self._memory_frames = MEMORY_SECONDS * sample_rate
        self._legs = deque(
            [TimelineSegment(Timeline(TempoMap.of({0: 120}), 1.0, sample_rate, 0.0, 0, 0), State.STOPPED, 0)]
        )
        self._floor_frame = -math.inf
        self._polled = Reading(0.0, 0.0, State.STOPPED, -1)

    @property
    def leg(self) -> TimelineSegment:
        return self._legs[-1]

    def leg_before(self, frame: int) -> TimelineSegment:
        """The latest leg of this run that was not itself begun by a change on that frame."""
        legs = self._legs
        is_new = len(legs) > 1 and legs[-1].timeline.origin_frame == frame and legs[-2].run == legs[-1].run
        return legs[-2] if is_new else legs[-1]

    def jump(self, leg: TimelineSegment) -> None:
        self._legs = deque([leg])  # a copy of the playhead keeps the old ones
        self._floor_frame = -math.inf
        self._polled = self._polled._replace(run=-1)

    def add(self, leg: TimelineSegment) -> None:
        legs, frame = self._legs, leg.timeline.origin_frame
        while legs and legs[-1].timeline.origin_frame >= frame:
            legs.pop()
        legs.append(leg)
        while len(legs) > 1 and legs[1].timeline.origin_frame < frame - self._memory_frames:
            legs.popleft()

    def leg_at(self, frame: float) -> TimelineSegment:
        for leg in reversed(self._legs):
            if leg.timeline.origin_frame <= frame:
                break
        while leg.turn_frame <= frame:  # a negative latency is ahead of the conductor
            leg = leg.after_turn()
        return leg

    def poll(self, heard_frame: float) -> Reading:
        """Holds still where the answer would go back on an earlier one of its run."""
        frame = self._floor_frame = max(self._floor_frame, heard_frame)
        leg = self.leg_at(frame)
        tick = leg.position_at(frame)
        reading = leg.reading_of(max(tick, leg.came_round.start) if leg.came_round else tick)
        if reading.run == self._polled.run and reading.beat < self._polled.beat:
            reading = reading._replace(beat=self._polled.beat)
        self._polled = reading
        return reading
