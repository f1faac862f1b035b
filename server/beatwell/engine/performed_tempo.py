"""The tempo as a performer sets it: by tapping, or by locking it from one track to the next."""

import logging
from collections import deque
from statistics import linear_regression

from beatwell.engine.crossfade import Crossfade
from beatwell.engine.openings import Opening
from beatwell.engine.players import PlayerMaker
from beatwell.engine.transport import Transport
from beatwell.sources.cache import ClipNeed
from beatwell.sources.clips import Clip
from beatwell.time.form import SongPosition
from beatwell.time.playhead import State
from beatwell.time.ticks import TICKS_PER_BEAT

TAPS_NEEDED = 4

_TAPS_KEPT = 8
_SHORTEST_GAP_SECONDS, _LONGEST_GAP_SECONDS = 0.1, 3.0
_MOST_UNEVEN = 1.5
"""A gap this many times longer or shorter than the last begins a new count."""

_log = logging.getLogger(__name__)


class PerformedTempo:
    def __init__(self, maker: PlayerMaker, transport: Transport, crossfade: Crossfade) -> None:
        self._clock, self._maker, self._transport, self._crossfade = maker.clock, maker, transport, crossfade
        self._taps: deque[float] = deque(maxlen=_TAPS_KEPT)
        self.is_held = False
        self.tapped_bpm: float | None = None
        """Tapped while the music was stopped. The next start takes it."""
        self._out_of_reach: tuple[float, float] | None = None
        """While a track cannot play at the held tempo: the speed that would give it, and its own limit."""
        transport.listeners.append(self._follow)

    @property
    def unreached_bpm(self) -> float | None:
        """The held tempo, while it is beyond the speeds of the track that plays. The next track takes it."""
        return self._out_of_reach and round(self._written_bpm() * self._out_of_reach[0], 3)

    def hold(self, on: bool) -> None:
        self.is_held, self._out_of_reach = on, self._out_of_reach if on else None

    @property
    def taps(self) -> int:
        """How many taps are in the count that a further tap would add to."""
        is_fresh = self._taps and self._seconds() - self._taps[-1] <= _LONGEST_GAP_SECONDS
        return len(self._taps) if is_fresh else 0

    def tap(self, age_seconds: float) -> None:
        taps, seconds = self._taps, self._seconds() - age_seconds
        if taps:
            gap = seconds - taps[-1]
            if gap < _SHORTEST_GAP_SECONDS:  # a pad that bounced
                return
            if gap > _LONGEST_GAP_SECONDS:
                taps.clear()
            elif len(taps) > 1 and not 1 / _MOST_UNEVEN < gap / (taps[-1] - taps[-2]) < _MOST_UNEVEN:
                taps = self._taps = deque([taps[-1]], _TAPS_KEPT)
        taps.append(seconds)
        if len(taps) >= TAPS_NEEDED:
            bpm = 60 / linear_regression(range(len(taps)), taps).slope
            if self._transport.state == State.STOPPED:
                self.tapped_bpm = bpm
            else:
                self._transport.set_bpm(bpm)

    def speed_of_start(self, track_name: str, place: SongPosition, speed: float) -> float:
        """The speed that was asked for multiplies a tempo that is locked or was tapped."""
        transport = self._transport
        if transport.state == State.STOPPED:
            bpm = self.tapped_bpm
        elif self.is_held and transport.has_tempo:
            bpm = self._written_bpm() * (self._out_of_reach[0] if self._out_of_reach else transport.speed)
        else:
            bpm = None
        if bpm is None or not ((score := transport.score_of(track_name)).track and score.track.has_tempo):
            return speed
        return speed * bpm / score.form.tempo.bpm_at(score.form.tick_of(place))

    def start(self, track_name: str, place: SongPosition, speed: float) -> None:
        tick = self._transport.score_of(track_name).form.tick_of(place)
        self.take_over(self.opening(track_name, tick, speed), 0)

    def opening(self, track_name: str, tick: float, speed: float) -> Opening:
        speed = self.speed_of_start(track_name, tick / TICKS_PER_BEAT, speed)
        return Opening.of_track(
            track_name, self._transport.score_of(track_name), tick, speed, self._maker.files
        )

    def opening_clips(self, track_name: str, place: SongPosition, speed: float) -> list[ClipNeed | Clip]:
        score, speed = self._transport.score_of(track_name), self.speed_of_start(track_name, place, speed)
        return self._maker.opening_clips(score, score.form.tick_of(place), speed)

    def start_clock(self, bpm: float) -> None:
        """Starts the beat with no track, for loops. A tempo that was tapped wins."""
        bpm, self.tapped_bpm = self.tapped_bpm or bpm, None
        self._crossfade.start(self._transport.trackless(bpm), None)

    def take_over(self, opening: Opening, seconds: float | None) -> None:
        """Gives the clock to a track. `seconds` is as for `Crossfade.start`."""
        self._crossfade.start(opening, seconds)
        transport, wanted_speed = self._transport, opening.wanted_speed
        self.tapped_bpm = self._out_of_reach = None
        if self.is_held and wanted_speed != transport.speed:
            self._out_of_reach = wanted_speed, transport.speed
            _log.warning(
                "the held %.1f bpm is beyond the speeds of %s, which plays at %.1f until the next track",
                self.unreached_bpm,
                transport.track_name,
                self._written_bpm() * transport.speed,
            )

    def _follow(self, _change: str) -> None:
        """A stop or a new tempo ends the wait for the held one."""
        transport, limit = self._transport, self._out_of_reach and self._out_of_reach[1]
        if limit and (transport.state == State.STOPPED or transport.speed != limit):
            self._out_of_reach = None

    def _written_bpm(self) -> float:
        """On a change of tempo, it is the one before it that has been playing."""
        return self._transport.score.form.tempo.bpm_at(self._transport.now.tick - 1)

    def _seconds(self) -> float:
        return self._clock.frame / self._clock.sample_rate
