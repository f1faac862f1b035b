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
from beatwell.time.playhead import State, TimelineSegment
from beatwell.time.timeline import Timeline

_SAME_RATE = 1e-7
"""OSC's floats are this inexact."""
_BEFORE_SECONDS = 0.012
_EDGE_SECONDS, _STRETCHED_EDGE_SECONDS = 0.0005, 0.003
"""An attack that is on a beat may begin this much before it, once it has been resampled or stretched."""
_ATTACK_RISE = 2.0
"""A level that rises by more than this is an attack."""
_SHORTEST_FADE_FRAMES = 8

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

    def play(self, leg: TimelineSegment, score: Score, frame: int) -> list[Note]:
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
        speed = leg.unnudged_speed or leg.timeline.speed
        audios, begun = self._audios(score, speed) if leg.state == State.PLAYING else {}, []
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
        # From its very start a file plays as it is, unless it takes over from another place in itself.
        edge = start + self._clock.frames(_EDGE_SECONDS)
        others = (played.sounding for played in self._played if played.audio.clip is audio.clip)
        fades = position >= 1 or any(other.start < start and other.end > edge for other in others)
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
            fade_in_frames=self._fade_frames(audio, position) if fades else 0,
        )
        self._played.append(_Played(reading, audio, sounding, until))
        return sounding

    def _end(self, played: _Played, until: float) -> None:
        if until != played.until:
            played.until = until
            played.sounding.release_at(self._release(played.reading, played.audio, until), played.audio.clip)

    def _release(self, reading: _Reading, audio: StemAudio, frame: float) -> Fade | None:
        if (position := reading.position_at(frame)) >= audio.clip.frames:
            return None
        frames = self._fade_frames(audio, position)
        return (
            (int(frame), frames) if frames else (int(frame) - 1, 1)
        )  # a fade's first frame is at full level

    def _fade_frames(self, audio: StemAudio, position: float) -> int:
        """The sharper the attack at that place, the shorter the fade.

        So a downbeat that is jumped to keeps its edge, and one that is jumped away from is not heard.
        """
        frames, at, samples = self._clock.frames, int(position), audio.samples
        longest, edge = (
            frames(JOIN_SECONDS),
            frames(_EDGE_SECONDS if audio.stretch == 1 else _STRETCHED_EDGE_SECONDS),
        )
        # Before its start lies its end, which is loud only in a file that was made to loop.
        earlier = samples[: at - edge if at > edge else None][-frames(_BEFORE_SECONDS) :]
        before, after = (float(np.abs(span).max()) for span in (earlier, samples[at : at + longest]))
        share = _ATTACK_RISE * before / after if after else 1.0
        fade = round(longest * min(1.0, share) ** 2)
        return fade if fade >= _SHORTEST_FADE_FRAMES else 0
