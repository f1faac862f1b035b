"""The beat at the listener's ear, which lags behind the beat being scheduled."""

import math
from collections import deque
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from beatwell.time.form import Loop
from beatwell.time.tempo import TempoMap
from beatwell.time.ticks import TICKS_PER_BEAT, Now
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

    A segment may also end by itself, at its *boundary*: the end of a loop, or of a track that stops there.
    """

    timeline: Timeline
    state: State
    run: int
    boundary_tick: float | None = None
    loop: Loop | None = None
    """Given if the boundary is the end of this loop."""
    looped_from: Loop | None = None
    """Given if its run began at the boundary of this loop."""
    unnudged_speed: float | None = None
    """Given while a nudge bends the timeline's speed."""

    @property
    def is_playing(self) -> bool:
        return self.state == State.PLAYING

    def now(self, frame: int) -> Now:
        """Where it stands on a frame. While paused or stopped, that is its origin."""
        timeline = self.timeline
        frame = frame if self.is_playing else timeline.origin_frame
        tick = math.ceil(timeline.tick_from(frame))
        return Now(tick, timeline.frame_at(tick) == frame)

    @cached_property
    def boundary_frame(self) -> float:
        return self.frame_of(self.boundary_tick)

    def frame_of(self, tick: float | None) -> float:
        """Infinity for no tick, for one past the boundary, and unless it is playing."""
        if (
            tick is None
            or not self.is_playing
            or (self.boundary_tick is not None and tick > self.boundary_tick)
        ):
            return math.inf
        return self.timeline.frame_at(tick)

    def after_boundary(self) -> "TimelineSegment":
        assert self.boundary_tick is not None
        if self.loop is None:
            return TimelineSegment(self.timeline.jumped(self.boundary_tick, 0), State.STOPPED, self.run + 1)
        timeline = self.timeline.jumped(self.loop.end, self.loop.start)
        return replace(self, timeline=timeline, run=self.run + 1, looped_from=self.loop)

    def continued(self, frame: int, state: State, tempo: TempoMap, speed: float) -> "TimelineSegment":
        """Goes on from that frame, where this one has got to, in another state or at another tempo."""
        reached = frame if self.is_playing else self.timeline.origin_frame
        return replace(self, timeline=self.timeline.continued(reached, frame, tempo, speed), state=state)

    def position_at(self, frame: float) -> float:
        """In ticks."""
        return self.timeline.position_at(frame) if self.is_playing else self.timeline.origin_tick

    def reading_of(self, tick: float) -> Reading:
        """During a stop the beat is the stop's own, and it plays at a tempo of 0."""
        stop_tick = self.timeline.tempo.stop_at(tick)
        stands_still = self.state == State.STOPPED or (self.is_playing and stop_tick is not None)
        bpm = 0.0 if stands_still else self.timeline.bpm_at(tick)
        return Reading((tick if stop_tick is None else stop_tick) / TICKS_PER_BEAT, bpm, self.state, self.run)


class Playhead:
    """The recent segments since the last start, seek or stop.

    The first segment's beat is extended backwards, so a start, seek or stop shows in polls at once. Every
    other change shows when it is heard.
    """

    def __init__(self, sample_rate: int) -> None:
        self._memory_frames = MEMORY_SECONDS * sample_rate
        self._segments = deque(
            [TimelineSegment(Timeline(TempoMap.of({0: 120}), 1.0, sample_rate, 0.0, 0, 0), State.STOPPED, 0)]
        )
        self._floor_frame = -math.inf
        self._polled = Reading(0.0, 0.0, State.STOPPED, -1)

    @property
    def segment(self) -> TimelineSegment:
        return self._segments[-1]

    def segment_before(self, frame: int) -> TimelineSegment:
        """The latest segment of this run that was not itself begun by a change on that frame."""
        segments = self._segments
        is_new = (
            len(segments) > 1
            and segments[-1].timeline.origin_frame == frame
            and segments[-2].run == segments[-1].run
        )
        return segments[-2] if is_new else segments[-1]

    def jump(self, segment: TimelineSegment) -> None:
        self._segments = deque([segment])  # a copy of the playhead keeps the old ones
        self._floor_frame = -math.inf
        self._polled = self._polled._replace(run=-1)

    def add(self, segment: TimelineSegment) -> None:
        segments, frame = self._segments, segment.timeline.origin_frame
        while segments and segments[-1].timeline.origin_frame >= frame:
            segments.pop()
        segments.append(segment)
        while len(segments) > 1 and segments[1].timeline.origin_frame < frame - self._memory_frames:
            segments.popleft()

    def segment_at(self, frame: float) -> TimelineSegment:
        for segment in reversed(self._segments):
            if segment.timeline.origin_frame <= frame:
                break
        while segment.boundary_frame <= frame:  # a negative latency is ahead of the conductor
            segment = segment.after_boundary()
        return segment

    def poll(self, heard_frame: float) -> Reading:
        """Within a run, the beat stands still where it would otherwise go back on an earlier answer."""
        frame = self._floor_frame = max(self._floor_frame, heard_frame)
        segment = self.segment_at(frame)
        tick = segment.position_at(frame)
        reading = segment.reading_of(max(tick, segment.looped_from.start) if segment.looped_from else tick)
        if reading.run == self._polled.run and reading.beat < self._polled.beat:
            reading = reading._replace(beat=self._polled.beat)
        self._polled = reading
        return reading
