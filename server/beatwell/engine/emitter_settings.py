"""What the game has set on one emitter, and the fades that lead there."""

import math
from typing import NamedTuple

from beatwell.engine.motion import SHORTEST_GLIDE_SECONDS
from beatwell.engine.queue import Timer
from beatwell.engine.space import Space
from beatwell.engine.voices import FLAT, VoiceParams, new_tuple
from beatwell.renderer.samples import OPEN_HZ
from beatwell.time.frames import FrameClock

RANGES = {"gain": (0.0, 4.0), "semitones": (-48.0, 48.0), "pan": (-1.0, 1.0), "occlusion": (0.0, 1.0)}


class _Fade(NamedTuple):
    end_frame: int
    frames: int
    start: float
    end: float

    def at(self, frame: int) -> float:
        return self.end + (self.start - self.end) * max(0.0, (self.end_frame - frame) / self.frames)


class EmitterSettings:
    """`timer` is set for each step of a fade."""

    reverb: str | None = None
    """The room that its sounds are sent to, in place of their own."""
    params = FLAT
    """What it does to its sounds once its fades are over."""
    set_frame = -math.inf
    """When a value was last set."""
    _send = FLAT.send
    _held_frame: int | None = None

    def __init__(self, clock: FrameClock, space: Space, timer: Timer) -> None:
        self._clock, self._space, self._timer = clock, space, timer
        self._values = {"gain": 1.0, "semitones": 0.0, "pan": 0.0, "occlusion": 0.0}
        self.fades: dict[str, _Fade] = {}

    def value_at(self, key: str, frame: int) -> float:
        if key not in self.fades:
            return self._values[key]
        return self.fades[key].at(frame if self._held_frame is None else self._held_frame)

    def params_at(self, frame: int) -> VoiceParams:
        return self._params(*(self.value_at(key, frame) for key in RANGES)) if self.fades else self.params

    def set(self, key: str, value: float, seconds: float) -> None:
        (low, high), now = RANGES[key], self._clock.frame
        value, start = low if value < low else high if value > high else value, self.value_at(key, now)
        self._values[key], self.set_frame = value, now
        self.follow_rules()
        if seconds and value != start and (frames := self._clock.frames(seconds)) > self._step_frames:
            begins = now if self._held_frame is None else self._held_frame
            self.fades[key] = _Fade(begins + frames, frames, start, value)
        else:
            self.fades.pop(key, None)

    def set_reverb(self, name: str | None, send: float | None) -> None:
        self.reverb, self._send = name, FLAT.send if send is None else send
        self.follow_rules()

    def follow_rules(self) -> None:
        self.params = self._params(*self._values.values())

    def hold(self, is_held: bool) -> bool:
        """Pauses its fades, or lets them go on. Says whether that changes anything."""
        now, since = self._clock.frame, self._held_frame
        if is_held == (since is not None):
            return False
        if since is not None:
            self.fades = {
                key: fade._replace(end_frame=fade.end_frame + now - since) for key, fade in self.fades.items()
            }
        self._held_frame = now if is_held else None
        return bool(self.fades)

    def step(self, frames: int) -> int:
        """Sets its timer for the next step, and gives a ramp's frames, which pass the end of no fade."""
        if self._held_frame is not None:
            return frames
        now, step_frames = self._clock.frame, self._step_frames
        self.fades = {key: fade for key, fade in self.fades.items() if fade.end_frame > now}
        frames = min([frames, *(fade.end_frame - now for fade in self.fades.values())])
        self._timer.set_no_later(min(now + frames, (now // step_frames + 1) * step_frames))
        return frames

    @property
    def _step_frames(self) -> int:
        return self._clock.frames(SHORTEST_GLIDE_SECONDS)

    def _params(self, gain: float, semitones: float, pan: float, occlusion: float) -> VoiceParams:
        rules = self._space.rules
        gain *= 10 ** (rules.occluded_db * occlusion / 20)
        cutoff_hz = OPEN_HZ * (rules.occluded_hz / OPEN_HZ) ** occlusion
        return new_tuple(VoiceParams, (gain, pan, 2 ** (semitones / 12), cutoff_hz, self._send, *FLAT[5:]))
