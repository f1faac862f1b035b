"""The musical clock: its state and runs, and the commands that change it."""

import logging
from collections.abc import Callable, Set
from copy import copy
from dataclasses import replace

from beatwell.engine.events import Event, Events
from beatwell.engine.faders import Faders
from beatwell.engine.hits import Run, Target, judge
from beatwell.engine.openings import Opening, allowed_speed
from beatwell.engine.player import Player
from beatwell.engine.queue import Order, Queue, Timer
from beatwell.engine.scheduler import Scheduler
from beatwell.engine.stem_files import StemFiles
from beatwell.errors import Refusal
from beatwell.music.judgement import Targets
from beatwell.music.score import Score, ScoreOf
from beatwell.music.written import own_score
from beatwell.project.model import Project
from beatwell.time.form import Form, Loop, SongPosition
from beatwell.time.frames import FrameClock
from beatwell.time.playhead import Playhead, State, TimelineSegment
from beatwell.time.ticks import FINE_TICK, TICKS_PER_BEAT, Now
from beatwell.time.timeline import Timeline

MOST_NUDGE = 0.1

_log = logging.getLogger(__name__)


class Transport:
    """The musical clock. Its timeline is that of the scheduler's lead player, and polls report it."""

    def __init__(
        self,
        project: Project,
        clock: FrameClock,
        queue: Queue,
        events: Events,
        faders: Faders,
        scheduler: Scheduler,
        files: StemFiles,
        playhead: Playhead,
    ) -> None:
        self._clock, self._events, self._faders = clock, events, faders
        self._scheduler, self._files, self._playhead = scheduler, files, playhead
        self._timer = Timer(queue, Order.TRANSPORT, self._fire)
        self._score_of: ScoreOf = own_score
        self._use(project)
        self.track_name: str | None = None
        self.last_track_name: str | None = None
        self.speed, self.nudge = 1.0, 0.0
        self.awaited_speed: float | None = None
        """A speed that a live server was asked for, and whose audio it is still making."""
        self.resumes_when_ready = False
        """The music is paused only because a live server is still making its audio."""
        self.loop: Loop | None = None
        self.paused_buses: Set[str] = set()
        self.loop_buses: Set[str] = set()
        """The buses on which loops play or wait. They keep the clock going past the end of a track."""
        self.left_ticks: dict[str, float] = {}
        """Where each track was last left."""
        self.listeners: list[Callable[[str], None]] = []
        """Each is called after every change, with the name of its transport event, or else "".

        A track that stops by itself gives "ending", when another may still take over, and then "end".
        """
        self.is_paused = False
        """By /beat/pause, and not by the mixer or a wait for audio."""
        self._tempo_tick: float | None = None
        """The next change in the tempo map, which subscribers are told of when it is reached."""
        self._run_tick, self._run_frame = 0.0, 0
        self._run_before: Run | None = None

    @property
    def segment(self) -> TimelineSegment:
        return self._scheduler.lead.segment

    @property
    def score(self) -> Score:
        """While stopped it has no track, but its cue still sets the mix."""
        return self._scheduler.lead.score

    @property
    def state(self) -> State:
        return self.segment.state

    @property
    def now(self) -> Now:
        return self.segment.now(self._clock.frame)

    @property
    def position(self) -> float:
        """In ticks. On the frame of the boundary or of a whole tick, it is exactly that."""
        segment, frame, now = self.segment, self._clock.frame, self.now
        if segment.boundary_tick is not None and segment.boundary_frame == frame:
            return segment.boundary_tick
        if segment.timeline.origin_frame == frame and not now.is_exact:
            return segment.timeline.origin_tick
        return now.tick if now.is_exact else segment.position_at(frame)

    @property
    def is_at_end(self) -> bool:
        """Whether the track has played up to its end on the present frame."""
        position = self.position
        has_played = self.segment.is_playing and position > self._run_tick
        return has_played and self.score.track is not None and self.score.form.is_end(position)

    @property
    def has_tempo(self) -> bool:
        """False while it is stopped, or counts the seconds of a recording that has no tempo."""
        return self.state != State.STOPPED and (not self.score.track or self.score.track.has_tempo)

    @property
    def is_in_use(self) -> bool:
        """An old track may still be fading out after a short new one has ended."""
        return self.state != State.STOPPED or len(self._scheduler.players) > 1

    @property
    def is_preparing(self) -> bool:
        return bool(self.awaited_speed or self.resumes_when_ready or self._scheduler.lead.stems.is_outdated)

    def is_on_paused_buses(self, score: Score) -> bool:
        """The beat stands still while all of the buses that play it are paused."""
        if not self.paused_buses:
            return False
        own = self._project.buses_of(score.track) if score.track or not self.loop_buses else set()
        return own | self.loop_buses <= self.paused_buses

    def score_of(self, track_name: str | None) -> Score:
        """The score of that track from its start, or for None the score that is playing."""
        if track_name is not None:
            return self._score_of(self._project, track_name)
        if self.state == State.STOPPED:
            raise Refusal("no music is playing; send /beat/start first")
        return self.score

    def use_scores(self, score_of: ScoreOf) -> None:
        """For a pack that has its own kinds of track. Call it before any other command."""
        self._score_of = score_of
        self._scheduler.begin_with(score_of(self._project, None))

    def rescore(self, score: Score) -> None:
        """Goes on with another score of the same form."""
        self._rewrite(self.segment, score)

    def trackless(self, bpm: float) -> Opening:
        return Opening.of_loops(self.score.after_stop(self.now), self.score.form, self.position, bpm)

    def start(self, opening: Opening, player: Player | None = None) -> None:
        """A new `player` takes the clock, and the old one plays on."""
        score, tick, old, position = opening.score, opening.tick, self.score, self.position
        self._leave_track()
        if (old.track and old.track.tail) or (opening.follows_on and self.is_at_end):
            self._scheduler.lead.ring_frame = self._clock.frame
        bars = Loop(score.form.meter.bar_at(tick).tick, old.form.meter.bar_at(position).tick)
        for each in self._scheduler.players:
            if each.follows_clock:  # a loop goes on in the bar that it has reached
                each.score, each.ring_frame = each.score.after_loop(bars), self._clock.frame
        self.track_name, self.speed, self.loop = opening.track_name, opening.speed, score.form.loop
        self.last_track_name = self.track_name or self.last_track_name
        self.is_paused &= opening.follows_on and self.state != State.STOPPED
        self.resumes_when_ready = not (opening.is_ready or self.is_paused)
        is_playing = opening.is_ready and not self.is_paused and not self.is_on_paused_buses(score)
        self._jump("start", State.PLAYING if is_playing else State.PAUSED, tick, score, player)

    def end_track(self) -> None:
        """Stops the track. The clock goes on, at its tempo, if any loops need it."""
        if not self.loop_buses:
            self.stop()
        elif self.track_name:
            self.start(self.trackless(self.score.form.tempo.bpm_at(self.position - 1) * self.speed))

    def seek(self, place: SongPosition) -> None:
        """If a recording has not been decoded that far, the music waits there until it has."""
        tick, state = self.score_of(None).form.tick_of(place), self.state
        if state == State.PLAYING and not self._files.is_ready(self.score, self.speed, tick):
            state, self.resumes_when_ready = State.PAUSED, True
        self._jump("seek", state, tick, self.score.after_seek(self.now))

    def stop(self, score: Score | None = None) -> None:
        """`score` stands in for the one that is playing."""
        self._leave_track()
        self._jump("stop", State.STOPPED, 0, (score or self.score).after_stop(self.now))
        for tail in self._scheduler.lead.stems.tails():
            tail.cut()

    def set_paused(self, is_paused: bool) -> None:
        self.is_paused = is_paused
        self.follow_pauses()

    def follow_pauses(self) -> None:
        """The beat goes on only while neither /beat/pause nor /bus/pause stops it."""
        self.resumes_when_ready = False  # so that a refusal ends the wait
        if self.is_paused or self.is_on_paused_buses(self.score):
            if self.state == State.PLAYING:
                self._go_on("pause", State.PAUSED, self.score)
        elif self.state == State.PAUSED:
            if self._files.is_ready(self.score, self.speed, self.now.tick):
                self._go_on("resume", State.PLAYING, self.score)
            else:
                self.resumes_when_ready = True

    def set_speed(self, speed: float) -> None:
        """Until a recording has been stretched to it, the music plays on as it is."""
        speed, self.awaited_speed = allowed_speed(self.score, speed), None
        if self.state == State.STOPPED or speed == self.speed:
            return
        if self.state == State.PLAYING and not self._files.is_ready(self.score, speed, self.now.tick):
            self.awaited_speed = speed
            return
        self._files.forget(self.score, self.speed)
        self.speed = speed
        self._go_on("speed", self.state, self.score)
        if self.state == State.PAUSED:
            self.expect_speed(speed)

    def set_nudge(self, share: float) -> None:
        """A recording follows a nudge by its playback rate, so it is not stretched again."""
        if self.state != State.STOPPED and share != self.nudge:
            self.nudge = share
            self._go_on("speed", self.state, self.score)

    def expect_speed(self, speed: float) -> None:
        """Starts to make the audio for a speed that is yet to be heard."""
        self._files.expect(self.score, allowed_speed(self.score, speed))

    def set_bpm(self, bpm: float) -> None:
        """Sets the speed that gives this tempo at the present beat."""
        written = self.score.form.tempo.bpm_at(self.now.sounding_tick)
        self.set_speed(bpm / written)

    def set_loop(self, places: tuple[SongPosition, SongPosition] | None) -> None:
        if places or self.loop:
            self.loop = places and self.score_of(None).form.loop_between(*places)
            self._rewrite(self._with_boundary(self.segment, self.score.form), self.score)

    def last_tick(self) -> float:
        """Where the music has played through once: its boundary, or the end of the lap that it began in."""
        boundary_tick = self.segment.boundary_tick
        return self.score.form.end_from(self._run_tick + 1) if boundary_tick is None else boundary_tick

    def _fire(self) -> None:
        if self.segment.boundary_frame <= self._clock.frame:
            self._reach_boundary()
        elif self._tempo_tick is not None:
            self._events.add(self._news("tempo", self.segment, self._tempo_tick))
        self._changed()

    def _changed(self, name: str = "") -> None:
        """Sets the timer for the next boundary or change of tempo, and tells the listeners."""
        self._timer.set(min(self.segment.boundary_frame, self.segment.frame_of(self._tempo_tick)))
        for listener in self.listeners:
            listener(name)

    def judge(self, frame: float, targets: Targets) -> Target:
        run = Run(self._playhead, self.score, self._run_frame)
        return judge(run, self._run_before, frame, targets, self._clock.sample_rate)

    def reload(self, project: Project) -> None:
        """Goes on from the same beat with an edited project."""
        self._use(project)
        before = self.score
        try:
            score = before.after_edit(self.now, self._score_of(project, self.track_name))
        except Refusal:
            _log.warning("the track %s is no longer in the project, so it was stopped", self.track_name)
            self.stop(before.after_edit(self.now, self._score_of(project, None)))
            return
        if not score.track:
            score = copy(score)
            score.form = before.form
        if score.form.loop != before.form.loop:
            self.loop = score.form.loop
        speed, self.speed = self.speed, allowed_speed(score, self.speed)
        if (score.form.tempo, self.speed) == (before.form.tempo, speed):
            self._rewrite(self._with_boundary(self.segment, score.form), score)
        else:
            self._go_on("speed", self.state, score)

    def _leave_track(self) -> None:
        if self.track_name:
            self.left_ticks[self.track_name] = self.position
        self.track_name = self.loop = self.awaited_speed = None
        self.nudge, self.resumes_when_ready = 0.0, False

    def _use(self, project: Project) -> None:
        self._project = project
        self._scheduler.tail_frames = self._clock.frames(project.reverbs[project.music.reverb].seconds)

    def _with_boundary(self, segment: TimelineSegment, form: Form) -> TimelineSegment:
        """A loop whose end the run began on or has passed is not reached, until a seek goes back."""
        timeline, loop = segment.timeline, self.loop
        tick = timeline.tick_from(self._clock.frame if segment.is_playing else 0)
        if loop and self._run_tick < loop.end and tick < loop.end + FINE_TICK:
            return replace(segment, boundary_tick=loop.end, loop=loop)
        return replace(segment, boundary_tick=None if form.repeats else form.end_from(tick), loop=None)

    def _jump(self, name: str, state: State, tick: float, score: Score, player: Player | None = None) -> None:
        frame, ended = self._clock.frame, self.is_at_end
        if frame > self._run_frame:
            self._run_before = Run(copy(self._playhead), self.score, self._run_frame)
        self.nudge = 0.0
        self._run_tick, self._run_frame = tick, frame
        timeline = Timeline(score.form.tempo, self.speed, self._clock.sample_rate, float(tick), frame, tick)
        segment = self._with_boundary(TimelineSegment(timeline, state, self.segment.run + 1), score.form)
        self._playhead.jump(segment)
        if player:
            self._scheduler.hand_over(player)
        news = [self._news(name, segment, tick)]
        if name == "start":
            news.append(Event(frame, "track", self.track_name or ""))
        self._rewrite(segment, score, *news, new_song=name == "start", ended=ended)

    def _go_on(self, name: str, state: State, score: Score) -> None:
        frame, tempo = self._clock.frame, score.form.tempo
        before = self._playhead.segment_before(frame)
        speed = self.speed * (1 + self.nudge)
        after = before.continued(frame, state, tempo, speed)
        is_taken_back = (state, speed, tempo) == (before.state, before.timeline.speed, before.timeline.tempo)
        segment = before if is_taken_back else after
        segment = self._with_boundary(
            replace(segment, unnudged_speed=self.speed if self.nudge else None), score.form
        )
        self._rewrite(segment, score, self._news(name, segment, after.timeline.origin_tick))

    def _rewrite(self, segment: TimelineSegment, score: Score, *news: Event, **facts: bool) -> None:
        self._playhead.add(segment)
        self._scheduler.rewrite(segment, score, news, **facts)
        self._changed(news[0].name if news else "")

    def _reach_boundary(self) -> None:
        run = self.segment.run
        if not self.segment.loop:
            self._changed("ending")
            if self.loop_buses and self.segment.run == run:
                self.end_track()
        if self.segment.run == run:
            self._pass_boundary()

    def _pass_boundary(self) -> None:
        loop, segment, frame = self.segment.loop, self.segment.after_boundary(), self._clock.frame
        ended = not loop or self.is_at_end
        details = {"beat": self.position / TICKS_PER_BEAT, "run": self.segment.run}
        self._events.announce(Event(frame, "turn", details=details))
        if loop:
            score = self.score.after_loop(loop)
            self._run_tick = loop.start
        else:
            score = self.score.after_stop(self.now)
            self._run_before = Run(copy(self._playhead), self.score, self._run_frame, frame - 1)
            self._leave_track()
            self._run_tick, self._run_frame = 0, frame
        self._playhead.add(segment)
        news = self._news("loop" if loop else "stop", segment, self._run_tick)
        self._scheduler.pass_boundary(segment, score, replace(news, at_boundary=True), ended)
        self._changed("loop" if loop else "end")

    def _news(self, name: str, segment: TimelineSegment, tick: float) -> Event:
        """The event that gives subscribers the beat and tempo from this frame on, up to `_tempo_tick`."""
        self._tempo_tick = segment.timeline.tempo.change_after(tick) if segment.is_playing else None
        beat, bpm, state, run = segment.reading_of(tick)
        if bpm:
            self._faders.set_tempo(bpm)
        details = {"beat": beat, "bpm": bpm, "state": int(state), "run": run}
        return Event(self._clock.frame, "transport", name, details)
