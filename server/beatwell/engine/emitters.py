"""Emitters, which are things in the game that make sounds, and the listener who hears them."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from beatwell.engine.events import Event
from beatwell.engine.instance import BY_OWNER
from beatwell.engine.queue import Order, Timer
from beatwell.engine.sound_instance import SoundInstance, Stage
from beatwell.engine.sounds import Sounds
from beatwell.engine.space import LISTENER, SHORTEST_GLIDE_SECONDS, Point, Space
from beatwell.engine.voices import FLAT, VoiceParams
from beatwell.errors import Refusal
from beatwell.project.playback import EmitterRules
from beatwell.renderer.samples import OPEN_HZ

MAX_EMITTERS = 4096
MAX_SOUNDS = 128
"""On one emitter, counting those that are too far away to hear."""
MOVE_SECONDS = 8e-6
"""The time that a live server allows for hearing one emitter from a new place."""
RANGES = {"gain": (0.0, 4.0), "semitones": (-48.0, 48.0), "pan": (-1.0, 1.0), "occlusion": (0.0, 1.0)}
"""The settings of an emitter."""

_LISTENER_GAP_SECONDS = 0.01
"""A move of the listener touches every sound, so moves that come faster than this are heard together."""

_new = tuple.__new__
"""It makes a NamedTuple in half the time that its class takes."""


class _Fade(NamedTuple):
    start_frame: int
    end_frame: int
    start: float
    end: float

    def at(self, frame: int) -> float:
        share = min(1.0, (frame - self.start_frame) / (self.end_frame - self.start_frame))
        return self.start + (self.end - self.start) * share


class _Emitter:
    timer: Timer
    """For the next step of a fade."""

    def __init__(self, row: int) -> None:
        self.row = row
        self.sounds: list[SoundInstance] = []
        self.awaited: str | None = None
        """Its id as its last play wrote it, until subscribers have heard that it is silent again."""
        self.paused = False
        self.settings = {"gain": 1.0, "semitones": 0.0, "pan": 0.0, "occlusion": 0.0}
        """Each one's value once its fade is over."""
        self.fades: dict[str, _Fade] = {}
        self.params = FLAT
        """What `settings` do to its sounds."""

    @property
    def reach(self) -> float:
        """How far the furthest of its sounds carries."""
        return max((sound.definition.patch.distance.silent for sound in self.sounds), default=0.0)

    def setting_at(self, key: str, frame: int) -> float:
        return self.fades[key].at(frame) if key in self.fades else self.settings[key]

    def params_at(self, frame: int, rules: EmitterRules) -> VoiceParams:
        return (
            _params(rules, **{key: self.setting_at(key, frame) for key in RANGES})
            if self.fades
            else self.params
        )


def _params(rules: EmitterRules, gain: float, semitones: float, pan: float, occlusion: float) -> VoiceParams:
    cutoff_hz = OPEN_HZ * (rules.occluded_hz / OPEN_HZ) ** occlusion
    return VoiceParams(
        gain * 10 ** (rules.occluded_db * occlusion / 20), pan, 2 ** (semitones / 12), cutoff_hz
    )


def _placed(own: VoiceParams, gain: float, pan: float, rate: float) -> VoiceParams:
    return _new(VoiceParams, (own.gain * gain, own.pan + pan, own.rate * rate, own.cutoff_hz))


