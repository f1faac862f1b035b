"""What the transport has just played, and what it is about to, for judging presses against its notes.

Time here is *played time*: frames, less those for which the music was paused. So a note just before a pause
and a press just after it are close together, as they were for the player.
"""

import math
from collections import deque
from dataclasses import dataclass, replace

from beatwell.engine.transport import Transport
from beatwell.music.score import Score
from beatwell.time.frames import FrameClock
from beatwell.time.playhead import MEMORY_SECONDS, State, TimelineSegment


@dataclass(slots=True)
class Span:
    """The music from one change to the next. Each note that is heard lies in exactly one."""

    segment: TimelineSegment
    score: Score
    starts: int
    """How many tracks had been started."""
    first_frame: int
    paused_frames: int
    """Of all the pauses before it."""
    end_frame: float

    @property
    def begins(self) -> int:
        return self.first_frame - self.paused_frames

    @property
    def ends(self) -> float:
        return self.begins if self.segment.state == State.PAUSED else self.end_frame - self.paused_frames

    def time_of(self, tick: float) -> float:
        return self.segment.timeline.exact_frame_at(tick) - self.paused_frames

    def tick_from(self, time: float) -> float:
        """The first of its ticks that falls on or after a time, or else the tick on which it ends."""
        segment = self.segment
        if (frame := min(max(time + self.paused_frames, self.first_frame), self.end_frame)) == math.inf:
            return math.inf
        if segment.boundary_tick is not None and frame >= segment.boundary_frame:
            return segment.boundary_tick
        return segment.timeline.tick_from(math.ceil(frame))


class PlayedMusic:
    def __init__(self, clock: FrameClock, transport: Transport) -> None:
        self._clock, self._transport = clock, transport
        self._spans = deque([Span(transport.segment, transport.score, 0, clock.frame, 0, math.inf)])
        self.latest = self._spans[0]
        """The last span that had a track, so that a song's score can be read after its end."""
        transport.listeners.insert(0, self._follow)

    def time_at(self, frame: float, early_frames: float = 0) -> float | None:
        """None during a pause, unless that ends within `early_frames`."""
        span = self._span_at(frame)
        if span.segment.state != State.PAUSED:
            return frame - span.paused_frames
        return span.begins - (span.end_frame - frame) if span.end_frame - frame <= early_frames else None

    def time_reached(self, frame: float) -> float:
        """As `time_at`, but it stands still during a pause."""
        span = self._span_at(frame)
        return span.begins if span.segment.state == State.PAUSED else frame - span.paused_frames

    def between(self, first: float, last: float) -> list[Span]:
        """Those that play between two times, in order. A pause is taken to end, and a loop to go round."""
        spans = []
        for span in reversed(self._spans):
            if span.ends < first:
                break
            spans.append(span)
        spans.reverse()
        span = self._spans[-1]
        if span.segment.state == State.PAUSED:
            segment = replace(span.segment, state=State.PLAYING)
            frame = segment.timeline.origin_frame
            span = Span(segment, span.score, span.starts, frame, frame - span.begins, segment.boundary_frame)
            spans.append(span)
        while span.segment.is_playing and (loop := span.segment.loop) and span.ends <= last:
            segment, score = span.segment.after_boundary(), span.score.after_loop(loop)
            frames = segment.timeline.origin_frame, span.paused_frames, segment.boundary_frame
            spans.append(span := Span(segment, score, span.starts, *frames))
        return [span for span in spans if span.segment.is_playing and span.begins <= last]

    def _span_at(self, frame: float) -> Span:
        return next((span for span in reversed(self._spans) if span.first_frame <= frame), self._spans[0])

    def _follow(self, change: str) -> None:
        spans, frame = self._spans, self._clock.frame
        last, segment, score = spans[-1], self._transport.segment, self._transport.score
        if segment is last.segment and score is last.score:
            return
        if last.segment.state == segment.state == State.PAUSED:
            frame = last.first_frame  # a pause is one span, however much is changed during it
        last.end_frame = min(last.end_frame, frame)
        paused_frames = frame - last.begins if last.segment.state == State.PAUSED else last.paused_frames
        if last.first_frame == frame:
            spans.pop()
        starts = last.starts + (change == "start")
        spans.append(span := Span(segment, score, starts, frame, paused_frames, segment.boundary_frame))
        if score.track:
            self.latest = span
        while spans[0].ends < span.begins - self._clock.frames(MEMORY_SECONDS):
            spans.popleft()
