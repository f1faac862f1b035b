"""The conductor's copy of the core's controls: where each stands on a frame, and where it is bound."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from beatwell.renderer.graph import TermKind
from beatwell.renderer.ops import FOLLOW_SPAN, Ramp


class NamedTerm(NamedTuple):
    """A `Term` whose control is a name."""

    kind: TermKind
    control: str
    scale: float = 1.0
    offset: float = 0.0
    target: float = 0.0

    def applied(self, value: float, control_value: float) -> float:
        if self.kind == "times":
            return value * control_value
        amount = min(1.0, max(0.0, control_value * self.scale + self.offset))
        if self.kind == "blend-octaves":
            return float(value * (self.target / value) ** amount)
        return value + (self.target - value) * amount


def _final(ramp: Ramp) -> float:
    return 1.0 if ramp.curve == "dip" else ramp.to


def _along(ramp: Ramp, elapsed: int) -> float:
    if elapsed >= ramp.frames:
        return _final(ramp)
    if ramp.curve == "follow":
        return ramp.to + (ramp.start - ramp.to) * math.exp(-FOLLOW_SPAN * elapsed / ramp.frames)
    if ramp.curve == "glide":
        return float(ramp.start * (ramp.to / ramp.start) ** (elapsed / ramp.frames))
    if ramp.curve == "dip" and elapsed >= ramp.attack:
        return ramp.to + (1 - ramp.to) * (elapsed - ramp.attack) / (ramp.frames - ramp.attack)
    return ramp.start + (ramp.to - ramp.start) * elapsed / (ramp.attack or ramp.frames)


class ControlMirror:
    """A control that has never been moved stands at 1."""

    def __init__(self) -> None:
        self._formulas: Mapping[str, tuple[NamedTerm, ...]] = {}
        self._ramps: dict[str, list[Ramp]] = {}
        self._products: dict[tuple[str, ...], tuple[int, float]] = {}
        """For each cached product: the frame from which it is constant, and its value then."""
        self._factors: set[str] = set()
        """The controls that the cached products depend on."""

    def use(self, formulas: Mapping[str, tuple[NamedTerm, ...]]) -> None:
        self._formulas, self._products, self._factors = formulas, {}, set()

    def add(self, control: str, ramp: Ramp, earliest_frame: int) -> None:
        """Nothing before `earliest_frame` will be asked for again."""
        self.drop(control, ramp.frame)
        ramps = self._ramps.setdefault(control, [])
        ramps.append(ramp)
        while len(ramps) > 1 and ramps[1].frame < earliest_frame:
            del ramps[0]

    def drop(self, control: str, frame: int) -> bool:
        """Cancels the ramps that start on or after that frame, and says whether there were any."""
        if control in self._factors:
            self._products, self._factors = {}, set()
        ramps = self._ramps.get(control, [])
        count = len(ramps)
        while ramps and ramps[-1].frame >= frame:
            ramps.pop()
        return len(ramps) < count

    def forget(self, control: str) -> None:
        self._ramps.pop(control, None)

    def moved(self) -> list[str]:
        return list(self._ramps)

    def ramps(self) -> Iterator[tuple[str, Ramp]]:
        return ((control, ramp) for control, ramps in self._ramps.items() for ramp in ramps)

    def target(self, control: str) -> float:
        ramps = self._ramps.get(control)
        return _final(ramps[-1]) if ramps else 1.0

    def end_frame(self, control: str) -> int:
        """The frame on which the control reaches its target."""
        ramps = self._ramps.get(control)
        return ramps[-1].frame + ramps[-1].frames if ramps else 0

    def at(self, control: str, frame: int, later_frames: int = 0) -> float:
        """The control's own value `later_frames` after `frame`, by the ramps that have begun on `frame`."""
        for ramp in reversed(self._ramps.get(control, ())):
            if ramp.frame <= frame:
                return _along(ramp, frame + later_frames - ramp.frame)
        return 1.0

    def heard(self, control: str, frame: int, later_frames: int = 0) -> float:
        """The value that the core uses: `at`, with the control's formula applied."""
        value = self.at(control, frame, later_frames)
        for term in self._formulas.get(control, ()):
            value = term.applied(value, self.heard(term.control, frame, later_frames))
        return value

    def product(self, controls: tuple[str, ...], frame: int, later_frames: int) -> float:
        """The product of `heard` over these controls. It is cached while none of them moves."""
        if (known := self._products.get(controls)) is None:
            factors = set(self._with_terms(controls))
            still = max(map(self.end_frame, factors), default=0)
            value = math.prod([self.heard(control, still, later_frames) for control in controls], start=1.0)
            known = self._products[controls] = still, value
            self._factors |= factors
        if frame >= known[0]:
            return known[1]
        return math.prod([self.heard(control, frame, later_frames) for control in controls], start=1.0)

    def _with_terms(self, controls: Iterable[str]) -> Iterator[str]:
        for control in controls:
            yield control
            yield from self._with_terms(term.control for term in self._formulas.get(control, ()))
