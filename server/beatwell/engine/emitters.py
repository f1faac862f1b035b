"""Emitters, which are things in the game that make sounds."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from beatwell.engine.emitter_settings import EmitterSettings
from beatwell.engine.events import Event
from beatwell.engine.instance import BY_OWNER, BY_QUEUE
from beatwell.engine.motion import LISTENER, SHORTEST_GLIDE_SECONDS, Motion, Point
from beatwell.engine.placed_sound import PLACED, PlacedSound
from beatwell.engine.placed_sounds import PlacedSounds
from beatwell.engine.placement import Placement
from beatwell.engine.playable import Context, Playable
from beatwell.engine.queue import Order, Timer
from beatwell.engine.space import Space, direction_of
from beatwell.engine.stage import Stage
from beatwell.engine.voices import VoiceParams
from beatwell.errors import Refusal, quoted
from beatwell.project.params import Param
from beatwell.project.playback import EmitterRules

MAX_EMITTERS = 4096
MAX_SOUNDS = 128
"""On one emitter, counting those that are too far away to hear."""

_TOO_MANY = f"at most {MAX_EMITTERS:,} emitters at once; send /emitter/remove first"


class _Emitter:
    """A spot that sounds are played at. One that the game cannot name is forgotten once it is silent."""

    leaf_kind = PLACED
    row = pauses = 0
    """It has no row until something is played at it, unless it has a name."""
    point: Point | None = None
    """Where it is put once it has a row."""
    face: tuple[float, float] = (0.0, 0.0)
    is_freed = False
    awaited: str | None = None
    """Its id as its last play wrote it, until subscribers have heard that it is silent again."""

    def __init__(self, emitters: "Emitters", id: str | None, source: "_Emitter | None" = None) -> None:
        self._emitters, self.id = emitters, id
        self.source = source or self
        """The emitter whose settings it has: itself, or the one that it was scattered round."""
        self.timer = emitters.timer_for(self)
        self.values: dict[str, float] = source.values if source else {}
        self.settings: EmitterSettings = source.settings if source else emitters.new_settings(self.timer)
        self.plays: list[Playable] = []
        self.sounds: list[PlacedSound] = []
        """The leaves of its plays."""
        self.nearby: dict[_Emitter, None] = {}

    def all_sounds(self) -> list[PlacedSound]:
        """Those that its settings apply to."""
        return (
            self.sounds + [sound for each in self.nearby for sound in each.sounds]
            if self.nearby
            else self.sounds
        )

    def own(self, play: Playable) -> None:
        self.plays.append(play)
        play.tell_end(self._emitters.timer_for(self))

    def adopt(self, leaf: PlacedSound) -> VoiceParams:
        return self._emitters.adopt(self, leaf)

    def near(self, dx: float, dy: float) -> "_Emitter":
        return self._emitters.spot_near(self, dx, dy)


class Emitters:
    """Each change becomes one ramp on each voice that it touches, so a thing at rest costs nothing."""

    def __init__(self, stage: Stage, rules: EmitterRules) -> None:
        self._stage, self._clock, self._events = stage, stage.clock, stage.events
        self._step_frames = self._clock.frames(SHORTEST_GLIDE_SECONDS)
        self._all: dict[str, _Emitter] = {}
        self._rows: dict[str, int] = {}
        self._by_row: dict[int, _Emitter] = {}
        self._space = space = Space(self._clock, rules)
        self._motions, self._sounds = space.motions, PlacedSounds(space, stage.voices)
        self.placement = Placement(
            self._clock, stage.queue, space, self._sounds, lambda row: self._by_row[row].sounds
        )
        self._settle = self.placement.settle
        stage.instances.on_bus_pause.append(self._follow_bus_pauses)

    def __len__(self) -> int:
        return len(self._all)

    def count_in_reach(self) -> int:
        return self._sounds.count_near()

    def places(self, most: int = MAX_EMITTERS) -> dict[str, Point]:
        """Of the emitters that have one, or of the nearest of them."""
        self._settle()
        distances = self._motions.distances().tolist()
        placed = [(id, row) for id, row in self._rows.items() if distances[row] < math.inf]
        if len(placed) > most:
            placed = sorted(placed, key=lambda each: distances[each[1]])[:most]
        return {id: self._motions[row][:3] for id, row in placed}

    def sounds_of(self, id: str) -> list[Playable]:
        """Its plays, each of which may be a container."""
        return self._all[id].plays

    def details(self, id: str) -> dict[str, Any]:
        """`reach` is how far the furthest of its sounds carries, and `cone` is that of the first with one."""
        emitter = self._all[id]
        patches = [sound.definition.patch for sound in emitter.sounds]
        return {
            "sounds": [play.name for play in emitter.plays],
            "occlusion": emitter.settings.value_at("occlusion", self._clock.frame),
            "paused": bool(emitter.pauses),
            "params": dict(emitter.values),
            "reach": max((patch.distance.silent for patch in patches), default=0.0),
            "face": list(emitter.face),
            "cone": next(([each.cone.inner, each.cone.outer] for each in patches if each.cone), None),
            "reverb": emitter.settings.reverb,
        }

    def listener_place(self) -> dict[str, float]:
        x, y, z, *_ = self._motions[LISTENER]
        return {"x": x, "y": y, "z": z, **self._space.orientation}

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
            self._motions.rest_unless_steady(emitter.row)
        emitter.awaited, definition = written_id, self._stage.definitions[name]
        skip_frames = from_seconds * self._clock.sample_rate
        if skip_frames and any(leaf.has_files for leaf, _ in definition.leaves):
            skip_frames /= 2 ** (semitones / 12)  # a file's time passes at its pitch
        if not self._stage.play(definition, Context(emitter, gain, semitones), skip_frames):
            emitter.timer.set(self._clock.frame)

    def play_at(self, name: str, point: Point, gain: float) -> None:
        """Plays a sound at a spot of its own, which the game cannot name."""
        self._settle()
        spot = _Emitter(self, None)
        spot.point, spot.is_freed = point, True
        if not self._stage.play(self._stage.definitions[name], Context(spot, gain)):
            self._tend(spot)

    def spot_near(self, emitter: _Emitter | None, dx: float, dy: float) -> _Emitter:
        """Round an emitter, or round the listener for None and for one that has no place."""
        self._settle()
        if emitter and not emitter.row:
            self._give_row(emitter)
        motion = self._motions[emitter.row if emitter else LISTENER]
        x, y, z, *_ = motion if motion.is_placed else self._motions[LISTENER]
        spot = _Emitter(self, emitter.id, emitter.source) if emitter else _Emitter(self, None)
        spot.point, spot.is_freed = (x + dx, y + dy, z), True
        return spot

    def timer_for(self, emitter: _Emitter) -> Timer:
        return Timer(self._stage.queue, Order.AFTER_SOUNDS, partial(self._tend, emitter))

    def new_settings(self, timer: Timer) -> EmitterSettings:
        return EmitterSettings(self._clock, self._space, timer)

    def adopt(self, emitter: _Emitter, leaf: PlacedSound) -> VoiceParams:
        if not emitter.row:
            self._give_row(emitter)
        self._drop_ended_sounds(emitter)
        emitter.sounds.append(leaf)
        if emitter.settings.fades:
            emitter.source.timer.set(self._clock.frame)
        return self._sounds.add(leaf, emitter.row, emitter.settings)

    def set_param(self, id: str, name: str, value: float) -> None:
        emitter = self._all.get(id) or self._emitter(id)
        emitter.values[name] = value
        for play in emitter.plays:
            if scope := play.context.scope:
                scope.notice(name)

    def carry_params(self, before: Mapping[str, Param], after: Mapping[str, Param]) -> None:
        """For an edit of the project's parameters."""
        for emitter in self._all.values():
            for name in emitter.values.keys() & before.keys() & after.keys():
                emitter.values[name] = after[name].carried_from(before[name], emitter.values[name])

    def move(self, id: str, point: Point) -> None:
        self.placement.move(self._rows.get(id) or self._emitter(id).row, point)

    def move_many(self, ids: Sequence[str], points: Any) -> None:
        """`points` is [ids, 3]. It moves all that it can before it refuses those past the limit."""
        try:
            rows = list(map(self._rows.__getitem__, ids))
        except KeyError:
            has_room = [id in self._all or self._add(id) is not None for id in ids]
            rows, points = [self._rows[id] for id in ids if id in self._rows], points[has_room]
        self.placement.move_many(rows, points)
        if len(rows) < len(ids):
            raise Refusal(f"{quoted(ids[has_room.index(False)])}: {_TOO_MANY}")

    def jump(self, id: str, point: Point) -> None:
        self.placement.jump(self._emitter(id).row, point)

    def face(self, id: str, heading: float, pitch: float) -> None:
        emitter = self._all.get(id) or self._emitter(id)
        emitter.face = heading % 360, pitch
        self.placement.move(emitter.row, direction_of(heading, pitch), is_turn=True)

    def set(self, id: str, key: str, value: float, seconds: float) -> None:
        emitter = self._emitter(id)
        if seconds:
            self._hold_fades(emitter)
        emitter.settings.set(key, value, seconds)
        self._sounds.hear(emitter.all_sounds(), self._step_frames)

    def set_reverb(self, id: str, name: str | None, send: float | None) -> None:
        emitter = self._emitter(id)
        emitter.settings.set_reverb(name, send)
        self._sounds.hear(emitter.all_sounds(), self._step_frames)
        for sound in emitter.all_sounds():
            sound.follow_room()

    def pause(self, id: str, paused: bool) -> None:
        emitter = self._emitter(id)
        emitter.pauses = BY_OWNER * paused
        for play in emitter.plays:
            play.pause(BY_OWNER, paused)
        self._hold_fades(emitter)

    def stop(self, id: str, seconds: float) -> None:
        self._settle()
        for play in self._all[id].plays if id in self._all else ():
            play.fade_out(seconds)

    def release(self, id: str) -> None:
        self._settle()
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

    def reload(self, rules: EmitterRules) -> None:
        self._settle()
        self._space.use(rules)
        for emitter in self._by_row.values():
            emitter.settings.follow_rules()
            for sound in emitter.sounds:
                if sound.route.bus in self._stage.faders.project.buses and emitter.settings.reverb:
                    sound.follow_room()
            self._sounds.hear(emitter.sounds)

    def _emitter(self, id: str) -> _Emitter:
        """The emitter as it stands after all moves so far. It is made if it is new."""
        if emitter := self._all.get(id):
            self._settle()
        elif not (emitter := self._add(id)):
            raise Refusal(_TOO_MANY)
        return emitter

    def _add(self, id: str) -> _Emitter | None:
        if len(self._all) >= MAX_EMITTERS:
            return None
        emitter = self._all[id] = _Emitter(self, id)
        self._give_row(emitter)
        self._rows[id] = emitter.row
        return emitter

    def _give_row(self, emitter: _Emitter) -> None:
        emitter.row = self._motions.add(Motion(*emitter.point, 1.0) if emitter.point else Motion())
        self._by_row[emitter.row] = emitter
        if emitter.source is not emitter:
            emitter.source.nearby[emitter] = None

    def _forget(self, emitter: _Emitter) -> None:
        self._settle()
        if emitter.id and self._all.get(emitter.id) is emitter:
            del self._all[emitter.id], self._rows[emitter.id]
        if row := emitter.row:
            for sound in emitter.sounds:
                self._sounds.remove(sound)
            self._motions.remove(row)
            del self._by_row[row]
            emitter.source.nearby.pop(emitter, None)
            emitter.row, emitter.sounds = 0, []

    def _drop_ended_sounds(self, emitter: _Emitter) -> None:
        sounds, emitter.sounds = emitter.sounds, []
        for sound in sounds:
            if sound.end > self._clock.frame:
                emitter.sounds.append(sound)
            else:
                self._sounds.remove(sound)

    def _tend(self, emitter: _Emitter) -> None:
        """Takes the next step of its fades, and forgets the sounds that have ended."""
        now = self._clock.frame
        emitter.plays = [play for play in emitter.plays if play.end > now]
        self._drop_ended_sounds(emitter)
        if emitter.settings.fades and emitter.source is emitter and not self._hold_fades(emitter):
            self._sounds.hear(emitter.all_sounds())
        if not emitter.plays:
            if emitter.awaited:
                self._events.add(Event(now, "emitter", emitter.awaited))
                emitter.awaited = None
            if emitter.is_freed:
                self._forget(emitter)

    def _hold_fades(self, emitter: _Emitter) -> bool:
        """Its fades wait while it is paused, or the buses of all its plays are. True if that has changed."""
        plays = emitter.plays
        is_held = emitter.pauses or (plays and all(play.pauses & ~BY_QUEUE for play in plays))
        if has_changed := emitter.settings.hold(bool(is_held)):
            self._sounds.hear(emitter.all_sounds(), self._step_frames)
        return has_changed

    def _follow_bus_pauses(self) -> None:
        self._settle()
        for emitter in self._all.values():
            if emitter.settings.fades:
                self._hold_fades(emitter)
