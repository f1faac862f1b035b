"""The runner's state, which is the course in the score that the transport is playing."""

import math
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from beatwell.engine.launches import Words
from beatwell.engine.pack import Host, Pack
from beatwell.packs.runner.course import Booking, Course, Zone
from beatwell.packs.runner.project import RunnerProject
from beatwell.packs.runner.score import CourseScore, runner_score


class Runner(Pack[RunnerProject]):
    name = "runner"
    folder = Path(__file__).parent
    commands = f"{__package__}.commands"
    sections = RunnerProject

    def __init__(self, project: RunnerProject, host: Host) -> None:
        super().__init__(project, host)
        self._transport, self._launches = host.transport, host.launches
        host.transport.use_scores(runner_score)

    def change(self, terrain_or_fever: str | bool) -> None:
        course, now = self._course(), self._transport.now
        self._follow((course.overruled if now.is_exact else course.changed)(now.tick, terrain_or_fever))

    def set_zones(self, zones: list[Zone]) -> None:
        course, now = self._course(), self._transport.now
        self._follow((course.rezoned if now.is_exact else course.with_zones)(now.tick, zones))

    def book(
        self, tick: float | None, terrain_or_fever: str | bool, perform: Callable[[], None], words: Words
    ) -> None:
        """Books a change in the course ahead of time, so that a riser and a fill lead into it.

        `perform` runs on that beat only if an earlier command of the same beat has removed the booking.
        """
        booking = Booking(math.ceil(tick or 0), terrain_or_fever)

        def arrive() -> None:
            if booking not in self._course().bookings:
                perform()

        self._launches.at(tick, arrive, lambda: self._follow(self._course().booked(booking)), words)

    def status(self) -> dict[str, Any]:
        course, tick = self._score().course, self._transport.now.sounding_tick
        return {"terrain": course.terrain_at(tick) or None, "fever": course.fever_at(tick)}

    def scene(self) -> Iterator[tuple[bool, str]]:
        status = self.status()
        if status["terrain"] and self._transport.track_name:
            yield not self._course().plan, f"/terrain {shlex.quote(status['terrain'])}"
            yield status["fever"], f"/fever {status['fever']:d}"

    def feed(self) -> dict[str, Any]:
        status, own = self.status(), self.project.origin.own
        is_in_play = status["terrain"] is not None and self._transport.track_name is not None
        tracks = self.project.tracks
        has_plans = any(tracks[name].plan for name in own.get("tracks", ()) if name in tracks)
        return {"used": is_in_play or has_plans or "terrains" in own, **status}

    def _score(self) -> CourseScore:
        score = self._transport.score
        assert isinstance(score, CourseScore)
        return score

    def _course(self) -> Course:
        return self._score().course.settled(self._transport.now.tick)

    def _follow(self, course: Course) -> None:
        if course != (score := self._score()).course:
            self._transport.rescore(score.following(course))
