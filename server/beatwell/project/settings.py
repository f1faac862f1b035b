"""Settings: the numbers of the mix that /set and snapshots move."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import NamedTuple

from beatwell.project.buses import MOST_SEND, Bus, Effect

PARTS, SENDS = "parts", "sends"
"""These words are parts of the names of settings, so no bus is `parts` and no effect is `sends`."""


class Setting(NamedTuple):
    value: float
    """Its value in the YAML."""
    low: float
    high: float
    owner: str
    """Its bus or part."""
    in_octaves: bool = False
    """Whether it fades evenly in octaves, and not linearly."""

    def clamped(self, value: float) -> float:
        return min(self.high, max(self.low, value))


def settings_of(buses: Mapping[str, Bus], part_gains: Mapping[str, float]) -> dict[str, Setting]:
    settings: dict[str, Setting] = {}
    for name, bus in buses.items():
        settings.update(_keys_of(bus, name, name))
        for target, level in bus.sends.items():
            settings[f"{name}.{SENDS}.{target}"] = Setting(level, 0, MOST_SEND, name)
        for effect_name, effect in bus.effects.items():
            settings.update(_keys_of(effect, f"{name}.{effect_name}", name))
    return settings | {part_gain(part): Setting(gain, 0, 4, part) for part, gain in part_gains.items()}


def part_gain(part: str) -> str:
    return f"{PARTS}.{part}.gain"


def _keys_of(entry: Bus | Effect, prefix: str, owner: str) -> Iterator[tuple[str, Setting]]:
    limits = {each.name: each.metadata for each in fields(entry)}
    for key, value in entry.settings().items():
        yield f"{prefix}.{key}", Setting(value, limits[key]["ge"], limits[key]["le"], owner, key == "hz")
