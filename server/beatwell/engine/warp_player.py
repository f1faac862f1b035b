"""Fits a recorded loop to the clock, by splicing voices that each read its looped clip."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from beatwell.engine.announcer import Announcer
from beatwell.engine.clip_instance import ClipInstance
from beatwell.engine.instance import Instances
from beatwell.engine.notes import Notes
from beatwell.engine.player import Player
from beatwell.engine.stem_audio import StemAudio
from beatwell.engine.stems import Stems, fade_out_from
from beatwell.engine.voices import VoiceParams
from beatwell.music.looped import LoopScore
from beatwell.music.score import Note, Score
from beatwell.time.frames import FrameClock
from beatwell.time.playhead import TimelineSegment

_IN_TIME_FRAMES = 0.75
_SAME_RATE = 2e-5
"""Resampling rounds a loop to whole frames. This near its own tempo, a turntable plays at rate 1."""
_MOST_BEND = 0.02
"""A larger step in a turntable's rate would tick, so it is crossfaded."""
_STANDING_RATE = 2.0**-20
"""A turntable's during a stop in the tempo map. Its voice is silent."""
_SPLICE_SECONDS, _SPLICE_SHARE = 0.008, 1 / 6
_GUARD_SECONDS, _GUARD_SHARE = 0.012, 1 / 8
"""A splice is over this long before a slice begins, as a drummer may be early. Each is at most its share."""
_REPEATED_SHARE = 0.35
"""At a slower tempo, at most this much of a slice's end is repeated at a time."""


@dataclass(slots=True)
class _Voice:
    instance: ClipInstance
    origin: float
    """The frame on which it would have been at the start of the loop's first lap."""
    rate: float
    steady_from: int
    until: float = math.inf


