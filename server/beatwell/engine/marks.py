"""What only the player that has the clock schedules: beats, bars, sections, and the cues that set the mix."""

import math
from collections.abc import Callable
from typing import Any

from beatwell.engine.announcer import Announcer
from beatwell.engine.events import Event
from beatwell.engine.faders import Faders
from beatwell.music.score import Cue, Score
from beatwell.time.playhead import State, TimelineSegment
from beatwell.time.ticks import TICKS_PER_BEAT, round_up

Step = tuple[int, Callable[[TimelineSegment, int, Any], None], Any]
"""A frame, and a function to call with the segment, that frame and the item that follows."""


class Marks:
    def __init__(self, announcer: Announcer, faders: Faders) -> None:
        self._announcer, self._faders = announcer, faders
        self.pump = faders.note_sounds
        self.first_cue = Cue()
        self.silent_frame = -1
        """A frame on which the music had rung out, so that its cue need not glide."""
        self._cued_controls: dict[str, None] = {}

    def cancel(self) -> None:
        """Drops the ramps of cues and pumps from the present frame on."""
        self._faders.cancel_notes()
        for control in self._cued_controls:
            self._faders.cancel(control)

    def enter(self, segment: TimelineSegment, score: Score, frame: int, is_new_run: bool) -> None:
        """Sets the mix for the music on that frame, and names the section that a new run begins within."""
        now, form = segment.now(frame), score.form
        self._cue(segment, frame, score.cue_at(now.sounding_tick if segment.is_playing else now.tick))
        name = is_new_run and form.section_at(now.tick)
        if name and not any(form.sections_in(now.tick, now.tick + 1)):
            self._announcer.add(segment.run, Event(segment.timeline.origin_frame, "section", name))

    def around(
        self, notes: list[Step], segment: TimelineSegment, score: Score, start: float, end: float
    ) -> list[Step]:
        """The steps of a span's notes, after its cues and before its beats, bars and sections."""
        form, frame_at = score.form, segment.timeline.frame_at
        beats = range(round_up(start, TICKS_PER_BEAT), math.ceil(end), TICKS_PER_BEAT)
        events = [Event(frame_at(tick), "beat", details={"beat": tick // TICKS_PER_BEAT}) for tick in beats]
        for number, tick, ticks in form.meter.bars(start, end):
            events.append(
                Event(frame_at(tick), "bar", details={"bar": number, "beats": ticks / TICKS_PER_BEAT})
            )
            if score.track and form.is_end(tick):
                events.append(Event(frame_at(tick), "end"))
        events += (Event(frame_at(tick), "section", name) for tick, name in form.sections_in(start, end))
        cues = [(frame_at(tick), self._cue, score.cue_at(tick)) for tick in score.cue_ticks(start, end)]
        return [*cues, *notes, *((event.frame, self._mark, event) for event in events)]

    def _mark(self, segment: TimelineSegment, _frame: int, event: Event) -> None:
        self._announcer.add(segment.run, event)

    def _cue(self, segment: TimelineSegment, frame: int, cue: Cue) -> None:
        if cue.name:
            self._announcer.add_if_changed(segment.run, Event(frame, cue.kind, cue.name))
        if segment.state == State.STOPPED and cue == self.first_cue and not self._cued_controls:
            return  # an edit before any music leaves the mix as it is
        seconds = 0.0 if frame == self.silent_frame else cue.seconds
        for control, value, curve in cue.ramps:
            self._cued_controls[control] = None
            self._faders.move(control, value, seconds or self._faders.least_seconds(control), curve, frame)
