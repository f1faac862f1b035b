"""A project's buses, beds and reverbs as one graph, with the controls that move it.

Controls have names. A setting's is the setting's own, such as `world.gain`. The others are:

| Name | Is |
|---|---|
| `volume/NAME` | The player's volume of a bus or part |
| `fader/BUS` | All that scales a bus: its `gain` and the player's volume |
| `send/BUS/REVERB`, `sends/BUS/REVERB` | The gain of its sounds' own sends, and of the bus's send |
| `return/REVERB` | A reverb's return gain |
| `bed/NAME`, `bed-send/NAME`, `gate/NAME` | A bed's gain and send, and whether it can be heard |
| `param/NAME` | How far up its range a parameter is, from 0 to 1 |
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

from beatwell.mix.beds import BedChain, needed_params
from beatwell.mix.controls import NamedTerm
from beatwell.mix.effects import Pump
from beatwell.mix.numbering import Numbering
from beatwell.mix.responses import Response
from beatwell.project.buses import OUTPUT, Effect
from beatwell.project.model import Project
from beatwell.renderer.core import lib
from beatwell.renderer.graph import ChainRecipe, Edge, Graph, Node, Term

if TYPE_CHECKING:
    from beatwell.renderer.chain import Chain

STEMS = ("music", "effects", "ambience", "reverb")
"""The buses that add up to the built-in mix."""

_QUIETEST_PUMPING = 0.1
"""Below this gain of its part, a pump's dip gets shallower, down to none."""


class Numbers:
    """They last as long as the server."""

    def __init__(self) -> None:
        self.controls = Numbering("controls", lib.BW_CONTROLS)
        self.buses = Numbering("routes", lib.BW_BUSES)
        self.meters = Numbering("bus names", lib.BW_METERS)


@dataclass(frozen=True)
class _Slot:
    """An effect on a bus.

    Two that differ only in their settings are equal, as they make the same pyo objects.
    """

    effect: Effect = field(compare=False)
    fixed: tuple[Any, ...]
    controls: tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class _BusChain(ChainRecipe):
    slots: tuple[_Slot, ...]

    def wire(self, chain: "Chain") -> Sequence[Any]:
        sides: Sequence[Any] = chain.audio()
        for slot in self.slots:
            numbers = dict(slot.controls)
            sides = slot.effect.wire(chain, sides, lambda key: chain.control(numbers[key]))  # noqa: B023
        return sides


