"""MIDI clock: the transport as pulses, starts, stops and song positions, each timed to when it is heard."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from beatwell.server.midi.schedule import CLOCK, CONTINUE, SONG_POSITION, START, STOP, Due
from beatwell.server.server import Server
from beatwell.time.playhead import State, TimelineSegment
from beatwell.time.ticks import TICKS_PER_BEAT, round_up

TICKS_PER_PULSE = TICKS_PER_BEAT // 24
TICKS_PER_POSITION = TICKS_PER_BEAT // 4
"""A song position counts sixteenth notes, in 14 bits."""

_AHEAD_SECONDS = 0.3
_RENEW_SECONDS = 0.05
_KEPT_SECONDS = 0.25
"""A message that is later than this, as after a stall, is left out, and the follower is started again."""
_WARNING_SECONDS = 0.002
"""How long before its first pulse a follower is told to start."""


class _Planned(NamedTuple):
    order: tuple[float, ...]
    frame: float
    message: tuple[int, ...]
    early_seconds: float = 0.0


class MidiClock:
    """Call `follow` after every change, and at least ten times a second."""

    def __init__(self, server: Server, play: Callable[[Sequence[Due]], None]) -> None:
        self._server, self._play = server, play
        self._planned: list[_Planned] = []
        self._segment: TimelineSegment | None = None
        self._renewed_frame = 0
        self._jumps = 0
        self._first_tick = 0
        """Where the follower was started in this run: the first sixteenth that is not in a count-in."""

    def restart(self) -> None:
        """For a follower that has just been connected, and knows nothing of the song."""
        self._segment, self._planned = None, []
        self.follow()

    def follow(self) -> None:
        server, before = self._server, self._segment
        clock, segment = server.conductor.clock, server.conductor.transport.segment
        frame, heard_frame, now = clock.frame, server.latency.frame(), server.output.wall.now()
        is_due = segment.state == State.PLAYING and frame - self._renewed_frame >= clock.frames(
            _RENEW_SECONDS
        )
        if segment is before and not is_due:
            return
        has_run_out = frame - self._renewed_frame > clock.frames(_AHEAD_SECONDS)
        if before is not None and segment is not before and not has_run_out:
            frame = max(self._renewed_frame, min(frame, segment.timeline.origin_frame))
        oldest = heard_frame - clock.frames(_KEPT_SECONDS)
        jumped = before is None or has_run_out or not _goes_on(before, segment)
        turn = None if jumped else (self._jumps, segment.run)  # the stop at a turn that has just been reached
        self._planned = [each for each in self._planned if oldest < each.frame < frame + (each.order == turn)]
        if before is None or jumped:
            self._jumps += 1
            if before is not None and before.state == State.PLAYING:
                self._planned.append(_Planned((self._jumps,), frame, (STOP,), _WARNING_SECONDS))
            self._first_tick = _position_from(segment.timeline.tick_from(frame))
        elif segment.run != before.run:
            assert segment.looped_from
            self._first_tick = _position_from(segment.looped_from.start)
        self._segment, self._renewed_frame = segment, clock.frame
        if segment.state == State.PLAYING:
            self._planned += self._plan(segment, frame, clock.frame + clock.frames(_AHEAD_SECONDS))
        self._play(
            [
                Due(order, now + (at - heard_frame) / clock.sample_rate - early_seconds, message)
                for order, at, message, early_seconds in self._planned
            ]
        )

    def _plan(self, segment: TimelineSegment, start_frame: int, end_frame: int) -> Iterator[_Planned]:
        first_tick = self._first_tick
        tick = max(first_tick, round_up(segment.timeline.tick_from(start_frame), TICKS_PER_PULSE))
        while True:
            if segment.boundary_tick is not None and tick >= segment.boundary_tick:
                if segment.boundary_frame >= end_frame:
                    return
                yield _Planned(
                    (self._jumps, segment.run + 1), segment.boundary_frame, (STOP,), _WARNING_SECONDS
                )
                if segment.loop is None:
                    return
                tick = first_tick = _position_from(segment.loop.start)
                segment = segment.after_boundary()
                continue
            if (frame := segment.timeline.frame_at(tick)) >= end_frame:
                return
            for index, message in enumerate(_starting_at(tick) if tick == first_tick else ()):
                yield _Planned((self._jumps, segment.run, tick, index - 2), frame, message, _WARNING_SECONDS)
            yield _Planned((self._jumps, segment.run, tick, 0), frame, (CLOCK,))
            tick += TICKS_PER_PULSE


def _goes_on(before: TimelineSegment, segment: TimelineSegment) -> bool:
    """Without a start, stop, pause or seek. The turn of a loop was foreseen."""
    return before.state == segment.state and (segment.run == before.run or segment.looped_from is not None)


def _position_from(tick: float) -> int:
    return round_up(max(0, tick), TICKS_PER_POSITION)


def _starting_at(tick: int) -> list[tuple[int, ...]]:
    position = tick // TICKS_PER_POSITION % (1 << 14)
    return [(SONG_POSITION, position & 0x7F, position >> 7), (CONTINUE,)] if tick else [(START,)]
