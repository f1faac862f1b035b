"""Keeps the transport in time with a Link session.

It does so with ordinary commands, so that a journal replays without Link. A launch is paused on its own
frame and resumed on the shared bar. An error of phase is made good by a short nudge.

A new tempo reaches the ear only after the latency, by when the music may be half a beat out. A seek would
repeat or skip notes, so the music catches up by playing at another tempo for a moment.
"""

import logging
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

from beatwell.commands.areas.live import Nudge
from beatwell.commands.areas.music import GoToTrack
from beatwell.commands.areas.transport import Pause, Resume, Seek, SetBpm, Start
from beatwell.commands.areas.waiting import NextBar
from beatwell.commands.command import Command
from beatwell.engine.transitions import DEFAULT_SECONDS, WAITS
from beatwell.engine.transport import MOST_NUDGE, Transport
from beatwell.errors import Refusal
from beatwell.music.score import FASTEST, SLOWEST
from beatwell.server.dispatcher import Dispatcher
from beatwell.server.latency import ListenerLatency
from beatwell.time.playhead import State
from beatwell.time.ticks import TICKS_PER_BEAT

_DEFAULT_BPM = 120.0
_SAME_BPM = 0.002
"""Link rounds a beat's length to a microsecond, so a tempo comes back a little changed."""
_POLL_SECONDS = 0.01
_IN_PHASE_SECONDS = 0.0003
_SHORTEST_NUDGE_SECONDS, _LONGEST_NUDGE_SECONDS = 0.1, 1.5
"""Where a nudge would take longer, as on joining in the middle of a song, it seeks."""
_CATCH_UP_SECONDS, _MOST_CATCH_UP = 0.5, 0.5
_MOST_RECORDED_NUDGE = 0.01
"""A nudge bends a recording's pitch, by 17 cents at this much."""
_ON_THE_BAR_SECONDS = 0.02
"""A launch this near to its place in the shared bar need not wait."""
_BOOKING_SECONDS = 0.04
"""How long before its buffer a resume is settled."""
_PROMPT_READING_SECONDS = 0.0001

_log = logging.getLogger(__name__)


class Link(Protocol):
    """What is used of aalink's class."""

    enabled: bool
    tempo: float
    quantum: float

    @property
    def beat(self) -> float: ...

    @property
    def num_peers(self) -> int: ...

    def request_beat(self, beat: float) -> None: ...


