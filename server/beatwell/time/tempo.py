"""The tempo map."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

from beatwell.time.ticks import TICKS_PER_BEAT


@dataclass(frozen=True, slots=True)
class TempoMap:
    """Each tempo holds until the next. The first, on tick 0, also holds before that.

    Time is measured in *even ticks*, which all last as long as a tick at the first tempo. With one tempo
    they are the ticks themselves, so no rounding is added.
    """

    ticks: tuple[float, ...]
    bpms: tuple[float, ...]
    even_ticks: tuple[float, ...]

    @classmethod
    def of(cls, bpm_by_tick: Mapping[float, float]) -> "TempoMap":
        changes = [next(same) for _, same in groupby(sorted(bpm_by_tick.items()), lambda change: change[1])]
        ticks, bpms = zip(*changes, strict=True)
        lengths = ((end - start) * bpms[0] / bpm for (start, bpm), (end, _) in pairwise(changes))
        return cls(ticks, bpms, tuple(accumulate(lengths, initial=0.0)))

    def bpm_at(self, tick: float) -> float:
        return self.bpms[bisect_right(self.ticks, tick, 1) - 1]

    def change_after(self, tick: float) -> float | None:
        index = bisect_right(self.ticks, tick, 1)
        return self.ticks[index] if index < len(self.ticks) else None

    def even(self, tick: float) -> float:
        if not (index := bisect_right(self.ticks, tick, 1) - 1):
            return tick
        return self.even_ticks[index] + (tick - self.ticks[index]) * self.bpms[0] / self.bpms[index]

    def uneven(self, even_tick: float) -> float:
        if not (index := bisect_right(self.even_ticks, even_tick, 1) - 1):
            return even_tick
        return self.ticks[index] + (even_tick - self.even_ticks[index]) * self.bpms[index] / self.bpms[0]

    def seconds_at(self, tick: float) -> float:
        """From tick 0, at speed 1."""
        return self.even(tick) * 60 / (self.bpms[0] * TICKS_PER_BEAT)

    def tick_at(self, seconds: float) -> float:
        return self.uneven(seconds * self.bpms[0] * TICKS_PER_BEAT / 60)
