"""The voices of a recorded track. Their place in the files is always worked out from the timeline."""

import logging
import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from beatwell.engine.clip_instance import ClipInstance
from beatwell.engine.instance import BY_OWNER, Instances
from beatwell.engine.notes import Notes
from beatwell.engine.stem_audio import StemAudio
from beatwell.engine.stem_files import StemFiles
from beatwell.engine.voices import Route, VoiceParams
from beatwell.errors import Refusal
from beatwell.music.score import Note, Score, Stem
from beatwell.project.tracks import SNAP_SECONDS
from beatwell.renderer.ops import Fade
from beatwell.sources.clips import Clip
from beatwell.time.playhead import State, TimelineSegment
from beatwell.time.timeline import Timeline

_SAME_RATE = 1e-7
"""OSC's floats are this inexact."""
_JOIN_SLACK_SECONDS = 0.001
"""A file that ends this soon before the next one begins is still joined to it."""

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

    def frame_at(self, position: float) -> int:
        return math.ceil(self.origin + position / self.rate - 1e-6)


@dataclass(slots=True, eq=False)
class _Played:
    stem: Stem
    reading: _Reading
    audio: StemAudio
    instance: ClipInstance
    until: int
    """The frame on which its fade out begins."""
    tail_from: float = math.inf
    """From this frame it is a tail, which rings on whatever the music does next."""
    is_spliced: bool = False
    """It ends on `until` with no fade, because the file that begins there goes on from it exactly."""


