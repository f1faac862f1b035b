"""The music's state, and the commands that change it."""

import logging
import math
from copy import copy
from dataclasses import replace

from beatwell.engine.events import Event
from beatwell.engine.faders import Faders
from beatwell.engine.hits import Run, Target, judge
from beatwell.engine.launches import Action, Launches
from beatwell.engine.notes import Notes
from beatwell.engine.scheduler import Scheduler
from beatwell.engine.stage import Stage
from beatwell.errors import Refusal
from beatwell.music.arrangement import Arrangement, Note
from beatwell.music.course import Booking, Course, Zone
from beatwell.music.tracks import track_named
from beatwell.sources.cache import ClipNeed
from beatwell.time.playhead import Leg, Playhead, State
from beatwell.time.timeline import TICKS_PER_BEAT, TICKS_PER_STEP, Timeline, round_up, tick_of

SLOWEST, FASTEST = 0.25, 4.0

_log = logging.getLogger(__name__)


class Transport:
    def __init__(self, stage: Stage, faders: Faders, notes: Notes, playhead: Playhead) -> None:
        self._stage = stage
        self._notes = notes
        self._playhead = playhead
        self.scheduler = Scheduler(stage, faders, notes, Course(next(iter(stage.project.terrains))))
        self.track_name: str | None = None
        self.speed = 1.0
        self._run_tick = self._run_frame = 0
        self._run_before: Run | None = None
        self._fired_tick: int | None = None
        self._launches = Launches()

    @property
    def state(self) -> State:
        return self._playhead.leg.state

    @property
    def now_tick(self) -> int:
        """The first tick that has not sounded."""
        timeline = self._playhead.leg.timeline
        return timeline.tick_from(self._stage.frame) if self.state == State.PLAYING else timeline.first_tick

    @property
    def _is_on_a_tick(self) -> bool:
        timeline = self._playhead.leg.timeline
        frame = self._stage.frame if self.state == State.PLAYING else timeline.origin_frame
        return timeline.frame_at(self.now_tick) == frame

    def arrangement(self) -> Arrangement:
        if self.scheduler.arrangement is None:
            raise Refusal("no music is playing; send /beat/start first")
        return self.scheduler.arrangement

    def start(self, track_name: str, beat: float, speed: float) -> None:
        arrangement = Arrangement(self._stage.project, track_named(self._stage.project, track_name))
        self.track_name, self.speed = track_name, speed
        self._jump("start", State.PLAYING, tick_of(beat), arrangement, Course.of(arrangement.track))

    def seek(self, beat: float) -> None:
        course = self.scheduler.course.settled(self.now_tick + self._is_on_a_tick)
        self._jump("seek", self.state, tick_of(beat), self.arrangement(), course.after_jump())

    def stop(self) -> None:
        self.track_name = None
        course = self._course()
        booked = self._is_on_a_tick and any(booking.tick == self.now_tick for booking in course.bookings)
        self._jump("stop", State.STOPPED, 0, None, Course(course.terrain_at(self.now_tick - 1 + booked)))

    def pause(self) -> None:
        if self.state == State.PLAYING:
            self._go_on("pause", State.PAUSED)

    def resume(self) -> None:
        if self.state == State.PAUSED:
            self._go_on("resume", State.PLAYING)

    def set_speed(self, speed: float) -> None:
        if self.state != State.STOPPED and speed != self.speed:
            self.speed = speed
            self._go_on("speed", self.state)

    def set_bpm(self, bpm: float) -> None:
        if self.state != State.STOPPED:
            self.set_speed(max(SLOWEST, min(FASTEST, bpm / self.arrangement().track.bpm)))

    def change(self, terrain_or_fever: str | bool) -> None:
        course = self._course()
        change = course.overruled if self._is_on_a_tick else course.changed
        self._follow(change(self.now_tick, terrain_or_fever))

    def set_zones(self, zones: list[Zone]) -> None:
        course = self._course()
        change = course.rezoned if self._is_on_a_tick else course.with_zones
        self._follow(change(self.now_tick, zones))

    def next_line(self, grid_ticks: int) -> int | None:
        return round_up(self.now_tick, grid_ticks) if self.state == State.PLAYING else None

    def at(self, tick: int | None, action: Action, change: str | bool | None) -> None:
        """Runs the action on that tick, or now if it has passed.

        For a /terrain or a /fever, `change` is booked as well, so that it is seen coming.
        """
        if tick is not None:
            self.arrangement()
        if tick is None or tick < self.now_tick:
            action()
        elif change is not None:
            booking = Booking(tick, change)
            if not self._is_due(tick):
                self._launches.add(tick, lambda: booking in self._course().bookings or action())
            self._follow(self._course().booked(booking))
        elif self._is_due(tick):
            action()
        else:
            self._launches.add(tick, action)

    def _is_due(self, tick: int) -> bool:
        on_it = tick == self.now_tick and self._is_on_a_tick
        return on_it and (self.state == State.PLAYING or tick == self._fired_tick)

    def last_bar_tick(self) -> int:
        """The end of the lap in which this run began."""
        return round_up(max(1, self._run_tick + 1), self.arrangement().lap_ticks)

    def next_frame(self) -> float:
        tick, timeline = self._launches.next_tick, self.scheduler.timeline
        return math.inf if tick is None or timeline is None else timeline.frame_at(tick)

    def fire(self) -> None:
        self._fired_tick = self.now_tick
        for action in self._launches.take(self.now_tick):
            action()

    def judge(self, frame: float, grid_beats: float) -> Target:
        return judge(self._run(self._playhead), self._run_before, frame, grid_beats, self._stage.sample_rate)

    def chart(self, start: int, end: int, track_name: str | None) -> list[Note]:
        if track_name is None:
            notes = self.arrangement().notes(self.scheduler.course, start, end)
        else:
            track = track_named(self._stage.project, track_name)
            notes = Arrangement(self._stage.project, track).notes(Course.of(track), start, end)
        return [note for note in notes if note.part]

    def opening_clips(self, track_name: str | None, beat: float, speed: float) -> list[ClipNeed]:
        """What sounds first after a start or a seek, which has no look-ahead to synthesize it in."""
        if track_name is None:
            arrangement, course = self.arrangement(), self.scheduler.course
        else:
            arrangement = Arrangement(self._stage.project, track_named(self._stage.project, track_name))
            course = Course.of(arrangement.track)
        tick = tick_of(beat)
        frames_per_tick = self._frames_per_tick(arrangement.track.bpm * speed)
        notes = arrangement.notes(course, tick - 4 * TICKS_PER_BEAT, tick + TICKS_PER_STEP)
        return [self._notes.need(note, frames_per_tick) for note in notes if note.tick + note.ticks > tick]

    def reload(self) -> None:
        """Goes on from the same beat with the stage's new project."""
        project, course = self._stage.project, self._course()
        if not course.terrains() <= project.terrains.keys():
            _log.warning("a terrain in use is no longer in the project, so the zones were cleared")
            course = Course(next(iter(project.terrains)), fever=course.fever)
        if self.track_name is None:
            self._follow(course, always=True)
            return
        try:
            arrangement = Arrangement(project, track_named(project, self.track_name))
        except Refusal:
            _log.warning("the track %s is no longer in the project, so it was stopped", self.track_name)
            self.scheduler.course = course
            self.stop()
            return
        if course.plan:
            track = arrangement.track
            course = replace(Course.of(track), fever=course.fever, bookings=course.bookings)
        self.scheduler.arrangement, self.scheduler.course = arrangement, course
        if arrangement.track.bpm * self.speed == self._playhead.leg.bpm:
            self._follow(course, always=True)
        else:
            self._go_on("speed", self.state)

    def _run(self, playhead: Playhead) -> Run:
        return Run(playhead, self.scheduler.arrangement, self.scheduler.course, self._run_frame)

    def _is_on_last_bar_line(self) -> bool:
        if self.state != State.PLAYING or not self._is_on_a_tick or self.now_tick <= max(0, self._run_tick):
            return False
        return self.now_tick % self.arrangement().lap_ticks == 0

    def _course(self) -> Course:
        return self.scheduler.course.settled(self.now_tick)

    def _frames_per_tick(self, bpm: float) -> float:
        return self._stage.sample_rate * 60 / (bpm * TICKS_PER_BEAT)

    def _follow(self, course: Course, always: bool = False) -> None:
        if always or course != self.scheduler.course:
            with self.scheduler.rewriting(self.now_tick):
                self.scheduler.course = course

    def _jump(
        self, name: str, state: State, tick: int, arrangement: Arrangement | None, course: Course
    ) -> None:
        frame, at_the_end = self._stage.frame, self._is_on_last_bar_line()
        if frame > self._run_frame:
            self._run_before = self._run(copy(self._playhead))
        self._launches.clear()
        self._run_tick, self._run_frame, self._fired_tick = tick, frame, None
        bpm = arrangement.track.bpm * self.speed if arrangement else 0.0
        timeline = Timeline(float(tick), frame, self._frames_per_tick(bpm or 1), tick)
        with self.scheduler.rewriting(
            tick, jump=True, new_run=True, new_song=name == "start"
        ) as announcements:
            self.scheduler.arrangement, self.scheduler.course = arrangement, course
            announcements.append(self._enter(name, Leg(timeline, bpm, state, self._playhead.leg.run + 1)))
            if at_the_end:  # the cancel voids it, but the song did reach its end
                announcements.append(Event(frame, "end"))

    def _go_on(self, name: str, state: State) -> None:
        leg, frame = self._playhead.leg, self._stage.frame
        bpm = self.arrangement().track.bpm * self.speed
        reached = frame if leg.state == State.PLAYING else leg.timeline.origin_frame
        timeline = leg.timeline.continued(reached, frame, self._frames_per_tick(bpm))
        with self.scheduler.rewriting(timeline.first_tick, jump=state != leg.state) as announcements:
            announcements.append(self._enter(name, Leg(timeline, bpm, state, leg.run)))

    def _enter(self, name: str, leg: Leg) -> Event:
        self._playhead.add(leg)
        self.scheduler.timeline = leg.timeline if leg.state == State.PLAYING else None
        details = {
            "beat": leg.timeline.origin_tick / TICKS_PER_BEAT,
            "bpm": leg.bpm,
            "state": int(leg.state),
            "run": leg.run,
        }
        return Event(self._stage.frame, "transport", name, details)
