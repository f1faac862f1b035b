"""How places and speeds are heard: as gain, pan and pitch. Lengths are in the game's own units.

Each formula is written once, for floats and for NumPy columns alike, and gives the same result for both.
Many sounds are worked out as columns. A few are done one by one, as NumPy's calls would cost more.
"""

import math
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from beatwell.engine.definition import FALLOFF
from beatwell.time.frames import FrameClock

SHORTEST_GLIDE_SECONDS = 0.02
LISTENER = 0
"""The listener's row."""

Point = tuple[float, float, float]
Values = Any
"""A float, or a column of them."""

_STILL_SECONDS = 0.25
"""A thing that has not been moved for this long stands still."""
_SMOOTHING_SECONDS = 0.1
"""Speed is averaged over about this long, since a game's messages do not arrive evenly."""
_GAME_FRAME_SECONDS = 1 / 60
_FADED_SHARE = 0.2
"""Of the way from `full` to `silent`: the last part, in which the inverse curve fades out."""
_NEAR = 1.0
"""Within this distance a sound draws to the centre, so that it does not leap from ear to ear as it passes."""
_FASTEST = 0.5
"""The largest share of the speed of sound that counts for Doppler."""
_TINY = 1e-100
_FEWEST_FOR_COLUMNS = 16

_FLOATS = SimpleNamespace(
    minimum=lambda a, b: a if a < b else b,
    maximum=lambda a, b: a if a > b else b,
    where=lambda test, a, b: a if test else b,
    exp=lambda power: float(np.exp(power)),
    sqrt=math.sqrt,
)


class Motion(NamedTuple):
    """A row of the table: a place, and the velocity that its moves imply, in units a second."""

    x: Values = 0.0
    y: Values = 0.0
    z: Values = 0.0
    is_placed: Values = 0.0
    moved_seconds: Values = -1e3
    vx: Values = 0.0
    vy: Values = 0.0
    vz: Values = 0.0
    averaged_seconds: Values = 0.0
    steps: Values = 0.0
    """The moves that it has made since it last stood still."""
    glide_seconds: Values = SHORTEST_GLIDE_SECONDS
    """How long its last move should take to be heard, so that it ends as the next one comes."""
    rest_frame: Values = math.inf
    """When it comes to rest, unless it is moved again."""


_AT_REST = slice(Motion._fields.index("vx"), None)
_STEPS, _REST_FRAME = Motion._fields.index("steps"), Motion._fields.index("rest_frame")


