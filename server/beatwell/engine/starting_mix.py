"""Moves the mixer's controls to the project's `mix` section."""

from beatwell.engine.faders import Faders
from beatwell.engine.mixer import Mixer
from beatwell.project.model import Project
from beatwell.project.starting_mix import StartingMix


def take_up_mix(mixer: Mixer, faders: Faders, project: Project, before: Project | None = None) -> None:
    """After an edit of the project `before`, only what it changed moves."""
    new, old = project.mix, before.mix if before else StartingMix()
    for name in _changed(old.volumes, new.volumes):
        if name in project.volumes:
            faders.set_volume(name, new.volumes.get(name, 1.0))
    for name in _changed(old.snapshots, new.snapshots):
        if snapshot := project.snapshots.get(name):
            amount = new.snapshots.get(name, 1.0 if snapshot.follows else 0.0)
            mixer.snapshot(name, amount, None if before else 0.0)
    for written in old.settings | new.settings:
        if (setting := project.spelled("settings", written)) is None:
            continue
        is_redefined = before and before.settings.get(setting) != project.settings[setting]
        if written not in new.settings:
            mixer.unset(setting)
        elif is_redefined or new.settings[written] != old.settings.get(written):
            mixer.set(setting, new.settings[written])
    for switch, was_on, is_on in ((mixer.mute, old.muted, new.muted), (mixer.solo, old.soloed, new.soloed)):
        for name in sorted({*was_on} ^ {*is_on}):
            if name in project.volumes:
                switch(name, name in is_on)


def _changed(old: dict[str, float], new: dict[str, float]) -> list[str]:
    return [name for name in old | new if old.get(name) != new.get(name)]
