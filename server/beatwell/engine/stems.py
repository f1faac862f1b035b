"""The voices of a recorded track. Their place in the files is always worked out from the timeline."""

import logging
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from beatwell.engine.notes import Notes
from beatwell.engine.stem_files import StemAudio, StemFiles
from beatwell.engine.voices import JOIN_SECONDS, Route, Sounding, Voices
from beatwell.errors import Refusal
from beatwell.music.score import Note, Score, Stem
from beatwell.renderer.ops import Fade
from beatwell.sources.clips import Clip
from beatwell.time.playhead import Leg, State
from beatwell.time.timeline import Timeline

_SAME_RATE = 1e-7
"""OSC's floats are this inexact."""
_BEFORE_SECONDS = 0.012
_EDGE_SECONDS = 0.0005
"""An attack that is on a beat may begin this much before it, since it was rounded and resampled."""
_ATTACK_RISE = 2.0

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
    sounding: Sounding
    until: float
    """Where its fade out begins."""


class Stems:
    """No voice is ever paused or moved. A change fades it out and starts another, so no error can add up."""

    def __init__(self, voices: Voices, notes: Notes, files: StemFiles) -> None:
        self.files = files
        self.is_outdated = False
        """An edit has brought a file that was not ready, so the one before it plays on."""
        self._clock = voices.clock
        self._voices = voices
        self._notes = notes
        self._played: list[_Played] = []
        self._last_audio: dict[str, StemAudio] = {}

    def play(self, leg: Leg, score: Score, frame: int) -> list[Note]:
        """Has the stems follow that leg from that frame to its turn. Returns a note for each that begins."""
        for played in self._played:
            if played.sounding.start >= frame:
                played.sounding.cut()
        now = self._clock.frame
        self._played = [
            each for each in self._played if each.sounding.start < frame and each.sounding.end > now
        ]
        going = [played for played in self._played if played.until >= frame]
        self.is_outdated = False
        audios, begun = self._audios(score, leg.timeline.speed) if leg.state == State.PLAYING else {}, []
        for stem, audio in audios.items():
            reading = self._reading(leg.timeline, score, stem, audio)
            if same := next((played for played in going if played.reading == reading), None):
                going.remove(same)
                self._end(same, leg.turn_frame)
            elif sounding := self._begin(reading, audio, frame, leg.turn_frame):
                tick, end = map(leg.timeline.position_at, (sounding.start, min(sounding.end, leg.turn_frame)))
                begun.append(Note(tick, end - tick, stem.part, stem.file.name, gain=stem.gain))
        for played in going:
            self._end(played, frame)
        return begun

    def rejoin(self) -> None:
        for played in self._played:
            played.sounding.rejoin()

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

    def _begin(self, reading: _Reading, audio: StemAudio, frame: int, until: float) -> Sounding | None:
        start = max(frame, math.ceil(reading.origin))
        if start >= until or (position := reading.position_at(start)) >= audio.clip.frames:
            return None
        sounding = Sounding(
            self._voices,
            audio.clip,
            reading.route,
            start,
            reading.gain,
            0.0,
            position=position,
            rate=reading.rate,
            release=self._release(reading, audio, until),
            fade_in_frames=self._fade_frames(audio, position) if position >= 1 else 0,
        )
        self._played.append(_Played(reading, audio, sounding, until))
        return sounding

    def _end(self, played: _Played, until: float) -> None:
        if until != played.until:
            played.until = until
            played.sounding.release_at(self._release(played.reading, played.audio, until), played.audio.clip)

    def _release(self, reading: _Reading, audio: StemAudio, frame: float) -> Fade | None:
        position = reading.position_at(frame)
        return (int(frame), self._fade_frames(audio, position)) if position < audio.clip.frames else None

    def _fade_frames(self, audio: StemAudio, position: float) -> int:
        """The sharper the attack at that place, the shorter the fade.

        So a downbeat that is jumped to keeps its edge, and one that is jumped away from is not heard.
        """
        frames, at = self._clock.frames, int(position)
        longest, edge = frames(JOIN_SECONDS), max(0, at - frames(_EDGE_SECONDS))
        before, after = (
            float(np.abs(audio.samples[first:end]).max(initial=0))
            for first, end in ((max(0, at - frames(_BEFORE_SECONDS)), edge), (at, at + longest))
        )
        share = _ATTACK_RISE * before / after if after else 1.0
        return max(1, round(longest * min(1.0, share) ** 2))
