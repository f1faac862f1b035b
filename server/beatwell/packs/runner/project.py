"""A project with the runner's sections, and with its daily track."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime
from typing import cast

from beatwell.packs.runner.daily import DATED, daily_track, track_name
from beatwell.packs.runner.sections import Music, Style, Terrain, Track
from beatwell.project.keys import Mistake, Name, key
from beatwell.project.model import Project

_DAILY_NAME = re.compile(r"daily(-[\d-]*)?")


class RunnerProject(Project):
    """The sections that the runner adds, and the two that it gives more keys."""

    lists = ("terrains",)

    tracks: dict[Name, Track] = key("Songs", max_length=256)  # type: ignore[assignment]
    music: Music = key("Rules that all tracks share")
    styles: dict[Name, Style] = key("Drum and bass patterns", max_length=256)
    terrains: dict[Name, Terrain] = key("Mixes of the music", max_length=256)

    def track_name(self, wanted: str | int) -> str:
        return track_name(self, wanted, datetime.now(UTC).date())

    def track(self, name: str) -> Track:
        if DATED.fullmatch(name):
            return daily_track(date.fromisoformat(name.removeprefix("daily-")), self.music.daily)
        return cast(Track, super().track(name))

    def mistakes(self) -> Iterator[Mistake]:
        yield from super().mistakes()
        for name in filter(_DAILY_NAME.fullmatch, self.tracks):
            yield Mistake(("tracks", name), "that name belongs to the daily track")