class Session:
    """Use it on the event loop. Beats are compared as they reach the listener's ear."""

    def __init__(
        self, dispatcher: Dispatcher, latency: ListenerLatency, make_link: Callable[[float], Link]
    ) -> None:
        self._dispatcher, self._latency, self._wall = dispatcher, latency, dispatcher.output.wall
        self._clock = dispatcher.conductor.clock
        self._link = make_link(self._own_bpm() if self._transport.has_tempo else _DEFAULT_BPM)
        self._shared_bpm = self._link.tempo
        self._bar_beat = 0.0
        """One of our beats that falls on a bar line of the session."""
        self._nudged_until: int | None = None
        self._bend = 0.0
        """The share by which the speed is off the session's, for a correction too large for a nudge."""
        self._is_catching_up = False
        """The error of phase comes from a change of tempo or latency, and not from a jump."""
        self._latency_ms = latency.latency_ms
        self._is_waiting = self._is_booked = self._is_out_of_reach = False
        self._remember()
        self._take_bar()
        if self._is_in_play:
            self._lead()
        self._link.enabled = True
        dispatcher.followers.insert(0, self.follow)
        dispatcher.rewrite = self._in_time
        self._timer = self._wall.call_later(_POLL_SECONDS, self._poll)

    @property
    def peers(self) -> int:
        return self._link.num_peers

    @property
    def _transport(self) -> Transport:
        return self._dispatcher.conductor.transport

    @property
    def _is_in_play(self) -> bool:
        """A recording with no tempo plays as it is, whatever the session does."""
        return self._transport.has_tempo and self._transport.state == State.PLAYING

    def leave(self) -> None:
        """The music goes on at the session's tempo, and a launch that was waiting begins."""
        self._timer.cancel()
        self._dispatcher.followers.remove(self.follow)
        self._dispatcher.rewrite = None
        self._link.enabled = False
        self._nudge(0.0)
        if self._is_waiting:
            self._dispatcher.act(Resume())

    def _in_time(self, command: Command) -> Command:
        """What a client's command becomes while others keep the time."""
        transport = self._transport
        if isinstance(command, Start) and self.peers:
            with suppress(Refusal):  # the start itself then gives the cause
                command = self._at_shared_tempo(command)
        if isinstance(command, Start | Seek) and self._is_in_play and self.peers:
            return NextBar(command)  # what is playing goes on until then
        if isinstance(command, GoToTrack) and self._is_in_play and self.peers:
            seconds = DEFAULT_SECONDS if command.seconds is None else command.seconds
            return GoToTrack(command.track, seconds, max("bar", command.at or "bar", key=WAITS.index))
        if isinstance(command, Pause):
            self._is_waiting = False
        elif isinstance(command, SetBpm) and transport.state == State.STOPPED:
            self._share(command.bpm)
        return command

    def follow(self) -> None:
        """Follows what the transport does. It is called after each change, on that change's frame."""
        transport, before = self._transport, self._segment
        segment = transport.segment
        if not transport.has_tempo:
            tapped_bpm = self._dispatcher.conductor.tempo.tapped_bpm
            if tapped_bpm and tapped_bpm != self._tapped_bpm:
                self._share(tapped_bpm)
            self._is_waiting, self._is_booked, self._nudged_until, self._bend = False, False, None, 0.0
        elif (
            segment.run != before.run and not segment.looped_from
        ) or segment.is_playing > before.is_playing:
            self._launch()
        else:
            if segment.looped_from:  # time goes on at a loop boundary, wherever in the bar the beat goes
                start, end = segment.looped_from
                self._bar_beat -= (segment.run - before.run) * (end - start) / TICKS_PER_BEAT
            self._share_changed_tempo()
        self._remember()

    def _poll(self) -> None:
        """Follows what the session does.

        aalink's callbacks are not used, as they take the GIL on a thread that closing waits for.
        """
        self._timer = self._wall.call_later(_POLL_SECONDS, self._poll)
        if self._latency.latency_ms != self._latency_ms:
            self._latency_ms, self._is_catching_up = self._latency.latency_ms, True
        if not self._transport.has_tempo:
            return
        if self._is_waiting or self._has_tempo_moved() or self._is_phase_due():
            with self._dispatcher.on_next_frame():
                if self._transport.has_tempo and self._has_tempo_moved():
                    self._take_tempo()
                if self._is_waiting:
                    self._resume_in_phase()
                elif self._is_phase_due():
                    self._keep_phase()
                self._remember()

    def _remember(self) -> None:
        self._segment, self._speed, self._written_bpm = (
            self._transport.segment,
            self._own_speed(),
            self._track_bpm(),
        )
        self._tapped_bpm = self._dispatcher.conductor.tempo.tapped_bpm

    def _at_shared_tempo(self, start: Start) -> Start:
        """So that it has no moment at a tempo of its own, and a recording is stretched only once."""
        if self._dispatcher.conductor.tempo.speed_of_start(start.track, start.beat, 1.0) != 1.0:
            return Start(start.track, start.beat, 1.0)
        score = self._transport.score_of(start.track)
        if score.track and not score.track.has_tempo:
            return start
        speed = self._link.tempo / score.form.tempo.bpm_at(score.form.tick_of(start.beat))
        return Start(start.track, start.beat, max(SLOWEST, min(FASTEST, speed)))

    def _launch(self) -> None:
        """A start, a seek or a resume. Alone it sets the session's time, and with others it takes theirs."""
        transport = self._transport
        is_playing, was_called_off = (
            transport.state == State.PLAYING,
            self._is_booked and not self._is_waiting,
        )
        self._is_waiting, self._is_booked = self._is_waiting and not is_playing, False
        self._take_bar()
        self._nudge(0.0)
        if was_called_off:
            self._dispatcher.act(Pause())
        elif not self.peers:
            self._share(self._own_bpm())
            if is_playing:
                self._lead()
        else:
            self._take_tempo()
            is_in_time = abs(self._seconds_behind()) <= _ON_THE_BAR_SECONDS and not transport.awaited_speed
            if is_playing and not is_in_time:
                self._dispatcher.act(Pause())
                if transport.awaited_speed:  # in a pause it takes effect at once
                    self._dispatcher.act(SetBpm(self._shared_bpm))
                self._is_waiting = True
        self._is_catching_up = False

    def _share_changed_tempo(self) -> None:
        """A command's tempo is shared. With others there, a track's own changes give way to the session's."""
        is_rewritten = self._track_bpm() != self._written_bpm
        if self._own_speed() != self._speed or (is_rewritten and not self.peers):
            self._bend = 0.0
            self._share(self._own_bpm())
            self._take_tempo()  # Link has limits of its own
        elif is_rewritten:
            self._take_tempo()

    def _resume_in_phase(self) -> None:
        clock, bar_seconds = self._clock, self._link.quantum * 60 / self._shared_bpm
        seconds = -self._seconds_behind() % bar_seconds
        if not self.peers or seconds > bar_seconds - _ON_THE_BAR_SECONDS:
            seconds = 0
        soon = _BOOKING_SECONDS + self._dispatcher.output.buffer_frames / clock.sample_rate
        if seconds <= soon and not self._is_booked:
            with suppress(Refusal):  # too many bundles are waiting, so it tries again
                self._dispatcher.book(clock.frame + clock.frames(seconds), Resume())
                self._is_booked = True

    def _keep_phase(self) -> None:
        late_seconds = self._seconds_behind()
        score = self._transport.score
        is_stretched = bool(score.stems and score.track and score.track.keep_pitch)
        most = _MOST_RECORDED_NUDGE if score.stems else MOST_NUDGE
        seconds = max(_SHORTEST_NUDGE_SECONDS, abs(late_seconds) / most)
        if abs(late_seconds) <= _IN_PHASE_SECONDS:
            self._is_catching_up = False
            return self._nudge(0.0)
        if self._is_catching_up and not is_stretched:
            seconds = max(min(seconds, _CATCH_UP_SECONDS), abs(late_seconds) / _MOST_CATCH_UP)
        elif seconds > _LONGEST_NUDGE_SECONDS:
            return self._seek_into_phase()
        self._nudge(round(late_seconds / seconds, 6))
        self._nudged_until = self._clock.frame + self._clock.frames(seconds)

    def _seek_into_phase(self) -> None:
        self._nudge(0.0)
        self._take_bar()
        beat = self._own_beat() + self._seconds_behind() * self._shared_bpm / 60
        if beat * TICKS_PER_BEAT >= (self._transport.segment.boundary_tick or math.inf):
            beat -= self._link.quantum
        self._dispatcher.act(Seek(round(beat, 5)))
        self._take_bar()

    def _lead(self) -> None:
        """Puts the session's bar line on ours. With others there, Link would leave theirs alone."""
        seconds = (self._clock.frame - self._latency.frame()) / self._clock.sample_rate
        self._link.request_beat(self._own_beat() - self._bar_beat - seconds * self._shared_bpm / 60)

    def _take_bar(self) -> None:
        transport = self._transport
        bar = transport.score.form.meter.bar_at(transport.now.tick)
        self._bar_beat, self._link.quantum = bar.tick / TICKS_PER_BEAT, bar.ticks / TICKS_PER_BEAT

    def _seconds_behind(self) -> float:
        """To the nearest bar of the session, on the conductor's present frame."""
        for _ in range(3):  # again if this thread was interrupted between the two readings
            began = self._wall.now()
            shared_beat, heard_frame = self._link.beat, self._latency.frame()
            if self._wall.now() - began < _PROMPT_READING_SECONDS:
                break
        shared_beat += (self._clock.frame - heard_frame) / self._clock.sample_rate * self._shared_bpm / 60
        bar = self._link.quantum
        beats = (shared_beat - (self._own_beat() - self._bar_beat) + bar / 2) % bar - bar / 2
        return beats * 60 / self._shared_bpm

    def _is_phase_due(self) -> bool:
        """A nudge has run its course, or one is needed."""
        transport = self._transport
        if not self._is_in_play or transport.awaited_speed or self._is_out_of_reach:
            return False
        if self._nudged_until is None:
            return abs(self._seconds_behind()) > _IN_PHASE_SECONDS
        stamp = self._dispatcher.output.stamp(None)
        return stamp + self._clock.frames(_POLL_SECONDS / 2) >= self._nudged_until

    def _has_tempo_moved(self) -> bool:
        return abs(self._link.tempo - self._shared_bpm) > _SAME_BPM

    def _share(self, bpm: float) -> None:
        if abs(bpm - self._link.tempo) > _SAME_BPM:
            self._link.tempo = bpm
        self._shared_bpm = self._link.tempo

    def _take_tempo(self) -> None:
        bpm = self._shared_bpm = self._link.tempo
        self._bend, self._is_catching_up = 0.0, True
        if abs(bpm - self._own_bpm()) > _SAME_BPM:
            self._dispatcher.act(SetBpm(bpm))
        self._nudged_until = self._nudged_until and self._clock.frame  # so it is worked out again
        was_out_of_reach, self._is_out_of_reach = (
            self._is_out_of_reach,
            abs(bpm - self._own_bpm()) > _SAME_BPM,
        )
        if self._is_out_of_reach and not was_out_of_reach:
            _log.warning("Link's %.1f bpm is beyond the speeds of this track, so it is not in time", bpm)

    def _nudge(self, share: float) -> None:
        self._nudged_until = None
        bend, share = (share, 0.0) if abs(share) > MOST_NUDGE else (0.0, share)
        if bend != self._bend:
            self._bend = bend
            self._dispatcher.act(SetBpm(self._shared_bpm * (1 + bend)))
        if share != self._transport.nudge:
            self._dispatcher.act(Nudge(share))

    def _track_bpm(self) -> float:
        return self._transport.score.form.tempo.bpm_at(self._transport.now.sounding_tick)

    def _own_speed(self) -> float:
        return self._transport.awaited_speed or self._transport.speed

    def _own_bpm(self) -> float:
        return self._track_bpm() * self._own_speed()

    def _own_beat(self) -> float:
        return self._transport.segment.position_at(self._clock.frame) / TICKS_PER_BEAT
