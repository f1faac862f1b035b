"""How a place and a speed are heard: as gain, pan and pitch. Lengths are in the game's own units."""

import math

from beatwell.project.playback import Falloff

STILL_SECONDS = 0.25
"""A thing that has not been moved for this long stands still."""
SHORTEST_GLIDE_SECONDS = 0.02

_SMOOTHING_SECONDS = 0.1
"""Speed is averaged over about this long, since a game's messages do not arrive evenly."""
_GAME_FRAME_SECONDS = 1 / 60
_FADED_SHARE = 0.2
"""Of the way from `full` to `silent`: the last part, in which the inverse curve fades out."""
_NEAR = 1.0
"""Within this distance a sound draws to the centre, so that it does not leap from ear to ear as it passes."""
_FASTEST = 0.5
"""The largest share of the speed of sound that counts for Doppler."""


class Motion:
    """A place, and the velocity that its moves imply, in units a second."""

    __slots__ = (
        "_averaged_seconds",
        "glide_seconds",
        "moved_seconds",
        "steps",
        "vx",
        "vy",
        "vz",
        "x",
        "y",
        "z",
    )

    def __init__(self, x: float, y: float, z: float, now_seconds: float = -math.inf) -> None:
        self.x, self.y, self.z = x, y, z
        self.moved_seconds = now_seconds
        self.rest()

    def rest(self) -> None:
        self.vx = self.vy = self.vz = self._averaged_seconds = 0.0
        self.steps = 0
        """The moves that it has made since it last stood still."""
        self.glide_seconds = SHORTEST_GLIDE_SECONDS
        """How long its last move should take to be heard, so that it ends as the next one comes."""

    def distance_to(self, x: float, y: float, z: float) -> float:
        return math.hypot(x - self.x, y - self.y, z - self.z)

    def move(self, x: float, y: float, z: float, now_seconds: float, sound_speed: float) -> None:
        """A move that is faster than sound is a jump, and implies no velocity."""
        seconds = now_seconds - self.moved_seconds
        dx, dy, dz = x - self.x, y - self.y, z - self.z
        self.x, self.y, self.z, self.moved_seconds = x, y, z, now_seconds
        reach = sound_speed * (seconds if seconds > _GAME_FRAME_SECONDS else _GAME_FRAME_SECONDS)
        if seconds > STILL_SECONDS or dx * dx + dy * dy + dz * dz > reach * reach:
            self.rest()
            return
        earlier = self._averaged_seconds * math.exp(-seconds / _SMOOTHING_SECONDS)
        self._averaged_seconds = total = earlier + seconds
        if total:
            self.vx = (self.vx * earlier + dx) / total
            self.vy = (self.vy * earlier + dy) / total
            self.vz = (self.vz * earlier + dz) / total
        if seconds and (self.steps > 1 or dx or dy or dz):  # the place of a jump, sent again, is no step
            self.steps += 1
            self.glide_seconds = seconds if seconds > SHORTEST_GLIDE_SECONDS else SHORTEST_GLIDE_SECONDS


class Listener(Motion):
    """At heading 0 it faces +y, with +x on its right."""

    __slots__ = ("heading_degrees", "right_x", "right_y")

    def __init__(self) -> None:
        super().__init__(0.0, 0.0, 0.0)
        self.turn(0.0)

    def turn(self, heading_degrees: float) -> None:
        """Clockwise, as seen from +z."""
        self.heading_degrees = heading_degrees % 360
        radians = math.radians(self.heading_degrees)
        self.right_x, self.right_y = math.cos(radians), -math.sin(radians)


def bearing(
    source: Motion, listener: Listener, falloff: Falloff, doppler: float, sound_speed: float
) -> tuple[float, float, float]:
    """The gain, pan and playback rate with which the listener hears a sound from there."""
    dx, dy, dz = source.x - listener.x, source.y - listener.y, source.z - listener.z
    distance, full, silent = math.hypot(dx, dy, dz), falloff.full, falloff.silent
    if distance >= silent:
        return 0.0, 0.0, 1.0
    left = (silent - distance) / (silent - full)
    if left >= 1:
        gain = 1.0
    elif falloff.curve == "linear":
        gain = left
    else:
        gain = full / distance if left > _FADED_SHARE else full / distance * left / _FADED_SHARE
    pan = (dx * listener.right_x + dy * listener.right_y) / (distance if distance > _NEAR else _NEAR)
    if not (doppler and distance):
        return gain, pan, 1.0
    scale = doppler / (distance * sound_speed)
    nearing = (listener.vx * dx + listener.vy * dy + listener.vz * dz) * scale
    leaving = (source.vx * dx + source.vy * dy + source.vz * dz) * scale
    if not (-_FASTEST < nearing < _FASTEST and -_FASTEST < leaving < _FASTEST):
        nearing, leaving = (max(-_FASTEST, min(_FASTEST, share)) for share in (nearing, leaving))
    return gain, pan, (1 + nearing) / (1 + leaving)
