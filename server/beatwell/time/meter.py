"""Where the bar lines fall."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from beatwell.time.ticks import TICKS_PER_BEAT, round_up


class Signature(NamedTuple):
    upper: int
    lower: int

    @property
    def ticks(self) -> int:
        return self.upper * 4 * TICKS_PER_BEAT // self.lower

    def __str__(self) -> str:
        return f"{self.upper}/{self.lower}"


COMMON_TIME = Signature(4, 4)


class MeterChange(NamedTuple):
    tick: int
    bar: int
    signature: Signature


class Bar(NamedTuple):
    number: int
    tick: int
    ticks: int


@dataclass(frozen=True, slots=True)
class Meter:
    """The first signature, on tick 0, also holds before that. A change within a bar cuts that bar short."""

    changes: tuple[MeterChange, ...] = (MeterChange(0, 0, COMMON_TIME),)

    @classmethod
    def of(cls, signature_by_tick: Mapping[int, Signature]) -> "Meter":
        changes = [MeterChange(0, 0, signature_by_tick.get(0, COMMON_TIME))]
        for tick, signature in sorted(signature_by_tick.items()):
            last = changes[-1]
            bars, left_over = divmod(tick - last.tick, last.signature.ticks)
            if signature != last.signature or left_over:
                changes.append(MeterChange(tick, last.bar + bars + bool(left_over), signature))
        return cls(tuple(changes))

    def bar_from(self, tick: float) -> Bar:
        """The first that begins on or after a tick."""
        index = bisect_right(self.changes, tick, 1, key=attrgetter("tick")) - 1
        first, number, signature = self.changes[index]
        line = first + round_up(tick - first, signature.ticks)
        ticks = signature.ticks
        if index + 1 < len(self.changes):
            if line >= (change := self.changes[index + 1].tick):
                return self.bar_from(change)
            ticks = min(ticks, change - line)
        return Bar(number + (line - first) // signature.ticks, line, ticks)

    def bar_at(self, tick: float) -> Bar:
        """The one that holds a tick."""
        bar = self.bar_from(tick)
        return bar if bar.tick == tick else self.bar_from(self.tick_of_bar(bar.number - 1))

    def bars(self, start: float, end: float) -> Iterator[Bar]:
        """Those that begin from `start` up to but not including `end`."""
        while (bar := self.bar_from(start)).tick < end:
            yield bar
            start = bar.tick + bar.ticks

    def tick_of_bar(self, number: int) -> int:
        change = self.changes[bisect_right(self.changes, number, 1, key=attrgetter("bar")) - 1]
        return change.tick + (number - change.bar) * change.signature.ticks
