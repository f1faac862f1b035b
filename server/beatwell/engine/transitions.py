"""Which track follows which: /music and its rules, and a track's own `next`."""

import logging
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from beatwell.engine.launches import Callback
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

_DEFAULT_SECONDS = 1.0

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class _Change:
    track: str
    rule: TransitionRule
    bridged_from: float | None = None
    """Given once its `via` is playing: the tick on which the track before that was left."""


class Transitions:
    def __init__(self, seed: int, maker: PlayerMaker, transport: Transport, tempo: PerformedTempo) -> None:
        self._clock, self._maker = maker.clock, maker
        self._transport, self._tempo = transport, tempo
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

    def clips(self, track: str, seconds: float | None) -> list[ClipNeed | Clip]:
        if track in (self.destination, self._transport.track_name):
            return []
        change = _Change(track, self._rule(track, seconds))
        starts = [(track, self._entry_beat(change)), *([(change.rule.via, 0.0)] if change.rule.via else [])]
        return [clip for name, beat in starts for clip in self._opening_clips(name, beat)]

    def go_to(self, track: str, seconds: float | None) -> None:
        if track == self.destination:
            return
        if track == self._transport.track_name:
            self._call_off()
            return
        change = _Change(track, self._rule(track, seconds))
        for name in filter(None, (track, change.rule.via)):
            self._maker.files.prepare(self._transport.score_of(name), 1.0)  # a bad file is refused now
        if change.rule.at == "now":
            self._make(change)
        else:
            self._book(change, change.rule.at)

    def reload(self) -> None:
        project, track = self._maker.project, self._transport.score.track
        if self._waiting:
            try:
                self._entry_beat(self._waiting[0])
            except Refusal as refusal:
                _log.warning("the transition to %s was called off: %s", self.destination, refusal)
                self._call_off()
        if not (track and self.next_track in track.next and self.next_track in project.tracks):
            self._draw_next()

    def _rule(self, track: str, seconds: float | None) -> TransitionRule:
        """From silence no rule applies, and a track fades in only if it is given `seconds`."""
        if self._transport.state == State.STOPPED:
            return TransitionRule(fade_seconds=seconds or 0.0)
        old, rules = self._transport.track_name, self._maker.project.transitions.values()
        plain = TransitionRule(fade_seconds=_DEFAULT_SECONDS if seconds is None else seconds)
        rule = next((rule for rule in rules if rule.fits(old, track)), plain)
        return replace(rule, via=None) if rule.via in (old, track) else rule

    def _book(self, change: _Change, line: Line) -> None:
        launch = partial(self._arrive, change)
        self._transport.book(
            lambda: self._transport.line(line, later=self._clock.frame == self._unready_frame),
            launch,
            ("/music", change.track),
        )
        self._call_off()
        self._waiting = change, launch

    def _call_off(self) -> None:
        if self._waiting:
            self._transport.call_off(self._waiting[1])
            self._waiting = None

    def _arrive(self, change: _Change) -> None:
        """An earlier command on the same beat may have called it off."""
        if self._waiting and self._waiting[0] is change:
            self._waiting = None
            try:
                self._make(change)
            except Refusal as refusal:
                _log.warning("the transition to %s was called off: %s", change.track, refusal)

    def _make(self, change: _Change) -> None:
        """While a live server has yet to decode the new track, the old one plays on, if it can."""
        transport, rule, is_bridged = self._transport, change.rule, change.bridged_from is not None
        via, left_tick = None if is_bridged else rule.via, transport.position
        name, beat = (via, 0.0) if via else (change.track, self._entry_beat(change))
        opening = self._tempo.opening(name, beat, self._speed())._replace(keeps_pause=True, lets_ring=True)
        opening = opening._replace(tick=self._entry_tick(change) if not via else 0)
        is_over = transport.state == State.STOPPED or (transport.is_at_end and not transport.segment.loop)
        if not (opening.is_ready or is_over):
            self._unready_frame = self._clock.frame
            self._book(change, "beat" if rule.at == "now" else rule.at)
            return
        self._tempo.take_over(opening, None if is_bridged else rule.fade_seconds)
        if via:
            self._book(replace(change, bridged_from=left_tick), "end")

    def _speed(self) -> float:
        """The speed carries on from one track to the next, unless /beat/hold carries the tempo on."""
        return self._transport.speed if self._transport.track_name and not self._tempo.is_held else 1.0

    def _entry_beat(self, change: _Change) -> float:
        return self._entry_tick(change) / TICKS_PER_BEAT

    def _entry_tick(self, change: _Change) -> float:
        transport, enter = self._transport, change.rule.enter
        form = transport.score_of(change.track).form
        if enter == SAME:
            return _within(form, transport.position + (change.bridged_from or 0))
        if enter == RESUME:
            return _within(form, transport.left_ticks.get(change.track, 0))
        return 0 if enter == START else form.tick_of(enter)

    def _opening_clips(self, track: str, beat: float) -> list[ClipNeed | Clip]:
        return self._transport.opening_clips(
            track, beat, self._tempo.speed_of_start(track, beat, self._speed())
        )

    def _follow(self, change: str) -> None:
        if change in ("start", "stop", "end"):
            self._call_off()
            self._draw_next()
        elif change == "speed":
            self._prepare_next()
        elif change == "ending" and self.next_track:
            try:
                opening = self._tempo.opening(self.next_track, 0, self._speed())
                self._tempo.take_over(opening._replace(keeps_pause=True, lets_ring=True), None)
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
