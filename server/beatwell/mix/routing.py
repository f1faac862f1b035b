"""A project's buses, beds and reverbs as one graph, with the controls that move it.

Controls have names. A setting's is the setting's own, such as `world.gain`. The others are:

| Name | Is |
|---|---|
| `volume/NAME` | The player's volume of a bus or part |
| `fader/BUS` | All that scales a bus: its `gain`, the player's volume and `mute/BUS` |
| `open/BUS`, `open/BUS/PART` | 0 while a bus's own sounds, or a part on it, are silenced, as by a solo |
| `joins/BUS` | 0 while a solo cuts a bus off from the next |
| `snapshot/NAME` | A snapshot's amount |
| `send/BUS/REVERB`, `sends/BUS/TARGET` | The gain of its sounds' own sends, and of the bus's send |
| `return/REVERB` | A reverb's return gain |
| `bed/NAME`, `bed-send/NAME`, `gate/NAME` | A bed's gain and send, and whether it can be heard |
| `param/NAME` | How far up its range a parameter is, from 0 to 1 |
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields, replace
from functools import cache
from typing import Any

from beatwell.mix.beds import BedChain, needed_params
from beatwell.mix.bus_chain import BEAT_SECONDS, DRY, WET, BusChain, Slot
from beatwell.mix.controls import NamedTerm
from beatwell.mix.effects import Pump
from beatwell.mix.numbering import Numbering
from beatwell.mix.responses import Response
from beatwell.mix.snapshots import amount_control, snapshot_formulas
from beatwell.project.buses import ENGAGED, OUTPUT, Effect
from beatwell.project.model import Project
from beatwell.project.settings import part_gain
from beatwell.renderer.core import lib
from beatwell.renderer.graph import Edge, Graph, Node, Slew, Term

STEMS = ("music", "effects", "ambience", "reverb")
"""The buses that add up to the built-in mix."""

HEADPHONES = "headphones"
"""The control that is 1 while placed sounds are binaural."""

_FIRST_BEAT_SECONDS = 0.5
_QUIETEST_PUMPING = 0.1
"""Below this gain of its part, a pump's dip gets shallower, down to none."""


class Numbers:
    """The core's numbers for the names of controls, buses and meters. They last as long as the server."""

    def __init__(self) -> None:
        self.controls = Numbering("controls", lib.BW_CONTROLS)
        self.buses = Numbering("routes", lib.BW_BUSES)
        self.meters = Numbering("bus names", lib.BW_METERS)

    def recycle(self) -> dict[str, int]:
        """Frees the numbers of names that edits removed long ago. Returns the controls among them."""
        self.buses.recycle()
        self.meters.recycle()
        return self.controls.recycle()


