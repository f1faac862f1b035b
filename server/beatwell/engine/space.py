"""How a place is heard: as gain, pan, pitch, a low-pass, width and direction. Lengths are the game's own."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from beatwell.engine.motion import LISTENER, TINY, Motions, Point
from beatwell.engine.table import Values
from beatwell.project.patches import Patch
from beatwell.project.playback import EmitterRules
from beatwell.renderer.samples import OPEN_HZ
from beatwell.time.frames import FrameClock

_FADED_SHARE = 0.2
"""Of the way from `full` to `silent`: the last part, in which the inverse curve fades out."""
_NEAR = 1.0
"""Within this distance a sound draws to the centre, and its cone opens, so that it passes with no leap."""
_FASTEST = 0.5
"""The largest share of the speed of sound that counts for Doppler."""
_OCTAVES_A_DB = math.log2(10) / 20


class Carry(NamedTuple):
    """How one sound carries, as numbers. The cone's angles are from its axis, in radians."""

    full: float
    silent: float
    is_linear: float
    size: float
    doppler: float
    air: float
    cone_inner: float = 0.0
    cone_span: float = 0.0
    """From the inner angle to the outer. It is 0 only for a sound with no cone."""
    cone_db: float = 0.0
    cone_occlusion: float = 0.0

    @classmethod
    def of(cls, patch: Patch) -> "Carry":
        distance, cone = patch.distance, patch.cone
        own = distance.full, distance.silent, distance.curve == "linear", patch.size, patch.doppler
        if cone is None:
            return cls(*own, distance.air)
        inner, outer = math.radians(cone.inner / 2), math.radians(cone.outer / 2)
        return cls(*own, distance.air, inner, outer - inner + TINY, cone.db, cone.occlusion)


def direction_of(heading_degrees: float, pitch_degrees: float) -> Point:
    """Heading 0 is +y, and turns clockwise as seen from +z. Positive pitch looks up."""
    heading, pitch = math.radians(heading_degrees % 360), math.radians(pitch_degrees % 360)
    return math.sin(heading) * math.cos(pitch), math.cos(heading) * math.cos(pitch), math.sin(pitch)


def width_at(xp: Any, distance: Values, size: Values) -> Values:
    """1 for a sound's own stereo, at no distance, down to 0 for a mono point, from `size` on."""
    return xp.maximum(1 - distance / (size + TINY), 0.0)


