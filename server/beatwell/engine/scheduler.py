"""Keeps the music scheduled a little ahead, and schedules it again when something changes."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from beatwell.engine.announcer import Announcer
from beatwell.engine.events import Event, Events
from beatwell.engine.faders import Faders
from beatwell.engine.notes import Notes
from beatwell.engine.stems import Stems
from beatwell.music.score import Cue, Note, Now, Score
from beatwell.time.frames import FrameClock
from beatwell.time.playhead import State, TimelineSegment
from beatwell.time.ticks import TICKS_PER_BEAT, round_up
from beatwell.time.timeline import Timeline

LOOK_AHEAD_SECONDS = 0.2
_TOP_UP_SECONDS = 0.03


class _Cursor(NamedTuple):
    """The first tick that is not scheduled. It may lie past a turn that the transport has yet to reach."""

    leg: TimelineSegment
    score: Score
    tick: float


class _FrameStart(NamedTuple):
    """How the music stood before the changes of one frame, and what they have done that cannot be undone."""

    frame: int
    was_playing: bool
    jumped: bool = False
    turned: bool = False
    ended: bool = False
    """The track reached its last bar line."""


class Scheduler:
    """Plays `score` on `leg`. They change only through `rewrite` and `turn`."""

    def __init__(
        self,
        clock: FrameClock,
        events: Events,
        faders: Faders,
        notes: Notes,
        stems: Stems,
        leg: TimelineSegment,
    ) -> None:
        self._clock = clock
        self._look_ahead_frames = clock.frames(LOOK_AHEAD_SECONDS)
        self._faders = faders
        self._notes = notes
        self._stems = stems
        self._announcer = Announcer(events, leg.run)
        self.leg, self.score = leg, Score()
        self.tail_seconds = 0.0
        """How long the music rings on. After that a cue need not glide."""
        self._cursor = _Cursor(leg, self.score, 0)
        self._horizon = math.inf
        """Everything before this frame is scheduled."""
        self._start = _FrameStart(-1, was_playing=False)
        self._first_cue = Cue()
        self._cued_controls: dict[str, None] = {}
        self._silent_from = -math.inf
        self._unglided_frame = -1
        self._paused_sounds: set[float] | None = None
        """The ticks of the partless sounds that a pause cut short. None after a seek, which joins any."""

    @property
    def timeline(self) -> Timeline | None:
        """None unless the music is playing."""
        return self.leg.timeline if self.leg.state == State.PLAYING else None

    @property
    def now(self) -> Now:
        timeline = self.leg.timeline
        frame = self._clock.frame if self.leg.state == State.PLAYING else timeline.origin_frame
        tick = math.ceil(timeline.tick_from(frame))
        return Now(tick, timeline.frame_at(tick) == frame)

    def begin_with(self, score: Score) -> None:
        """Replaces the first silence. Subscribers are not told of its cue."""
        self.score, cue = score, score.cue_at(0)
        self._first_cue = cue
        self._announcer.assume(cue.kind, cue.name)

    def top_up(self) -> None:
        clock = self._clock
        if self._horizon < clock.frame + self._look_ahead_frames:
            self._announcer.forget_before(clock.frame)
            self._notes.forget_finished()
            self.schedule_to(clock.frame + clock.frames(LOOK_AHEAD_SECONDS + _TOP_UP_SECONDS))

    def schedule_to(self, frame: int) -> None:
        if frame <= self._horizon:
            return
        self._silent_from = frame + self._clock.frames(self.tail_seconds)
        leg, score, start = self._cursor
        while leg.turn_tick is not None and leg.turn_frame < frame:
            self._schedule(leg, score, start, leg.turn_tick)
            if (loop := leg.loop) is None:
                self._horizon = math.inf
                return
            leg, score, start = leg.after_turn(), score.after_loop(loop), loop.start
            self._play_stems(leg, score, leg.timeline.origin_frame)
            self._cue(leg, score, leg.timeline.origin_frame, start)
            self._join(leg, score, start, None)
            self._name_section(leg, score, start)
        end = leg.timeline.tick_from(frame)
        self._schedule(leg, score, start, end)
        self._cursor, self._horizon = _Cursor(leg, score, end), frame

    def turn(self, leg: TimelineSegment, score: Score, news: Event) -> None:
        """Passes the turn of the present leg. What follows it is already scheduled."""
        ended = self.score.form.is_end(self.now.tick) or leg.state == State.STOPPED
        self._start = self._frame_start()._replace(
            was_playing=leg.state == State.PLAYING, turned=True, ended=ended
        )
        self.leg, self.score, self._paused_sounds = leg, score, None
        self._announcer.begin_run(leg.run, news, [Event(news.frame, "end")] * ended)

    def rewrite(
        self,
        leg: TimelineSegment,
        score: Score,
        news: Iterable[Event] = (),
        *,
        new_song: bool = False,
        ended: bool = False,
    ) -> None:
        """Cancels the music from the present frame, and schedules it again. `news` goes out after the cancel.

        Each change is worked out from the music as it stood before this frame, so one that is taken back on
        the same frame leaves no trace. It starts again from a tick, never from the frame turned back into a
        beat: rounding would lose or double a note.
        """
        frame, before, start = self._clock.frame, self.leg, self._frame_start()
        start = self._start = start._replace(
            jumped=start.jumped or leg.run != before.run, ended=start.ended or ended
        )
        playing = leg.state == State.PLAYING
        self._take_back(playing)
        self.leg, self.score, self._notes.track = leg, score, score.track
        tick = leg.timeline.tick_from(frame) if playing else leg.timeline.first_tick
        self._cursor, self._horizon = _Cursor(leg, score, tick), frame if playing else math.inf
        moved = before.state == State.PLAYING and (leg.timeline, leg.run, leg.state) != (
            before.timeline,
            before.run,
            before.state,
        )
        with self._announcer.rewriting(frame, leg.run, news, moved, new_song):
            if start.ended:
                self._announcer.add(leg.run, Event(frame, "end"))
            now = self.now
            self._play_stems(leg, score, frame)
            self._cue(leg, score, frame, now.sounding_tick if playing else now.tick)
            if playing and (start.jumped or start.turned):
                self._name_section(leg, score, now.tick)
            self.top_up()
            if playing and (start.jumped or start.turned or not start.was_playing):
                self._join(leg, score, tick, self._paused_sounds)
            elif playing:
                self._notes.cut_unscored(leg, score, tick)
                if leg != before:
                    self._notes.retime(leg)

    def _frame_start(self) -> _FrameStart:
        if self._start.frame == self._clock.frame:
            return self._start
        return _FrameStart(self._clock.frame, self.leg.state == State.PLAYING)

    def _take_back(self, playing: bool) -> None:
        """Cancels all that has not begun, and after a jump or a pause fades what has."""
        start, notes = self._start, self._notes
        notes.forget_finished()
        notes.restore()
        notes.cancel()
        self._faders.cancel_notes()
        if start.jumped or (start.was_playing and not playing):
            self._paused_sounds = None if start.jumped else notes.partless_ticks()
            notes.cut_all()
        for control in self._cued_controls:
            self._faders.cancel(control)
        if start.frame >= self._silent_from:
            self._unglided_frame = start.frame

    def _schedule(self, leg: TimelineSegment, score: Score, start: float, end: float) -> None:
        form, frame_at, add = score.form, leg.timeline.frame_at, self._announcer.add
        for tick in score.cue_ticks(start, end):
            self._cue(leg, score, frame_at(tick), tick)
        for note in score.notes(start, end):
            if note.sound and self._notes.play(note, leg):
                if note.part:
                    self._faders.note_sounds(note.part, frame_at(note.tick))
                self._sounded(leg, note)
        for tick in range(round_up(start, TICKS_PER_BEAT), math.ceil(end), TICKS_PER_BEAT):
            add(leg.run, Event(frame_at(tick), "beat", details={"beat": tick // TICKS_PER_BEAT}))
        for bar in form.meter.bars(start, end):
            details = {"bar": bar.number, "beats": bar.ticks / TICKS_PER_BEAT}
            add(leg.run, Event(frame_at(bar.tick), "bar", details=details))
            if form.is_end(bar.tick):
                add(leg.run, Event(frame_at(bar.tick), "end"))
        for tick, name in form.sections_in(start, end):
            add(leg.run, Event(frame_at(tick), "section", name))

    def _play_stems(self, leg: TimelineSegment, score: Score, frame: int) -> None:
        for note in self._stems.play(leg, score, frame):
            self._sounded(leg, note)

    def _name_section(self, leg: TimelineSegment, score: Score, tick: int) -> None:
        """For a run that begins within a section."""
        if (name := score.form.section_at(tick)) and not any(score.form.sections_in(tick, tick + 1)):
            self._announcer.add(leg.run, Event(leg.timeline.origin_frame, "section", name))

    def _join(
        self, leg: TimelineSegment, score: Score, tick: float, partless_ticks: set[float] | None
    ) -> None:
        """Plays the rest of each note that is held across a tick."""
        for note in score.held(tick):
            began = note.part or partless_ticks is None or note.tick in partless_ticks
            lasts = note.tick + note.ticks > math.ceil(tick)
            if began and lasts and note.sound and self._notes.is_sustained(note):
                self._notes.play(note, leg)

    def _cue(self, leg: TimelineSegment, score: Score, frame: int, tick: int) -> None:
        """Brings the controls, and what subscribers were told, into line with the cue of that tick."""
        cue = score.cue_at(tick)
        if cue.name:
            self._announcer.add_if_changed(leg.run, Event(frame, cue.kind, cue.name))
        if leg.state == State.STOPPED and cue == self._first_cue and not self._cued_controls:
            return  # an edit before any music leaves the mix as it is
        seconds = 0.0 if frame == self._unglided_frame else cue.seconds
        for control, value, curve in cue.moves:
            self._cued_controls[control] = None
            self._faders.move(control, value, seconds or self._faders.least_seconds(control), curve, frame)

    def _sounded(self, leg: TimelineSegment, note: Note) -> None:
        frame, gain = leg.timeline.frame_at(note.tick), note.gain * note.control_gain
        beat, beats = note.tick / TICKS_PER_BEAT, note.ticks / TICKS_PER_BEAT
        if note.part:
            details = {"beat": beat, "midi": note.midi, "beats": beats, "gain": gain, "sound": note.sound}
            event = Event(frame, "note", note.part, details)
        else:
            event = Event(frame, "sound", note.sound, {"gain": gain, "pan": note.pan, "beat": beat})
        event.route = self._notes.route(note)
        self._announcer.add(leg.run, event)
