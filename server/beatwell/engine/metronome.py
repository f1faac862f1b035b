"""The performer's metronome: a click on each beat of the music, on the cue bus."""

from beatwell.engine.playable import Playable
from beatwell.engine.queue import Order, Queue, Timer
from beatwell.engine.sounds import Sounds
from beatwell.engine.transport import Transport
from beatwell.project.buses import CUE
from beatwell.sources.cache import ClipNeed
from beatwell.time.frames import FrameClock
from beatwell.time.ticks import TICKS_PER_BEAT, round_up

_ACCENT, _PLAIN = (2.0, 7.0), (1.0, 0.0)
"""Gain and semitones, on a bar line and on other beats."""


class Metronome:
    """Beats are counted from the bar line, so a bar of 7/8 ends on half a beat."""

    def __init__(self, clock: FrameClock, queue: Queue, transport: Transport, sounds: Sounds) -> None:
        self._clock, self._transport, self._sounds = clock, transport, sounds
        self._timer = Timer(queue, Order.METRONOME, self._click_now)
        transport.listeners.append(lambda _change: self._set_timer())
        self.is_on = False
        self._clicked = (-1, 0)
        """The run and the tick of the last click."""
        self._click: Playable | None = None

    def clips(self) -> list[ClipNeed]:
        name = self._sounds.project.server.metronome_click
        return [need for _, semitones in (_ACCENT, _PLAIN) for need in self._sounds.clips(name, semitones)]

    def switch(self, on: bool) -> None:
        self.is_on = on
        self._set_timer()

    def _set_timer(self) -> None:
        self._timer.cancel()
        if self.is_on and (segment := self._transport.segment).is_playing:
            self._timer.set(segment.timeline.frame_at(self._next_tick()))

    def _click_now(self) -> None:
        tick, sounds = self._next_tick(), self._sounds
        if self._click and self._click.start_frame == self._clock.frame:  # of a run that ended on this frame
            self._click.cut()
        gain, semitones = _ACCENT if self._transport.score.form.meter.bar_at(tick).tick == tick else _PLAIN
        self._clicked = (self._transport.segment.run, tick)
        if not sounds.is_paused(click := sounds.project.server.metronome_click, CUE):
            self._click = sounds.play(click, gain, semitones=semitones, bus=CUE)
        self._set_timer()

    def _next_tick(self) -> int:
        transport = self._transport
        tick = transport.now.tick
        tick += self._clicked == (transport.segment.run, tick)
        bar = transport.score.form.meter.bar_at(tick)
        return bar.tick + min(bar.ticks, round_up(tick - bar.tick, TICKS_PER_BEAT))
