"""Which track follows which: /music and its rules, and a track's own `next`."""

import logging
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import get_args

from beatwell.engine.launches import Callback, Launches
from beatwell.engine.openings import Opening
from beatwell.engine.performed_tempo import PerformedTempo
from beatwell.engine.players import PlayerMaker
from beatwell.engine.transport import Transport
from beatwell.errors import Refusal
from beatwell.project.transitions import RESUME, SAME, START, Line, TransitionRule
from beatwell.random_streams import Stream
from beatwell.sources.cache import ClipNeed
from beatwell.sources.clips import Clip
from beatwell.time.form import Form
from beatwell.time.playhead import State
from beatwell.time.ticks import TICKS_PER_BEAT

DEFAULT_SECONDS = 1.0
WAITS = ("now", *get_args(Line))
"""What a transition can wait for, from the shortest wait to the longest."""

_REPEAT_SECONDS = 0.5
"""A game that names a track again this soon is sending its state, and is not asking to go back to it."""

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class _Change:
    track: str
    rule: TransitionRule
    bridged_from: float | None = None
    """Given once its `via` is playing: the tick on which the track before that was left."""


class Transitions:
    def __init__(
        self, seed: int, maker: PlayerMaker, transport: Transport, tempo: PerformedTempo, launches: Launches
    ) -> None:
        self._clock, self._maker = maker.clock, maker
        self._transport, self._tempo, self._launches = transport, tempo, launches
        self.asked: str | None = None
        """The track of the last /music, until another command starts or stops the music."""
        self._asked_frame = 0
        self._stream = Stream(f"next-{seed}")
        self._waiting: tuple[_Change, Callback] | None = None
        self._unready_frame = -1
        self.next_track: str | None = None
        """What follows the end of the track that plays. It is drawn at the start, to have its audio ready."""
        transport.listeners.append(self._follow)

    @property
    def destination(self) -> str | None:
        """The track that the music is bound for, or else the one that plays."""
        return self._waiting[0].track if self._waiting else self._transport.track_name

    def is_bound_for(self, track: str) -> bool:
        """Whether /music with that track would change nothing."""
        is_repeat = self._clock.frame - self._asked_frame <= self._clock.frames(_REPEAT_SECONDS)
        return track == self.destination or (track == self.asked and is_repeat)

    def clips(self, track: str, seconds: float | None) -> list[ClipNeed | Clip]:
        if self.is_bound_for(track) or track == self._transport.track_name:
            return []
        change = _Change(track, self._rule(track, seconds))
        starts = {track: self._entry_tick(change)} | ({change.rule.via: 0} if change.rule.via else {})
        return [clip for name, tick in starts.items() for clip in self._opening_clips(name, tick)]

    def go_to(self, track: str, seconds: float | None = None, at: str | None = None) -> None:
        """`at` stands in for that of a rule which would not wait as long."""
        if track == self._transport.track_name:
            self._call_off()
        elif not self.is_bound_for(track):
            change = _Change(track, self._rule(track, seconds, at))
            for name in filter(None, (track, change.rule.via)):
                self._maker.files.prepare(self._transport.score_of(name), 1.0)  # a bad file is refused now
            if change.rule.at == "now":
                self._make(change)
            else:
                self._book(change, change.rule.at)
        self.asked, self._asked_frame = track, self._clock.frame

    def take_up(self, asked: str) -> None:
        """For a new server, which has been put on the track that the old one had reached on its way there."""
        playing, rules = self._transport.track_name, self._maker.project.transitions.values()
        if playing not in self._followers(asked):
            if rule := next((rule for rule in rules if rule.via == playing and rule.leads_to(asked)), None):
                self._book(_Change(asked, rule, bridged_from=0), "end")
            else:
                self.go_to(asked)
        self.asked, self._asked_frame = asked, self._clock.frame

    def reload(self) -> None:
        project, track = self._maker.project, self._transport.score.track
        if self._waiting:
            try:
                self._entry_tick(self._waiting[0])
            except Refusal as refusal:
                _log.warning("the transition to %s was called off: %s", self.destination, refusal)
                self._give_up()
        if not (track and self.next_track in track.next and self.next_track in project.tracks):
            self._draw_next()

    def _rule(self, track: str, seconds: float | None, at: str | None = None) -> TransitionRule:
        """From silence no rule applies, and a track fades in only if it is given `seconds`."""
        if self._transport.state == State.STOPPED:
            return TransitionRule(fade_seconds=seconds or 0.0)
        old, rules = self._transport.track_name, self._maker.project.transitions.values()
        plain = TransitionRule(fade_seconds=DEFAULT_SECONDS if seconds is None else seconds)
        rule = next((rule for rule in rules if rule.fits(old, track)), plain)
        via = None if rule.via in (old, track) else rule.via
        return rule.altered(via=via, at=max(rule.at, at or rule.at, key=WAITS.index))

    def _followers(self, track: str) -> set[str]:
        """The track, and all that may come after it by `next`."""
        tracks, found, new = self._maker.project.tracks, set[str](), {track}
        while new:
            found |= new
            new = {name for each in new if each in tracks for name in tracks[each].next} - found
        return found

    def _book(self, change: _Change, line: Line) -> None:
        launch = partial(self._arrive, change)
        self._launches.book(
            lambda: self._launches.line(line, later=self._clock.frame == self._unready_frame),
            launch,
            ("/music", change.track),
        )
        self._call_off()
        self._waiting = change, launch

    def _call_off(self) -> None:
        if self._waiting:
            self._launches.call_off(self._waiting[1])
            self._waiting = None

    def _give_up(self) -> None:
        self._call_off()
        self.asked = None

    def _arrive(self, change: _Change) -> None:
        """An earlier command on the same beat may have called it off."""
        if self._waiting and self._waiting[0] is change:
            self._waiting = None
            try:
                self._make(change)
            except Refusal as refusal:
                _log.warning("the transition to %s was called off: %s", change.track, refusal)
                self._give_up()

    def _make(self, change: _Change) -> None:
        """While a live server has yet to decode the new track, the old one plays on, if it can."""
        transport, rule, is_bridged = self._transport, change.rule, change.bridged_from is not None
        via, left_tick = None if is_bridged else rule.via, transport.position
        name, tick = (via, 0.0) if via else (change.track, self._entry_tick(change))
        opening = self._tempo.opening(name, tick, self._speed())
        is_over = transport.state == State.STOPPED or (transport.is_at_end and not transport.segment.loop)
        if not (opening.is_ready or is_over):
            self._unready_frame = self._clock.frame
            self._book(change, "beat" if rule.at == "now" else rule.at)
            return
        self._take_over(opening, None if is_bridged else rule.fade_seconds)
        if via:
            self._book(replace(change, bridged_from=left_tick), "end")

    def _take_over(self, opening: Opening, seconds: float | None) -> None:
        asked = self.asked
        self._tempo.take_over(opening._replace(follows_on=True), seconds)
        self.asked = asked

    def _speed(self) -> float:
        """The speed carries on from one track to the next, unless /beat/hold carries the tempo on."""
        return self._transport.speed if self._transport.track_name and not self._tempo.is_held else 1.0

    def _entry_tick(self, change: _Change) -> float:
        transport, enter = self._transport, change.rule.enter
        form = transport.score_of(change.track).form
        if enter == SAME:
            return _within(form, transport.position + (change.bridged_from or 0))
        if enter == RESUME:
            return _within(form, transport.left_ticks.get(change.track, 0))
        return 0 if enter == START else form.tick_of(enter)

    def _opening_clips(self, track: str, tick: float) -> list[ClipNeed | Clip]:
        return self._tempo.opening_clips(track, tick / TICKS_PER_BEAT, self._speed())

    def _follow(self, change: str) -> None:
        if change in ("start", "stop", "end"):
            self._give_up()
            self._draw_next()
        elif change == "speed":
            self._prepare_next()
        elif change == "ending" and self.next_track:
            try:
                self._take_over(self._tempo.opening(self.next_track, 0, self._speed()), None)
            except Refusal as refusal:
                _log.warning("the next track is not played: %s", refusal)

    def _draw_next(self) -> None:
        """A track whose file is bad is passed over."""
        track, tracks = self._transport.score.track, self._maker.project.tracks
        playable = [name for name in (track.next if track else ()) if not tracks[name].song.problem]
        for name in track.next if track else ():
            if problem := tracks[name].song.problem:
                _log.warning("the track %s is passed over: %s", name, problem)
        self.next_track = self._stream.pick(playable) if playable else None
        self._prepare_next()

    def _prepare_next(self) -> None:
        with suppress(Refusal):  # the cause is logged when its turn comes
            for need in self._opening_clips(self.next_track, 0) if self.next_track else ():
                if isinstance(need, ClipNeed):
                    need.cache.get(need.key, need.held_frames)


def _within(form: Form, tick: float) -> float:
    """Where a track would be after that many ticks, going round its loop, or else round all of it."""
    start, end = form.loop or (0, form.end_tick)
    return tick if tick < end or form.repeats else start + (tick - start) % (end - start)
