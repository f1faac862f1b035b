"""Any track as the runner plays it: through a course of terrains, with or without a fever."""

import math
from copy import copy
from logging import getLogger
from operator import attrgetter
from typing import Self

from beatwell.music.score import ANY_PITCH, Around, Cue, CueRamp, Note, Score, closest
from beatwell.music.written import own_score
from beatwell.packs.runner.arrangement import (
    LONGEST_NOTE_TICKS,
    NO_TERRAIN,
    TICKS_PER_BAR,
    Arrangement,
    Transitions,
    gain_control,
)
from beatwell.packs.runner.course import Course
from beatwell.packs.runner.project import RunnerProject
from beatwell.packs.runner.sections import PARTS, Track
from beatwell.project.buses import ENGAGED, MUSIC, MUSIC_REVERB
from beatwell.project.model import Project
from beatwell.renderer.samples import OPEN_HZ
from beatwell.time.form import Loop
from beatwell.time.ticks import Now

_log = getLogger(__name__)


class CourseScore(Score):
    """The course's cues. With no track it is the mix that stays while the music is stopped."""

    is_filtered = False
    """Its low-pass is part of its sound, even when that is fully open. A recording then passes unchanged."""

    def __init__(self, project: RunnerProject, course: Course) -> None:
        self._project = project
        self.course = course

    def following(self, course: Course) -> Self:
        score = copy(self)
        score.course = course
        return score

    def cue_ticks(self, start: float, end: float) -> list[int]:
        ticks = {zone.tick for zone in self.course.boundaries(math.ceil(start), math.ceil(end))}
        return sorted(ticks | {tick for tick, _ in self.course.bookings if start <= tick < end})

    def cue_at(self, tick: int) -> Cue:
        name = self.course.terrain_at(tick)
        terrain = self._project.terrains.get(name, NO_TERRAIN)
        gains = {part: terrain.parts[part].gain if part in terrain.parts else 1.0 for part in PARTS}
        ramps = (
            *(
                CueRamp(
                    f"{bus}.terrain.hz", OPEN_HZ if self.course.fever_at(tick) else terrain.cutoff_hz, "glide"
                )
                for bus in (MUSIC, MUSIC_REVERB)
            ),
            *(CueRamp(f"{bus}.terrain.{ENGAGED}", float(self.is_filtered)) for bus in (MUSIC, MUSIC_REVERB)),
            CueRamp(f"{MUSIC}.send", terrain.reverb),
            *(CueRamp(gain_control(part), gain) for part, gain in gains.items()),
        )
        return Cue(ramps, self._project.music.transition.glide_seconds, "terrain", name)

    def after_seek(self, now: Now) -> Score:
        return self.following(self.course.settled(now.tick + now.is_exact).after_jump())

    def after_loop(self, loop: Loop) -> Score:
        return self.following(self.course.after_loop(loop))

    def after_stop(self, now: Now) -> Score:
        course = self.course.settled(now.tick)
        was_booked = now.is_exact and any(booking.tick == now.tick for booking in course.bookings)
        return CourseScore(self._project, Course(course.terrain_at(now.tick - 1 + was_booked)))

    def after_edit(self, now: Now, edited: Score) -> Score:
        assert isinstance(edited, CourseScore)
        course, terrains = self.course.settled(now.tick), edited._project.terrains
        if not course.terrains() <= terrains.keys():
            _log.warning("a terrain in use is no longer in the project, so the zones were cleared")
            return edited.following(Course(next(iter(terrains)), fever=course.fever))
        is_untouched = course.plan or not (course.first or course.zones)
        return edited.following(course.replanned(edited.course) if edited.track and is_untouched else course)


class _TrackScore(CourseScore):
    def __init__(self, project: RunnerProject, track: Track) -> None:
        self.track, self.form = track, track.song.form
        super().__init__(project, Course.of(track.plan, self.form.end_tick))
        self._transitions = Transitions(project, track)

    def _led_in(self, notes: list[Note], start: float, end: float) -> list[Note]:
        track_end = math.inf if self.form.repeats else self.form.end_tick
        leading_in = self._transitions.notes(self.course, start, end, track_end)
        return sorted([*notes, *leading_in], key=attrgetter("tick")) if leading_in else notes


class GeneratedScore(_TrackScore):
    is_filtered = True

    def __init__(self, project: RunnerProject, track: Track) -> None:
        super().__init__(project, track)
        self._arrangement = Arrangement(project, track)

    def notes(self, start: float, end: float) -> list[Note]:
        return self._led_in(self._arrangement.notes(self.course, start, end), start, end)

    def sustained(self, tick: float) -> list[Note]:
        return [note for note in self.notes(tick - LONGEST_NOTE_TICKS, tick) if note.tick + note.ticks > tick]

    def has_part(self, part: str) -> bool:
        return part in PARTS

    def around(self, position: float, part: str | None, midi: int) -> Around:
        """It looks as far as the tune is long."""
        middle = max(0, round(position))
        for reach in (TICKS_PER_BAR // 2, 4 * TICKS_PER_BAR):
            notes = (note for note in self.notes(middle - reach, middle + reach + 1) if note.part)
            ticks = (n.tick for n in notes if part in (None, n.part) and midi in (ANY_PITCH, n.midi))
            if None not in (found := closest(ticks, position)):
                break
        return found


class OverlaidScore(_TrackScore):
    """Written or recorded music. A terrain changes its mix, but none of its notes."""

    def __init__(self, project: RunnerProject, track: Track, own: Score) -> None:
        super().__init__(project, track)
        self._own, self.speeds = own, own.speeds
        self.stems = tuple(
            stem._replace(control=gain_control(stem.part)) if stem.part in PARTS else stem
            for stem in own.stems
        )

    def notes(self, start: float, end: float) -> list[Note]:
        return self._led_in([self._in_terrain(note) for note in self._own.notes(start, end)], start, end)

    def sustained(self, tick: float) -> list[Note]:
        risers = (n for n in self._led_in([], tick - LONGEST_NOTE_TICKS, tick) if n.tick + n.ticks > tick)
        return [*map(self._in_terrain, self._own.sustained(tick)), *risers]

    def has_part(self, part: str) -> bool:
        return self._own.has_part(part)

    def around(self, position: float, part: str | None, midi: int) -> Around:
        return self._own.around(position, part, midi)

    def _in_terrain(self, note: Note) -> Note:
        if note.part not in PARTS:
            return note
        terrain = self._project.terrains.get(self.course.terrain_at(math.floor(note.tick)), NO_TERRAIN)
        gain = terrain.parts[note.part].gain if note.part in terrain.parts else 1.0
        return note._replace(control=gain_control(note.part), control_gain=gain)


def runner_score(project: Project, track_name: str | None) -> CourseScore:
    assert isinstance(project, RunnerProject)
    if track_name is None:
        return CourseScore(project, Course(next(iter(project.terrains))))
    track = project.track(track_name)
    if track.is_generated:
        return GeneratedScore(project, track)
    return OverlaidScore(project, track, own_score(project, track_name))
