"""Judges a press against the music that was being heard, which a start, seek or stop may since have ended."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from beatwell.errors import Refusal
from beatwell.music.judgement import Targets
from beatwell.music.score import Score
from beatwell.time.playhead import Playhead, TimelineSegment

_LATE_SECONDS = 0.25
"""How long after a track has ended by itself a press still counts for its last note."""


class Target(NamedTuple):
    tick: float
    error_ms: float


class Run(NamedTuple):
    """The music from one start, seek or stop to the next, through any loop boundaries."""

    playhead: Playhead
    score: Score
    first_frame: int
    last_frame: float = math.inf
    """Given if the track ended by itself."""

    def target(self, frame: float, targets: Targets) -> Target | None:
        """None unless it was playing on that frame."""
        segment = self.playhead.segment_at(min(frame, self.last_frame))
        if not segment.is_playing:
            return None
        position, ms_per_frame = segment.position_at(frame), 1000 / segment.timeline.sample_rate
        tick, frames = min(self._candidates(segment, position, targets), key=lambda found: abs(found[1]))
        return Target(tick, frames * ms_per_frame)

    def _candidates(
        self, segment: TimelineSegment, position: float, targets: Targets
    ) -> Iterator[tuple[float, float]]:
        """Each target that is heard next to the position, and the frames by which that is late for it.

        A target outside the loop is never heard, so it is taken only when there is none inside.
        """
        between, behind, ahead = segment.timeline.frames_between, segment.looped_from, segment.loop
        before, after = nearest = targets(self.score, position)
        heard = []
        if before is not None and not (behind and before < behind.start):
            heard.append((before, between(before, position)))
        elif behind and (last := targets(self.score, behind.end)[0]) is not None and last >= behind.start:
            heard.append((last, between(last, behind.end) + between(behind.start, position)))
        if after is not None and not (ahead and after >= ahead.end):
            heard.append((after, between(after, position)))
        elif ahead and (first := targets(self.score, ahead.start)[1]) is not None and first < ahead.end:
            heard.append((first, between(ahead.end, position) + between(first, ahead.start)))
        yield from heard or ((tick, between(tick, position)) for tick in nearest if tick is not None)


def judge(run: Run, before: Run | None, frame: float, targets: Targets, sample_rate: int) -> Target:
    """For a press from before the run began, the nearest target that really sounded wins."""
    new, old = run.target(frame, targets), None
    if before:
        is_late = frame - _LATE_SECONDS * sample_rate < before.last_frame < frame
        old = before.target(frame, targets) if frame < run.first_frame or is_late else None
    if old and new:
        change_ms = 1000 * (frame - run.first_frame + 0.5) / sample_rate
        sounded = [old] * (old.error_ms > change_ms) + [new] * (new.error_ms <= change_ms)
        return min(sounded, key=lambda target: abs(target.error_ms), default=old)
    if target := old or new:
        return target
    raise Refusal("the music is paused" if run.score.track else "no music is playing; send /beat/start first")