class Routing:
    """A project's graph and formulas. Each bus in `taps` is also output, on a pair after `channels`."""

    def __init__(
        self, project: Project, numbers: Numbers, channels: int = 2, taps: Sequence[str] = ()
    ) -> None:
        self.rest = {name: setting.value for name, setting in project.settings.items()}
        """Where controls stand until they are moved. Those not here stand at 1."""
        self.rest |= {amount_control(name): float(bool(s.follows)) for name, s in project.snapshots.items()}
        self.rest |= {BEAT_SECONDS: _FIRST_BEAT_SECONDS, HEADPHONES: 0.0}
        self.formulas = snapshot_formulas(project)
        self.gates: dict[tuple[str, str | None], str] = {}
        """The `open` controls that its formulas use, by bus and part."""
        self.pumps: dict[str, list[str]] = {}
        """For each part, the pumps that follow it, as BUS.EFFECT."""
        self.project = project
        self._numbers = numbers
        self._channels = channels
        self._edges: list[Edge] = []
        self._slews: dict[str, Slew] = {
            name: "frequency" for name, s in project.settings.items() if s.in_octaves
        }
        self._inputs = {bus: Node(f"in/{bus}", bus=numbers.buses[bus]) for bus in project.buses}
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
        slews = {numbers.controls[name]: slew for name, slew in self._slews.items()}
        ceiling_db = project.server.ceiling_db
        ceiling = 0.0 if ceiling_db is None else 10 ** (ceiling_db / 20)
        self.graph = Graph(tuple(self._edges), formulas, slews, ceiling, numbers.controls[HEADPHONES])

    def send_bus(self, bus: str, reverb: str) -> int:
        """The number by which sounds on that bus reach that reverb."""
        return self._numbers.buses[f"{bus}/{reverb}"]

    def tails(self, bus: str, reverb: str, value_of: Callable[[str], float]) -> dict[str, float]:
        """Each bus that a sound reaches, with how many seconds after its end it may still be heard there.

        `value_of` gives the value of a setting.
        """
        project = self.project
        tails: dict[str, float] = {}

        @cache
        def effect_seconds(name: str) -> float:
            seconds = 0.0
            for key, effect in project.buses[name].effects.items():
                values: dict[str, Any] = {
                    each: value_of(f"{name}.{key}.{each}") for each in effect.settings()
                }
                seconds += replace(effect, **values).tail_seconds
            return seconds

        def through(target: str, seconds: float) -> None:
            room = project.reverbs.get(target)
            reach(project.return_bus(target), seconds + (room.seconds if room else 0))

        def reach(name: str, seconds: float) -> None:
            if name in project.buses:
                seconds += effect_seconds(name)
                if seconds > tails.get(name, -1):
                    tails[name] = seconds
                    reach(project.buses[name].to, seconds)
                    for each in project.buses[name].sends:
                        through(each, seconds)

        reach(bus, 0)
        if reverb in project.reverbs:
            through(reverb, 0)
        return tails

    def _connect(self, source: Node, target: Node, gain: str = "", pan: str = "") -> None:
        numbers = self._numbers.controls
        self._edges.append(Edge(source, target, numbers[gain] if gain else -1, numbers[pan] if pan else -1))

    def _product(self, name: str, factors: Iterable[str]) -> str:
        self.formulas[name] = tuple(NamedTerm("times", factor) for factor in factors)
        return name

    def _faders_before(self, bus: str, target: str) -> list[str]:
        """The faders of a bus and its parents that a send's return skips, and so that scale the send."""
        shared = self.project.lineage(self.project.return_bus(target))
        return [f"fader/{name}" for name in self.project.lineage(bus) if name not in shared]

    def _add_bus(self, name: str) -> None:
        bus, own_sends = self.project.buses[name], f"{name}.send"
        fader = self._product(f"fader/{name}", [f"{name}.gain", f"volume/{name}", f"mute/{name}"])
        if bus.effects:
            self._add_effects(name, fader)
        else:
            self._connect(self._inputs[name], self._outputs[name], fader, f"{name}.pan")
        left, right = bus.channels or (1, 2)
        if bus.to != OUTPUT:
            self._connect(self._outputs[name], self._inputs[bus.to], f"joins/{name}")
        elif max(left, right) <= self._channels:
            volume = self._numbers.controls[f"volume/{name}"]
            pair = Node(f"{OUTPUT}/{name}", channels=(left - 1, right - 1), volume=volume)
            self._connect(self._outputs[name], pair, f"joins/{name}")
        for reverb, node in self._reverbs.items():
            gain = self._product(f"send/{name}/{reverb}", [own_sends, *self._faders_before(name, reverb)])
            self._connect(self._send_node(name, reverb), node, gain)
        for target in bus.sends:
            factors = [f"{name}.sends.{target}", *self._faders_before(bus.to, target)]
            node = self._reverbs.get(target) or self._inputs[target]
            self._connect(self._outputs[name], node, self._product(f"sends/{name}/{target}", factors))

    def _send_node(self, bus: str, reverb: str) -> Node:
        return Node(f"send/{bus}/{reverb}", bus=self.send_bus(bus, reverb))

    def _add_effects(self, bus: str, fader: str) -> None:
        """The sound goes round a lone effect that is bypassed, so that its chain sleeps."""
        effects, source, target = self.project.buses[bus].effects, self._inputs[bus], self._outputs[bus]
        is_alone, pan = len(effects) == 1, f"{bus}.pan"
        slots = tuple(self._slot(f"{bus}.{key}", effect, is_alone) for key, effect in effects.items())
        chain = Node(f"effects/{bus}", BusChain(slots))
        if is_alone and slots[0].effect.bypass:
            prefix = f"{bus}.{next(iter(effects))}"
            self._connect(source, chain, f"{prefix}.{WET}")
            self._connect(source, target, self._product(f"bypass/{prefix}", [f"{prefix}.{DRY}", fader]), pan)
        else:
            self._connect(source, chain)
        self._connect(chain, target, fader, pan)

    def _slot(self, prefix: str, effect: Effect, is_alone: bool) -> Slot:
        controls = {key: f"{prefix}.{key}" for key in effect.settings()} | {BEAT_SECONDS: BEAT_SECONDS}
        if isinstance(effect, Pump):
            controls["dip"] = self._add_pump(prefix, effect.part)
        if effect.bypass:
            key, start, end = effect.bypass
            dry, wet, scale = f"{prefix}.{DRY}", f"{prefix}.{WET}", 1 / (end - start)
            self.rest[engaged := f"{prefix}.{ENGAGED}"] = 0.0
            self.formulas[wet] = (
                NamedTerm("blend", controls[key], scale, -start * scale),
                NamedTerm("blend", engaged, target=1),
            )
            self._slews[wet] = "share"
            self.formulas[dry] = (NamedTerm("blend", wet),)
            controls |= {} if is_alone else {DRY: dry, WET: wet}
        values = (getattr(effect, each.name) for each in fields(effect))
        return Slot(
            effect,
            tuple(value for value in values if type(value) is not float),
            tuple((key, self._numbers.controls[control]) for key, control in controls.items()),
            tuple((name, self._outputs[name]) for _, kind, name in effect.uses(()) if kind == "buses"),
            self._numbers.meters[prefix] if effect.has_gauge else -1,
        )

    def _add_pump(self, prefix: str, part: str) -> str:
        faders = [*part_faders(part), self._gate(self.project.part_bus(None, part), part)]
        unheard = tuple(NamedTerm("blend", fader, -1 / _QUIETEST_PUMPING, 1, 1) for fader in faders)
        self.formulas[f"{prefix}.dip"] = unheard
        self.pumps.setdefault(part, []).append(prefix)
        return f"{prefix}.dip"

    def _gate(self, bus: str, part: str | None) -> str:
        self.gates[bus, part] = gate_control(bus, part)
        return self.gates[bus, part]

    def _add_bed(self, name: str) -> None:
        bed, gain, gate = self.project.beds[name], f"bed/{name}", f"gate/{name}"
        needed = [NamedTerm("blend", f"param/{param}", target=1) for param in needed_params(bed)]
        self.rest |= {gain: 0.0, gate: 0.0 if needed else 1.0, f"bed-send/{name}": bed.send}
        self.formulas[gate] = (*needed, NamedTerm("times", gain))
        self._product(gain, [self._gate(bed.bus, None)])
        self._product(f"bed-send/{name}", [gain])
        recipe = BedChain.of(bed, self._numbers.controls)
        node = Node(f"bed/{name}", recipe, gate=self._numbers.controls[gate])
        self._connect(node, self._inputs[bed.bus], gain)
        self._connect(node, self._send_node(bed.bus, bed.reverb), f"bed-send/{name}")


def part_faders(part: str) -> list[str]:
    """The controls that scale each note of a part."""
    return [part_gain(part), f"volume/{part}"]


def gate_control(bus: str, part: str | None) -> str:
    """The `open` control of a part on a bus or, with None, of the bus's sounds and beds."""
    return f"open/{bus}" if part is None else f"open/{bus}/{part}"
