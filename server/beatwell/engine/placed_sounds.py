"""Works out how the sounds on emitters are heard: a few one by one, and many as NumPy columns.

A batch gives the same samples as its moves would one after another, since a journal replays them so.
"""

from collections.abc import Iterable
from itertools import count, pairwise
from typing import Any

import numpy as np

from beatwell.engine.emitter_settings import EmitterSettings
from beatwell.engine.motion import IS_PLACED
from beatwell.engine.parked_sounds import ParkedSounds
from beatwell.engine.placed_sound import PlacedSound
from beatwell.engine.space import Carry, Space, placed
from beatwell.engine.table import FEWEST_FOR_COLUMNS, FLOATS, Table
from beatwell.engine.voices import VoiceParams, Voices, new_tuple

_ROW, _ORDER, _IS_NEAR, _SEAT, _CARRY = range(5)
_SILENT = _CARRY + Carry._fields.index("silent")
_HEARD_VALUES = 9


class PlacedSounds:
    """Each sound has a slot, which is a row of its table."""

    def __init__(self, space: Space, voices: Voices) -> None:
        self._space, self._motions, self._clock = space, space.motions, voices.clock
        self._table = Table([0.0] * (_CARRY + len(Carry._fields)))
        self._parked = ParkedSounds(voices)
        self._sounds: dict[int, PlacedSound] = {}
        """By slot, oldest first."""
        self._orders: dict[int, int] = {}
        self._counter = count()

    def count_near(self) -> int:
        """Of those in earshot."""
        return int(np.count_nonzero(self._table.array[:, _IS_NEAR]))

    def add(self, sound: PlacedSound, row: int, settings: EmitterSettings) -> VoiceParams:
        """Gives the params that it starts with."""
        sound.owner, sound.row, sound.settings, sound.carry = self, row, settings, sound.definition.carry
        heard = self._space.hear(FLOATS, self._motions.get(row), sound.carry)
        sound.is_far, order = not heard[0], next(self._counter)
        sound.slot = slot = self._table.add((row, order, not sound.is_far, 0, *sound.carry))
        self._sounds[slot], self._orders[slot] = sound, order
        if settings.reverb:
            sound.find_route()
        if sound.modulator and sound.modulator.follows_emitter:
            sound.modulator.emitter_values = self._motions.distance_and_speed(row)
        return new_tuple(VoiceParams, placed(FLOATS, settings.params_at(self._clock.frame), heard))

    def remove(self, sound: PlacedSound) -> None:
        sound.unpark()
        self._table.remove(slot := sound.slot)
        del self._sounds[slot], self._orders[slot]
        sound.slot = 0

    def note(self, sound: PlacedSound) -> None:
        slot = sound.slot
        self._table.put(slot, (sound.row, self._orders[slot], not sound.is_far, sound.seat, *sound.carry))

    def hear(self, sounds: Iterable[PlacedSound], frames: int = 0, is_move: bool = False) -> None:
        """One by one. A move passes over those that have no place, and those that stay out of earshot."""
        row, carry = -1, None
        touched: list[tuple[PlacedSound, Any]] = []
        for sound in sounds:
            if sound.row != row or sound.carry != carry:
                motion = self._motions.get(row := sound.row)
                heard = self._space.hear(FLOATS, motion, carry := sound.carry)
            if not is_move or (motion[IS_PLACED] and (heard[0] or not sound.is_far)):
                touched.append((sound, heard))
        self._ramp(touched, frames)

    def hear_all(self, frames: int = 0) -> None:
        """After a move of the listener, oldest first. Those that stay far off cost only their distance."""
        if len(self._sounds) < FEWEST_FOR_COLUMNS:
            return self.hear(self._sounds.values(), frames, is_move=True)
        array = self._table.array
        distances = self._motions.distances().take(array[:, _ROW].astype(np.intp))
        slots = np.flatnonzero(array[:, _IS_NEAR] + (distances < array[:, _SILENT] * (1 + 1e-9)))
        slots = slots.take(array[slots, _ORDER].argsort())
        if len(slots) < FEWEST_FOR_COLUMNS:
            self.hear(map(self._sounds.__getitem__, slots.tolist()), frames, is_move=True)
        else:
            self._hear_columns(slots, frames)

    def hear_rows(self, rows: Any) -> None:
        """After moves of those emitters, in that order."""
        turns = np.zeros(len(self._motions.array))
        turns[rows] = np.arange(1, len(rows) + 1)
        array = self._table.array
        turns = turns.take(array[:, _ROW].astype(np.intp))
        if len(slots := np.flatnonzero(turns)):
            self._hear_columns(slots.take(np.lexsort((array[slots, _ORDER], turns.take(slots)))), 0)

    def _hear_columns(self, slots: Any, frames: int) -> None:
        columns, heard = self._table.columns(slots), np.empty((_HEARD_VALUES, len(slots)))
        motions = self._motions.columns(columns[_ROW].astype(np.intp))
        for index, values in enumerate(self._space.hear(np, motions, columns[_CARRY:])):
            heard[index] = values
        if frames:
            heard[-1] = frames
        seats = columns[_SEAT]
        if not (is_touched := (heard[0] + columns[_IS_NEAR]) * motions[IS_PLACED] > 0).all():
            slots, seats, heard = slots[is_touched], seats[is_touched], heard[:, is_touched]
        # A sound that asks for a voice is ranked against those before it as they now are, and those after it
        # as they were. So it ends a run of sounds that are worked out together.
        loose = np.flatnonzero(seats == 0)
        if len(slots) - len(loose) < FEWEST_FOR_COLUMNS:
            return self._hear_singly(slots.tolist(), heard.T.tolist())
        pairs = zip(loose.tolist(), slots.take(loose).tolist(), strict=True)
        ends = [index + 1 for index, slot in pairs if self._sounds[slot].may_take_a_voice]
        for start, end in pairwise([0, *ends, len(slots)]):
            self._hear_run(slots[start:end], heard[:, start:end])

    def _hear_run(self, slots: Any, heard: Any) -> None:
        if len(slots) < FEWEST_FOR_COLUMNS:
            return self._hear_singly(slots.tolist(), heard.T.tolist())
        for index in self._parked.move(self._table.array[slots, _SEAT].astype(np.intp), heard):
            self._hear_singly([slots.item(index)], [heard[:, index].tolist()])

    def _hear_singly(self, slots: list[int], heard: list[list[float]]) -> None:
        self._ramp(zip(map(self._sounds.__getitem__, slots), heard, strict=True), 0, parks=True)

    def _ramp(self, touched: Iterable[tuple[PlacedSound, Any]], frames: int, parks: bool = False) -> None:
        """Takes each sound to what `Space.hear` gave it, by default in the time that a move takes."""
        now, last_heard, last_settings = self._clock.frame, None, None
        for sound, heard in touched:
            if sound.end <= now:
                continue
            if (settings := sound.settings) is not last_settings or heard != last_heard:
                last_heard, last_settings = heard, settings  # a container's children share what follows
                own, ramp_frames, is_far = settings.params, frames or round(heard[-1]), not heard[0]
                if settings.fades:
                    ramp_frames = settings.step(ramp_frames)
                    own = settings.params_at(now + ramp_frames)
                params = new_tuple(VoiceParams, placed(FLOATS, own, heard))
            if sound.is_far is not is_far:
                sound.is_far = is_far
                self.note(sound)
            if (modulator := sound.modulator) and modulator.follows_emitter:
                modulator.emitter_values = self._motions.distance_and_speed(sound.row)
            if sound.start_frame == now:
                sound.start_again(new_tuple(VoiceParams, placed(FLOATS, settings.params_at(now), heard)))
            sound.set_params(params, ramp_frames)
            if parks and not modulator:
                sound.park(self._parked)
