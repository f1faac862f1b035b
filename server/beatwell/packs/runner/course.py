"""Which terrain is in force on which tick, and whether there is a fever."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from beatwell.time.form import Loop


class Zone(NamedTuple):
    tick: int
    terrain: str


class Booking(NamedTuple):
    """A /terrain (a name) or a /fever (true or false) that is set for a tick to come."""

    tick: int
    change: str | bool


@dataclass(frozen=True)
class Course:
    """A change returns a new course. `now` is always the first tick that has not sounded."""

    first: str
    """Empty for no terrain, as in a track without a plan."""
    plan: tuple[Zone, ...] = ()
    """The track's own zones, repeated every `lap` ticks. Empty after a /terrain or /zones."""
    lap: int = 1
    zones: tuple[Zone, ...] = ()
    detour: Zone | None = None
    """A /terrain inside one of `zones`. It lasts until the next boundary, or a seek."""
    fever: bool = False
    bookings: tuple[Booking, ...] = ()

    @classmethod
    def of(cls, plan: tuple[str, ...], lap: float) -> "Course":
        zones = tuple(Zone(round(lap * n / len(plan)), name) for n, name in enumerate(plan))
        return cls(plan[0] if plan else "", zones, math.ceil(lap))

    @cached_property
    def _booked(self) -> list[Zone]:
        return [Zone(tick, change) for tick, change in self.bookings if isinstance(change, str)]

    @cached_property
    def _marks(self) -> list[Zone]:
        return [Zone(*mark) for mark in sorted((dict(self.zones) | dict(self._booked)).items())]

    def boundaries(self, start: int, end: int) -> list[Zone]:
        """The changes of terrain from `start` up to but not including `end`."""
        found = []
        plan_end = min(end, self._booked[0].tick) if self._booked else end
        for lap in range(max(0, start // self.lap), (plan_end - 1) // self.lap + 1) if self.plan else ():
            for index, (offset, terrain) in enumerate(self.plan):
                tick = lap * self.lap + offset
                if max(1, start) <= tick < plan_end and terrain != self.plan[index - 1].terrain:
                    found.append(Zone(tick, terrain))
        marks = self._marks[bisect_left(self._marks, (start,)) : bisect_left(self._marks, (end,))]
        return found + [mark for mark in marks if not self._changes_nothing(mark)]

    def _changes_nothing(self, mark: Zone) -> bool:
        return mark in self._booked and mark.terrain == self.terrain_at(mark.tick - 1)

    def terrain_at(self, tick: int) -> str:
        passed = bisect_left(self._marks, (tick + 1,))
        mark = self._marks[passed - 1] if passed else None
        if self.detour and self.detour.tick <= tick and (mark is None or mark.tick <= self.detour.tick):
            return self.detour.terrain
        if mark:
            return mark.terrain
        if self.plan and tick >= 0:
            return self.plan[bisect_left(self.plan, (tick % self.lap + 1,)) - 1].terrain
        return self.first

    def fever_at(self, tick: int) -> bool:
        fever = self.fever
        for booked_tick, change in self.bookings:
            if booked_tick <= tick and isinstance(change, bool):
                fever = change
        return fever

    def settled(self, now: int) -> "Course":
        """The course with the bookings before `now` carried out."""
        done = bisect_left(self.bookings, now, key=lambda booking: booking.tick)
        course = replace(self, bookings=self.bookings[done:]) if done else self
        for tick, change in self.bookings[:done]:
            course = course.changed(tick + 1, change)
        return course

    def changed(self, now: int, change: str | bool) -> "Course":
        if isinstance(change, bool):
            return replace(self, fever=change)
        if self.zones and self.zones[0].tick < now:
            return replace(self, detour=Zone(now - 1, change))
        return replace(self, first=change, plan=(), detour=None)

    def overruled(self, now: int, change: str | bool) -> "Course":
        """A change on the very frame of `now`, which comes after whatever was set for that tick."""
        others = tuple(b for b in self.bookings if b.tick != now or type(b.change) is not type(change))
        on_boundary = any(zone.tick == now for zone in self.zones)
        return replace(self, bookings=others).changed(now + on_boundary, change)

    def booked(self, booking: Booking) -> "Course":
        at = bisect_right(self.bookings, booking.tick, key=lambda other: other.tick)
        return replace(self, bookings=(*self.bookings[:at], booking, *self.bookings[at:]))

    def with_zones(self, now: int, zones: list[Zone]) -> "Course":
        """Replaces the zones. The present terrain lasts until the first zone, unless that has passed."""
        ordered = tuple(Zone(*zone) for zone in sorted(dict(zones).items()))
        first = self.first if ordered and ordered[0].tick < now else self.terrain_at(now - 1)
        return replace(self, first=first, plan=(), zones=ordered, detour=None)

    def rezoned(self, now: int, zones: list[Zone]) -> "Course":
        """New zones on the very frame of `now`. If they cover it, they overrule a terrain booked for it."""
        if all(zone.tick > now for zone in zones):
            return self.with_zones(now, zones)
        others = tuple(b for b in self.bookings if b.tick != now or isinstance(b.change, bool))
        return replace(self, bookings=others).with_zones(now, zones)

    def replanned(self, planned: "Course") -> "Course":
        return replace(planned, fever=self.fever, bookings=self.bookings)

    def after_jump(self) -> "Course":
        return replace(self, detour=None, bookings=())

    def after_loop(self, loop: Loop) -> "Course":
        """Bookings at the loop's end move to its start, and later bookings go on waiting."""
        start, end = map(math.ceil, loop)
        course = self.settled(end)
        moved = (b._replace(tick=start) if b.tick == end else b for b in course.bookings)
        return replace(course, detour=None, bookings=tuple(moved))

    def terrains(self) -> set[str]:
        marks = (*self.plan, *self._marks, *([self.detour] if self.detour else []))
        return {self.first, *(zone.terrain for zone in marks)} - {""}