class Routing:
    """With `taps`, each of those buses is also given out, in a pair of channels after the first `channels`."""

    def __init__(
        self, project: Project, numbers: Numbers, channels: int = 2, taps: Sequence[str] = ()
    ) -> None:
        self.rest: dict[str, float] = {}
        """Where controls stand until they are moved. Those not here stand at 1."""
        self.formulas: dict[str, tuple[NamedTerm, ...]] = {}
        self.pumps: dict[str, list[str]] = {}
        """For each part, the pumps that follow it, as BUS.EFFECT."""
        self._project = project
        self._numbers = numbers
        self._edges: list[Edge] = []
        self._inputs = {bus: Node(f"in/{bus}", bus=numbers.buses[bus]) for bus in project.buses}
        self._inputs[OUTPUT] = Node(OUTPUT, channels=(0, 1))
        self._outputs = {bus: Node(f"out/{bus}", meter=numbers.meters[bus]) for bus in project.buses}
        self._reverbs = {
            name: Node(f"reverb/{name}", Response.of(reverb)) for name, reverb in project.reverbs.items()
        }
        for name, reverb in project.reverbs.items():
            self.rest[f"return/{name}"] = reverb.gain
            self._connect(self._reverbs[name], self._inputs[project.return_bus(name)], f"return/{name}")
        for bus in project.buses:
            self._add_bus(bus)
        for name, param in project.params.items():
            self.rest[f"param/{name}"] = param.share(param.initial)
        for name in project.beds:
            self._add_bed(name)
        for pair, bus in enumerate(taps):
            if bus in project.buses:
                left = channels + 2 * pair
                self._connect(self._outputs[bus], Node(f"tap/{bus}", channels=(left, left + 1)))
        formulas = {
            numbers.controls[name]: tuple(Term(t.kind, numbers.controls[t.control], *t[2:]) for t in terms)
            for name, terms in self.formulas.items()
        }
        self.graph = Graph(tuple(self._edges), formulas)

    def lineage(self, bus: str) -> list[str]:
        """The bus, and each that it passes on its way to the output."""
        buses = []
        while bus in self._project.buses:
            buses.append(bus)
            bus = self._project.buses[bus].to
        return buses

    def send_bus(self, bus: str, reverb: str) -> int:
        """The number by which sounds on that bus reach that reverb."""
        return self._numbers.buses[f"{bus}/{reverb}"]

    def tails(self, bus: str, reverb: str | None = None) -> dict[str, float]:
        """Each bus that a sound reaches, with how many seconds after its end it may still be heard there."""
        project = self._project
        tails: dict[str, float] = {}

        def through(name: str, seconds: float) -> None:
            reach(project.return_bus(name), seconds + project.reverbs[name].seconds)

        def reach(name: str, seconds: float) -> None:
            if name in project.buses:
                seconds += sum(effect.tail_seconds for effect in project.buses[name].effects.values())
                if seconds > tails.get(name, -1):
                    tails[name] = seconds
                    reach(project.buses[name].to, seconds)
                    for each in project.buses[name].sends:
                        through(each, seconds)

        reach(bus, 0)
        if reverb in project.reverbs:
            through(str(reverb), 0)
        return tails

    def _connect(self, source: Node, target: Node, gain: str = "", pan: str = "") -> None:
        numbers = self._numbers.controls
        self._edges.append(Edge(source, target, numbers[gain] if gain else -1, numbers[pan] if pan else -1))

    def _product(self, name: str, factors: Iterable[str]) -> str:
        self.formulas[name] = tuple(NamedTerm("times", factor) for factor in factors)
        return name

    def _setting(self, name: str, value: float) -> str:
        self.rest[name] = value
        return name

    def _faders_before(self, bus: str, reverb: str) -> list[str]:
        """Those of a bus and above it that a reverb's return does not pass, and so must scale the send to it."""
        shared = self.lineage(self._project.return_bus(reverb))
        return [f"fader/{name}" for name in self.lineage(bus) if name not in shared]

    def _add_bus(self, name: str) -> None:
        bus, last = self._project.buses[name], self._inputs[name]
        if bus.effects:
            slots = tuple(self._slot(f"{name}.{key}", effect) for key, effect in bus.effects.items())
            last = Node(f"effects/{name}", _BusChain(slots))
            self._connect(self._inputs[name], last)
        fader = self._product(f"fader/{name}", [self._setting(f"{name}.gain", bus.gain), f"volume/{name}"])
        self._connect(last, self._outputs[name], fader, self._setting(f"{name}.pan", bus.pan))
        self._connect(self._outputs[name], self._inputs[bus.to])
        own_sends = self._setting(f"{name}.send", bus.send)
        for reverb, node in self._reverbs.items():
            gain = self._product(f"send/{name}/{reverb}", [own_sends, *self._faders_before(name, reverb)])
            self._connect(self._send_node(name, reverb), node, gain)
        for reverb, level in bus.sends.items():
            factors = [self._setting(f"{name}.sends.{reverb}", level), *self._faders_before(bus.to, reverb)]
            self._connect(
                self._outputs[name], self._reverbs[reverb], self._product(f"sends/{name}/{reverb}", factors)
            )

    def _send_node(self, bus: str, reverb: str) -> Node:
        return Node(f"send/{bus}/{reverb}", bus=self.send_bus(bus, reverb))

    def _slot(self, prefix: str, effect: Effect) -> _Slot:
        keys = list(settings := effect.settings())
        for key, value in settings.items():
            self._setting(f"{prefix}.{key}", value)
        if isinstance(effect, Pump):
            keys.append("dip")
            self._add_pump(prefix, effect.part)
        fixed = tuple(
            value for each in fields(effect) if type(value := getattr(effect, each.name)) is not float
        )
        return _Slot(effect, fixed, tuple((key, self._numbers.controls[f"{prefix}.{key}"]) for key in keys))

    def _add_pump(self, prefix: str, part: str) -> None:
        unheard = tuple(
            NamedTerm("blend", fader, -1 / _QUIETEST_PUMPING, 1, 1) for fader in part_faders(part)
        )
        self.formulas[f"{prefix}.dip"] = unheard
        self.pumps.setdefault(part, []).append(prefix)

    def _add_bed(self, name: str) -> None:
        bed, gain, gate = self._project.beds[name], f"bed/{name}", f"gate/{name}"
        needed = [NamedTerm("blend", f"param/{param}", target=1) for param in needed_params(bed)]
        self.rest |= {gain: 0.0, gate: 0.0 if needed else 1.0, f"bed-send/{name}": bed.send}
        self.formulas[gate] = (*needed, NamedTerm("times", gain))
        self._product(f"bed-send/{name}", [gain])
        recipe = BedChain.of(bed, self._numbers.controls)
        node = Node(f"bed/{name}", recipe, gate=self._numbers.controls[gate])
        self._connect(node, self._inputs[bed.bus], gain)
        self._connect(node, self._send_node(bed.bus, bed.reverb), f"bed-send/{name}")


def part_faders(part: str) -> list[str]:
    """The controls that scale each note of a part."""
    return [f"parts.{part}.gain", f"volume/{part}"]
