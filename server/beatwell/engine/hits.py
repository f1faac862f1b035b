"""Judges a press against the music that was being heard, which a start, seek or stop may since have ended."""

from typing import NamedTuple

from beatwell.errors import Refusal
from beatwell.music.arrangement import Arrangement
from beatwell.music.course import Course
from beatwell.music.judgement import nearest_grid_tick, nearest_lead_tick
from beatwell.time.playhead import Playhead, State
from beatwell.time.timeline import TICKS_PER_BEAT


class Target(NamedTuple):
    tick: float
    error_ms: float


class Run(NamedTuple):
    playhead: Playhead
    arrangement: Arrangement | None
    course: Course
    first_frame: int

    def target(self, frame: float, grid_beats: float) -> Target | None:
        """None unless it was playing on that frame."""
        heard = self.playhead.at(frame)
        if self.arrangement is None or heard.state != State.PLAYING:
            return None
        position = heard.beat * TICKS_PER_BEAT
        if grid_beats:
            tick = nearest_grid_tick(grid_beats, position)
        else:
            tick = nearest_lead_tick(self.arrangement, self.course, position)
        return Target(tick, (position - tick) / TICKS_PER_BEAT * 60_000 / heard.bpm)


def judge(run: Run, before: Run | None, frame: float, grid_beats: float, sample_rate: int) -> Target:
    """For a press from before the run began, the nearest target that really sounded wins."""
    new = run.target(frame, grid_beats)
    old = before.target(frame, grid_beats) if before and frame < run.first_frame else None
    if old and new:
        change_ms = 1000 * (frame - run.first_frame + 0.5) / sample_rate
        sounded = [old] * (old.error_ms > change_ms) + [new] * (new.error_ms <= change_ms)
        return min(sounded, key=lambda target: abs(target.error_ms), default=old)
    if target := old or new:
        return target
    raise Refusal("the music is paused" if run.arrangement else "no music is playing; send /beat/start first")
