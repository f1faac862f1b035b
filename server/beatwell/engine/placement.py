"""Moves of emitters and of the listener: which are worked out together, and when each is heard."""

import math
from collections.abc import Callable, Collection, Sequence
from itertools import chain
from typing import Any

import numpy as np

from beatwell.engine.motion import LISTENER, SHORTEST_GLIDE_SECONDS, Point
from beatwell.engine.placed_sound import PlacedSound
from beatwell.engine.placed_sounds import PlacedSounds
from beatwell.engine.queue import Order, Queue, Timer
from beatwell.engine.space import Space
from beatwell.engine.table import FEWEST_FOR_COLUMNS
from beatwell.time.frames import FrameClock

MOVE_SECONDS = 4e-6
"""The time that a live server allows for hearing one sound from a new place."""

_LISTENER_GAP_SECONDS = 0.01
"""A move of the listener touches every sound, so moves that come faster than this are heard together."""


class Placement:
    """Moves that follow one another on one frame wait for `settle`, and so do turns of emitters.

    `sounds_at` gives the sounds of the emitter that has a row.
    """

    def __init__(
        self,
        clock: FrameClock,
        queue: Queue,
        space: Space,
        sounds: PlacedSounds,
        sounds_at: Callable[[int], list[PlacedSound]],
    ) -> None:
        self._clock, self._space, self._motions = clock, space, space.motions
        self._sounds, self._sounds_at = sounds, sounds_at
        self._jump_frames = clock.frames(SHORTEST_GLIDE_SECONDS)
        self._waiting: dict[int, Sequence[float]] = {}
        """By row: a place, or a facing if `_are_turns`."""
        self._are_turns = False
        self._batch_rows: dict[int, None] = {}
        self._batch_points: list[Any] = []
        """Batches wait in place of `_waiting`, never beside it."""
        self._listener_heard_frame = -math.inf
        self._settle_timer = Timer(queue, Order.EMITTERS, self.settle)
        self._listener_timer = Timer(queue, Order.EMITTERS, self._hear_all)
        self._rest_timer = Timer(queue, Order.EMITTERS, self._come_to_rest)

    def move(self, row: int, vector: Sequence[float], is_turn: bool = False) -> None:
        """To a place or, for a turn, to face along a unit vector."""
        if not self._waiting or row in self._waiting or is_turn is not self._are_turns:
            self.settle()
            self._are_turns = is_turn
            self._settle_timer.set(self._clock.frame)
        self._waiting[row] = vector

    def move_many(self, rows: list[int], points: Any) -> None:
        """`points` is [rows, 3]."""
        if len(rows) < FEWEST_FOR_COLUMNS or len(unique := dict.fromkeys(rows)) < len(rows):
            for row, point in zip(rows, points.tolist(), strict=True):
                self.move(row, point)
            return
        if not self._batch_rows or not self._batch_rows.keys().isdisjoint(rows):
            self.settle()
            self._settle_timer.set(self._clock.frame)
        self._batch_rows |= unique
        self._batch_points.append(points)

    def jump(self, row: int, point: Point) -> None:
        self.settle()
        self._motions.jump(row, point)
        if row == LISTENER:
            self._hear_all(self._jump_frames)
        else:
            self._sounds.hear(self._sounds_at(row), self._jump_frames, is_move=True)

    def move_listener(self, point: Point, heading: float, pitch: float, roll: float) -> None:
        self.settle()
        self._motions.move(LISTENER, point)
        self._await_rest()
        self._space.turn_listener(heading, pitch, roll)
        soonest = self._listener_heard_frame + self._clock.frames(_LISTENER_GAP_SECONDS)
        if self._clock.frame >= soonest:
            self._hear_all()
        else:
            self._listener_timer.set(soonest)

    def settle(self) -> None:
        """Works out all that waits. Call it before anything else that touches an emitter."""
        if self._batch_rows:
            rows, points = self._batch_rows, np.concatenate(self._batch_points)
            self._batch_rows, self._batch_points = {}, []
            return self._work_out_columns(rows, points, are_turns=False)
        if not (waiting := self._waiting):
            return
        self._waiting = {}
        if len(waiting) >= FEWEST_FOR_COLUMNS:
            vectors = np.fromiter(chain.from_iterable(waiting.values()), float, 3 * len(waiting))
            return self._work_out_columns(waiting, vectors.reshape(-1, 3), self._are_turns)
        change = self._motions.face if self._are_turns else self._motions.move
        for row, vector in waiting.items():
            change(row, vector)
            self._sounds.hear(self._sounds_at(row), 0, True)
        self._await_rest()

    def _work_out_columns(self, rows: Collection[int], vectors: Any, are_turns: bool) -> None:
        indices = np.fromiter(rows, np.intp, len(rows))
        (self._motions.face_columns if are_turns else self._motions.move_columns)(indices, vectors.T)
        self._sounds.hear_rows(indices)
        self._await_rest()

    def _await_rest(self) -> None:
        self._rest_timer.set_no_later(self._clock.frame + self._motions.still_frames)

    def _come_to_rest(self) -> None:
        if rows := self._motions.due_to_rest():
            self._motions.rest(rows)
            if rows[0] == LISTENER:
                self._hear_all()
            elif len(rows) >= FEWEST_FOR_COLUMNS:
                self._sounds.hear_rows(rows)
            else:
                self._sounds.hear(chain.from_iterable(map(self._sounds_at, rows)), is_move=True)
        self._rest_timer.set(self._motions.next_rest_frame())

    def _hear_all(self, frames: int = 0) -> None:
        self._listener_heard_frame = self._clock.frame
        self._listener_timer.cancel()
        self._sounds.hear_all(frames)
