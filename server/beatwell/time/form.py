"""A track's shape in time: its tempos, bars, sections and end."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from beatwell.errors import Refusal, quoted, suggestion
from beatwell.time.meter import Meter
from beatwell.time.tempo import TempoMap
from beatwell.time.ticks import FINE_TICK, TICKS_PER_BEAT, round_up, tick_of

END = "end"
"""Names the track's end, unless a section has that name."""
SHORTEST_LOOP_BEATS = 1 / 8

_NAMES_IN_A_MESSAGE = 30

SongPosition = float | str
"""A beat, or the canonical name of a section."""


class Section(NamedTuple):
    tick: int
    name: str


class Loop(NamedTuple):
    """In ticks, which are whole unless they come from a recording's own length or tags."""

    start: float
    end: float


@dataclass(frozen=True)
class Form:
    tempo: TempoMap
    meter: Meter
    end_tick: float
    """A bar line, unless a recording gives the track its own length."""
    repeats: bool
    """Past its end it goes round again, sections and all, and the beat keeps counting. Else it stops."""
    sections: tuple[Section, ...] = ()
    loop: Loop | None = None
    """The loop that a start sets."""

    @property
    def bars(self) -> int:
        return self.meter.bar_from(self.end_tick).number

    @cached_property
    def section_ticks(self) -> dict[str, int]:
        return {name: tick for tick, name in self.sections}

    def tick_of(self, place: SongPosition) -> float:
        if not isinstance(place, str):
            return tick_of(place)
        if place != END and place not in self.section_ticks:
            names = list(self.section_ticks)
            known = ", ".join(names[:_NAMES_IN_A_MESSAGE]) + ", ..." * (len(names) > _NAMES_IN_A_MESSAGE)
            rest = f"expected a beat, or one of: {known}" if names else "this track has none, so give a beat"
            raise Refusal(f"unknown section {quoted(place)}{suggestion(place, names)}; {rest}")
        return self.section_ticks.get(place, self.end_tick)

    def loop_between(self, start: SongPosition, end: SongPosition) -> Loop:
        loop = Loop(self.tick_of(start), self.tick_of(end))
        beats = f"beat {loop.start / TICKS_PER_BEAT:g} to {loop.end / TICKS_PER_BEAT:g}"
        if loop.end - loop.start < tick_of(SHORTEST_LOOP_BEATS):
            raise Refusal(f"a loop should end at least 1/8 beat after it starts; got {beats}")
        if loop.start >= self.end_tick and not self.repeats:
            last = self.end_tick / TICKS_PER_BEAT
            raise Refusal(f"a loop should start before the track's end at beat {last:g}; got {beats}")
        return loop

    def is_end(self, tick: float) -> bool:
        return tick > 0 and tick % self.end_tick == 0 if self.repeats else tick == self.end_tick

    def end_from(self, tick: float) -> float:
        """The track's end, the next time round. From past the end of one that stops, it is the next tick."""
        if self.repeats:
            return round_up(max(1, tick), int(self.end_tick))
        return self.end_tick if tick < self.end_tick + FINE_TICK else math.ceil(tick)

    def sections_in(self, start: float, end: float) -> Iterator[Section]:
        """The sections that begin from `start` up to but not including `end`."""
        laps = range(max(0, int(start // self.end_tick)), int(end // self.end_tick) + 1)
        for lap in (laps if self.repeats else [0]) if self.sections else ():
            origin = lap * int(self.end_tick)
            first, last = (bisect_left(self.sections, (tick - origin,)) for tick in (start, end))
            yield from (Section(origin + tick, name) for tick, name in self.sections[first:last])

    def section_at(self, tick: int) -> str | None:
        within = tick % self.end_tick if self.repeats and tick > 0 else tick
        passed = bisect_left(self.sections, (within + 1,))
        return self.sections[passed - 1].name if passed else None
