"""The music's voices: notes turned into clips on frames."""

import logging
from typing import NamedTuple

from beatwell.engine.stage import Sounding, Stage, let_go
from beatwell.errors import Refusal
from beatwell.music.arrangement import Note
from beatwell.project.patches import Patch
from beatwell.renderer.ops import Fade
from beatwell.sources.cache import Clip, ClipCache, ClipKey, ClipNeed, stretch_steps
from beatwell.time.timeline import Timeline

_log = logging.getLogger(__name__)


class _Played(NamedTuple):
    note: Note
    patch: Patch
    key: ClipKey
    sounding: Sounding


class Notes:
    def __init__(self, stage: Stage, cache: ClipCache) -> None:
        self._stage = stage
        self._cache = cache
        self._played: list[_Played] = []

    def is_sustained(self, note: Note) -> bool:
        return self._stage.project.sounds[note.sound].length != "fixed"

    def need(self, note: Note, frames_per_tick: float) -> ClipNeed:
        held_frames = self._held_frames(note, round(note.ticks * frames_per_tick))
        return ClipNeed(self._cache, self._key(note, frames_per_tick), held_frames, optional=True)

    def play(self, note: Note, timeline: Timeline) -> bool:
        """A note from before the timeline began joins at its offset. Says whether it will sound."""
        stage = self._stage
        patch = stage.project.sounds[note.sound]
        origin, end = timeline.frame_at(note.tick), timeline.frame_at(note.tick + note.ticks)
        start = max(origin, timeline.origin_frame)
        key = self._key(note, timeline.frames_per_tick)
        if (clip := self._clip(note, key, end - origin)) is None:
            return False
        gain, release = note.gain, None
        faders: tuple[str, ...] = (f"volume/{note.part or 'transition'}",)
        if patch.length == "fixed":
            gain *= note.terrain_gain
        else:
            release = self._release(patch, clip, origin, end, earliest=origin)
            if sum(release) <= start:
                return False
            faders += (f"terrain/{note.part}",)
        route = ("music", stage.project.music.reverb)
        sounding = Sounding(stage, clip, route, origin, start, gain, note.pan, release, faders)
        self._played.append(_Played(note, patch, key, sounding))
        return True

    def forget_finished(self) -> None:
        self._played = [played for played in self._played if played.sounding.end > self._stage.frame]

    def cut(self, from_tick: int | None = None) -> None:
        """The notes from that tick on, or all."""
        self._cut([p for p in self._played if from_tick is None or p.note.tick >= from_tick])

    def riser_ticks(self) -> set[int]:
        return {played.note.tick for played in self._played if not played.note.part}

    def cut_risers(self, boundaries: set[int]) -> None:
        """Those that no longer lead to one of these ticks."""
        risers = [p for p in self._played if not p.note.part and self._is_held(p)]
        self._cut([p for p in risers if p.note.tick + p.note.ticks not in boundaries])

    def retime(self, timeline: Timeline) -> None:
        """Moves the ends of held notes to a new tempo."""
        stage = self._stage
        for played in filter(self._is_held, self._played):
            note, patch, key, sounding = played
            origin, end = sounding.voices[0].origin, timeline.frame_at(note.tick + note.ticks)
            edited = stage.project.sounds.get(note.sound) != patch
            clip = (None if edited else self._clip(note, key, end - origin)) or sounding.clip
            sounding.release_at(stage, self._release(patch, clip, origin, end, earliest=stage.frame), clip)

    def rejoin(self) -> None:
        for played in self._played:
            played.sounding.rejoin(self._stage)

    def _is_held(self, played: _Played) -> bool:
        fades = played.sounding.voices[0].fades
        return bool(fades) and fades[0][0] >= self._stage.frame

    def _cut(self, unwanted: list[_Played]) -> None:
        for played in unwanted:
            played.sounding.cut(self._stage)
        gone = {played.sounding for played in unwanted}
        self._played = [played for played in self._played if played.sounding not in gone]
        for clip in {sounding.clip for sounding in gone}:
            let_go(self._stage, clip, (played.sounding for played in self._played))

    def _key(self, note: Note, frames_per_tick: float) -> ClipKey:
        seconds = note.ticks * frames_per_tick / self._stage.sample_rate
        return (
            note.sound,
            round(note.semitones * 100),
            stretch_steps(self._stage.project.sounds[note.sound], seconds),
        )

    def _held_frames(self, note: Note, frames: int) -> int:
        patch = self._stage.project.sounds[note.sound]
        return 0 if patch.length == "fixed" else frames + self._stage.frames(patch.release)

    def _clip(self, note: Note, key: ClipKey, frames: int) -> Clip | None:
        try:
            return self._cache.get(key, self._held_frames(note, frames))
        except Refusal as refusal:
            self._stage.dropped += 1
            _log.warning("a note of %s was not played: %s", note.sound, refusal)
            return None

    def _release(self, patch: Patch, clip: Clip, origin: int, end: int, earliest: int) -> Fade:
        """A held note rings on past its end. A stretched one is over by then."""
        frames = self._stage.frames(patch.release)
        begins = end - frames if patch.length == "stretched" else end
        return max(earliest, min(begins, origin + clip.frames - frames)), frames