class Space:
    """The listener's ears, and the project's rules for what reaches them."""

    def __init__(self, clock: FrameClock, rules: EmitterRules) -> None:
        self.motions = Motions(clock, rules.sound_speed)
        self._sample_rate = clock.sample_rate
        self.use(rules)
        self.turn_listener(0.0, 0.0, 0.0)

    def use(self, rules: EmitterRules) -> None:
        self.rules, self.motions.sound_speed = rules, rules.sound_speed
        self._occluded_octaves = math.log2(rules.occluded_hz / OPEN_HZ)

    def turn_listener(self, heading: float, pitch: float, roll: float) -> None:
        """In degrees. Positive roll drops the right ear."""
        self.orientation = {"heading": heading % 360, "pitch": pitch, "roll": roll}
        x, y, _ = direction_of(heading, 0.0)
        ahead, level_up = direction_of(heading, pitch), direction_of(heading, pitch % 360 + 90)
        cosine, sine = math.cos(math.radians(roll % 360)), math.sin(math.radians(roll % 360))
        pairs = list(zip((y, -x, 0.0), level_up, strict=True))
        right, up = [a * cosine - b * sine for a, b in pairs], [b * cosine + a * sine for a, b in pairs]
        self._axes = (*right, *ahead, *up)

    def hear(self, xp: Any, source: Values, carry: Sequence[Values]) -> tuple[Values, ...]:
        """Gain, pan, rate, cut-off, width, the offset to the right, ahead and up, and the glide's frames.

        `source` is a `Motion`. One with no place is heard as if it were at the listener's.
        """
        x, y, z, is_placed, _, ux, uy, uz, speed, half_step, _, _, glide, _, face_x, face_y, face_z = source
        listener = self.motions.get(LISTENER)
        ear_x, ear_y, ear_z, _, _, ear_ux, ear_uy, ear_uz, ear_speed, ear_half_step = listener[:10]
        full, silent, is_linear, size, doppler, air, inner, span, cone_db, cone_occlusion = carry
        right_x, right_y, right_z, ahead_x, ahead_y, ahead_z, up_x, up_y, up_z = self._axes
        minimum, maximum = xp.minimum, xp.maximum

        dx, dy, dz = (x - ear_x) * is_placed, (y - ear_y) * is_placed, (z - ear_z) * is_placed
        distance = xp.sqrt(dx * dx + dy * dy + dz * dz)
        in_earshot, left = (distance < silent) * 1.0, maximum((silent - distance) / (silent - full), 0.0)
        inverse = full / (distance + TINY) * minimum(left / _FADED_SHARE, 1.0)
        gain = minimum(xp.where(is_linear, left, inverse), 1.0)
        right = dx * right_x + dy * right_y + dz * right_z
        pan = right / maximum(maximum(distance, size), _NEAR) * in_earshot

        rate, cutoff_hz, occlusion = 1.0, OPEN_HZ, 0.0
        if xp.count_nonzero(doppler):
            # A course holds for the middle of its step. Taken there, a circle changes no distance.
            mid_x = dx - ux * half_step + ear_ux * ear_half_step
            mid_y = dy - uy * half_step + ear_uy * ear_half_step
            mid_z = dz - uz * half_step + ear_uz * ear_half_step
            length = xp.sqrt(mid_x * mid_x + mid_y * mid_y + mid_z * mid_z) + TINY
            scale = doppler * in_earshot * is_placed / (length * self.rules.sound_speed)
            nearing = (ear_ux * mid_x + ear_uy * mid_y + ear_uz * mid_z) * scale * ear_speed
            leaving = (ux * mid_x + uy * mid_y + uz * mid_z) * scale * speed
            nearing, leaving = minimum(nearing, _FASTEST), minimum(leaving, _FASTEST)
            rate = (1 + maximum(nearing, -_FASTEST)) / (1 + maximum(leaving, -_FASTEST))
        if has_cone := xp.count_nonzero(span):
            cosine = (dx * face_x + dy * face_y + dz * face_z) / -(distance + TINY)
            outside = (xp.arccos(maximum(minimum(cosine, 1.0), -1.0)) - inner) / (span + TINY)
            outside = maximum(minimum(outside, 1.0), 0.0) * minimum(distance / _NEAR, 1.0)
            occlusion = cone_occlusion * outside
            gain = gain * xp.exp2((cone_db * outside + self.rules.occluded_db * occlusion) * _OCTAVES_A_DB)
        if has_cone or xp.count_nonzero(air):
            cutoff_hz = OPEN_HZ * xp.exp2(maximum(air * (1 - left), occlusion) * self._occluded_octaves)
        return (
            gain, pan, rate, cutoff_hz, width_at(xp, distance, size),
            right, dx * ahead_x + dy * ahead_y + dz * ahead_z, dx * up_x + dy * up_y + dz * up_z,
            maximum(glide, listener[12]) * self._sample_rate,
        )  # fmt: skip


def placed(xp: Any, own: Values, heard: Values) -> tuple[Values, ...]:
    """The fields of `VoiceParams`, from those of an emitter's settings and what `Space.hear` gave."""
    gain, pan, rate, cutoff_hz, width, right, ahead, up, _ = heard
    cutoff_hz = xp.minimum(own[3], cutoff_hz)
    return own[0] * gain, own[1] + pan, own[2] * rate, cutoff_hz, own[4], width, right, ahead, up
