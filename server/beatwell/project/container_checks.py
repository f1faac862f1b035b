"""Checks of containers as trees: their labels, their circles, and how much they could start at once."""

import math
from collections.abc import Iterator, Mapping
from functools import partial
from graphlib import TopologicalSorter
from typing import NamedTuple

from beatwell.errors import escaped
from beatwell.project.keys import KeyPath, Mistake
from beatwell.project.mix_checks import circle_in
from beatwell.project.model import Project
from beatwell.project.patches import Patch

MAX_DEPTH = 16
MAX_VOICES = 512
"""The most sounds that one play of a container may have at once."""

_MEASURED_FILES = 16
"""How many of a sound's variations are opened to learn its length."""


class _Tree(NamedTuple):
    depth: int
    voices: int
    endless: str
    """The name of a loop or a scatter in it, if there is one."""


def container_mistakes(project: Project) -> Iterator[Mistake]:
    containers = {name: project.sounds[name] for name in project.containers}
    paths = {
        name: {child.sound: ("sounds", name, *path) for path, child in patch.children_by_path.items()}
        for name, patch in containers.items()
    }
    for name, patch in containers.items():
        if patch.switch in project.params:
            yield from _label_mistakes(project, name, patch)
    if circle := circle_in(paths):
        text = f"a circle of containers: {' plays '.join(map(escaped, circle))}"
        yield Mistake(paths[circle[0]][circle[1]], text)
    elif all(child in project.sounds for children in paths.values() for child in children):
        yield from _size_mistakes(project.sounds, paths)


def _label_mistakes(project: Project, name: str, patch: Patch) -> Iterator[Mistake]:
    param = project.params[patch.switch]
    if not param.labels:
        text = f"the parameter {escaped(patch.switch)} has no `labels` to choose a case by"
        yield Mistake(("sounds", name, "switch"), text)
        return
    for label in patch.cases:
        if label not in param.labels:
            yield Mistake(("sounds", name, "cases", label), partial(param.unknown_label, label))


def _size_mistakes(
    sounds: Mapping[str, Patch], paths: Mapping[str, Mapping[str, KeyPath]]
) -> Iterator[Mistake]:
    """Children are measured before their containers. One that is refused then counts as one sound."""
    trees: dict[str, _Tree] = {}
    lengths: dict[str, float] = {}
    for name in TopologicalSorter(paths).static_order():
        patch = sounds[name]
        trees[name] = _Tree(0, 1, name if patch.loop or patch.scatter else "")
        if not patch.kind:
            continue
        children = [trees[child.sound] for child in patch.children]
        depth, voices = 1 + max(tree.depth for tree in children), [tree.voices for tree in children]
        most = sum(voices) if patch.all else max(voices)
        endless = next((child.sound for child in patch.children if trees[child.sound].endless), "")
        if patch.scatter and endless:
            text = f"{escaped(trees[endless].endless)} never ends, so its plays would pile up in a scatter"
            yield Mistake(paths[name][endless], text)
            continue
        if depth > MAX_DEPTH:
            yield Mistake(("sounds", name), f"containers are nested deeper than the limit of {MAX_DEPTH}")
            continue
        if patch.scatter:
            most *= max(1, math.ceil(_seconds(sounds, name, lengths) / (sum(patch.gap_seconds) / 2)))
        if most > MAX_VOICES:
            cure = "; give it a longer gap" * bool(patch.scatter)
            text = f"it would play {most:,} sounds at once, and the limit is {MAX_VOICES}{cure}"
            yield Mistake(("sounds", name, "gap_seconds" if patch.scatter else patch.kind), text)
            continue
        trees[name] = _Tree(depth, most, trees[name].endless or (endless and trees[endless].endless))


def _seconds(sounds: Mapping[str, Patch], name: str, known: dict[str, float]) -> float:
    """The longest that one play lasts at its own pitch. For a scatter, that of its longest child."""
    if name not in known:
        patch = sounds[name]
        ends = [child.delay + _seconds(sounds, child.sound, known) for child in patch.children]
        for layer in patch.layers:
            files = layer.file[:_MEASURED_FILES]
            ends.append(layer.delay + (layer.seconds or max(file.seconds() for file in files)))
        known[name] = sum(ends) if patch.sequence else max(ends)
    return known[name]
