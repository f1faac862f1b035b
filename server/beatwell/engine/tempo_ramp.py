"""A gradual change of tempo, made in steps so that clients, Link and MIDI clock follow it as any other."""

import logging
import math
from typing import NamedTuple

from beatwell.engine.queue import Order, Queue, Timer
from beatwell.engine.transport import Transport
from beatwell.errors import Refusal
from beatwell.time.playhead import State
from beatwell.time.ticks import TICKS_PER_BEAT

_STEP_TICKS = TICKS_PER_BEAT // 4
_STRETCHED_STEP_TICKS = 4 * TICKS_PER_BEAT
"""A recording that keeps its pitch must be stretched anew for each step."""

_log = logging.getLogger(__name__)


class _Ramp(NamedTuple):
    from_bpm: float
    to_bpm: float
    steps: int
    step_ticks: float


class TempoRamp:
    """The tempo moves evenly with the beats. Each step has the tempo of its middle."""

    def __init__(self, queue: Queue, transport: Transport) -> None:
        self._transport = transport
        self._timer = Timer(queue, Order.TRANSPORT, self._step)
        self._ramp: _Ramp | None = None
        self._steps_made, self._next_tick = 0, 0.0
        self._speed: float | None = None
        """The speed of the last step. None while one is being made."""
        transport.listeners.append(self._follow)

    @property
    def target_bpm(self) -> float | None:
        return self._ramp and self._ramp.to_bpm

    @property
    def next_frame(self) -> float:
        """That of its next step, or infinity."""
        return self._timer.frame

    def set_bpm(self, bpm: float, beats: float) -> None:
        transport, ticks = self._transport, beats * TICKS_PER_BEAT
        self.cancel()
        if not ticks or transport.state == State.STOPPED:
            transport.set_bpm(bpm)
            return
        track = transport.score.track
        is_stretched = track and track.recordings and track.keep_pitch
        steps = math.ceil(ticks / (_STRETCHED_STEP_TICKS if is_stretched else _STEP_TICKS))
        from_bpm = transport.score.form.tempo.bpm_at(transport.now.sounding_tick) * transport.speed
        self._ramp = _Ramp(from_bpm, bpm, steps, ticks / steps)
        self._steps_made, self._next_tick = 0, transport.position
        self._step()

    def cancel(self) -> None:
        self._ramp = None
        self._timer.cancel()

    def _step(self) -> None:
        if not (ramp := self._ramp):
            return
        transport, share = self._transport, (self._steps_made + 0.5) / ramp.steps
        self._steps_made, self._next_tick, self._speed = (
            self._steps_made + 1,
            self._next_tick + ramp.step_ticks,
            None,
        )
        if share > 1:
            self.cancel()
        try:
            transport.set_bpm(
                ramp.to_bpm if share > 1 else ramp.from_bpm + (ramp.to_bpm - ramp.from_bpm) * share
            )
        except Refusal as refusal:
            _log.warning("the change of tempo was called off: %s", refusal)
            self.cancel()
        self._speed = transport.awaited_speed or transport.speed
        self._follow("")

    def _follow(self, change: str) -> None:
        """Another track, or a tempo that is set meanwhile, ends it. A pause holds it."""
        transport, segment = self._transport, self._transport.segment
        if not self._ramp or self._speed is None:
            return
        if change in ("start", "stop", "end") or (transport.awaited_speed or transport.speed) != self._speed:
            self.cancel()
            return
        if change == "seek":
            self._next_tick = transport.position + self._ramp.step_ticks
        elif change == "loop" and segment.looped_from:
            self._next_tick += segment.looped_from.start - segment.looped_from.end
        self._timer.set(segment.timeline.frame_at(self._next_tick) if segment.is_playing else math.inf)
