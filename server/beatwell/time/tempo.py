"""The tempo map."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import accumulate, groupby, pairwise

from beatwell.time.ticks import FINE_TICK, TICKS_PER_BEAT, fine_tick_of


@dataclass(frozen=True, slots=True)
class TempoMap:
    """Each tempo holds until the next. The first, on tick 0, also holds before that.

    Time is measured in *even ticks*, which all last as long as a tick at the first tempo. With one tempo
    they are the ticks themselves, so no rounding is added.

    A *stop* makes the one fine tick after its own tick last longer. So the notes on its tick come before it,
    and each moment of it still has a position, from which a pause or a change of speed can go on.
    """

    ticks: tuple[float, ...]
    bpms: tuple[float, ...]
    stop_ticks: tuple[float, ...]
    stop_seconds: tuple[float, ...]
    _starts: tuple[float, ...] = field(compare=False)
    """The first tick of each stretch of even pace: a tempo, a stop, or what follows a stop."""
    _paces: tuple[float, ...] = field(compare=False)
    """Of each stretch, in beats a minute."""
    _even_starts: tuple[float, ...] = field(compare=False)

    @classmethod
    def of(
        cls, bpm_by_tick: Mapping[float, float], seconds_by_tick: Mapping[float, float] | None = None
    ) -> "TempoMap":
        changes = [next(same) for _, same in groupby(sorted(bpm_by_tick.items()), lambda change: change[1])]
        ticks, bpms = zip(*changes, strict=True)
        stops = {tick: seconds for tick, seconds in sorted((seconds_by_tick or {}).items()) if seconds}
        stretches = changes[:1]
        for tick in sorted({*ticks[1:], *stops, *(tick + FINE_TICK for tick in stops)}):
            bpm = bpms[bisect_right(ticks, tick) - 1]
            if tick in stops:
                bpm = 1 / (1 / bpm + stops[tick] / 60 * TICKS_PER_BEAT / FINE_TICK)
            stretches.append((tick, bpm))
        starts, paces = zip(*stretches, strict=True)
        lengths = ((end - start) * bpms[0] / bpm for (start, bpm), (end, _) in pairwise(stretches))
        even_starts = tuple(accumulate(lengths, initial=0.0))
        return cls(ticks, bpms, tuple(stops), tuple(stops.values()), starts, paces, even_starts)

    @classmethod
    def of_beats(
        cls, bpm_by_beat: Mapping[float, float], seconds_by_beat: Mapping[float, float]
    ) -> "TempoMap":
        maps = (bpm_by_beat, seconds_by_beat)
        return cls.of(*({fine_tick_of(beat): value for beat, value in each.items()} for each in maps))

    def bpm_at(self, tick: float) -> float:
        """A stop has the tempo around it."""
        return self.bpms[bisect_right(self.ticks, tick, 1) - 1]

    def stop_at(self, tick: float) -> float | None:
        """The tick of the stop that begins at a position, or holds it."""
        index = bisect_right(self.stop_ticks, tick) - 1
        return self.stop_ticks[index] if index >= 0 and tick < self.stop_ticks[index] + FINE_TICK else None

    def change_after(self, tick: float) -> float | None:
        """The next tempo, or the next start or end of a stop."""
        index = bisect_right(self._starts, tick, 1)
        return self._starts[index] if index < len(self._starts) else None

    def even(self, tick: float) -> float:
        if not (index := bisect_right(self._starts, tick, 1) - 1):
            return tick
        return self._even_starts[index] + (tick - self._starts[index]) * self.bpms[0] / self._paces[index]

    def uneven(self, even_tick: float) -> float:
        if not (index := bisect_right(self._even_starts, even_tick, 1) - 1):
            return even_tick
        return (
            self._starts[index] + (even_tick - self._even_starts[index]) * self._paces[index] / self.bpms[0]
        )

    def seconds_at(self, tick: float) -> float:
        """From tick 0, at speed 1."""
        return self.even(tick) * 60 / (self.bpms[0] * TICKS_PER_BEAT)

    def tick_at(self, seconds: float) -> float:
        return self.uneven(seconds * self.bpms[0] * TICKS_PER_BEAT / 60)
