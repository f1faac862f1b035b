"""Emitters, which are things in the game that make sounds, and the listener who hears them."""

import math
from collections import OrderedDict
from functools import partial
from heapq import heappop, heappush
from itertools import count
from typing import Any, NamedTuple

from beatwell.engine.events import Event, Events
from beatwell.engine.playing import FLAT, Playing, Shape
from beatwell.engine.queue import Order, Queue, Timer
from beatwell.engine.sounds import Sounds
from beatwell.engine.space import SHORTEST_GLIDE_SECONDS, STILL_SECONDS, Listener, Motion, bearing
from beatwell.errors import Refusal
from beatwell.project.playback import EmitterRules
from beatwell.renderer.samples import OPEN_HZ
from beatwell.time.frames import FrameClock

MAX_EMITTERS = 4096
MAX_SOUNDS = 128
"""On one emitter, counting those that are too far away to hear."""
MOVE_SECONDS = 20e-6
"""The time that a live server allows for hearing one emitter from a new place."""
RANGES = {"gain": (0.0, 4.0), "semitones": (-48.0, 48.0), "pan": (-1.0, 1.0), "occlusion": (0.0, 1.0)}
"""The settings of an emitter."""

_LISTENER_GAP_SECONDS = 0.01
"""A move of the listener touches every sound, so moves that come faster than this are heard together."""


class _Fade(NamedTuple):
    start_frame: int
    end_frame: int
    start: float
    end: float

    def at(self, frame: int) -> float:
        share = min(1.0, (frame - self.start_frame) / (self.end_frame - self.start_frame))
        return self.start + (self.end - self.start) * share


class _Emitter:
    __slots__ = (
        "awaited",
        "due",
        "fades",
        "id",
        "motion",
        "paused",
        "settings",
        "shape",
        "sounds",
        "unheard_until",
    )

    def __init__(self, id: str) -> None:
        self.id = id
        self.motion: Motion | None = None
        """None until it is first moved."""
        self.sounds: list[Playing] = []
        self.awaited: str | None = None
        """Its id as its last play wrote it, until subscribers have heard that it is silent again."""
        self.paused = False
        self.settings = {"gain": 1.0, "semitones": 0.0, "pan": 0.0, "occlusion": 0.0}
        """Each one's value once its fade is over."""
        self.fades: dict[str, _Fade] = {}
        self.shape: Shape = FLAT
        """What `settings` do to its sounds."""
        self.due = math.inf
        """The frame of its timer, for the next step of a fade or the end of a sound."""
        self.unheard_until = 0.0
        """The listener cannot hear it before having travelled this far in all."""

    @property
    def reach(self) -> float:
        return max((playing.patch.distance.silent for playing in self.sounds), default=0.0)

    def setting_at(self, key: str, frame: int) -> float:
        return self.fades[key].at(frame) if key in self.fades else self.settings[key]


def _shape(rules: EmitterRules, gain: float, semitones: float, pan: float, occlusion: float) -> Shape:
    cutoff_hz = OPEN_HZ * (rules.occluded_hz / OPEN_HZ) ** occlusion
    return gain * 10 ** (rules.occluded_db * occlusion / 20), pan, 2 ** (semitones / 12), cutoff_hz


