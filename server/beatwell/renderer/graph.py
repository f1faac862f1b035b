"""The routing as plain values: what the mixer asks for, and the renderer builds."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from beatwell.renderer.samples import Samples

TermKind = Literal["times", "blend", "blend-octaves"]
Slew = Literal["share", "frequency"]


class ResponseRecipe(ABC):
    """A frozen value, like a ChainRecipe, for a convolver."""

    @abstractmethod
    def response(self, sample_rate: int) -> Samples:
        """[frames, 2]."""


@dataclass(frozen=True)
class Node:
    """A stereo sum of its edges and voices."""

    name: str
    recipe: object = None
    """A `ChainRecipe`, a `ResponseRecipe`, or None for a plain sum."""
    bus: int = -1
    """The number by which voices reach it."""
    gate: int = -1
    """For a chain that makes its own sound: it runs while this control is above 0."""
    meter: int = -1
    channels: tuple[int, int] = (-1, -1)
    """The output channels that it is added to, counted from 0."""
    volume: int = -1
    """For an output: the player's volume of what reaches it, which the limiter then allows for."""

    def __hash__(self) -> int:
        return hash(self.name)


class Edge(NamedTuple):
    source: Node
    target: Node
    gain: int = -1
    pan: int = -1


class Term(NamedTuple):
    """One step of a formula.

    A blend moves the value towards `target` by control × scale + offset, within 0 to 1.
    """

    kind: TermKind
    control: int
    scale: float = 1.0
    offset: float = 0.0
    target: float = 0.0


class Graph(NamedTuple):
    edges: tuple[Edge, ...]
    formulas: Mapping[int, tuple[Term, ...]]
    """For a control: what is applied, in order, to the value that its own ramps give.

    A formula that changes is faded, so a control that an edit may give terms to should be here with none.
    """
    slews: Mapping[int, Slew] = {}
    """The controls of `formulas` that the core slows down where they would move fast enough to click."""
    true_peak_ceiling: float = 0.0
    """With 0, the limiters only keep the samples within full scale."""
    headphones: int = -1
    """The control that switches placed voices to binaural sound, once the renderer has its head."""