class Space:
    """The motion of each emitter, and of the listener, who at heading 0 faces +y with +x on the right."""

    def __init__(self, clock: FrameClock, most_emitters: int, sound_speed: float) -> None:
        self.sound_speed = sound_speed
        self._clock = clock
        self.still_frames = clock.frames(_STILL_SECONDS) + 1
        self._table = np.empty((1 + most_emitters, len(Motion._fields)))
        self._table[LISTENER] = Motion()
        self._free_rows: list[int] = []
        self.rows = 1
        """How many have ever been used."""
        self.turn_listener(0.0)

    def add(self, point: Point | None) -> int:
        row = self._free_rows.pop() if self._free_rows else self.rows
        self.rows = max(self.rows, row + 1)
        self._table[row] = Motion(*point, is_placed=1.0) if point else Motion()
        return row

    def remove(self, row: int) -> None:
        self._table[row] = Motion()
        self._free_rows.append(row)

    def motion(self, row: int) -> Motion:
        return Motion(*self._table[row].tolist())

    def turn_listener(self, heading_degrees: float) -> None:
        """Clockwise, as seen from +z."""
        self.heading_degrees = heading_degrees % 360
        radians = math.radians(self.heading_degrees)
        self._right = math.cos(radians), -math.sin(radians)

    def move(self, rows: list[int], points: list[Point]) -> None:
        table = self._table
        if len(rows) >= _FEWEST_FOR_COLUMNS:
            table[rows] = np.array(self._moved(np, table[rows].T, np.array(points).T), order="F").T
        else:
            for row, point in zip(rows, points, strict=True):
                table[row] = self._moved(_FLOATS, table[row].tolist(), point)

    def rest(self, rows: int | list[int]) -> None:
        self._table[rows, _AT_REST] = Motion()[_AT_REST]

    def rest_unless_steady(self, row: int) -> None:
        """One move is a jump, and more are steady motion."""
        if 0 < self._table[row, _STEPS] < 2:
            self.rest(row)

    def due_to_rest(self) -> list[int]:
        return np.flatnonzero(self._table[: self.rows, _REST_FRAME] <= self._clock.frame).tolist()

    def next_rest_frame(self) -> float:
        return float(self._table[: self.rows, _REST_FRAME].min())

    def distances(self) -> Values:
        """From the listener to each row, or infinity for one with no place."""
        table = self._table[: self.rows]
        offsets = table[:, :3] - table[LISTENER, :3]
        return np.where(table[:, 3], np.sqrt(np.einsum("ij,ij->i", offsets, offsets)), np.inf)

    def distance_and_speed(self, row: int) -> dict[str, float]:
        """The values of the parameters that every emitter has."""
        motion, listener = self.motion(row), self.motion(LISTENER)
        distance = math.dist(motion[:3], listener[:3]) if motion.is_placed else 0.0
        return {"emitter.distance": distance, "emitter.speed": math.hypot(motion.vx, motion.vy, motion.vz)}

    def hear(self, rows: list[int], falloffs: list[bytes]) -> Iterable[Sequence[Any]]:
        """For a sound at each row: its gain, pan and playback rate, and the frames of its glide."""
        table, listener = self._table, self._table[LISTENER].tolist()
        if len(rows) < _FEWEST_FOR_COLUMNS:
            return [
                self._heard(_FLOATS, table[row].tolist(), listener, FALLOFF.unpack(falloff))
                for row, falloff in zip(rows, falloffs, strict=True)
            ]
        columns = np.frombuffer(b"".join(falloffs)).reshape(len(rows), -1).T
        return zip(
            *(each.tolist() for each in self._heard(np, table[rows].T, listener, columns)), strict=True
        )

    def _moved(self, xp: Any, before: Values, point: Values) -> tuple[Values, ...]:
        """A move that is faster than sound is a jump, and implies no velocity."""
        x, y, z, _, moved_seconds, vx, vy, vz, averaged_seconds, steps, glide_seconds, rest_frame = before
        now, (to_x, to_y, to_z) = self._clock.frame / self._clock.sample_rate, point
        seconds, dx, dy, dz = now - moved_seconds, to_x - x, to_y - y, to_z - z
        squared, reach = (
            dx * dx + dy * dy + dz * dz,
            self.sound_speed * xp.maximum(seconds, _GAME_FRAME_SECONDS),
        )
        goes_on = (seconds <= _STILL_SECONDS) & (squared <= reach * reach)
        earlier = averaged_seconds * xp.exp(-xp.minimum(seconds, 1.0) / _SMOOTHING_SECONDS)
        total = (earlier + seconds) * goes_on
        share = (total > 0) / xp.maximum(total, _TINY)
        is_step = (seconds > 0) & ((steps > 1) | (squared > 0))  # the place of a jump, sent again, is no step
        steps = (steps + is_step) * goes_on
        glide_seconds = xp.maximum(
            xp.where(is_step, seconds, glide_seconds) * goes_on, SHORTEST_GLIDE_SECONDS
        )
        one = 1.0 + 0.0 * seconds
        return (
            to_x, to_y, to_z, one, now * one,
            (vx * earlier + dx) * share, (vy * earlier + dy) * share, (vz * earlier + dz) * share,
            total, steps, glide_seconds,
            xp.where(steps > 0, self._clock.frame + self.still_frames, rest_frame),
        )  # fmt: skip

    def _heard(self, xp: Any, source: Values, listener: list[float], falloff: Values) -> tuple[Values, ...]:
        """A source with no place is heard as if it were at the listener's."""
        x, y, z, is_placed, _, vx, vy, vz, _, _, glide_seconds, _ = source
        ear_x, ear_y, ear_z, _, _, ear_vx, ear_vy, ear_vz, _, _, ear_glide_seconds, _ = listener
        full, silent, is_linear, doppler = falloff
        dx, dy, dz = (x - ear_x) * is_placed, (y - ear_y) * is_placed, (z - ear_z) * is_placed
        distance = xp.maximum(xp.sqrt(dx * dx + dy * dy + dz * dz), _TINY)
        in_earshot = distance < silent
        left = (silent - distance) / (silent - full)
        inverse = full / distance * xp.minimum(left / _FADED_SHARE, 1.0)
        gain = xp.where(in_earshot, xp.minimum(xp.where(is_linear, left, inverse), 1.0), 0.0)
        pan = (dx * self._right[0] + dy * self._right[1]) / xp.maximum(distance, _NEAR) * in_earshot
        scale = doppler * in_earshot / (distance * self.sound_speed)
        nearing = xp.maximum(
            -_FASTEST, xp.minimum((ear_vx * dx + ear_vy * dy + ear_vz * dz) * scale, _FASTEST)
        )
        leaving = xp.maximum(-_FASTEST, xp.minimum((vx * dx + vy * dy + vz * dz) * scale, _FASTEST))
        frames = xp.maximum(glide_seconds, ear_glide_seconds) * self._clock.sample_rate
        return gain, pan, (1 + nearing) / (1 + leaving), frames
