"""One play of a sound: how it is heard and how far it has got, whether or not it has a voice just now."""

import math
from collections.abc import Callable

from beatwell.engine.cursor import Cursor
from beatwell.engine.events import Event
from beatwell.engine.variation import Draw
from beatwell.engine.voices import FOREVER, Route, Sounding, Voices
from beatwell.project.patches import Layer, Patch
from beatwell.renderer.ops import FASTEST_RATE, Fade
from beatwell.renderer.samples import OPEN_HZ
from beatwell.sources.clips import Clip

Shape = tuple[float, float, float, float]
"""Gain, pan, playback rate, and the low-pass's cut-off in Hz."""
FLAT: Shape = (1.0, 0.0, 1.0, OPEN_HZ)


def loops(patch: Patch, until_released: bool) -> bool:
    """A note that is held down loops a stretch of its sustain."""
    if patch.loop:
        return True
    return until_released and patch.length == "held" and any(layer.sustain for layer in patch.synthesized)


class Playing:
    """`Sounds` decides when it has a voice. Without one it keeps its place, so that it can join in step."""

    __slots__ = (
        "_clock", "_cursor", "_level", "_peaks", "_rate", "_voices", "announced_frame", "booked_end", "bus",
        "draw", "emitter", "end", "event", "first_shape", "gain", "is_announced", "is_far", "is_held",
        "is_paused", "is_stopping", "is_sustained", "length", "loops", "name", "on_earlier_end", "order",
        "patch", "route", "semitones", "shape", "sounding", "start_frame",
    )  # fmt: skip

    bus: str
    route: Route
    emitter: str | None

    def __init__(
        self,
        voices: Voices,
        name: str,
        patch: Patch,
        start_frame: int,
        gain: float,
        trim: float,
        semitones: float,
        draw: Draw,
        until_released: bool,
    ) -> None:
        """`trim` scales the sound, but not the gain in its event."""
        self._voices, self._clock = voices, voices.clock
        self.name, self.patch, self.start_frame = name, patch, start_frame
        self.semitones, self.draw = semitones, draw
        self.order = next(voices.ids)
        self.is_sustained = until_released and patch.length == "held"
        """It is a note that lasts until it is released."""
        self.loops = loops(patch, until_released)
        self.gain = gain * draw.gain
        self._level = self.gain * trim
        self._rate = 2 ** (draw.semitones / 12) if draw.semitones else 1.0
        self.end = self.booked_end = FOREVER
        self.announced_frame = 0
        self.on_earlier_end: Callable[[float], None] | None = None
        self.sounding: Sounding | None = None
        self.event: Event | None = None
        self.is_announced = self.is_far = self.is_stopping = False
        self.is_paused = False
        """By its emitter."""
        self.is_held = False
        """It stands still, because its emitter or its bus is paused."""

    def begin(self, shape: Shape, clip: Clip) -> None:
        self.first_shape = self.shape = shape
        self._measure(clip)
        self._cursor = Cursor(self.start_frame, 0.0, rate := self._present_rate())
        self.end_at(self.start_frame + math.ceil(self.length / rate) if rate and not self.loops else FOREVER)

    def go_on_with(self, clip: Clip) -> None:
        """From the same place, in the clip of an edited patch."""
        self._measure(clip)
        self.end_at(self._cursor.frame_at(self.length))

    @property
    def repeats(self) -> bool:
        return self.loops and not self.is_stopping

    @property
    def wants_voice(self) -> bool:
        return self.shape[0] > 0 and not (self.sounding or self.is_held or self.is_stopping)

    def peak_left(self) -> float:
        """The highest that it gets from now on, before its shape, its random level and any fader."""
        position = 0.0 if self.loops else max(0.0, self._cursor.at(self._clock.frame))
        peak = self._peaks[int(position / (self.length + 1) * len(self._peaks))] if self._peaks else 0.0
        seconds = position / self._clock.sample_rate
        peak += sum(_peak_left(layer, seconds) for layer in self.patch.layers if not layer.file)
        return peak * self._level / self.draw.gain

    def sound(self, clip: Clip, fade_in_frames: int) -> None:
        """Starts a voice: on its first frame, or else with that fade from where it has got to."""
        now, cursor = self._clock.frame, self._cursor
        if now < self.start_frame:
            now = self.start_frame
        gain, pan, _, cutoff_hz = self.shape
        gain, position, ramp_frames = self._level * gain, cursor.at(now), cursor.ramp_left(now)
        rate = cursor.rate_at(now) if ramp_frames else cursor.rate
        self.sounding = sounding = Sounding(
            self._voices, clip, self.route, now, gain, pan, position, rate, cutoff_hz, self._release(),
            fade_in_frames if position else 0,
        )  # fmt: skip
        if ramp_frames:
            sounding.move(gain, pan, cursor.rate, cutoff_hz, ramp_frames)
        self._hold_clip(sounding)

    def reshape(self, shape: Shape, frames: int) -> None:
        """Ramps to it. A voice that has become silent is left for `Sounds` to fade out."""
        gain, pan, rate, cutoff_hz = self.shape = shape
        if self.is_held:
            return
        now, cursor, sounding = self._clock.frame, self._cursor, self.sounding
        if (rate := rate * self._rate) > FASTEST_RATE:
            rate = FASTEST_RATE
        if cursor.ramp(now, rate, frames) and not (self.loops or self.is_stopping):
            self.end_at(cursor.frame_at(self.length))
            if sounding and (release := self._release()) and release[0] > now:
                sounding.release_at(release, sounding.clip)
        if sounding and gain:
            sounding.move(self._level * gain, pan, rate, cutoff_hz, frames)
            if self.end != FOREVER:
                self._hold_clip(sounding)

    def hold(self, held: bool) -> None:
        now, self.is_held = self._clock.frame, held
        position = max(0.0, self._cursor.at(now))
        self._cursor = Cursor(max(now, self.start_frame), position, self._present_rate())
        self.end_at(FOREVER if self.loops else self._cursor.frame_at(self.length))

    def fade_out(self, frames: int) -> None:
        """It keeps its voice, and follows its emitter, until the fade is over."""
        self.is_stopping = True
        self.end_at(min(self.end, self._clock.frame + frames))
        if self.sounding:
            self.sounding.end = FOREVER  # or a sound that ends within the fade would not be faded
            self.sounding.cut(frames)
            self.sounding.end = self.end

    def end_at(self, frame: float) -> None:
        is_earlier, self.end = frame < self.end, frame
        if is_earlier and self.on_earlier_end:
            self.on_earlier_end(frame)

    def _measure(self, clip: Clip) -> None:
        self._peaks, self.length = clip.peaks, clip.frames
        """In frames of its clip. For a loop, up to the end of its first turn."""
        if self.loops:
            self.length = max(
                round(clip_layer.loop[1] / clip_layer.rate) for clip_layer in clip.layers if clip_layer.loop
            )
        elif self.patch.length != "fixed" and not self.patch.recorded:
            self.length = self._clock.frames(self.patch.seconds)

    def _hold_clip(self, sounding: Sounding) -> None:
        sounding.end = end = self.end
        if end > sounding.clip.busy_until:
            sounding.clip.busy_until = end

    def _present_rate(self) -> float:
        return 0.0 if self.is_held else min(self._rate * self.shape[2], FASTEST_RATE)

    def _release(self) -> Fade | None:
        """A held or stretched sound that is not a note fades over the last part of its written length."""
        if self.loops or self.is_sustained or self.patch.length == "fixed":
            return None
        frames = min(self._clock.frames(self.patch.release), self.length)
        begins = int(self._cursor.frame_at(self.length - frames))
        return begins, int(self._cursor.frame_at(self.length)) - begins


def _peak_left(layer: Layer, seconds: float) -> float:
    """The highest that a synthesized layer's envelope gets from that time in its sound on."""
    if (seconds := seconds - layer.delay) >= layer.seconds:
        return 0.0
    decay = layer.decay or (layer.seconds - layer.attack) / 4
    fall = math.exp((layer.attack - seconds) / decay) if seconds > layer.attack else 1.0
    return layer.level * (layer.sustain + (1 - layer.sustain) * fall)
