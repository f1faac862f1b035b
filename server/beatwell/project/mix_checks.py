"""Checks of the mix as a whole: its names, its limits, and that no sound depends on itself."""

from collections.abc import Iterator, Mapping
from functools import partial
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from beatwell.errors import escaped
from beatwell.project.buses import MASTER, MAX_GAUGES, OUTPUT
from beatwell.project.keys import KeyPath, Mistake
from beatwell.project.model import Project
from beatwell.project.settings import PARTS, SENDS
from beatwell.project.snapshots import MAX_SNAPSHOT_VALUES

_JOINS, _IS_KEY = "joins", "is the key of"


def mix_mistakes(project: Project) -> Iterator[Mistake]:
    yield from _reserved_names(project)
    yield from _circle_of_buses(project)
    yield from _snapshot_mistakes(project)
    yield from _setting_mistakes(project, ("mix", "settings"), project.mix.settings)
    meters = [
        ("buses", name, "effects", key)
        for name, bus in project.buses.items()
        for key, effect in bus.effects.items()
        if effect.has_gauge
    ]
    if len(meters) > MAX_GAUGES:
        yield Mistake(meters[MAX_GAUGES], f"more than the limit of {MAX_GAUGES} ducks and compressors")


def circle_in(leads_to: Mapping[str, Mapping[str, object]]) -> list[str]:
    """Names that each lead to the next, with the first again at the end. Empty if there is no circle."""
    try:
        TopologicalSorter(leads_to).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []


def _reserved_names(project: Project) -> Iterator[Mistake]:
    for name, bus in project.buses.items():
        if name in (OUTPUT, PARTS):
            yield Mistake(("buses", name), f"`{name}` has another meaning, so a bus needs another name")
        if SENDS in bus.effects:
            text = f"`{SENDS}` is a key of the bus, beside `effects`; an effect needs another name"
            yield Mistake(("buses", name, "effects", SENDS), text)


def _circle_of_buses(project: Project) -> Iterator[Mistake]:
    """A bus feeds the one that it joins, the returns of its sends, and each whose effects listen to it."""
    feeds: dict[str, dict[str, tuple[KeyPath, str]]] = {name: {} for name in project.buses}
    for name, bus in project.buses.items():
        for key, effect in bus.effects.items():
            for path, kind, other in effect.uses(("buses", name, "effects", key)):
                if kind == "buses" and other in feeds:
                    feeds[other].setdefault(name, (path, _IS_KEY))
        for target in filter(project.send_targets.__contains__, bus.sends):
            how = f"sends through {escaped(target)} to" if target in project.reverbs else "sends to"
            feeds[name][project.return_bus(target)] = (("buses", name, "sends", target), how)
        feeds[name][bus.to] = (("buses", name, "to"), _JOINS)
    if circle := circle_in(feeds):
        steps = [(name, *feeds[name][other], other) for name, other in pairwise(circle)]
        # Blames the likeliest mistake: a duck's key, else a send, else the `to` that was written last.
        order = list(project.buses)
        _, path, how, _ = max(
            steps, key=lambda s: (s[2] == _IS_KEY, s[2] != _JOINS, s[3] != MASTER, order.index(s[0]))
        )
        problem = "this effect would depend on itself" if how == _IS_KEY else "a circle of buses"
        told = ", ".join(f"{escaped(name)} {how} {escaped(other)}" for name, _, how, other in steps)
        yield Mistake(path, f"{problem}: {told}")


def _snapshot_mistakes(project: Project) -> Iterator[Mistake]:
    count = 0
    for name, snapshot in project.snapshots.items():
        if (count := count + len(snapshot.set)) > MAX_SNAPSHOT_VALUES:
            text = f"more than the limit of {MAX_SNAPSHOT_VALUES:,} values in all snapshots"
            yield Mistake(("snapshots", name, "set"), text)
            return
        yield from _setting_mistakes(project, ("snapshots", name, "set"), snapshot.set)


def _setting_mistakes(project: Project, path: KeyPath, values: Mapping[str, float]) -> Iterator[Mistake]:
    for written, value in values.items():
        if (found := project.spelled("settings", written)) is None:
            yield Mistake((*path, written), partial(project.unknown, "settings", written))
        elif value != (setting := project.settings[found]).clamped(value):
            yield Mistake((*path, written), f"expected {setting.low:g} to {setting.high:g}, got {value:g}")