class Emitters:
    """Each change becomes one ramp on each voice that it touches, so a thing at rest costs nothing."""

    def __init__(
        self, clock: FrameClock, queue: Queue, events: Events, sounds: Sounds, rules: EmitterRules
    ) -> None:
        self._clock = clock
        self._events = events
        self._sounds = sounds
        self._rules = rules
        self._step_frames = clock.frames(SHORTEST_GLIDE_SECONDS)
        self._still_frames = clock.frames(STILL_SECONDS) + 1
        self._all: dict[str, _Emitter] = {}
        self._listener = Listener()
        self._travelled = 0.0
        self._listener_heard_frame = -math.inf
        self._listener_due = math.inf
        self._moving: OrderedDict[_Emitter | None, int] = OrderedDict()
        """When each comes to rest unless it is moved again, soonest first. None is the listener."""
        self._timers: list[tuple[float, int, _Emitter]] = []
        self._order = count()
        self._timer = Timer(queue, Order.EMITTERS, self.fire)

    def __len__(self) -> int:
        return len(self._all)

    def places(self, most: int = MAX_EMITTERS) -> dict[str, tuple[float, float, float]]:
        """Of those that have one, or of the nearest of them."""
        places = {id: (m.x, m.y, m.z) for id, emitter in self._all.items() if (m := emitter.motion)}
        if len(places) <= most:
            return places
        return dict(sorted(places.items(), key=lambda each: self._listener.distance_to(*each[1]))[:most])

    def details(self, id: str) -> dict[str, Any]:
        """`reach` is how far the furthest of its sounds carries."""
        emitter = self._all[id]
        return {
            "sounds": [playing.name for playing in emitter.sounds],
            "occlusion": emitter.setting_at("occlusion", self._clock.frame),
            "paused": emitter.paused,
            "reach": emitter.reach,
        }

    def listener_place(self) -> dict[str, float]:
        listener = self._listener
        return {"x": listener.x, "y": listener.y, "z": listener.z, "heading": listener.heading_degrees}

    def play(self, id: str, name: str, gain: float, semitones: float, written_id: str) -> None:
        emitter, now = self._emitter(id), self._clock.frame
        if any(playing.name == name and playing.repeats for playing in emitter.sounds):
            return
        if len(emitter.sounds) >= MAX_SOUNDS:
            raise Refusal(f"an emitter may play at most {MAX_SOUNDS} sounds at once")
        if not emitter.sounds and emitter.motion and emitter.motion.steps < 2:
            emitter.motion.rest()  # one move with nothing sounding is a jump, and more are steady motion
        if playing := self._sounds.prepare(name, gain, semitones, id):
            playing.on_earlier_end = partial(self._wake, emitter)
            playing.is_paused = emitter.paused
            if self._sounds.start(playing, self._heard(emitter, playing, self._settings_shape(emitter, now))):
                emitter.sounds.append(playing)
                emitter.unheard_until = 0.0
                if emitter.fades:
                    self._update(emitter)
        self._wake(emitter, playing.end if playing and playing in emitter.sounds else now)
        emitter.awaited = written_id

    def move(self, id: str, x: float, y: float, z: float) -> None:
        emitter, clock = self._all.get(id) or self._emitter(id), self._clock
        if (motion := emitter.motion) is None:
            emitter.motion = Motion(x, y, z, clock.frame / clock.sample_rate)
        else:
            motion.move(x, y, z, clock.frame / clock.sample_rate, self._rules.sound_speed)
            if motion.steps:
                self._keep_moving(emitter)
        if emitter.sounds:
            self._update(emitter)
            # Moves run back to back, with no turn for timers, and one may end a sound on this frame.
            while self._timers and self._timers[0][0] <= clock.frame:
                self.fire()

    def set(self, id: str, key: str, value: float, seconds: float) -> None:
        emitter, now = self._emitter(id), self._clock.frame
        low, high = RANGES[key]
        value, start = max(low, min(high, value)), emitter.setting_at(key, now)
        emitter.settings[key] = value
        emitter.shape = _shape(self._rules, **emitter.settings)
        if value != start and (frames := self._clock.frames(seconds)) > self._step_frames:
            emitter.fades[key] = _Fade(now, now + frames, start, value)
        else:
            emitter.fades.pop(key, None)
        self._update(emitter, self._step_frames)

    def pause(self, id: str, paused: bool) -> None:
        emitter = self._emitter(id)
        emitter.paused = paused
        for playing in emitter.sounds:
            self._sounds.pause(playing, paused)

    def stop(self, id: str, seconds: float) -> None:
        if emitter := self._all.get(id):
            for playing in emitter.sounds:
                self._sounds.stop(playing, seconds)

    def remove(self, id: str | None) -> None:
        for each in list(self._all) if id is None else [id]:
            self.stop(each, 0.0)
            if emitter := self._all.pop(each, None):
                self._moving.pop(emitter, None)
                emitter.due, emitter.sounds = math.inf, []
                self._announce_silence(emitter)

    def move_listener(self, x: float, y: float, z: float, heading_degrees: float) -> None:
        listener, clock = self._listener, self._clock
        self._travelled += listener.distance_to(x, y, z)
        listener.move(x, y, z, clock.frame / clock.sample_rate, self._rules.sound_speed)
        listener.turn(heading_degrees)
        if listener.steps:
            self._keep_moving(None)
        soonest = self._listener_heard_frame + clock.frames(_LISTENER_GAP_SECONDS)
        if clock.frame >= soonest:
            self._update_all()
        else:
            self._listener_due = soonest
            self._timer.set_no_later(soonest)

    def reload(self, rules: EmitterRules) -> None:
        self._rules = rules
        for emitter in self._all.values():
            emitter.shape = _shape(rules, **emitter.settings)
            self._update(emitter)

    def next_frame(self) -> float:
        due = self._listener_due
        if self._timers and self._timers[0][0] < due:
            due = self._timers[0][0]
        for rest_frame in self._moving.values():
            return rest_frame if rest_frame < due else due
        return due

    def fire(self) -> None:
        now = self._clock.frame
        if self.next_frame() > now:
            pass
        elif self._listener_due <= now:
            self._update_all()
        elif self._timers and self._timers[0][0] <= now:
            due, _, emitter = heappop(self._timers)
            if emitter.due == due:
                self._tend(emitter)
        elif stopped := self._moving.popitem(last=False)[0]:
            assert stopped.motion
            stopped.motion.rest()
            self._update(stopped)
        else:
            self._listener.rest()
            self._update_all()
        self._timer.set(self.next_frame())

    def _emitter(self, id: str) -> _Emitter:
        if (emitter := self._all.get(id)) is None:
            if len(self._all) >= MAX_EMITTERS:
                raise Refusal(f"at most {MAX_EMITTERS:,} emitters at once; send /emitter/remove first")
            emitter = self._all[id] = _Emitter(id)
        return emitter

    def _keep_moving(self, mover: _Emitter | None) -> None:
        self._moving[mover] = self._clock.frame + self._still_frames
        self._moving.move_to_end(mover)
        self._timer.set_no_later(self._moving[mover])

    def _wake(self, emitter: _Emitter, frame: float) -> None:
        """Has `_tend` called no later than that frame."""
        if frame < emitter.due:
            emitter.due = frame
            heappush(self._timers, (frame, next(self._order), emitter))
            self._timer.set_no_later(frame)

    def _tend(self, emitter: _Emitter) -> None:
        now, emitter.due = self._clock.frame, math.inf
        emitter.sounds = [playing for playing in emitter.sounds if playing.end > now]
        if not emitter.sounds:
            self._announce_silence(emitter)
            return
        if emitter.fades:
            self._update(emitter)
        self._wake(emitter, min(playing.end for playing in emitter.sounds))

    def _announce_silence(self, emitter: _Emitter) -> None:
        if emitter.awaited:
            self._events.add(Event(self._clock.frame, "emitter", emitter.awaited))
            emitter.awaited = None

    def _update_all(self) -> None:
        """After a move of the listener. It passes over the emitters that must still be out of earshot."""
        self._listener_heard_frame, self._listener_due = self._clock.frame, math.inf
        listener, travelled = self._listener, self._travelled
        for emitter in self._all.values():
            motion = emitter.motion
            if emitter.unheard_until <= travelled and emitter.sounds and motion and not self._update(emitter):
                distance = listener.distance_to(motion.x, motion.y, motion.z)
                emitter.unheard_until = travelled + distance - emitter.reach

    def _update(self, emitter: _Emitter, frames: int = 0) -> bool:
        """Ramps its sounds to where they should be, by default in the time that a move takes.

        Says whether any of them is in earshot.
        """
        now, motion = self._clock.frame, emitter.motion
        if not frames:
            seconds = self._listener.glide_seconds
            if motion and motion.glide_seconds > seconds:
                seconds = motion.glide_seconds
            frames = round(seconds * self._clock.sample_rate)
        own_now = own = emitter.shape
        if emitter.fades:
            emitter.fades = {key: fade for key, fade in emitter.fades.items() if fade.end_frame > now}
            frames = min([frames, *(fade.end_frame - now for fade in emitter.fades.values())])
            own_now, own = self._settings_shape(emitter, now), self._settings_shape(emitter, now + frames)
            if emitter.sounds:
                self._wake(emitter, min(now + frames, (now // self._step_frames + 1) * self._step_frames))
        emitter.unheard_until, in_earshot = 0.0, False
        for playing in emitter.sounds:
            if playing.end <= now:
                continue
            if playing.start_frame == now:
                self._sounds.start_again(playing, self._heard(emitter, playing, own_now))
            shape = self._heard(emitter, playing, own)
            self._sounds.reshape(playing, shape, frames)
            in_earshot = in_earshot or not playing.is_far
        return in_earshot

    def _settings_shape(self, emitter: _Emitter, frame: int) -> Shape:
        return _shape(self._rules, **{key: emitter.setting_at(key, frame) for key in RANGES})

    def _heard(self, emitter: _Emitter, playing: Playing, own: Shape) -> Shape:
        """The emitter's own shape, with what its place does to this sound."""
        if emitter.motion is None:
            return own
        patch = playing.patch
        gain, pan, rate = bearing(
            emitter.motion, self._listener, patch.distance, patch.doppler, self._rules.sound_speed
        )
        playing.is_far = not gain
        return own[0] * gain, own[1] + pan, own[2] * rate, own[3]
