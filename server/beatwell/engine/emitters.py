"""Emitters, which are things in the game that make sounds, and the listener who hears them."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from beatwell.engine.events import Event
from beatwell.engine.instance import BY_OWNER
from beatwell.engine.playable import Context, Playable
from beatwell.engine.queue import Order, Timer
from beatwell.engine.sound_instance import SoundInstance
from beatwell.engine.space import LISTENER, SHORTEST_GLIDE_SECONDS, Point, Space
from beatwell.engine.stage import MAX_PLAYING, Stage
from beatwell.engine.voices import FLAT, VoiceParams, new_tuple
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

_MOST_ROWS = MAX_EMITTERS + MAX_PLAYING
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
    """A spot that sounds are played at. One that the game cannot name is forgotten once it is silent."""

    def __init__(self, emitters: "Emitters", id: str | None, source: "_Emitter | None" = None) -> None:
        self._emitters, self.id = emitters, id
        self.source = source or self
        """The emitter whose settings it has: itself, or the one that it was scattered round."""
        self.values: dict[str, float] = source.values if source else {}
        self.row = 0
        """It has none until something is played at it, unless it has a name."""
        self.point: Point | None = None
        """Where it is put once it has a row."""
        self.plays: list[Playable] = []
        self.sounds: list[SoundInstance] = []
        """The leaves of its plays."""
        self.nearby: dict[_Emitter, None] = {}
        self.is_freed = False
        self.awaited: str | None = None
        """Its id as its last play wrote it, until subscribers have heard that it is silent again."""
        self.pauses = 0
        self.settings = {"gain": 1.0, "semitones": 0.0, "pan": 0.0, "occlusion": 0.0}
        """Each one's value once its fade is over."""
        self.fades: dict[str, _Fade] = {}
        self.params = FLAT
        """What `settings` do to its sounds."""
        self.timer = emitters.timer_for(self)
        """For the next step of a fade."""

    @property
    def reach(self) -> float:
        """How far the furthest of its sounds carries."""
        return max((sound.definition.patch.distance.silent for sound in self.sounds), default=0.0)

    def own(self, play: Playable) -> None:
        self.plays.append(play)
        play.tell_end(self._emitters.timer_for(self))

    def adopt(self, leaf: SoundInstance) -> VoiceParams:
        return self._emitters.adopt(self, leaf)

    def near(self, dx: float, dy: float) -> "_Emitter":
        return self._emitters.spot_near(self, dx, dy)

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
    return new_tuple(VoiceParams, (own.gain * gain, own.pan + pan, own.rate * rate, *own[3:]))


