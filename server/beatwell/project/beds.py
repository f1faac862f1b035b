"""Beds: continuous synthesized sounds."""

from typing import Annotated, Literal

from beatwell.project.keys import (
    AnyCase,
    Entry,
    Name,
    key,
    optional_id,
)
from beatwell.project.layers import Filter, Source

Target = Annotated[Literal["hz", "cutoff", "level"], AnyCase]


class BedMove(Entry):
    """How a parameter moves a bed's layer. Moves of one target add up."""

    param: Name = key("The parameter", names="params")
    target: Target = key("hz is the first tone's pitch; the other tones keep in proportion")
    to: float = key("The target's value when the parameter is at its most", ge=0, le=24_000)
    curve: float = key("Power that the parameter's share is raised to", default=1.0, ge=0.1, le=10)


class Lfo(Entry):
    """A sine that swings a bed's layer."""

    target: Target = key("What it swings")
    hz: float = key("Its rate", gt=0, le=200)
    depth: float = key("Swing each way: in Hz, or for level a share of it", ge=0, le=12_000)


class BedLayer(Entry):
    """Sources that share a filter and a level."""

    sources: tuple[Source, ...] = key("Summed", min_length=1, max_length=8)
    filter: Filter | None = key("Its filter", default=None)
    level: float = key("Level, with every parameter at its least", default=1.0, ge=0, le=4)
    pan: float = key("Left to right", default=0.0, ge=-1, le=1)
    moves: tuple[BedMove, ...] = key("How parameters move it", default=(), max_length=8)
    lfos: tuple[Lfo, ...] = key("How it swings by itself", default=(), max_length=4)

    def __post_init__(self) -> None:
        targets = {move.target for move in self.moves} | {lfo.target for lfo in self.lfos}
        if "cutoff" in targets and self.filter is None:
            raise ValueError("target: cutoff needs a filter")
        if "hz" in targets and not any(source.tone for source in self.sources):
            raise ValueError("target: hz needs a tone among the sources")
        if any(move.target == "level" and move.to > 4 for move in self.moves):
            raise ValueError("a level should move to at most 4")
        if any(lfo.target == "level" and lfo.depth > 1 for lfo in self.lfos):
            raise ValueError("the depth of an LFO on level is a share, at most 1")


class Bed(Entry):
    """A continuous sound."""

    id: int | None = optional_id()
    layers: tuple[BedLayer, ...] = key("Played together", min_length=1, max_length=4)
    bus: Name = key("Its bus", names="buses", default="ambience")
    reverb: Name = key("Its reverb; the server's if left out", names="reverbs", default="")
    send: float = key("Reverb send", default=0.0, ge=0, le=4)
    fade_seconds: float = key("Time that it takes to fade in or out", default=0.5, ge=0.005, le=30)
