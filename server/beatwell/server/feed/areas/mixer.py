"""The mix: how it is routed, and where its faders and settings are bound."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from beatwell.engine.faders import Faders
from beatwell.mix.routing import HEADPHONES
from beatwell.mix.snapshots import amount_control
from beatwell.project.buses import MUFFLE
from beatwell.project.keys import Entry
from beatwell.project.settings import part_gain
from beatwell.server.feed.merge_patch import State
from beatwell.server.feed.parts import each_edit, part
from beatwell.server.server import Server

_FADE_READING_SECONDS = 0.25


def _each_move(server: Server) -> object:
    """At once after a command, and some times a second for the fades that are under way."""
    conductor = server.conductor
    frames = conductor.clock.frames(_FADE_READING_SECONDS) if server.output.is_live else 1
    period = conductor.clock.frame // frames
    return conductor.faders.changes, period, each_edit(server)


@part("faders", stamp=_each_move)
def faders(server: Server) -> State:
    project, faders = server.project, server.conductor.faders
    return {
        "volumes": {name: faders.target(f"volume/{name}") for name in project.volumes},
        "beds": {name: server.conductor.beds.gain(name) for name in project.beds},
        "fading": {
            "volumes": _fading(faders, "volume", project.volumes),
            "beds": _fading(faders, "bed", project.beds),
        },
        "params": {
            name: {
                "target": param.value(faders.target(f"param/{name}")),
                "value": round(param.value(faders.value(f"param/{name}")), 3),
            }
            for name, param in project.params.items()
        },
    }


def _fading(faders: Faders, kind: str, names: Iterable[str]) -> dict[str, float]:
    """Where each one stands that has yet to reach its target."""
    return {
        name: round(value, 3)
        for name in names
        if (value := faders.value(f"{kind}/{name}")) != faders.target(f"{kind}/{name}")
    }


@part("routing", stamp=each_edit)
def routing(server: Server) -> State:
    """`settings` are by bus or part. `keys` hold the defaults too, as a built-in bus has others."""
    project = server.project
    settings: dict[str, list[State]] = {}
    for name, setting in project.settings.items():
        row = {"name": name, "range": [setting.low, setting.high], "rest": setting.value}
        settings.setdefault(setting.owner, []).append(row)
    return {
        "buses": [
            {
                "name": name,
                "to": bus.to,
                "keys": _keys(bus),
                "effects": [{"name": key, "keys": _keys(effect)} for key, effect in bus.effects.items()],
            }
            for name, bus in project.buses.items()
        ],
        "settings": settings,
        "snapshots": [
            {"name": name, "follows": snapshot.follows and snapshot.follows.param}
            for name, snapshot in project.snapshots.items()
        ],
    }


def _keys(entry: Any) -> State:
    return {
        field.name: _keys(value) if isinstance(value, Entry) else value
        for field in fields(entry)
        if (value := getattr(entry, field.name)) not in (None, {}) and field.name != "effects"
    }


@part("mix", stamp=_each_move)
def mix(server: Server) -> State:
    """`settings` are those that differ from the YAML, and `heard` where a snapshot or a fade has them now.

    `driven` are those that /muffle, a terrain or the playing track sets, which are no change to the mix.
    A snapshot's `asked` is its amount from /snapshot, which for one that follows a parameter is a scale.
    """
    project, conductor = server.project, server.conductor
    faders, mixer, transport = conductor.faders, conductor.mixer, conductor.transport
    target_of, formulas = faders.target, faders.routing.formulas
    settings = {
        name: target
        for name, setting in project.settings.items()
        if (target := target_of(name)) != setting.value
        or (name in mixer.moved and name == part_gain(setting.owner))
    }
    heard = {
        name: float(f"{value:.4g}")
        for name in settings.keys() | (formulas.keys() & project.settings.keys())
        if (value := faders.heard(name)) != target_of(name)
    }
    return {
        "settings": settings,
        "heard": heard,
        "driven": [
            MUFFLE,
            *(move.control for move in transport.score.cue_at(0).ramps),
            *(name for name in map(part_gain, project.parts) if name in settings and name not in mixer.moved),
        ],
        "snapshots": {
            name: {
                "target": round(
                    (faders.heard if snapshot.follows else faders.target)(amount_control(name)), 5
                ),
                "asked": round(faders.target(amount_control(name)), 5),
                "amount": round(faders.heard(amount_control(name)), 2),
            }
            for name, snapshot in project.snapshots.items()
        },
        "headphones": bool(target_of(HEADPHONES)),
        "muted": sorted(mixer.muted),
        "soloed": sorted(mixer.soloed),
        "paused": sorted(mixer.paused),
    }
