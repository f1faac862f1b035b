"""Where the listener and the emitters are, and the speeds that their moves imply."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from beatwell.engine.table import FLOATS, Table, Values
from beatwell.time.frames import FrameClock

SHORTEST_GLIDE_SECONDS = 0.02
LISTENER = 0
"""The listener's row."""
TINY = 1e-100
"""In place of 0, for a divisor."""

Point = tuple[float, float, float]

_STILL_SECONDS = 0.25
"""A thing that has not been moved for this long stands still."""
_SMOOTHING_SECONDS = 0.1
"""Speed is averaged over about this long, since a game's messages do not arrive evenly."""
_GAME_FRAME_SECONDS = 1 / 60


class Motion(NamedTuple):
    """One thing's row. Only its speed is averaged: an averaged course would lag on a bend."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    is_placed: float = 0.0
    moved_seconds: float = -1e3
    course_x: float = 0.0
    """With y and z: the direction of its last step, as a unit vector."""
    course_y: float = 0.0
    course_z: float = 0.0
    speed: float = 0.0
    """In units a second."""
    half_step: float = 0.0
    """How far back along its course it was in the middle of its last step."""
    averaged_seconds: float = 0.0
    steps: float = 0.0
    """The moves that it has made since it last stood still."""
    glide_seconds: float = SHORTEST_GLIDE_SECONDS
    """How long its last move should take to be heard, so that it ends as the next one comes."""
    rest_frame: float = math.inf
    """When it comes to rest, unless it is moved again."""
    facing_x: float = 0.0
    """With y and z: where its cones point, as a unit vector."""
    facing_y: float = 1.0
    facing_z: float = 0.0


IS_PLACED = Motion._fields.index("is_placed")
_COURSE, _STEPS, _REST_FRAME, _FACING = map(
    Motion._fields.index, ("course_x", "steps", "rest_frame", "facing_x")
)
_AT_REST = Motion()[_COURSE:_FACING]


class Motions(Table):
    def __init__(self, clock: FrameClock, sound_speed: float) -> None:
        super().__init__(Motion())
        self.sound_speed = sound_speed
        self.still_frames = clock.frames(_STILL_SECONDS) + 1
        self._clock = clock

    def __getitem__(self, row: int) -> Motion:
        return Motion._make(self.get(row))

    def move(self, row: int, point: Sequence[float]) -> None:
        self.put(row, self._moved(FLOATS, self.get(row), point))

    def move_columns(self, rows: Any, points: Any) -> None:
        self.put_columns(rows, self._moved(np, self.columns(rows), points))

    def face(self, row: int, facing: Sequence[float]) -> None:
        self.put(row, (*self.get(row)[:_FACING], *facing))

    def face_columns(self, rows: Any, facings: Any) -> None:
        self.put_columns(rows, facings, _FACING)

    def jump(self, row: int, point: Point) -> None:
        self.move(row, point)
        self.rest(row)

    def rest(self, rows: int | list[int]) -> None:
        self.array[rows, _COURSE:_FACING] = _AT_REST

    def rest_unless_steady(self, row: int) -> None:
        """One move is a jump, and more are steady motion."""
        if 0 < self.get(row)[_STEPS] < 2:
            self.rest(row)

    def due_to_rest(self) -> list[int]:
        return np.flatnonzero(self.array[:, _REST_FRAME] <= self._clock.frame).tolist()

    def next_rest_frame(self) -> float:
        return float(self.array[:, _REST_FRAME].min())

    def distances(self) -> Any:
        """From the listener to each row, or infinity for one with no place."""
        array = self.array
        offsets = array[:, :3] - array[LISTENER, :3]
        return np.where(array[:, IS_PLACED], np.sqrt(np.einsum("ij,ij->i", offsets, offsets)), np.inf)

    def distance_and_speed(self, row: int) -> dict[str, float]:
        """The values of the parameters that every emitter has."""
        motion = self[row]
        distance = math.dist(motion[:3], self.get(LISTENER)[:3]) if motion.is_placed else 0.0
        return {"emitter.distance": distance, "emitter.speed": motion.speed}

    def _moved(self, xp: Any, before: Values, point: Values) -> tuple[Values, ...]:
        """A move that is faster than sound is a jump, and implies no speed."""
        (
            x, y, z, _, moved_seconds, ux, uy, uz, speed, half_step, averaged, steps, glide, rest_frame,
            facing_x, facing_y, facing_z,
        ) = before  # fmt: skip
        frame, maximum, (to_x, to_y, to_z) = self._clock.frame, xp.maximum, point
        now = frame / self._clock.sample_rate
        seconds, dx, dy, dz = now - moved_seconds, to_x - x, to_y - y, to_z - z
        length = xp.sqrt(dx * dx + dy * dy + dz * dz)
        is_slow = length <= self.sound_speed * maximum(seconds, _GAME_FRAME_SECONDS)
        goes_on = ((seconds <= _STILL_SECONDS) & is_slow) * 1.0
        earlier = averaged * _SMOOTHING_SECONDS / (_SMOOTHING_SECONDS + seconds)
        total = (earlier + seconds) * goes_on
        has_speed, stays, per_length = (total > 0) * 1.0, (length == 0) * 1.0, 1 / (length + TINY)
        share = has_speed / (total + TINY)
        is_step = (seconds > 0) & ((steps > 1) | (length > 0))  # the place of a jump, sent again, is no step
        steps = (steps + is_step) * goes_on
        zero = 0.0 * stays
        return (
            to_x, to_y, to_z, 1.0 + zero, now + zero,
            ux * stays + dx * per_length, uy * stays + dy * per_length, uz * stays + dz * per_length,
            (speed * earlier + length) * share,
            half_step * stays * earlier * share + length * has_speed / 2,
            total, steps,
            maximum(xp.where(is_step, seconds, glide) * goes_on, SHORTEST_GLIDE_SECONDS),
            xp.where(steps > 0, frame + self.still_frames, rest_frame),
            facing_x, facing_y, facing_z,
        )  # fmt: skip
