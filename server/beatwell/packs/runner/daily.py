"""Finds a track by name, id or date, and draws the daily one."""

import re
from datetime import date

from beatwell.errors import Refusal, quoted
from beatwell.packs.runner.sections import Daily, Track
from beatwell.project.keys import canonical
from beatwell.project.model import Project
from beatwell.project.song_reading import read_song
from beatwell.project.tracks import Part
from beatwell.random_streams import Stream

DATED = re.compile(r"daily-(\d{1,4})-(\d{1,2})-(\d{1,2})", re.ASCII)
_FIRST_DATE_NUMBER = 101


def track_name(project: Project, wanted: str | int, today: date) -> str:
    """The track's canonical name. `daily` becomes a dated name, so that a journal replays the same song."""
    name = canonical(wanted[:200]) if isinstance(wanted, str) else str(wanted)
    if name == "daily":
        return f"daily-{today}"
    if dated := DATED.fullmatch(name):
        return _daily_name(wanted, *map(int, dated.groups()))
    try:
        return project.find("tracks", wanted)
    except Refusal as unknown:
        if not (name.isascii() and name.isdigit() and _FIRST_DATE_NUMBER <= int(name) < 1_000_000):
            raise Refusal(f"{unknown}, daily, daily-YYYY-MM-DD") from None
        number = int(name)
        try:
            return _daily_name(wanted, 2000 + number // 10_000, number // 100 % 100, number % 100)
        except Refusal:
            raise Refusal(f"{unknown}, or a possible date as YYMMDD") from None


def _daily_name(wanted: str | int, year: int, month: int, day: int) -> str:
    try:
        if 2000 <= year <= 2099:
            return f"daily-{date(year, month, day)}"
    except ValueError:
        pass
    raise Refusal(f"{quoted(wanted)} is not a possible date from 2000 to 2099")


def daily_track(day: date, rules: Daily) -> Track:
    """Draws a day's track. The order of the draws must never change, or every day's song would."""
    id = day.year % 100 * 10_000 + day.month * 100 + day.day
    stream = Stream(f"daily-{id}")
    mode = stream.pick(sorted(rules.progs))
    track = Track(
        id=id,
        title=f"daily-{day}",
        mode=mode,
        bpm=float(stream.whole(*rules.bpm)),
        root=stream.whole(*rules.root),
        prog=stream.pick(rules.progs[mode]),
        style=(style := stream.pick(list(rules.styles))),
        gain=rules.styles[style],
        plan=stream.pick(rules.plans),
        parts={"lead": Part(sound=stream.pick(rules.leads))},
        bars=rules.bars,
        difficulty=rules.difficulty,
    )
    vars(track)["song"] = read_song(track)
    return track
