"""A player plays one score against a timeline of its own."""

import math
from collections.abc import Iterator
from dataclasses import replace
from operator import itemgetter

from beatwell.engine.announcer import Announcer
from beatwell.engine.marks import Marks, Step
from beatwell.engine.notes import Notes
from beatwell.engine.stems import Stems
from beatwell.music.score import Note, Score
from beatwell.time.frames import FrameClock
from beatwell.time.playhead import State, TimelineSegment
from beatwell.time.ticks import TICKS_PER_BEAT

_SHORTEST_READ_TICKS, _LONGEST_READ_TICKS = TICKS_PER_BEAT // 2, 4 * TICKS_PER_BEAT
"""A score is read in spans that double, so that both a change and steady play cost little."""


class Player:
    """The scheduler changes it in three steps on one frame: `take_back`, `begin` and `join`."""

    splices = False
    """It has no notes or events, only the splices of a recorded loop."""

    def __init__(
        self, clock: FrameClock, announcer: Announcer, notes: Notes, stems: Stems, segment: TimelineSegment
    ) -> None:
        self._clock, self._announcer = clock, announcer
        self.notes, self.stems = notes, stems
        self.segment, self.score = segment, Score()
        self.marks: Marks | None = None
        """Given to the player that has the clock."""
        self.follows_clock = False
        """A loop has the clock's timeline. A track that fades out keeps its own, and shares only pauses."""
        self.is_leaving = False
        self.ring_frame = -1
        """A jump on this frame lets its notes ring out, and does not cut them."""
        self.due_frame = math.inf
        """The frame of the first thing that is not scheduled yet."""
        self._steps: Iterator[float] = iter(())
        self._changed_frame = -1
        self._was_playing = self._jumped = self._looped = self._is_retimed = False
        """How it stood before the changes of `_changed_frame`, and what they did."""
        self._paused_sounds: set[float] | None = None
        """The ticks of the partless sounds that a pause cut short. None after a seek, which joins any."""

    def schedule_to(self, frame: int) -> None:
        while self.due_frame < frame:
            self.due_frame = next(self._steps, math.inf)

    def leave(self, lets_ring: bool = False) -> None:
        """The next rewrite ends what it plays, and drops it."""
        self.is_leaving, self.ring_frame = True, self._clock.frame if lets_ring else -1

    def follow(self, clock: TimelineSegment) -> TimelineSegment:
        """The segment for a player that is not the lead, now that the clock has that one."""
        frame = self._clock.frame
        while not self.follows_clock and self.segment.boundary_frame < frame:
            self.score = self.score.after_loop(self.segment.loop) if self.segment.loop else self.score
            self.segment = self.segment.after_boundary()
        segment, timeline = self.segment, self.segment.timeline
        if self.is_leaving:
            return replace(segment, state=State.STOPPED, run=segment.run + 1)
        if self.follows_clock:
            return clock
        state = State.PAUSED if clock.state == State.PAUSED else State.PLAYING
        if segment.state in (state, State.STOPPED):
            return segment
        return segment.continued(frame, state, timeline.tempo, timeline.speed)

    def pass_boundary(self, segment: TimelineSegment, score: Score) -> None:
        """Takes up the segment that follows the present one, which is already scheduled."""
        self._note_change()
        self.segment, self.score, self._paused_sounds = segment, score, None
        self._was_playing, self._looped = segment.is_playing, True

    def take_back(self, segment: TimelineSegment, score: Score) -> None:
        """Cancels the notes that have not begun. After a jump or a pause it also fades those that have."""
        self._note_change()
        notes = self.notes
        self._jumped |= segment.run != self.segment.run
        notes.cancel()
        if self._jumped and self.ring_frame == self._clock.frame and segment.state != State.PAUSED:
            notes.let_go()
        elif self._jumped or (self._was_playing and not segment.is_playing):
            cut_short = notes.cut_all()
            self._paused_sounds = None if self._jumped else cut_short
        self._is_retimed = segment != self.segment
        self.segment, self.score, notes.track = segment, score, score.track

    def begin(self) -> None:
        """Goes on from the first tick that has not sounded. A beat worked out from the frame would round."""
        segment, score, frame = self.segment, self.score, self._clock.frame
        self._enter(segment, score, frame, segment.is_playing and (self._jumped or self._looped))
        self._steps = self._play(segment, score, segment.timeline.tick_from(frame))
        self.due_frame = frame if segment.is_playing else math.inf
        if self.is_leaving:
            for tail in self.stems.tails():
                tail.cut()

    def join(self) -> None:
        """Brings the notes that are sustained across the present frame into line with the change."""
        segment = self.segment
        if not segment.is_playing:
            return
        tick = segment.timeline.tick_from(self._clock.frame)
        if self._jumped or self._looped or not self._was_playing:
            self._join(segment, self.score, tick, self._paused_sounds)
        else:
            self.notes.cut_unscored(segment, self.score, tick)
            if self._is_retimed:
                self.notes.retime(segment)

    def _note_change(self) -> None:
        if self._changed_frame != self._clock.frame:
            self._changed_frame, self._was_playing = self._clock.frame, self.segment.is_playing
            self._jumped = self._looped = False

    def _play(self, segment: TimelineSegment, score: Score, start: float) -> Iterator[float]:
        """Yields the frame of each step before it takes that step, on through any loop boundaries."""
        ticks = _SHORTEST_READ_TICKS
        while True:
            boundary, frame_at = segment.boundary_tick, segment.timeline.frame_at
            end = start + ticks if boundary is None else min(start + ticks, boundary)
            steps: list[Step] = [
                (frame_at(n.tick), self._sound, n) for n in score.notes(start, end) if n.sound
            ]
            if self.marks:
                steps = self.marks.around(steps, segment, score, start, end)
            for frame, take, item in sorted(steps, key=itemgetter(0)):
                yield frame
                take(segment, frame, item)
            yield frame_at(end)
            self.notes.forget_finished()
            start, ticks = end, min(2 * ticks, _LONGEST_READ_TICKS)
            if end == boundary:
                if (loop := segment.loop) is None:
                    return
                segment, score, start = segment.after_boundary(), score.after_loop(loop), loop.start
                self._enter(segment, score, segment.timeline.origin_frame, is_new_run=True)
                self._join(segment, score, start, None)

    def _enter(self, segment: TimelineSegment, score: Score, frame: int, is_new_run: bool) -> None:
        for note in self.stems.play(segment, score, frame):
            self._tell(segment, segment.timeline.frame_at(note.tick), note)
        if self.marks:
            self.marks.enter(segment, score, frame, is_new_run)

    def _sound(self, segment: TimelineSegment, frame: int, note: Note) -> None:
        if self.notes.play(note, segment):
            if note.part and self.marks:
                self.marks.pump(note.part, frame)
            self._tell(segment, frame, note)

    def _tell(self, segment: TimelineSegment, frame: int, note: Note) -> None:
        if not note.part or self._announcer.logs_note_on(frame):
            sound = self.notes.project.sounds.get(note.sound)
            gain = sound.gain if sound else 1.0
            self._announcer.add_note(segment.run, frame, note, self.notes.route(note), gain)

    def _join(
        self, segment: TimelineSegment, score: Score, tick: float, partless_ticks: set[float] | None
    ) -> None:
        """Plays the rest of each note that is sustained across a tick."""
        for note in score.sustained(tick):
            began = note.part or partless_ticks is None or note.tick in partless_ticks
            lasts = note.tick + note.ticks > math.ceil(tick)
            if began and lasts and note.sound and self.notes.is_sustained(note):
                self.notes.play(note, segment)
