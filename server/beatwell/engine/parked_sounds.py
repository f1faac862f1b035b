"""Sounds whose state is kept in a table, so that a batch of moves runs no Python for each of them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from beatwell.engine.cursor import Cursor, ramp_columns
from beatwell.engine.space import placed
from beatwell.engine.table import Table
from beatwell.engine.voices import FLAT, LoneVoice, VoiceParams, Voices, new_tuple
from beatwell.renderer import ops

NO_VOICE = LoneVoice(-1, 0.0, 0.0, 0.0, 0.0)


class Terms(NamedTuple):
    """What does not change while a sound is parked."""

    level: float = 0.0
    rate: float = 0.0
    """It scales the rate of its params, as `level` scales their gain."""
    may_bend: float = 0.0
    """1 if a change of rate does not move its end."""
    end: float = 0.0


_BLANK = (FLAT, Cursor(0, 0.0, 1.0).state, FLAT[:5], Terms(), NO_VOICE)
_CURSOR, _OWN, _TERMS, _VOICE, _ = np.cumsum([len(each) for each in _BLANK]).tolist()


class ParkedSounds:
    """Each has a seat, which is its row. Seat 0 is for none."""

    def __init__(self, voices: Voices) -> None:
        self._voices, self._table = voices, Table([value for each in _BLANK for value in each])

    def park(
        self, params: VoiceParams, cursor: Cursor, own: VoiceParams, terms: Terms, voice: LoneVoice
    ) -> int:
        """`own` is what its emitter's settings do to it."""
        return self._table.add((*params, *cursor.state, *own[:5], *terms, *voice))

    def params(self, seat: int) -> VoiceParams:
        return new_tuple(VoiceParams, self._table.get(seat)[:_CURSOR])

    def unpark(self, seat: int) -> tuple[VoiceParams, Sequence[float]]:
        """Its params, and its cursor's state."""
        row = self._table.get(seat)
        self._table.remove(seat)
        return new_tuple(VoiceParams, row[:_CURSOR]), row[_CURSOR:_OWN]

    def move(self, seats: Any, heard: Any) -> Iterator[int]:
        """Does what `SoundInstance.set_params` would, where that is only one ramp.

        It yields the index of each other sound in its turn, since the core sums in the order of the ops.
        """
        columns, now = self._table.columns(seats), self._voices.clock.frame
        level, own_rate, may_bend, end = columns[_TERMS:_VOICE]
        params, frames = placed(np, columns[_OWN:_TERMS], heard), np.rint(heard[-1])
        rate = np.minimum(params[2] * own_rate, ops.FASTEST_RATE)
        cursors, bends = ramp_columns(columns[_CURSOR:_OWN], now, rate, frames)
        is_done = (params[0] > 0) & (end > now) & (bends <= may_bend)
        self._table.put_columns(seats, np.where(is_done, (*params, *cursors), columns[:_OWN]))
        id, layer_level, layer_pan, layer_rate, send = columns[_VOICE:]
        rows = np.empty(len(seats), ops.MOVE_ROW)
        rows["kind"], rows["id"], rows["frame"], rows["frames"] = ops.MOVE, id, now, frames
        rows["rate"] = np.minimum(rate * layer_rate, ops.FASTEST_RATE)
        rows["gain"], rows["pan"] = level * params[0] * layer_level, params[1] + layer_pan
        rows["cutoff_hz"], rows["send"], rows["width"] = params[3], send, params[5]
        rows["right"], rows["ahead"], rows["up"] = params[6:]
        is_sent, others = is_done & (id >= 0), np.flatnonzero(~is_done)
        data, first = (rows if is_sent.all() else rows[is_sent]).tobytes(), 0
        ends = (is_sent.cumsum()[others] * rows.itemsize).tolist() if len(others) else []
        for index, last in zip(others.tolist(), ends, strict=True):
            if last > first:
                self._voices.send(data[first:last])
            first = last
            yield index
        if first < len(data):
            self._voices.send(data[first:])
