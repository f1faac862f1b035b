"""A container's children, and the moves by which a sound follows parameters."""

import math
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property, partial
from itertools import pairwise
from typing import Annotated, Any, Literal

from beatwell.project.keys import AnyCase, Convert, Entry, Name, key

KINDS = ("all", "sequence", "random", "switch", "scatter")
EMITTER_PARAMS = ("emitter.distance", "emitter.speed")
"""Parameters that a sound's moves may follow, besides the project's."""
MAX_CHILDREN = 256
MAX_MOVES = 16

_TARGET_RANGES = {
    "gain": (0, 4),
    "speed": (0.0625, 16),
    "semitones": (-48, 48),
    "cutoff": (20, 24_000),
    "send": (0, 4),
}


def _with_minus_signs(points: Any) -> Any:
    """The YAML reader spells each `-` in a key as `_`."""
    return {x.replace("_", "-"): y for x, y in points.items()} if isinstance(points, dict) else points


def _on_line(xs: list[float], lines: list[tuple[float, float, float]], x: float) -> float:
    from_x, from_y, slope = lines[bisect_right(xs, x)]
    return from_y + (x - from_x) * slope


def _in_octaves(xs: list[float], lines: list[tuple[float, float, float]], x: float) -> float:
    return math.exp2(_on_line(xs, lines, x))


class SoundMove(Entry):
    """How a parameter changes a sound while it plays."""

    param: Name = key("One of `params`, or emitter.distance or emitter.speed", names="move_params")
    target: Annotated[Literal["gain", "speed", "semitones", "cutoff", "send"], AnyCase] = key(
        "gain and speed multiply, semitones add, and cutoff is a low-pass in Hz"
    )
    points: Annotated[dict[float, float], Convert(_with_minus_signs)] = key(
        "Rising values of the parameter, each with the target's value there", min_length=1, max_length=64
    )

    def __post_init__(self) -> None:
        for x, next_x in pairwise(self.points):
            if next_x < x:
                raise ValueError(f"points should be in rising order, but {next_x:g} comes after {x:g}")
        low, high = _TARGET_RANGES[self.target]
        for x, y in self.points.items():
            if not low <= y <= high:
                raise ValueError(
                    f"points should give a {self.target} of {low:g} to {high:g}; got {y:g} at {x:g}"
                )

    @cached_property
    def at(self) -> Callable[[float], float]:
        """The target's value: straight between points (in octaves for a cutoff), and level past the ends."""
        xs, in_octaves = list(self.points), self.target == "cutoff"
        ys = [math.log2(y) if in_octaves else y for y in self.points.values()]
        slopes = [
            (y2 - y1) / (x2 - x1) if x2 > x1 else 0.0
            for (x1, y1), (x2, y2) in pairwise(zip(xs, ys, strict=True))
        ]
        return partial(
            _in_octaves if in_octaves else _on_line,
            xs,
            [(0.0, ys[0], 0.0), *zip(xs, ys, [*slopes, 0.0], strict=True)],
        )


class Child(Entry):
    """One sound in a container. A name alone is short for `{sound: NAME}`."""

    sound: Name = key("The sound, which may be another container", names="sounds", min_length=1)
    gain: float = key("Multiplies its gain", default=1.0, ge=0, le=4)
    semitones: float = key("Added to its pitch", default=0.0, ge=-48, le=48)
    delay: float = key("Seconds before it starts", default=0.0, ge=0, le=3600)
    weight: float = key("Its share of the draws of a `random` or a `scatter`", default=1.0, gt=0, le=1e6)
    moves: tuple[SoundMove, ...] = key("How parameters change it", default=(), max_length=MAX_MOVES)


def _as_child(child: Any) -> Any:
    if isinstance(child, list) or (isinstance(child, dict) and not child.keys().isdisjoint(KINDS)):
        raise ValueError("expected one sound's name; give a nested container a name of its own in `sounds`")
    return {"sound": child} if isinstance(child, str) else child


ChildOrName = Annotated[Child, Convert(_as_child, shorthand={"type": "string"})]
Children = tuple[ChildOrName, ...]
