"""The voices of a recorded track. Their place in the files is always worked out from the timeline."""

import logging
import math
from dataclasses import dataclass
from typing import NamedTuple

from beatwell.engine.clip_instance import ClipInstance
from beatwell.engine.instance import Instances
from beatwell.engine.notes import Notes
from beatwell.engine.stem_files import StemAudio, StemFiles
from beatwell.engine.voices import Route, VoiceParams
from beatwell.errors import Refusal
from beatwell.music.score import Note, Score, Stem
from beatwell.renderer.ops import Fade
from beatwell.sources.clips import Clip
from beatwell.time.playhead import State, TimelineSegment
from beatwell.time.timeline import Timeline

_SAME_RATE = 1e-7
"""OSC's floats are this inexact."""
_EDGE_SECONDS = 0.0005
"""An attack that is on a beat may begin this much before it, once it has been resampled."""

_log = logging.getLogger(__name__)


class _Reading(NamedTuple):
    """All that decides a voice's samples. While this stays the same, so does the voice."""

    clip: Clip
    route: Route
    gain: float
    origin: float
    """The frame on which the clip's first sample falls."""
    rate: float

    def position_at(self, frame: float) -> float:
        return (frame - self.origin) * self.rate


@dataclass(slots=True)
class _Played:
    reading: _Reading
    audio: StemAudio
    instance: ClipInstance
    until: float
    """Where its fade out begins."""


class Stems:
    """No voice is ever paused or moved. A change fades it out and starts another, so no error can add up."""

    def __init__(self, instances: Instances, notes: Notes, files: StemFiles) -> None:
        self.files = files
        self.is_outdated = False
        """An edit has brought a file that was not ready, so the one before it plays on."""
        self._clock = instances.voices.clock
        self._instances = instances
        self._notes = notes
        self._played: list[_Played] = []
        self._last_audio: dict[str, StemAudio] = {}

    def play(self, segment: TimelineSegment, score: Score, frame: int) -> list[Note]:
        """Has the stems follow that leg from that frame to its turn. Returns a note for each that begins."""
        for played in self._played:
            if played.instance.start_frame >= frame:
                played.instance.cut()
        now = self._clock.frame
        self._played = [
            each for each in self._played if each.instance.start_frame < frame and each.instance.end > now
        ]
        going = [played for played in self._played if played.until >= frame]
        self.is_outdated = False
        speed = segment.unnudged_speed or segment.timeline.speed
        audios, begun = self._audios(score, speed) if segment.state == State.PLAYING else {}, []
        for stem, audio in audios.items():
            reading = self._reading(segment.timeline, score, stem, audio)
            if same := next((played for played in going if played.reading == reading), None):
                going.remove(same)
                self._end(same, segment.boundary_frame)
            elif instance := self._begin(stem, reading, audio, frame, segment.boundary_frame):
                tick, end = map(
                    segment.timeline.position_at,
                    (instance.start_frame, min(instance.end, segment.boundary_frame)),
                )
                begun.append(Note(tick, end - tick, stem.part, stem.file.name, gain=stem.gain))
        for played in going:
            self._end(played, frame)
        return begun

    def _audios(self, score: Score, speed: float) -> dict[Stem, StemAudio]:
        audios = {}
        for stem in score.stems:
            try:
                if (audio := self.files.get(score, stem, speed)) is None:
                    audio, self.is_outdated = self._last_audio.get(stem.part), True
            except Refusal as refusal:
                _log.warning("the stem %s is not played: %s", stem.part, refusal)
                continue
            if audio:
                audios[stem] = audio
        self._last_audio = {stem.part: audio for stem, audio in audios.items()}
        return audios

    def _reading(self, timeline: Timeline, score: Score, stem: Stem, audio: StemAudio) -> _Reading:
        assert score.track
        seconds = score.track.offset_seconds + timeline.tempo.seconds_at(timeline.origin_tick)
        origin = (
            timeline.origin_frame + timeline.origin_fraction - seconds * timeline.sample_rate / timeline.speed
        )
        rate = timeline.speed / audio.stretch
        if abs(rate - 1) < _SAME_RATE:  # so that the samples come through as they are
            origin, rate = round(origin), 1.0
        route = self._notes.route(Note(0, 0, stem.part, ""), stem.control)
        return _Reading(audio.clip, route, stem.gain, origin, rate)

    def _begin(
        self, stem: Stem, reading: _Reading, audio: StemAudio, frame: int, until: float
    ) -> ClipInstance | None:
        start = max(frame, math.ceil(reading.origin))
        if start >= until or (position := reading.position_at(start)) >= audio.clip.frames:
            return None
        # From its very start a file plays as it is, unless it takes over from another place in itself.
        edge = start + self._clock.frames(_EDGE_SECONDS)
        others = (played.instance for played in self._played if played.audio.clip is audio.clip)
        fades = position >= 1 or any(other.start_frame < start and other.end > edge for other in others)
        instance = ClipInstance.play(
            self._instances,
            stem.file.name,
            audio.clip,
            reading.route,
            start,
            VoiceParams(reading.gain, rate=reading.rate),
            position,
            self._release(reading, audio, until),
            audio.fade_frames(position) if fades else 0,
        )
        self._played.append(_Played(reading, audio, instance, until))
        return instance

    def _end(self, played: _Played, until: float) -> None:
        if until != played.until:
            played.until = until
            played.instance.set_release(self._release(played.reading, played.audio, until))

    def _release(self, reading: _Reading, audio: StemAudio, frame: float) -> Fade | None:
        if (position := reading.position_at(frame)) >= audio.clip.frames:
            return None
        frames = audio.fade_frames(position)
        return (
            (int(frame), frames) if frames else (int(frame) - 1, 1)
        )  # a fade's first frame is at full level