class Emitters:
    """Each change becomes one ramp on each voice that it touches, so a thing at rest costs nothing.

    Moves that follow one another on one frame are worked out together, with the result that they would have
    one by one.
    """

    def __init__(self, stage: Stage, sounds: Sounds, rules: EmitterRules) -> None:
        self._clock, self._queue, self._events = stage.clock, stage.queue, stage.events
        self._sounds = sounds
        self._rules = rules
        self._step_frames = self._clock.frames(SHORTEST_GLIDE_SECONDS)
        self._space = Space(self._clock, MAX_EMITTERS, rules.sound_speed)
        self._all: dict[str, _Emitter] = {}
        self._by_row: dict[int, _Emitter] = {}
        self._reaches = np.zeros(1 + MAX_EMITTERS)
        self._was_in_reach = np.zeros(1 + MAX_EMITTERS, bool)
        """False only for the emitters whose sounds are known to be out of earshot."""
        self._moves: dict[_Emitter, Point] = {}
        self._listener_heard_frame = -math.inf
        self._batch = Timer(self._queue, Order.EMITTERS, self._work_out_moves)
        self._listener_timer = Timer(self._queue, Order.EMITTERS, self._hear_all)
        self._rest_timer = Timer(self._queue, Order.EMITTERS, self._come_to_rest)

    def __len__(self) -> int:
        return len(self._all)

    def places(self, most: int = MAX_EMITTERS) -> dict[str, Point]:
        """Of the emitters that have one, or of the nearest of them."""
        self._work_out_moves()
        distances = self._space.distances().tolist()
        placed = [(id, emitter.row) for id, emitter in self._all.items() if distances[emitter.row] < math.inf]
        if len(placed) > most:
            placed = sorted(placed, key=lambda each: distances[each[1]])[:most]
        return {id: self._space.motion(row)[:3] for id, row in placed}

    def sounds_of(self, id: str) -> list[SoundInstance]:
        return self._all[id].sounds

    def details(self, id: str) -> dict[str, Any]:
        emitter = self._all[id]
        return {
            "sounds": [sound.name for sound in emitter.sounds],
            "occlusion": emitter.setting_at("occlusion", self._clock.frame),
            "paused": emitter.paused,
            "reach": emitter.reach,
        }

    def listener_place(self) -> dict[str, float]:
        x, y, z, *_ = self._space.motion(LISTENER)
        return {"x": x, "y": y, "z": z, "heading": self._space.heading_degrees}

    def play(self, id: str, name: str, gain: float, semitones: float, written_id: str) -> None:
        emitter, now = self._emitter(id), self._clock.frame
        if any(sound.name == name and sound.repeats for sound in emitter.sounds):
            return
        if len(emitter.sounds) >= MAX_SOUNDS:
            raise Refusal(f"an emitter may play at most {MAX_SOUNDS} sounds at once")
        if not emitter.sounds:
            self._space.rest_unless_steady(emitter.row)
        emitter.awaited = written_id
        if sound := self._sounds.prepare(name, gain, semitones, id):
            ((gain, pan, rate, _),) = self._space.hear([emitter.row], [sound.definition.falloff])
            sound.pauses |= BY_OWNER * emitter.paused
            sound.is_far = not gain
            if sound.start(_placed(emitter.params_at(now, self._rules), gain, pan, rate)):
                sound.tell_end(Timer(self._queue, Order.EMITTERS, partial(self._tend, emitter)))
                emitter.sounds.append(sound)
                self._find_reach(emitter)
                if emitter.fades:
                    self._hear([emitter])
                return
        emitter.timer.set(now)

    def move(self, id: str, x: float, y: float, z: float) -> None:
        emitter = self._all.get(id) or self._emitter(id)
        if emitter in self._moves:
            self._work_out_moves()
        if not self._moves:
            self._batch.set(self._clock.frame)
        self._moves[emitter] = x, y, z

    def set(self, id: str, key: str, value: float, seconds: float) -> None:
        emitter, now = self._emitter(id), self._clock.frame
        low, high = RANGES[key]
        value, start = max(low, min(high, value)), emitter.setting_at(key, now)
        emitter.settings[key] = value
        emitter.params = _params(self._rules, **emitter.settings)
        if value != start and (frames := self._clock.frames(seconds)) > self._step_frames:
            emitter.fades[key] = _Fade(now, now + frames, start, value)
        else:
            emitter.fades.pop(key, None)
        self._hear([emitter], self._step_frames)

    def pause(self, id: str, paused: bool) -> None:
        emitter = self._emitter(id)
        emitter.paused = paused
        for sound in emitter.sounds:
            sound.pause(BY_OWNER, paused)

    def stop(self, id: str, seconds: float) -> None:
        self._work_out_moves()
        for sound in self._all[id].sounds if id in self._all else ():
            sound.fade_out(seconds)

    def remove(self, id: str | None) -> None:
        for each in list(self._all) if id is None else [id]:
            self.stop(each, 0.0)
            if emitter := self._all.pop(each, None):
                del self._by_row[emitter.row]
                self._space.remove(emitter.row)
                emitter.sounds, self._reaches[emitter.row], self._was_in_reach[emitter.row] = [], 0.0, False
                self._announce_silence(emitter)

    def move_listener(self, x: float, y: float, z: float, heading_degrees: float) -> None:
        self._work_out_moves()
        self._move([LISTENER], [(x, y, z)])
        self._space.turn_listener(heading_degrees)
        soonest = self._listener_heard_frame + self._clock.frames(_LISTENER_GAP_SECONDS)
        if self._clock.frame >= soonest:
            self._hear_all()
        else:
            self._listener_timer.set(soonest)

    def reload(self, rules: EmitterRules) -> None:
        self._rules, self._space.sound_speed = rules, rules.sound_speed
        for emitter in self._all.values():
            emitter.params = _params(rules, **emitter.settings)
            self._find_reach(emitter)
        self._hear(list(self._all.values()))

    def _emitter(self, id: str) -> _Emitter:
        """The emitter as it stands after all moves so far. It is made if it is new."""
        if id in self._all:
            self._work_out_moves()
            return self._all[id]
        if len(self._all) >= MAX_EMITTERS:
            raise Refusal(f"at most {MAX_EMITTERS:,} emitters at once; send /emitter/remove first")
        emitter = self._all[id] = _Emitter(self._space.add())
        emitter.timer = Timer(self._queue, Order.EMITTERS, partial(self._tend, emitter))
        self._by_row[emitter.row] = emitter
        return emitter

    def _move(self, rows: list[int], points: list[Point]) -> None:
        self._space.move(rows, points)
        self._rest_timer.set_no_later(self._clock.frame + self._space.still_frames)

    def _work_out_moves(self) -> None:
        if moves := self._moves:
            self._moves, rows = {}, [emitter.row for emitter in moves]
            self._move(rows, list(moves.values()))
            self._was_in_reach[rows if len(rows) > 1 else rows[0]] = True
            self._hear(list(moves))

    def _come_to_rest(self) -> None:
        if rows := self._space.due_to_rest():
            self._space.rest(rows)
            self._hear([self._by_row[row] for row in rows if row != LISTENER])
            if rows[0] == LISTENER:
                self._hear_all()
        self._rest_timer.set(self._space.next_rest_frame())

    def _find_reach(self, emitter: _Emitter) -> None:
        self._reaches[emitter.row], self._was_in_reach[emitter.row] = emitter.reach, True

    def _tend(self, emitter: _Emitter) -> None:
        """Takes the next step of its fades, and forgets the sounds that have ended."""
        now = self._clock.frame
        emitter.sounds = [sound for sound in emitter.sounds if sound.end > now]
        if not emitter.sounds:
            self._announce_silence(emitter)
        elif emitter.fades:
            self._hear([emitter])

    def _announce_silence(self, emitter: _Emitter) -> None:
        if emitter.awaited:
            self._events.add(Event(self._clock.frame, "emitter", emitter.awaited))
            emitter.awaited = None

    def _hear_all(self) -> None:
        """After a move of the listener. It passes over the emitters that are still out of earshot."""
        self._listener_heard_frame, rows = self._clock.frame, self._space.rows
        self._listener_timer.cancel()
        if self._all:
            distances = self._space.distances()
            in_reach = distances <= self._reaches[:rows] * (1 + 1e-9)
            touched = (in_reach | self._was_in_reach[:rows]) & (distances < math.inf)
            self._was_in_reach[:rows] = in_reach
            self._hear([self._by_row[row] for row in np.flatnonzero(touched).tolist() if row in self._by_row])

    def _hear(self, emitters: list[_Emitter], frames: int = 0) -> None:
        """Ramps their sounds to where they should be, by default in the time that a move takes."""
        now = self._clock.frame
        sounds = [(emitter, sound) for emitter in emitters for sound in emitter.sounds]
        heard = self._space.hear(
            [emitter.row for emitter, _ in sounds], [sound.definition.falloff for _, sound in sounds]
        )
        for (emitter, sound), (gain, pan, rate, glide_frames) in zip(sounds, heard, strict=True):
            if sound.end <= now:
                continue
            sound.is_far, own, ramp_frames = not gain, emitter.params, frames or round(glide_frames)
            if emitter.fades:
                ramp_frames = self._step_fades(emitter, ramp_frames)
                own = emitter.params_at(now + ramp_frames, self._rules)
            if sound.start_frame == now:
                sound.start_again(_placed(emitter.params_at(now, self._rules), gain, pan, rate))
            sound.set_params(_placed(own, gain, pan, rate), ramp_frames)

    def _step_fades(self, emitter: _Emitter, frames: int) -> int:
        """Sets its timer for the next step, and gives a ramp's frames, which pass the end of no fade."""
        now = self._clock.frame
        emitter.fades = {key: fade for key, fade in emitter.fades.items() if fade.end_frame > now}
        frames = min([frames, *(fade.end_frame - now for fade in emitter.fades.values())])
        emitter.timer.set_no_later(min(now + frames, (now // self._step_frames + 1) * self._step_frames))
        return frames
