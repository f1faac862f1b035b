"""The music's voices: notes turned into clips on frames."""

import logging
from collections import Counter
from dataclasses import dataclass

from beatwell.engine.clip_instance import ClipInstance
from beatwell.engine.faders import Faders
from beatwell.engine.instance import Instances
from beatwell.engine.voices import Route, VoiceParams
from beatwell.errors import Refusal
from beatwell.music.score import Note, Score
from beatwell.project.layers import MAX_SOUND_SECONDS
from beatwell.project.model import Project
from beatwell.project.patches import Patch
from beatwell.project.tracks import Track
from beatwell.renderer.ops import Fade
from beatwell.sources.cache import ClipCache, ClipKey, ClipNeed, stretch_steps
from beatwell.sources.clips import ENDLESS_FRAMES, Clip, Variation
from beatwell.time.playhead import TimelineSegment
from beatwell.time.timeline import Timeline

LOOP_PART = "(loop)"
"""The part in the route of every loop. No track can have a part of this name."""

_log = logging.getLogger(__name__)


@dataclass(eq=False, slots=True)
class _Played:
    note: Note
    run: int
    patch: Patch
    key: ClipKey
    variation: Variation
    instance: ClipInstance
    origin: int


class Notes:
    def __init__(
        self, instances: Instances, faders: Faders, cache: ClipCache, fader: str, loop_bus: str | None = None
    ) -> None:
        self.fader, self._loop_bus = fader, loop_bus
        """The control that scales all of this player's voices, and the bus of a loop."""
        self.track: Track | None = None
        """The track that is being scheduled."""
        self._clock = instances.voices.clock
        self._instances = instances
        self._faders = faders
        self._cache = cache
        self._played: list[_Played] = []
        self._faded: list[_Played] = []
        """The notes that had begun, and were cut on `_faded_frame`."""
        self._faded_frame = -1
        self._counts: Counter[str] = Counter()
        """Of each sound's notes, as an instrument's variations take turns. Cancelled ones do not count."""

    @property
    def project(self) -> Project:
        return self._faders.project

    def is_sustained(self, note: Note) -> bool:
        return self.project.sounds[note.sound].length != "fixed"

    def need(self, note: Note, timeline: Timeline) -> ClipNeed:
        frames = timeline.frames_between(note.tick, note.tick + note.ticks)
        held_frames = self._held_frames(note, round(frames))
        return ClipNeed(self._cache, self._key(note, timeline), held_frames, optional=True)

    def route(self, note: Note, control: str = "") -> Route:
        project = self._faders.project
        bus = self._loop_bus or project.part_bus(self.track, note.part)
        part = LOOP_PART if self._loop_bus else note.part
        return self._faders.route(bus, project.music.reverb, part, (control, self.fader))

    def play(self, note: Note, segment: TimelineSegment) -> bool:
        """A note from before the segment began joins at its offset. Says whether it will sound."""
        timeline = segment.timeline
        patch = self.project.sounds[note.sound]
        origin, end = timeline.frame_at(note.tick), _end_frame(note, segment)
        start = max(origin, timeline.origin_frame)
        key, turn = self._key(note, timeline), self._counts[note.sound]
        variation = tuple([turn % count for count in patch.file_counts])
        if (clip := self._clip(note, key, end - origin, variation)) is None:
            return False
        gain, release, control = note.gain * patch.gain, None, ""
        if patch.length == "fixed":
            gain *= note.control_gain
        else:
            release = self._release(patch, clip, origin, end, earliest=origin)
            if sum(release) <= start:
                return False
            control = note.control or ""
        route, params = self.route(note, control), VoiceParams(gain, note.pan)
        instance = ClipInstance.play(
            self._instances, note.sound, clip, route, start, params, start - origin, release
        )
        self._played.append(_Played(note, segment.run, patch, key, variation, instance, origin))
        self._counts[note.sound] += 1
        return True

    def forget_finished(self) -> None:
        self._played = [played for played in self._played if played.instance.end > self._clock.frame]

    def cancel(self) -> None:
        """Takes back the cuts of the present frame, and drops the notes that have not begun."""
        self.forget_finished()
        faded, self._faded = self._faded, []
        if self._faded_frame == self._clock.frame:
            for played in faded:
                played.instance.take_back_stop()
            self._played += faded
        self._cut([played for played in self._played if played.instance.start_frame >= self._clock.frame])

    def cut_all(self) -> set[float]:
        """Returns the ticks of the partless sounds that it has cut short."""
        ticks = {played.note.tick for played in self._played if not played.note.part}
        self._cut(self._played)
        if not self._loop_bus:
            self._faders.end_dips()
        return ticks

    def let_go(self) -> None:
        """Releases the notes that are still sustained, and lets the others ring out."""
        now = self._clock.frame
        for played in self._played:
            if (release := played.instance.release) and release[0] > now:
                played.instance.set_release((now, release[1]))

    def cut_unscored(self, segment: TimelineSegment, score: Score, tick: float) -> None:
        """Cancels each sound that leads into a change, if the score no longer has that change."""
        if leading := [p for p in self._played if not p.note.part and self._is_held(p, segment)]:
            ends = {note.tick + note.ticks for note in score.sustained(tick) if not note.part}
            self._cut([p for p in leading if p.note.tick < tick and p.note.tick + p.note.ticks not in ends])

    def retime(self, segment: TimelineSegment) -> None:
        """Moves the ends of held notes to a new tempo, or a new end of the loop."""
        for played in self._played:
            if self._is_held(played, segment):
                note, origin, end = played.note, played.origin, _end_frame(played.note, segment)
                old, now = played.instance, self._clock.frame
                keeps = (
                    self.project.sounds.get(note.sound) != played.patch or old.clip.frames == ENDLESS_FRAMES
                )
                clip = (
                    None if keeps else self._clip(note, played.key, end - origin, played.variation)
                ) or old.clip
                release = self._release(played.patch, clip, origin, end, earliest=now)
                if clip.frames == ENDLESS_FRAMES != old.clip.frames:  # a looped clip has other samples
                    start = max(now, old.start_frame)
                    old.cut()
                    played.instance = ClipInstance.play(
                        self._instances,
                        note.sound,
                        clip,
                        old.route,
                        start,
                        old.params,
                        start - origin,
                        release,
                    )
                else:
                    old.set_release(release, clip)

    def _is_held(self, played: _Played, segment: TimelineSegment) -> bool:
        release = played.instance.release
        return played.run == segment.run and release is not None and release[0] >= self._clock.frame

    def _cut(self, unwanted: list[_Played]) -> None:
        self._faded_frame = frame = self._clock.frame
        self._faded += (played for played in unwanted if played.instance.start_frame < frame)
        for played in unwanted:
            played.instance.cut()
            self._counts[played.note.sound] -= played.instance.start_frame >= frame
        self._played = [played for played in self._played if not played.instance.is_stopping]

    def _key(self, note: Note, timeline: Timeline) -> ClipKey:
        seconds = timeline.frames_between(note.tick, note.tick + note.ticks) / self._clock.sample_rate
        return (
            note.sound,
            round(note.semitones * 100),
            stretch_steps(self.project.sounds[note.sound], seconds),
        )

    def _held_frames(self, note: Note, frames: int) -> int:
        patch = self.project.sounds[note.sound]
        if patch.length == "fixed":
            return 0
        if patch.length == "held" and frames > self._clock.frames(MAX_SOUND_SECONDS):
            return ENDLESS_FRAMES  # its sustain loops, as for a key that is held down
        return frames + self._clock.frames(patch.release)

    def _clip(self, note: Note, key: ClipKey, frames: int, variation: Variation) -> Clip | None:
        try:
            return self._cache.get(key, self._held_frames(note, frames), variation)
        except Refusal as refusal:
            self._instances.voices.leave_out()
            _log.warning("a note of %s was not played: %s", note.sound, refusal)
            return None

    def _release(self, patch: Patch, clip: Clip, origin: int, end: int, earliest: int) -> Fade:
        """A held note rings on past its end. A stretched one is over by then."""
        frames = self._clock.frames(patch.release)
        begins = end - frames if patch.length == "stretched" else end
        return max(earliest, min(begins, origin + clip.frames - frames)), frames


def _end_frame(note: Note, segment: TimelineSegment) -> int:
    """A note is let go at the end of a loop."""
    end = note.tick + note.ticks
    return segment.timeline.frame_at(min(end, segment.loop.end) if segment.loop else end)
