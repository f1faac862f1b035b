"""The parameters that one play follows, and what its `moves` make of them."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol

from beatwell.engine.faders import Faders
from beatwell.engine.queue import Order, Queue, Timer
from beatwell.engine.voices import FLAT, VoiceParams, new_tuple
from beatwell.project.containers import EMITTER_PARAMS, SoundMove
from beatwell.time.frames import FrameClock

_STEP_SECONDS = 0.04
"""A moving parameter is heard as straight ramps of this length. A game that sends it at frame rate starts
each ramp before the last is over, so no timer has to."""
_LEAST_GAP_SECONDS = 0.025
"""After a change that starts a step, others wait this long, or for the end of its ramp. So a game costs no
more at 144 frames a second than at 30. Labels and parameters that follow within a step do not wait."""
_SETTLED = 9.0
"""Time constants after which a parameter is within a ten-thousandth of its step, and takes its value."""
_SLOWEST_RATE = 1e-3


class Follower(Protocol):
    end: float

    def follow_params(self, at_once: bool) -> None:
        """`at_once` is for a change on the frame on which the play starts."""


class _Glide(NamedTuple):
    """A value that closes on its target exponentially."""

    frame: int
    start: float
    target: float
    time_constant_frames: float

    def at(self, frame: int) -> float:
        since, start, target, time_constant_frames = self
        passed = (frame - since) / time_constant_frames
        return target + (start - target) * math.exp(-passed) if passed < _SETTLED else target


def param_value(faders: Faders, own_values: Mapping[str, float], name: str) -> float:
    """An emitter's own value, or else the one that the game last gave. 0 if an edit has removed it."""
    if name in own_values:
        return own_values[name]
    param = faders.project.params.get(name)
    return param.value(faders.target(f"param/{name}")) if param else 0.0


class Scope:
    """A play starts at the values that were last given, and from then on glides to new ones."""

    def __init__(
        self,
        clock: FrameClock,
        queue: Queue,
        faders: Faders,
        own_values: Mapping[str, float],
        names: Iterable[str],
    ) -> None:
        self.clock, self.step_frames = clock, clock.frames(_STEP_SECONDS)
        self.followers: list[Follower] = []
        self.moving_until = 0.0
        self._faders, self._own_values, self._start_frame = faders, own_values, clock.frame
        self._values = {
            name: param_value(faders, own_values, name) for name in names if name not in EMITTER_PARAMS
        }
        self._values_frame = -1
        self._gap_frames, self.gap_end = clock.frames(_LEAST_GAP_SECONDS), 0
        self.has_put_off = False
        """A change waits for the next step, which then starts a gap of its own."""
        self._glides: dict[str, _Glide] = {}
        self._timer = Timer(queue, Order.SOUNDS, self._step)

    def notice(self, name: str) -> None:
        """A parameter may have a new value. All that change on one frame are heard together on the next."""
        if name not in self._values:
            return
        now, glide = self.clock.frame, self._glides.get(name)
        target = param_value(self._faders, self._own_values, name)
        if target == (glide.target if glide else self._values[name]):
            return
        if now == self._start_frame:
            self._values[name] = target
            for follower in list(self.followers):
                follower.follow_params(at_once=True)
            return
        param = self._faders.project.params[name]
        frames = self.clock.sample_rate / param.follow
        start = glide.at(now) if glide else self._values[name]
        self._glides[name], self._values_frame = new_tuple(_Glide, (now, start, target, frames)), -1
        if (settled_frame := now + _SETTLED * frames) > self.moving_until:
            self.moving_until = settled_frame
        if now >= self.gap_end or frames < self.step_frames or param.labels:
            self.step_next()
        else:
            self.has_put_off = True

    def values_at(self, frame: int) -> dict[str, float]:
        if frame != self._values_frame:
            self._values_frame = frame
            for name, glide in self._glides.items():
                self._values[name] = glide.at(frame)
        return self._values

    def step_next(self) -> None:
        """All of its followers are worked out on the next frame."""
        self.gap_end = self.clock.frame + self._gap_frames
        self._timer.set(self.clock.frame + 1)

    def _step(self) -> None:
        now = self.clock.frame
        if self.has_put_off:
            self.has_put_off, self.gap_end = False, now + self._gap_frames
        self.followers = [follower for follower in self.followers if follower.end > now]
        for follower in list(self.followers):
            follower.follow_params(at_once=False)
        if self.followers and now < self.moving_until:
            self._timer.set(now + self.step_frames)
        else:
            self.gap_end = 0


class Modulator:
    """Lays the moves of one leaf, and of all above it, over the params that its emitter gives it."""

    __slots__ = (
        "_end_frame",
        "_from",
        "_moves",
        "_scope",
        "_start_frame",
        "emitter_values",
        "follows_emitter",
        "placed",
    )

    def __init__(self, scope: Scope, moves: tuple[SoundMove, ...]) -> None:
        self._scope = scope
        self.use(moves)
        self._from = self.placed = FLAT
        self._start_frame = self._end_frame = 0
        self.emitter_values: dict[str, float] = {}
        """The distance and speed of its emitter."""

    def use(self, moves: tuple[SoundMove, ...]) -> None:
        self._moves = [(move.param, move.target, move.at) for move in moves]
        self.follows_emitter = any(move.param in EMITTER_PARAMS for move in moves)

    def start_at(self, placed: VoiceParams) -> VoiceParams:
        self._from = self.placed = placed
        return self.params_at(self._scope.clock.frame)

    def place(self, params: VoiceParams, frames: int) -> int:
        """Gives the frames of the ramp to send now, or 0 while parameters move, when the scope sends it."""
        scope = self._scope
        now = scope.clock.frame
        self._from = self._placed_at(now) if frames > scope.step_frames else params
        self.placed, self._start_frame, self._end_frame = params, now, now + frames
        if now >= scope.moving_until:
            return frames
        if now >= scope.gap_end:
            scope.step_next()
        else:
            scope.has_put_off = True
        return 0

    def step_frames(self) -> int:
        """The last step also finishes a slow glide of the emitter."""
        scope = self._scope
        now = scope.clock.frame
        return (
            scope.step_frames if now < scope.moving_until else max(scope.step_frames, self._end_frame - now)
        )

    def params_at(self, frame: int) -> VoiceParams:
        params = self.placed if self._from is self.placed else self._placed_at(frame)
        gain, pan, rate, cutoff_hz, send, width, right, ahead, up = params
        values = self._scope.values_at(frame)
        for name, target, value_at in self._moves:
            value = value_at(values[name] if name in values else self.emitter_values.get(name, 0.0))
            if target == "gain":
                gain *= value
            elif target == "speed":
                rate *= value
            elif target == "semitones":
                rate *= 2 ** (value / 12)
            elif target == "cutoff":
                cutoff_hz = min(cutoff_hz, value)
            else:
                send = value
        rate = rate if rate > _SLOWEST_RATE else _SLOWEST_RATE
        return new_tuple(VoiceParams, (gain, pan, rate, cutoff_hz, send, width, right, ahead, up))

    def _placed_at(self, frame: int) -> VoiceParams:
        if frame >= self._end_frame or self._from is self.placed:
            return self.placed
        share = (frame - self._start_frame) / (self._end_frame - self._start_frame)
        return new_tuple(
            VoiceParams, [a + (b - a) * share for a, b in zip(self._from, self.placed, strict=True)]
        )
