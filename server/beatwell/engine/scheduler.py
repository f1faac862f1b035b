"""Keeps the music scheduled a little ahead, and schedules it again when something changes."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from beatwell.engine.events import Event
from beatwell.engine.faders import Faders
from beatwell.engine.notes import Notes
from beatwell.engine.stage import Stage
from beatwell.music.arrangement import LONGEST_NOTE_TICKS, Arrangement, Note
from beatwell.music.course import Course
from beatwell.project.songs import PARTS
from beatwell.renderer.ops import CUTOFF, DUCK, MUSIC_SEND, OPEN_HZ
from beatwell.time.timeline import TICKS_PER_BEAT, Timeline, round_up

LOOK_AHEAD_SECONDS = 0.2
_TOP_UP_SECONDS = 0.03
_TERRAIN_FADERS = {part: f"terrain/{part}" for part in PARTS}


class Scheduler:
    """Plays `arrangement` and `course` on `timeline`. Change those only inside `rewriting`."""

    def __init__(self, stage: Stage, faders: Faders, notes: Notes, course: Course) -> None:
        self._stage = stage
        self._faders = faders
        self._notes = notes
        self.arrangement: Arrangement | None = None
        self.course = course
        self.timeline: Timeline | None = None
        """None unless the music is playing."""
        self.horizon = math.inf
        """Everything before this frame is scheduled."""
        self._next_tick = 0
        self._sent: list[Event] = []
        self._held_back: list[Event] | None = None
        self._terrain: str | None = course.first
        """As last announced, for a frame that has passed."""
        self._silent_from = -math.inf
        self._jump_frame = -1
        self._paused_risers: set[int] | None = None
        """The ticks of those that a pause cut short. None after a seek, which joins any."""

    def top_up(self) -> None:
        stage = self._stage
        if self.horizon < stage.frame + stage.frames(LOOK_AHEAD_SECONDS):
            self._settle()
            self.schedule_to(stage.frame + stage.frames(LOOK_AHEAD_SECONDS + _TOP_UP_SECONDS))

    def schedule_to(self, frame: int) -> None:
        timeline, arrangement, course = self.timeline, self.arrangement, self.course
        if timeline is None or arrangement is None or frame <= self.horizon:
            return
        start, end = self._next_tick, timeline.tick_from(frame)
        self._next_tick, self.horizon = end, frame
        self._silent_from = frame + self._stage.frames(
            self._stage.project.reverbs[self._stage.project.music.reverb].seconds
        )
        changes = {zone.tick for zone in course.boundaries(start, end)}
        for tick in sorted(
            changes | {booking.tick for booking in course.bookings if start <= booking.tick < end}
        ):
            self._mix(timeline.frame_at(tick), tick)
        for note in arrangement.notes(course, start, end):
            if self._notes.play(note, timeline):
                self._sounded(note, timeline.frame_at(note.tick))
        for tick in range(round_up(start, TICKS_PER_BEAT), end, TICKS_PER_BEAT):
            self._emit(Event(timeline.frame_at(tick), "beat", details={"beat": tick // TICKS_PER_BEAT}))
            if tick > 0 and tick % arrangement.lap_ticks == 0:
                self._emit(Event(timeline.frame_at(tick), "end"))

    @contextmanager
    def rewriting(
        self, now_tick: int, *, jump: bool = False, new_run: bool = False, new_song: bool = False
    ) -> Iterator[list[Event]]:
        """Cancels the music from the present frame, lets the caller change it, and schedules it again.

        It starts again from a tick, never from the frame turned back into a beat: rounding would lose or
        double a note. After a `jump` nothing goes on sounding, and `now_tick` is where it lands. Events put
        in the yielded list go out after the cancel.
        """
        stage, before = self._stage, self.timeline
        self._settle()
        voided, self._sent = self._sent, []
        if new_run or (jump and before):
            self._paused_risers = None if new_run else self._notes.riser_ticks()
        self._notes.cut(None if jump else now_tick)
        for control in (DUCK, CUTOFF, MUSIC_SEND, *_TERRAIN_FADERS.values()):
            self._faders.cancel(control)
        if new_song:
            self._terrain = None
        if stage.frame >= self._silent_from:
            self._jump_frame = stage.frame
        announcements: list[Event] = []
        yield announcements

        again: list[Event] = []
        self._held_back = again
        self._next_tick, self.horizon = now_tick, (stage.frame if self.timeline else math.inf)
        on_a_tick = self.timeline is None or self.timeline.frame_at(now_tick) == stage.frame
        self._mix(stage.frame, now_tick if on_a_tick else now_tick - 1)
        self.top_up()
        if self.timeline and jump:
            self._join_sustained(now_tick, self.timeline)
        elif self.timeline:
            self._notes.cut_risers(
                {z.tick for z in self.course.boundaries(now_tick, now_tick + LONGEST_NOTE_TICKS + 1)}
            )
            if self.timeline != before:
                self._notes.retime(self.timeline)
        self._held_back = None

        voided_news = [event for event in voided if event.kind != "note"]
        if (before and before != self.timeline) or any(event not in again for event in voided_news):
            stage.events.announce(Event(stage.frame, "cancel"))
            voided_news = []
        for event in announcements:
            stage.events.add(event)
        for event in again:
            if event not in voided_news:
                stage.events.announce(event)
        for event in voided:
            event.void = True

    def _settle(self) -> None:
        """Forgets what is in the past."""
        frame = self._stage.frame
        for event in self._sent:
            if event.kind == "terrain" and event.frame < frame:
                self._terrain = event.name
        self._sent = [event for event in self._sent if event.frame >= frame]
        self._notes.forget_finished()

    def _join_sustained(self, tick: int, timeline: Timeline) -> None:
        assert self.arrangement
        for note in self.arrangement.notes(self.course, tick - LONGEST_NOTE_TICKS, tick):
            began = note.part or self._paused_risers is None or note.tick in self._paused_risers
            if began and note.tick + note.ticks > tick and self._notes.is_sustained(note):
                self._notes.play(note, timeline)

    def _mix(self, frame: int, tick: int) -> None:
        """Brings the terrain's controls, and what subscribers were told, into line with that tick."""
        project, move = self._stage.project, self._faders.move
        name = self.course.terrain_at(tick)
        if name != next((e.name for e in reversed(self._sent) if e.kind == "terrain"), self._terrain):
            self._emit(Event(frame, "terrain", name))
        terrain = project.terrains[name]
        seconds = 0.0 if frame == self._jump_frame else project.music.transition.glide_seconds
        move(CUTOFF, OPEN_HZ if self.course.fever_at(tick) else terrain.cutoff_hz, seconds, "glide", frame)
        move(MUSIC_SEND, terrain.reverb, seconds, frame=frame)
        for part, control in _TERRAIN_FADERS.items():
            move(control, terrain.parts[part].gain if part in terrain.parts else 1.0, seconds, frame=frame)

    def _sounded(self, note: Note, frame: int) -> None:
        gain = note.gain * note.terrain_gain
        beat, beats = note.tick / TICKS_PER_BEAT, note.ticks / TICKS_PER_BEAT
        if note.part == "kick":
            self._faders.duck(frame)
        if note.part:
            details = {"beat": beat, "midi": note.midi, "beats": beats, "gain": gain, "sound": note.sound}
            self._emit(Event(frame, "note", note.part, details))
        else:
            self._emit(Event(frame, "sound", note.sound, {"gain": gain, "pan": note.pan, "beat": beat}))

    def _emit(self, event: Event) -> None:
        self._sent.append(event)
        self._stage.events.log(event, ahead=True)
        if self._held_back is None:
            self._stage.events.announce(event)
        else:
            self._held_back.append(event)