class Stems:
    """No voice is ever moved. A change fades it out and starts another, so no error can add up."""

    def __init__(self, instances: Instances, notes: Notes, files: StemFiles) -> None:
        self.is_outdated = False
        """An edit has brought a file that was not ready, so the one before it plays on."""
        self._clock = instances.voices.clock
        self._instances, self._notes, self._files = instances, notes, files
        self._slack_frames = self._clock.frames(_JOIN_SLACK_SECONDS)
        self._played: list[_Played] = []
        self._last_audio: dict[str, StemAudio] = {}

    def play(self, segment: TimelineSegment, score: Score, frame: int) -> list[Note]:
        """Plays the stems from that frame to the boundary. Returns a note for each that begins."""
        outgoing, begun = self._take_back(frame), []
        speed = segment.unnudged_speed or segment.timeline.speed
        self.is_outdated, starting = False, []
        for stem, audio in self._audios(score, speed).items() if segment.is_playing else ():
            reading = self._reading(segment.timeline, score, stem, audio)
            until, tail_from = self._last_frames(reading, audio, segment, score)
            going = (
                each for each in outgoing if each.until >= frame and each.instance.end > self._clock.frame
            )
            if same := next((each for each in going if each.reading == reading), None):
                outgoing.remove(same)
                same.tail_from = tail_from
                self._end(same, until)
            elif (start := max(frame, reading.frame_at(audio.first))) < min(until, tail_from):
                starting.append((stem, reading, audio, start, until, tail_from))
        for played in outgoing:
            self._end(played, min(played.until, frame))
        for stem, reading, audio, start, until, tail_from in starting:
            fade_frames = self._join(stem, reading, audio, start, outgoing if start <= frame + 1 else [])
            self._begin(stem, reading, audio, start, until, fade_frames).tail_from = tail_from
            tick, end = map(segment.timeline.position_at, (start, until))
            begun.append(Note(tick, end - tick, stem.part, stem.file.name, gain=stem.gain))
        for played in self._played:
            if played.tail_from <= self._clock.frame:
                played.instance.pause(BY_OWNER, segment.state == State.PAUSED)
        return begun

    def tails(self, from_now: bool = False) -> list[ClipInstance]:
        """The tails that rang before the present frame, and with `from_now` those that begin on it."""
        return [played.instance for played in self._played if played.tail_from < self._clock.frame + from_now]

    def _take_back(self, frame: int) -> list[_Played]:
        """Cancels the voices that begin from that frame on. Returns those that sound up to it."""
        for played in self._played:
            if played.instance.start_frame >= frame:
                played.instance.cut()
        now, slack = self._clock.frame, self._slack_frames
        self._played = [p for p in self._played if p.instance.start_frame < frame and p.instance.end >= now]
        for played in self._played:
            if played.is_spliced and played.until > frame:
                played.is_spliced = False
                played.instance.set_release(_release(played.reading, played.audio, played.until))
        outgoing = [
            played for played in self._played if frame - slack <= played.until and frame < played.tail_from
        ]
        for index, played in enumerate(outgoing):
            if played.is_spliced and played.until == frame:  # its voice may be gone, so another fades out
                outgoing[index] = self._begin(played.stem, played.reading, played.audio, frame, frame, 0)
        return outgoing

    def _audios(self, score: Score, speed: float) -> dict[Stem, StemAudio]:
        audios = {}
        for stem in score.stems:
            try:
                if (audio := self._files.get(score, stem, speed)) is None:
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
        rate = timeline.speed / audio.stretch
        frames = seconds * timeline.sample_rate / timeline.speed + audio.first / rate
        origin = timeline.origin_frame + timeline.origin_fraction - frames
        if abs(rate - 1) < _SAME_RATE:  # so that the samples come through as they are
            origin, rate = round(origin), 1.0
        route = self._notes.route(Note(0, 0, stem.part, ""), stem.control)
        return _Reading(audio.clip, route, stem.gain, origin, rate)

    def _last_frames(
        self, reading: _Reading, audio: StemAudio, segment: TimelineSegment, score: Score
    ) -> tuple[int, float]:
        """Where a voice's fade out begins, and where its tail does."""
        end, boundary = reading.frame_at(audio.end), segment.boundary_frame
        is_last = (segment.boundary_tick or 0) >= score.form.end_tick
        if score.track and score.track.tail and is_last and boundary < end - self._slack_frames:
            return end, boundary
        # A file that falls just short of its loop's end goes on into its margin, so as to leave no gap.
        reach = SNAP_SECONDS * self._clock.sample_rate / segment.timeline.speed + 2 if segment.loop else 0
        return int(boundary) if boundary <= end + reach else end, math.inf

    def _join(
        self, stem: Stem, reading: _Reading, audio: StemAudio, start: int, outgoing: list[_Played]
    ) -> int:
        """The fade in of a voice that takes over from these. From silence, a file's start plays as it is."""
        position = reading.position_at(start)
        if position >= audio.first + max(1, reading.rate):
            return audio.fade_frames(position)
        outgoing = [played for played in outgoing if played.stem.part == stem.part] or outgoing
        for old in outgoing:
            is_alike = (old.reading.route, old.reading.gain, old.reading.rate) == (
                reading.route,
                reading.gain,
                1,
            )
            is_exact = (old.reading.position_at(start), position) == (old.audio.end, audio.first)
            is_plain = old.until == start and old.reading.rate == reading.rate == 1
            if is_alike and is_exact and is_plain and old.audio.leads_into(audio):
                if old.instance.start_frame == start:
                    old.instance.cut()
                else:
                    old.is_spliced = True
                    old.instance.set_release(fade_out_from(start, 0))
                return 0
        levels = (old.audio.level_before(old.reading.position_at(old.until)) for old in outgoing)
        return audio.fade_frames(position, max(levels, default=0.0))

    def _begin(
        self, stem: Stem, reading: _Reading, audio: StemAudio, start: int, until: int, fade_frames: int
    ) -> _Played:
        instance = ClipInstance.play(
            self._instances,
            stem.file.name,
            audio.clip,
            reading.route,
            start,
            VoiceParams(reading.gain, rate=reading.rate),
            reading.position_at(start) - audio.clip.lead_in,
            _release(reading, audio, until),
            fade_frames,
        )
        self._played.append(played := _Played(stem, reading, audio, instance, until))
        self._files.when_whole(partial(self._work_out_release, played))
        if not audio.has_frame(reading.position_at(start)):  # it is silent until the decoder gets there
            self._instances.voices.leave_out()
        return played

    def _work_out_release(self, played: _Played) -> None:
        """Again, since the samples at its end were not yet decoded when it began."""
        is_ahead = played.until > self._clock.frame and not (played.is_spliced or played.instance.is_stopping)
        if is_ahead and played in self._played:
            played.instance.set_release(_release(played.reading, played.audio, played.until))

    def _end(self, played: _Played, until: int) -> None:
        if until != played.until:
            played.until = until
            played.instance.set_release(_release(played.reading, played.audio, until))


def _release(reading: _Reading, audio: StemAudio, frame: int) -> Fade:
    return fade_out_from(frame, audio.fade_frames(reading.position_at(frame)))


def fade_out_from(frame: int, frames: int) -> Fade:
    """With no frames it is silent from that frame on, since a fade's first frame is at full level."""
    return (frame, frames) if frames else (frame - 1, 1)
