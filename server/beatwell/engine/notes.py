"""The music's voices: notes turned into clips on frames."""

import logging
from collections import Counter
from dataclasses import dataclass

from beatwell.engine.faders import Faders
from beatwell.engine.voices import Route, Sounding, Voices
from beatwell.errors import Refusal
from beatwell.music.score import Note, Score
from beatwell.project.model import Project
from beatwell.project.patches import Patch
from beatwell.project.tracks import Track
from beatwell.renderer.ops import Fade
from beatwell.sources.cache import ClipCache, ClipKey, ClipNeed, stretch_steps
from beatwell.sources.clips import Clip
from beatwell.time.playhead import TimelineSegment
from beatwell.time.timeline import Timeline

_log = logging.getLogger(__name__)


@dataclass(eq=False, slots=True)
class _Played:
    note: Note
    run: int
    patch: Patch
    key: ClipKey
    variation: int
    sounding: Sounding
    origin: int
    start: int
    release: Fade | None


class Notes:
    def __init__(self, project: Project, voices: Voices, faders: Faders, cache: ClipCache) -> None:
        self.project = project
        self.track: Track | None = None
        """The one that is being scheduled."""
        self._clock = voices.clock
        self._voices = voices
        self._faders = faders
        self._cache = cache
        self._played: list[_Played] = []
        self._faded: list[_Played] = []
        """Those that had begun, and were cut on `_faded_frame`."""
        self._faded_frame = -1
        self._counts: Counter[str] = Counter()
        """Of each sound's notes, as an instrument's variations take turns. Cancelled ones do not count."""

    def is_sustained(self, note: Note) -> bool:
        return self.project.sounds[note.sound].length != "fixed"

    def need(self, note: Note, timeline: Timeline) -> ClipNeed:
        frames = timeline.frames_between(note.tick, note.tick + note.ticks)
        held_frames = self._held_frames(note, round(frames))
        return ClipNeed(self._cache, self._key(note, timeline), held_frames, optional=True)

    def route(self, note: Note, control: str = "") -> Route:
        bus = self.project.part_bus(self.track, note.part)
        return self._faders.route(bus, self.project.music.reverb, note.part, control)

    def play(self, note: Note, leg: TimelineSegment) -> bool:
        """A note from before the leg began joins at its offset. Says whether it will sound."""
        timeline = leg.timeline
        patch = self.project.sounds[note.sound]
        origin, end = timeline.frame_at(note.tick), _end_frame(note, leg)
        start = max(origin, timeline.origin_frame)
        key, variation = self._key(note, timeline), self._counts[note.sound] % patch.variations
        if (clip := self._clip(note, key, end - origin, variation)) is None:
            return False
        gain, release, control = note.gain, None, ""
        if patch.length == "fixed":
            gain *= note.control_gain
        else:
            release = self._release(patch, clip, origin, end, earliest=origin)
            if sum(release) <= start:
                return False
            control = note.control or ""
        route = self.route(note, control)
        sounding = Sounding(
            self._voices, clip, route, start, gain, note.pan, position=start - origin, release=release
        )
        self._played.append(_Played(note, leg.run, patch, key, variation, sounding, origin, start, release))
        self._counts[note.sound] += 1
        return True

    def forget_finished(self) -> None:
        self._played = [played for played in self._played if played.sounding.end > self._clock.frame]

    def cancel(self) -> None:
        """Drops the notes that have not begun."""
        self._cut([played for played in self._played if played.start >= self._clock.frame])

    def cut_all(self) -> None:
        self._cut(self._played)
        self._faders.end_dips()

    def restore(self) -> None:
        """Takes back the cuts that were made on the present frame."""
        if self._faded_frame == self._clock.frame:
            for played in self._faded:
                played.sounding.uncut()
            self._played += self._faded
        self._faded = []

    def partless_ticks(self) -> set[float]:
        return {played.note.tick for played in self._played if not played.note.part}

    def cut_unscored(self, leg: TimelineSegment, score: Score, tick: float) -> None:
        """Cuts each held sound without a part that leads to a tick which the score no longer leads to."""
        if leading := [p for p in self._played if not p.note.part and self._is_held(p, leg)]:
            ends = {note.tick + note.ticks for note in score.held(tick) if not note.part}
            self._cut([p for p in leading if p.note.tick < tick and p.note.tick + p.note.ticks not in ends])

    def retime(self, leg: TimelineSegment) -> None:
        """Moves the ends of held notes to a new tempo, or a new end of the loop."""
        for played in self._played:
            if self._is_held(played, leg):
                note, origin, end = played.note, played.origin, _end_frame(played.note, leg)
                edited = self.project.sounds.get(note.sound) != played.patch
                clip = (
                    None if edited else self._clip(note, played.key, end - origin, played.variation)
                ) or played.sounding.clip
                played.release = self._release(played.patch, clip, origin, end, earliest=self._clock.frame)
                played.sounding.release_at(played.release, clip)

    def rejoin(self) -> None:
        for played in self._played:
            played.sounding.rejoin()

    def _is_held(self, played: _Played, leg: TimelineSegment) -> bool:
        return played.run == leg.run and played.release is not None and played.release[0] >= self._clock.frame

    def _cut(self, unwanted: list[_Played]) -> None:
        self._faded_frame = frame = self._clock.frame
        self._faded += (played for played in unwanted if played.start < frame)
        for played in unwanted:
            if played.sounding.cut():
                self._counts[played.note.sound] -= 1
        gone = {played.sounding for played in unwanted}
        self._played = [played for played in self._played if played.sounding not in gone]

    def _key(self, note: Note, timeline: Timeline) -> ClipKey:
        seconds = timeline.frames_between(note.tick, note.tick + note.ticks) / self._clock.sample_rate
        return (
            note.sound,
            round(note.semitones * 100),
            stretch_steps(self.project.sounds[note.sound], seconds),
        )

    def _held_frames(self, note: Note, frames: int) -> int:
        patch = self.project.sounds[note.sound]
        return 0 if patch.length == "fixed" else frames + self._clock.frames(patch.release)

    def _clip(self, note: Note, key: ClipKey, frames: int, variation: int) -> Clip | None:
        try:
            return self._cache.get(key, self._held_frames(note, frames), variation)
        except Refusal as refusal:
            self._voices.leave_out()
            _log.warning("a note of %s was not played: %s", note.sound, refusal)
            return None

    def _release(self, patch: Patch, clip: Clip, origin: int, end: int, earliest: int) -> Fade:
        """A held note rings on past its end. A stretched one is over by then."""
        frames = self._clock.frames(patch.release)
        begins = end - frames if patch.length == "stretched" else end
        return max(earliest, min(begins, origin + clip.frames - frames)), frames


def _end_frame(note: Note, leg: TimelineSegment) -> int:
    """A note is let go at the end of a loop."""
    end = note.tick + note.ticks
    return leg.timeline.frame_at(min(end, leg.loop.end) if leg.loop else end)