class WarpPlayer(Player):
    """Positions count the file's frames from the launch, through every lap.

    With slices the voice reads at rate 1. Near the end of each slice it jumps forwards, or back as often as
    it takes, so that it runs into the next slice on that slice's tick. No attack is ever crossfaded.
    """

    score: LoopScore
    splices = True

    def __init__(
        self,
        clock: FrameClock,
        announcer: Announcer,
        notes: Notes,
        stems: Stems,
        segment: TimelineSegment,
        instances: Instances,
        score: LoopScore,
        audio: StemAudio,
    ) -> None:
        super().__init__(clock, announcer, notes, stems, segment)
        self._instances, self._audio, self.score = instances, audio, score
        self._voices: list[_Voice] = []
        self._params = VoiceParams(score.entry.gain)
        self._first, end = audio.clip.layers[0].loop or (0, audio.clip.frames)
        self._period = end - self._first
        """The clip's loop, which holds several laps of a short file."""
        seconds = score.form.tempo.seconds_at(score.lap_ticks)
        lap_frames = self._period / max(1, round(self._period / (seconds * clock.sample_rate)))
        self._frames_per_tick = lap_frames / score.lap_ticks

    def take_back(self, segment: TimelineSegment, score: Score) -> None:
        assert isinstance(score, LoopScore)
        self._note_change()
        self._jumped |= segment.run != self.segment.run
        self.segment, self.score, voices, now = segment, score, self._voices, self._clock.frame
        while voices and voices[-1].instance.start_frame >= now:
            voices.pop().instance.cut()
        del voices[:-1]
        if voices and (voices[0].until < now or voices[0].instance.end <= now):
            voices.clear()
        elif voices and voices[0].until < math.inf:
            voices[0].until = math.inf
            voices[0].instance.set_release(None)

    def begin(self) -> None:
        segment, score, now = self.segment, self.score, self._clock.frame
        self.due_frame = now if segment.is_playing else math.inf
        if not segment.is_playing:
            self._fade_out(now)
            return
        self._route = self.notes.route(Note(0, 0, score.name, ""))
        self._steps = self._warp(segment, score, now)
        is_new = self._jumped or not self._was_playing or not self._voices
        if is_new or score.entry.warp == "turntable":
            tick = segment.position_at(now)
            self._align(
                now, (tick - score.origin_tick) * self._frames_per_tick, self._rate(segment, tick), is_new
            )
            if is_new:
                ticks = score.lap_start(tick + 0.5) + score.lap_ticks - tick
                self._tell(
                    segment,
                    now,
                    Note(tick, ticks, score.name, score.stems[0].file.name, gain=self._params.gain),
                )

    def join(self) -> None:
        """It has no notes."""

    def _rate(self, segment: TimelineSegment, tick: float) -> float:
        rate = segment.timeline.bpm_at(tick) / self.score.form.tempo.bpms[0]
        if self.score.entry.warp == "slices":
            return 1.0
        if segment.timeline.tempo.stop_at(tick) is not None:
            return _STANDING_RATE
        if abs(rate - 1) < _SAME_RATE:
            return 1.0
        return rate * self._frames_per_tick / self._own_frames_per_tick()

    def _own_frames_per_tick(self) -> float:
        return self.score.form.tempo.seconds_at(1) * self._clock.sample_rate

    def _warp(self, segment: TimelineSegment, score: LoopScore, frame: float) -> Iterator[float]:
        """Takes the voice from one slice line, or change of tempo, to the next."""
        size, origin, is_sliced = score.entry.slice_ticks, score.origin_tick, score.entry.warp == "slices"
        tick = segment.position_at(frame) - origin
        while True:
            lap = tick // score.lap_ticks * score.lap_ticks
            first = lap + (tick - lap + 1e-6) // size * size
            line = min(first + size, lap + score.lap_ticks)
            if line <= tick:  # rounding has put the tick in the lap before
                first, line = line, line + min(size, score.lap_ticks)
            if not is_sliced:
                change = segment.timeline.tempo.change_after(origin + tick + 1e-6)
                end = segment.loop.end if segment.loop else math.inf
                line = min(line, end - origin, math.inf if change is None else change - origin)
            while (loop := segment.loop) and origin + line > loop.end - 1e-6:
                segment, origin = segment.after_boundary(), origin + loop.start - loop.end
            line_frame, position = (
                segment.timeline.exact_frame_at(origin + line),
                line * self._frames_per_tick,
            )
            if is_sliced:
                yield from self._slice(frame, line_frame, position, (line - first) * self._frames_per_tick)
            frame, tick = line_frame, line
            yield round(frame)
            if not is_sliced:
                rate = self._rate(segment, origin + line + 1e-6)
                self._align(round(frame), position + (round(frame) - frame) * rate, rate, is_jump=False)

    def _slice(
        self, frame: float, line_frame: float, position: float, slice_frames: float
    ) -> Iterator[float]:
        """Splices from that frame on, so that the voice is at that position on the frame of the next line."""
        while abs(ahead := line_frame - (voice := self._voices[-1]).origin - position) >= _IN_TIME_FRAMES:
            shorter = min(slice_frames, line_frame - frame if ahead < 0 else math.inf)
            rate = self._clock.sample_rate
            fade = round(min(_SPLICE_SECONDS * rate, _SPLICE_SHARE * max(shorter, slice_frames / 4)))
            lead = fade + min(_GUARD_SECONDS * rate, _GUARD_SHARE * slice_frames)
            start = max(round(line_frame - max(0, ahead) - lead), math.ceil(frame), voice.steady_from)
            if start + fade > line_frame:  # the tempo has only just changed, and the next slice makes it good
                return
            yield start
            repeats = math.ceil(ahead / (_REPEATED_SHARE * slice_frames)) if ahead > 0 else 1
            voice.until = start
            voice.instance.set_release(fade_out_from(start, fade))
            self._start_voice(start, voice.origin + (round(ahead / repeats) or 1), 1.0, fade)

    def _align(self, frame: int, position: float, rate: float, is_jump: bool) -> None:
        """Brings the voice to that position and rate. It splices only if bending the rate will not do."""
        origin = round(frame - position) if rate == 1 else frame - position / rate
        voice = self._voices[-1] if self._voices else None
        if (
            voice
            and abs((reached := (frame - voice.origin) * voice.rate) - position) < _IN_TIME_FRAMES * rate
        ):
            if voice.rate == rate:
                return
            if rate != 1 and abs(rate / voice.rate - 1) <= _MOST_BEND and frame == self._clock.frame:
                voice.origin, voice.rate = frame - reached / rate, rate
                voice.instance.bend(rate)
                return
        if voice and not is_jump:
            voice.until, fade = frame, self._instances.voices.join_frames
            voice.instance.set_release(fade_out_from(frame, fade))
        else:
            self._fade_out(frame)
            is_launch = not voice and abs(position) < rate
            origin = frame if is_launch else origin
            fade = 0 if is_launch else self._audio.fade_frames(self._in_clip((frame - origin) * rate))
        self._start_voice(frame, origin, rate, fade)

    def _fade_out(self, frame: int) -> None:
        for voice in self._voices[-1:]:
            fade = self._audio.fade_frames(self._in_clip((frame - voice.origin) * voice.rate))
            voice.until = frame
            voice.instance.set_release(fade_out_from(frame, fade))

    def _start_voice(self, frame: int, origin: float, rate: float, fade_frames: int) -> None:
        position = (frame - origin) * rate
        params = VoiceParams(0.0) if rate == _STANDING_RATE else self._params._replace(rate=rate)
        instance = ClipInstance.play(
            self._instances, self.score.name, self._audio.clip, self._route, frame, params,
            position and self._in_clip(position), None, fade_frames,
        )  # fmt: skip
        if self._voices and self._voices[0].until < self._clock.frame:
            del self._voices[0]
        self._voices.append(_Voice(instance, origin, rate, frame + fade_frames))

    def _in_clip(self, position: float) -> float:
        return self._first + (position - self._first) % self._period
