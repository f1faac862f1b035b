"""Ticks against frames: a tempo map, a speed and an origin."""

import math
from dataclasses import dataclass, field, replace

from beatwell.time.tempo import TempoMap
from beatwell.time.ticks import FINE_TICK, TICKS_PER_BEAT


@dataclass(frozen=True, slots=True)
class Timeline:
    """A change of speed, a pause, a seek or a loop boundary makes a new one."""

    tempo: TempoMap
    speed: float
    sample_rate: int
    origin_tick: float
    origin_frame: int
    first_tick: float
    """Earlier ticks sounded on an earlier timeline, or were jumped over."""
    origin_fraction: float = 0.0
    """What was rounded off `origin_frame`. A loop carries it along, so that it does not drift."""
    _even_origin: float = field(init=False, compare=False)
    _frames_per_even_tick: float = field(init=False, compare=False)

    def __post_init__(self) -> None:
        frames = self.sample_rate * 60 / (self.tempo.bpms[0] * self.speed * TICKS_PER_BEAT)
        object.__setattr__(self, "_frames_per_even_tick", frames)
        object.__setattr__(self, "_even_origin", self.tempo.even(self.origin_tick))

    def bpm_at(self, tick: float) -> float:
        return self.tempo.bpm_at(tick) * self.speed

    def frames_between(self, start_tick: float, end_tick: float) -> float:
        return (self.tempo.even(end_tick) - self.tempo.even(start_tick)) * self._frames_per_even_tick

    def frame_at(self, tick: float) -> int:
        frames = round(self._frames_to(tick))
        return self.origin_frame + (0 if frames < 0 and tick >= self.first_tick else frames)

    def exact_frame_at(self, tick: float) -> float:
        return self.origin_frame + self._frames_to(tick)

    def position_at(self, frame: float) -> float:
        """In ticks."""
        frames = frame - self.origin_frame - self.origin_fraction
        return self.tempo.uneven(self._even_origin + frames / self._frames_per_even_tick)

    def tick_from(self, frame: int) -> float:
        """The first fine tick that falls on or after a frame, by the same rounding as `frame_at`."""
        if frame <= self.origin_frame:
            return self.first_tick
        tick = max(self.first_tick, math.floor(self.position_at(frame - 0.5) / FINE_TICK) * FINE_TICK)
        while self.frame_at(tick) < frame:
            tick += FINE_TICK
        return tick

    def continued(self, at_frame: int, from_frame: int, tempo: TempoMap, speed: float) -> "Timeline":
        """Goes on, at `from_frame`, from where this one is at `at_frame`. No tick is lost or doubled."""
        first = self.tick_from(at_frame)
        whole = math.ceil(first)
        position = float(whole) if self.frame_at(whole) == at_frame else self.position_at(at_frame)
        return Timeline(tempo, speed, self.sample_rate, position, from_frame, first)

    def jumped(self, at_tick: float, to_tick: float) -> "Timeline":
        """Goes on from `to_tick` at the very moment that this one reaches `at_tick`."""
        exact = self._frames_to(at_tick)
        return replace(
            self,
            origin_tick=float(to_tick),
            origin_frame=self.frame_at(at_tick),
            first_tick=to_tick,
            origin_fraction=exact - round(exact),
        )

    def _frames_to(self, tick: float) -> float:
        # Always from the origin: adding up step lengths would drift.
        return (self.tempo.even(tick) - self._even_origin) * self._frames_per_even_tick + self.origin_fraction
