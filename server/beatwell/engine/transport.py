"""The music's state, and the commands that change it."""

import logging
import math
from collections.abc import Callable
from copy import copy
from dataclasses import replace

from beatwell.engine.events import Event, Events
from beatwell.engine.faders import Faders
from beatwell.engine.hits import Run, Target, judge
from beatwell.engine.launches import Action, Launch, Launches, Words
from beatwell.engine.notes import Notes
from beatwell.engine.scheduler import Scheduler
from beatwell.engine.stems import Stems
from beatwell.errors import Refusal
from beatwell.music.judgement import Targets
from beatwell.music.recorded import own_score
from beatwell.music.score import Now, Score, ScoreOf
from beatwell.project.model import Project
from beatwell.sources.cache import ClipNeed
from beatwell.sources.clips import Clip
from beatwell.time.form import Form, Loop, Place
from beatwell.time.frames import FrameClock
from beatwell.time.playhead import Playhead, State, TimelineSegment
from beatwell.time.ticks import TICKS_PER_BEAT, round_up
from beatwell.time.timeline import Timeline

MOST_NUDGE = 0.1

_OPENING_TICKS = TICKS_PER_BEAT // 4

_log = logging.getLogger(__name__)


class Transport:
    def __init__(
        self,
        project: Project,
        clock: FrameClock,
        events: Events,
        faders: Faders,
        notes: Notes,
        stems: Stems,
        playhead: Playhead,
    ) -> None:
        self._clock = clock
        self._events = events
        self._faders = faders
        self._notes = notes
        self._stems = stems
        self._playhead = playhead
        self._score_of: ScoreOf = own_score
        self.scheduler = Scheduler(clock, events, faders, notes, stems, playhead.leg)
        self._use(project)
        self.track_name: str | None = None
        self.speed = 1.0
        self.nudge = 0.0
        self.awaited_speed: float | None = None
        """One that a live server was asked for, and whose audio it is still making."""
        self.resumes_when_ready = False
        """It is paused only because a live server is still making its audio."""
        self.loop: Loop | None = None
        self.is_held: Callable[[Score], bool] = lambda _score: False
        """Whether the mixer has paused the buses of a score. The beat then stands still too."""
        self.before_start: Callable[[], None] = lambda: None
        self.on_start: Callable[[], None] = lambda: None
        self._is_paused = False
        self._launches = Launches()
        self._fired_tick: int | None = None
        self._tempo_tick: float | None = None
        """The next change in the tempo map, which subscribers are told of when it is reached."""
        self._run_tick = self._run_frame = 0
        self._run_before: Run | None = None

    @property
    def leg(self) -> TimelineSegment:
        return self.scheduler.leg

    @property
    def state(self) -> State:
        return self.leg.state

    @property
    def now(self) -> Now:
        return self.scheduler.now

    @property
    def score(self) -> Score:
        """While stopped it has no track, but its cue still sets the mix."""
        return self.scheduler.score

    @property
    def waiting(self) -> list[Launch]:
        return list(self._launches)

    @property
    def is_preparing(self) -> bool:
        return self.awaited_speed is not None or self.resumes_when_ready or self._stems.is_outdated

    def score_of(self, track_name: str | None) -> Score:
        """Of that track from its start, or for None the one that is playing."""
        if track_name is not None:
            return self._score_of(self._project, track_name)
        if self.state == State.STOPPED:
            raise Refusal("no music is playing; send /beat/start first")
        return self.score

    def use_scores(self, score_of: ScoreOf) -> None:
        """For a pack that has its own kinds of track. Call it before any other command."""
        self._score_of = score_of
        self.scheduler.begin_with(score_of(self._project, None))

    def rescore(self, score: Score) -> None:
        """Goes on with another score of the same form."""
        self.scheduler.rewrite(self.leg, score)

    def start(self, track_name: str, place: Place, speed: float) -> None:
        score = self.score_of(track_name)
        tick, speed = score.form.tick_of(place), _allowed(score, speed)
        is_ready = self._stems.files.is_ready(score, speed)
        self.track_name, self.speed, self.loop = track_name, speed, score.form.loop
        self.awaited_speed, self.resumes_when_ready, self._is_paused = None, not is_ready, False
        self.before_start()
        self._jump(
            "start", State.PLAYING if is_ready and not self.is_held(score) else State.PAUSED, tick, score
        )
        self.on_start()

    def seek(self, place: Place) -> None:
        tick = self.score_of(None).form.tick_of(place)
        self._jump("seek", self.state, tick, self.score.after_seek(self.now))

    def stop(self) -> None:
        self._unload()
        self._jump("stop", State.STOPPED, 0, self.score.after_stop(self.now))

    def pause(self) -> None:
        self._is_paused = True
        self.follow_hold()

    def resume(self) -> None:
        self._is_paused = False
        self.follow_hold()

    def follow_hold(self) -> None:
        """The beat goes on only while neither a /beat/pause nor the mixer holds it."""
        if self._is_paused or self.is_held(self.score):
            self.resumes_when_ready = False
            if self.state == State.PLAYING:
                self._go_on("pause", State.PAUSED, self.score)
        elif self.state == State.PAUSED:
            self.resumes_when_ready = False  # so that a refusal ends the wait
            if self._stems.files.is_ready(self.score, self.speed):
                self._go_on("resume", State.PLAYING, self.score)
            else:
                self.resumes_when_ready = True

    def set_speed(self, speed: float) -> None:
        """Until a recording has been stretched to it, the music plays on as it is."""
        speed, self.awaited_speed = _allowed(self.score, speed), None
        if self.state == State.STOPPED or speed == self.speed:
            return
        if self.state == State.PLAYING and not self._stems.files.is_ready(self.score, speed):
            self.awaited_speed = speed
            return
        self.speed = speed
        self._go_on("speed", self.state, self.score)
        if self.state == State.PAUSED:
            self.expect_speed(speed)

    def set_nudge(self, share: float) -> None:
        """A recording follows it by its rate, so it is not stretched again."""
        if self.state != State.STOPPED and share != self.nudge:
            self.nudge = share
            self._go_on("speed", self.state, self.score)

    def expect_speed(self, speed: float) -> None:
        """Begins on the audio for a speed that is yet to be heard."""
        self._stems.files.expect(self.score, _allowed(self.score, speed))

    def set_bpm(self, bpm: float) -> None:
        """Sets the speed that gives this tempo at the present beat."""
        written = self.score.form.tempo.bpm_at(self.now.sounding_tick)
        self.set_speed(bpm / written)

    def set_loop(self, places: tuple[Place, Place] | None) -> None:
        if places or self.loop:
            self.loop = places and self.score_of(None).form.loop_between(*places)
            self._enter(self._with_turn(self.leg, self.score.form), self.score)

    def next_beat(self) -> int | None:
        return self._next_line(round_up(self._coming_tick(), TICKS_PER_BEAT))

    def next_bar(self) -> int | None:
        return self._next_line(self.score.form.meter.bar_from(self._coming_tick()).tick)

    def next_section(self) -> int | None:
        """The track's end counts as one."""
        form, tick = self.score.form, self._coming_tick()
        end = form.end_from(tick)
        return self._next_line(next((section.tick for section in form.sections_in(tick, end)), end))

    def last_tick(self) -> int:
        """Where the music has played through once: its turn, or the end of the lap that it began in."""
        turn_tick = self.leg.turn_tick
        return self.score.form.end_from(self._run_tick + 1) if turn_tick is None else turn_tick

    def at(self, tick: int | None, action: Action, foresee: Action | None = None, words: Words = ()) -> None:
        """Runs the action on that tick, or now if it has passed.

        If it has not passed, `foresee` is called at once, so that the score can lead into the change.
        """
        if tick is not None:
            self.score_of(None)
        now = self.now
        if tick is None or tick < now.tick:
            action()
            return
        is_due = now == (tick, True) and (self.state == State.PLAYING or tick == self._fired_tick)
        if not is_due:
            self._launches.add(tick, action, words)
        if foresee:
            foresee()
        if is_due:
            action()

    def next_launch_frame(self) -> float:
        """A command that waits for a beat past the turn has no frame yet."""
        tick, leg = self._launches.next_tick, self.leg
        if tick is None or leg.state != State.PLAYING or (leg.turn_tick is not None and tick > leg.turn_tick):
            return math.inf
        return leg.timeline.frame_at(tick)

    def next_frame(self) -> float:
        leg, launch = self.leg, self.next_launch_frame()
        frame = launch if launch < leg.turn_frame else leg.turn_frame
        return frame if self._tempo_tick is None else min(frame, leg.timeline.frame_at(self._tempo_tick))

    def fire(self) -> None:
        """Commands come before the turn that they share a beat with, so they can clear a loop at its end."""
        if self.next_launch_frame() <= self._clock.frame:
            self._fired_tick = self.now.tick
            for action in self._launches.take(self._fired_tick):
                action()
        elif self.leg.turn_frame <= self._clock.frame:
            self._turn()
        elif self._tempo_tick is not None:
            self._events.add(self._news("tempo", self.leg, self._tempo_tick))

    def judge(self, frame: float, targets: Targets) -> Target:
        run = Run(self._playhead, self.score, self._run_frame)
        return judge(run, self._run_before, frame, targets, self._clock.sample_rate)

    def opening_clips(self, track_name: str | None, place: Place, speed: float) -> list[ClipNeed | Clip]:
        """What sounds first after a start or a seek, which has no look-ahead to synthesize it in."""
        score = self.score_of(track_name)
        tick, speed = score.form.tick_of(place), _allowed(score, speed)
        timeline = Timeline(score.form.tempo, speed, self._clock.sample_rate, tick, 0, tick)
        notes = [*score.held(tick), *score.notes(tick, tick + _OPENING_TICKS)]
        needs = (self._notes.need(note, timeline) for note in notes if note.sound)
        return [*self._stems.files.expect(score, speed), *needs]

    def reload(self, project: Project) -> None:
        """Goes on from the same beat with an edited project."""
        self._use(project)
        before = self.score
        try:
            score = before.after_edit(self.now, self._score_of(project, self.track_name))
        except Refusal:
            _log.warning("the track %s is no longer in the project, so it was stopped", self.track_name)
            silence = before.after_edit(self.now, self._score_of(project, None))
            self._unload()
            self._jump("stop", State.STOPPED, 0, silence.after_stop(self.now))
            return
        if score.form.loop != before.form.loop:
            self.loop = score.form.loop
        speed, self.speed = self.speed, _allowed(score, self.speed)
        if (score.form.tempo, self.speed) == (before.form.tempo, speed):
            self._enter(self._with_turn(self.leg, score.form), score)
        else:
            self._go_on("speed", self.state, score)

    def _unload(self) -> None:
        self.track_name = self.loop = self.awaited_speed = None
        self.nudge = 0.0
        self.resumes_when_ready = False

    def _use(self, project: Project) -> None:
        self._project = project
        self.scheduler.tail_seconds = project.reverbs[project.music.reverb].seconds

    def _coming_tick(self) -> int:
        """While a track waits for its audio, its first tick passes as if it had begun at once."""
        has_waited = self.resumes_when_ready and self._clock.frame > self.leg.timeline.origin_frame
        return self.now.tick + (has_waited and self.now.is_exact)

    def _next_line(self, tick: int) -> int | None:
        """The turn counts as a line of every kind, and so does the frame that follows one."""
        leg, now = self.leg, self.now
        if leg.state != State.PLAYING and not self.resumes_when_ready:
            return None
        if leg.came_round and now == (leg.came_round.start, True):
            return now.tick
        return tick if leg.turn_tick is None else min(tick, leg.turn_tick)

    def _with_turn(self, leg: TimelineSegment, form: Form) -> TimelineSegment:
        """A loop whose end the run began on or has passed is not reached, until a seek goes back."""
        timeline, loop = leg.timeline, self.loop
        tick = math.ceil(timeline.tick_from(self._clock.frame if leg.state == State.PLAYING else 0))
        if loop and self._run_tick < loop.end and tick <= loop.end:
            return replace(leg, turn_tick=loop.end, loop=loop)
        return replace(leg, turn_tick=None if form.repeats else form.end_from(tick), loop=None)

    def _jump(self, name: str, state: State, tick: int, score: Score) -> None:
        frame, now = self._clock.frame, self.now
        arrived = self.state == State.PLAYING and now.is_exact and now.tick > self._run_tick
        ended = arrived and self.score.form.is_end(now.tick)
        if frame > self._run_frame:
            self._run_before = Run(copy(self._playhead), self.score, self._run_frame)
        self._launches.clear()
        self.nudge = 0.0
        self._run_tick, self._run_frame, self._fired_tick = tick, frame, None
        timeline = Timeline(score.form.tempo, self.speed, self._clock.sample_rate, float(tick), frame, tick)
        leg = self._with_turn(TimelineSegment(timeline, state, self.leg.run + 1), score.form)
        self._playhead.jump(leg)
        self.scheduler.rewrite(
            leg, score, [self._news(name, leg, tick)], new_song=name == "start", ended=ended
        )

    def _go_on(self, name: str, state: State, score: Score) -> None:
        frame, tempo = self._clock.frame, score.form.tempo
        before = self._playhead.leg_before(frame)
        reached = frame if before.state == State.PLAYING else before.timeline.origin_frame
        speed = self.speed * (1 + self.nudge)
        timeline = before.timeline.continued(reached, frame, tempo, speed)
        is_taken_back = (state, speed, tempo) == (
            before.state,
            before.timeline.speed,
            before.timeline.tempo,
        )
        leg = before if is_taken_back else replace(before, timeline=timeline, state=state)
        leg = self._with_turn(replace(leg, unnudged_speed=self.speed if self.nudge else None), score.form)
        self._playhead.add(leg)
        self.scheduler.rewrite(leg, score, [self._news(name, leg, timeline.origin_tick)])

    def _enter(self, leg: TimelineSegment, score: Score) -> None:
        """For a change that leaves the timeline as it is."""
        self._playhead.add(leg)
        self.scheduler.rewrite(leg, score)

    def _turn(self) -> None:
        loop, leg, frame = self.leg.loop, self.leg.after_turn(), self._clock.frame
        details = {"beat": self.now.tick / TICKS_PER_BEAT, "run": self.leg.run}
        self._events.announce(Event(frame, "turn", details=details))
        if loop:
            score = self.score.after_loop(loop)
            self._run_tick = loop.start
        else:
            score = self.score.after_stop(self.now)
            self._run_before = Run(copy(self._playhead), self.score, self._run_frame, frame - 1)
            self._unload()
            self._run_tick, self._run_frame = 0, frame
            self._launches.clear()
        self._fired_tick = None
        self._playhead.add(leg)
        news = self._news("loop" if loop else "stop", leg, self._run_tick)
        self.scheduler.turn(leg, score, replace(news, is_turn=True))

    def _news(self, name: str, leg: TimelineSegment, tick: float) -> Event:
        """The event that gives subscribers the beat and tempo from this frame on, up to `_tempo_tick`."""
        self._tempo_tick = leg.timeline.tempo.change_after(tick) if leg.state == State.PLAYING else None
        beat, bpm, state, run = leg.reading_of(tick)
        if bpm:
            self._faders.set_tempo(bpm)
        details = {"beat": beat, "bpm": bpm, "state": int(state), "run": run}
        return Event(self._clock.frame, "transport", name, details)


def _allowed(score: Score, speed: float) -> float:
    slowest, fastest = score.speeds
    return max(slowest, min(fastest, speed))