class Emitters:
    """Each change becomes one ramp on each voice that it touches, so a thing at rest costs nothing.

    Moves that follow one another on one frame are worked out together, with the result that they would have
    one by one.
    """

    def __init__(self, stage: Stage, rules: EmitterRules) -> None:
        self._clock, self._queue, self._events = stage.clock, stage.queue, stage.events
        self._stage = stage
        self._rules = rules
        self._step_frames = self._clock.frames(SHORTEST_GLIDE_SECONDS)
        self._space = Space(self._clock, _MOST_ROWS, rules.sound_speed)
        self._all: dict[str, _Emitter] = {}
        self._by_row: dict[int, _Emitter] = {}
        self._reaches = np.zeros(1 + _MOST_ROWS)
        self._was_in_reach = np.zeros(1 + _MOST_ROWS, bool)
        """False only for the emitters whose sounds are known to be out of earshot."""
        self._moves: dict[_Emitter, Point] = {}
        self._listener_heard_frame = -math.inf
        self._batch = Timer(self._queue, Order.EMITTERS, self._work_out_moves)
        self._listener_timer = Timer(self._queue, Order.EMITTERS, self._hear_all)
        self._rest_timer = Timer(self._queue, Order.EMITTERS, self._come_to_rest)

    def __len__(self) -> int:
        return len(self._all)

    def count_in_reach(self) -> int:
        return int(np.count_nonzero(self._was_in_reach[1 : self._space.rows]))

    def places(self, most: int = MAX_EMITTERS) -> dict[str, Point]:
        """Of the emitters that have one, or of the nearest of them."""
        self._work_out_moves()
        distances = self._space.distances().tolist()
        placed = [(id, emitter.row) for id, emitter in self._all.items() if distances[emitter.row] < math.inf]
        if len(placed) > most:
            placed = sorted(placed, key=lambda each: distances[each[1]])[:most]
        return {id: self._space.motion(row)[:3] for id, row in placed}

    def sounds_of(self, id: str) -> list[Playable]:
        """Its plays, each of which may be a container."""
        return self._all[id].plays

    def details(self, id: str) -> dict[str, Any]:
        emitter = self._all[id]
        return {
            "sounds": [play.name for play in emitter.plays],
            "occlusion": emitter.setting_at("occlusion", self._clock.frame),
            "paused": bool(emitter.pauses),
            "params": dict(emitter.values),
            "reach": emitter.reach,
        }

    def listener_place(self) -> dict[str, float]:
        x, y, z, *_ = self._space.motion(LISTENER)
        return {"x": x, "y": y, "z": z, "heading": self._space.heading_degrees}

    def play(
        self, id: str, name: str, gain: float, semitones: float, written_id: str, from_seconds: float = 0.0
    ) -> None:
        emitter = self._emitter(id)
        emitter.is_freed = False
        if any(play.name == name and play.repeats for play in emitter.plays):
            return
        if len(emitter.plays) >= MAX_SOUNDS:
            raise Refusal(f"an emitter may play at most {MAX_SOUNDS} sounds at once")
        if not emitter.plays:
            self._space.rest_unless_steady(emitter.row)
        emitter.awaited, definition = written_id, self._stage.definitions[name]
        skip_frames = from_seconds * self._clock.sample_rate
        if skip_frames and any(leaf.has_files for leaf, _ in definition.leaves):
            skip_frames /= 2 ** (semitones / 12)  # a file's time passes at its pitch
        if not self._stage.play(definition, Context(emitter, gain, semitones), skip_frames):
            emitter.timer.set(self._clock.frame)

    def play_at(self, name: str, point: Point, gain: float) -> None:
        """Plays a sound at a spot of its own, which the game cannot name."""
        spot = _Emitter(self, None)
        spot.point, spot.is_freed = point, True
        if not self._stage.play(self._stage.definitions[name], Context(spot, gain)):
            self._tend(spot)

    def spot_near(self, emitter: _Emitter | None, dx: float, dy: float) -> _Emitter:
        """Round an emitter, or round the listener for None and for one that has no place."""
        self._work_out_moves()
        if emitter and not emitter.row:
            self._give_row(emitter)
        motion = self._space.motion(emitter.row if emitter else LISTENER)
        x, y, z, *_ = motion if motion.is_placed else self._space.motion(LISTENER)
        spot = _Emitter(self, emitter.id, emitter.source) if emitter else _Emitter(self, None)
        spot.point, spot.is_freed = (x + dx, y + dy, z), True
        return spot

    def timer_for(self, emitter: _Emitter) -> Timer:
        return Timer(self._queue, Order.AFTER_SOUNDS, partial(self._tend, emitter))

    def adopt(self, emitter: _Emitter, leaf: SoundInstance) -> VoiceParams:
        now, source = self._clock.frame, emitter.source
        if not emitter.row:
            self._give_row(emitter)
        emitter.sounds = [sound for sound in emitter.sounds if sound.end > now]
        emitter.sounds.append(leaf)
        self._find_reach(emitter)
        ((gain, pan, rate, _),) = self._space.hear([emitter.row], [leaf.definition.falloff])
        leaf.is_far = not gain
        if leaf.modulator and leaf.modulator.follows_emitter:
            leaf.modulator.emitter_values = self._space.distance_and_speed(emitter.row)
        if source.fades:
            source.timer.set(now)
        return _placed(source.params_at(now, self._rules), gain, pan, rate)

    def set_param(self, id: str, name: str, value: float) -> None:
        emitter = self._all.get(id) or self._emitter(id)
        emitter.values[name] = value
        for play in emitter.plays:
            if scope := play.context.scope:
                scope.notice(name)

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
        self._hear([emitter, *emitter.nearby], self._step_frames)

    def pause(self, id: str, paused: bool) -> None:
        emitter = self._emitter(id)
        emitter.pauses = BY_OWNER * paused
        for play in emitter.plays:
            play.pause(BY_OWNER, paused)

    def stop(self, id: str, seconds: float) -> None:
        self._work_out_moves()
        for play in self._all[id].plays if id in self._all else ():
            play.fade_out(seconds)

    def release(self, id: str) -> None:
        self._work_out_moves()
        for play in self._all[id].plays if id in self._all else ():
            play.let_go()
        self._stage.give_voices()

    def free(self, id: str) -> None:
        """A paused emitter would never fall silent, so its sounds are stopped."""
        if emitter := self._all.get(id):
            if emitter.pauses:
                self.stop(id, 0.0)
            self.release(id)
            emitter.is_freed = True
            self._tend(emitter)

    def await_silence(self, id: str, written_id: str) -> None:
        if (emitter := self._all.get(id)) and emitter.plays:
            emitter.awaited = written_id
        else:
            self._events.add(Event(self._clock.frame, "emitter", written_id))

    def remove(self, id: str | None) -> None:
        for each in list(self._all) if id is None else [id]:
            self.stop(each, 0.0)
            if emitter := self._all.get(each):
                emitter.plays, emitter.is_freed = [], True
                self._tend(emitter)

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
        for emitter in self._by_row.values():
            emitter.params = _params(rules, **emitter.settings)
            self._find_reach(emitter)
        self._hear(list(self._by_row.values()))

    def _emitter(self, id: str) -> _Emitter:
        """The emitter as it stands after all moves so far. It is made if it is new."""
        if id in self._all:
            self._work_out_moves()
            return self._all[id]
        if len(self._all) >= MAX_EMITTERS:
            raise Refusal(f"at most {MAX_EMITTERS:,} emitters at once; send /emitter/remove first")
        emitter = self._all[id] = _Emitter(self, id)
        self._give_row(emitter)
        return emitter

    def _give_row(self, emitter: _Emitter) -> None:
        emitter.row = self._space.add(emitter.point)
        self._by_row[emitter.row] = emitter
        if emitter.source is not emitter:
            emitter.source.nearby[emitter] = None

    def _forget(self, emitter: _Emitter) -> None:
        if emitter.id and self._all.get(emitter.id) is emitter:
            del self._all[emitter.id]
        if row := emitter.row:
            self._moves.pop(emitter, None)
            self._space.remove(row)
            del self._by_row[row]
            emitter.source.nearby.pop(emitter, None)
            emitter.row, emitter.sounds, self._reaches[row], self._was_in_reach[row] = 0, [], 0.0, False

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
        emitter.plays = [play for play in emitter.plays if play.end > now]
        emitter.sounds = [sound for sound in emitter.sounds if sound.end > now]
        if not emitter.plays:
            self._announce_silence(emitter)
            if emitter.is_freed:
                self._forget(emitter)
        elif emitter.fades:
            self._hear([emitter, *emitter.nearby])

    def _announce_silence(self, emitter: _Emitter) -> None:
        if emitter.awaited:
            self._events.add(Event(self._clock.frame, "emitter", emitter.awaited))
            emitter.awaited = None

    def _hear_all(self) -> None:
        """After a move of the listener. It passes over the emitters that are still out of earshot."""
        self._listener_heard_frame, rows = self._clock.frame, self._space.rows
        self._listener_timer.cancel()
        if self._by_row:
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
            source = emitter.source
            sound.is_far, own, ramp_frames = not gain, source.params, frames or round(glide_frames)
            if source.fades:
                ramp_frames = self._step_fades(source, ramp_frames)
                own = source.params_at(now + ramp_frames, self._rules)
            if sound.modulator and sound.modulator.follows_emitter:
                sound.modulator.emitter_values = self._space.distance_and_speed(emitter.row)
            if sound.start_frame == now:
                sound.start_again(_placed(source.params_at(now, self._rules), gain, pan, rate))
            sound.set_params(_placed(own, gain, pan, rate), ramp_frames)

    def _step_fades(self, emitter: _Emitter, frames: int) -> int:
        """Sets its timer for the next step, and gives a ramp's frames, which pass the end of no fade."""
        now = self._clock.frame
        emitter.fades = {key: fade for key, fade in emitter.fades.items() if fade.end_frame > now}
        frames = min([frames, *(fade.end_frame - now for fade in emitter.fades.values())])
        emitter.timer.set_no_later(min(now + frames, (now // self._step_frames + 1) * self._step_frames))
        return frames
