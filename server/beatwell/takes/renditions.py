"""The different ways in which a sound can play, each as a sound that draws nothing, for baking."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import product
from math import prod
from typing import Any, NamedTuple

from beatwell.errors import Refusal, quoted
from beatwell.project.containers import Child
from beatwell.project.model import Project
from beatwell.project.patches import Patch, tree_of
from beatwell.project.playback import Vary

MAX_RENDITIONS = 1024
"""Of one container."""


class Rendition(NamedTuple):
    stem: str
    """The name of its file, such as `step/surface=grass/2`."""
    name: str
    labels: Mapping[str, str]
    """For the parameter of each switch."""
    variation: int


def renditions(project: Project, name: str) -> Iterator[Rendition]:
    """One for each set of its switches' labels and each variation. A set that plays nothing has none."""
    params = list(dict.fromkeys(each.switch for each in tree_of(project.sounds, name) if each.switch))
    found = 0
    too_many = (
        f"{quoted(name)} would be more than the limit of {MAX_RENDITIONS:,} files; bake its children by name"
    )
    if prod(len(project.params[param].labels) for param in params) > MAX_RENDITIONS:
        raise Refusal(too_many)
    for chosen in product(*(project.params[param].labels for param in params)):
        labels = dict(zip(params, chosen, strict=True))
        count = _Chooser(project, labels).count(name)
        if (found := found + count) > MAX_RENDITIONS and project.sounds[name].kind:
            raise Refusal(too_many)
        stem = "/".join([name, *(f"{param}={label}" for param, label in labels.items())])
        yield from (
            Rendition(f"{stem}/{n + 1}" if count > 1 else stem, name, labels, n) for n in range(count)
        )


def sounds_of(project: Project, rendition: Rendition) -> dict[str, Patch]:
    """The project's sounds, with that one in place of the sound of its name."""
    chooser = _Chooser(project, rendition.labels)
    chosen = chooser.fixed(rendition.name, rendition.variation)
    return {**project.sounds, **chooser.made, rendition.name: chooser.made[chosen]}


class _Chooser:
    """Variation n takes the nth file of each sound, and a `random` has those of each child in turn."""

    def __init__(self, project: Project, labels: Mapping[str, str]) -> None:
        self._sounds, self._labels = project.sounds, labels
        self.made: dict[str, Patch] = {}
        self.count = cache(self._count)

    def _children(self, patch: Patch) -> list[Child]:
        if not patch.switch:
            return list(patch.children)
        return list(filter(None, [patch.cases.get(self._labels[patch.switch], patch.otherwise)]))

    def _count(self, name: str) -> int:
        if not (patch := self._sounds[name]).kind:
            return patch.variations
        counts = [self.count(child.sound) for child in self._children(patch)]
        if patch.loop or patch.scatter:
            return int(any(counts))
        return sum(counts) if patch.random else max(counts, default=0)

    def fixed(self, name: str, variation: int) -> str:
        """Makes that variation, and gives its name. What repeats goes on drawing, from the seed."""
        variation %= self.count(name) or 1
        if (new_name := f"{name}#{variation}") in self.made:
            return new_name
        patch, changes = self._sounds[name], dict[str, Any](vary=Vary())
        if patch.layers:
            changes["layers"] = tuple(
                replace(layer, file=(layer.file[variation % len(layer.file)],)) if layer.file else layer
                for layer in patch.layers
            )
        elif not (patch.loop or patch.scatter or not self.count(name)):
            children = self._children(patch)
            while patch.random and variation >= self.count(children[0].sound):
                variation -= self.count(children.pop(0).sound)
            fixed = tuple(
                replace(child, sound=self.fixed(child.sound, variation))
                for child in (children[:1] if patch.random else children)
            )
            changes |= {"cases": {}, "otherwise": fixed[0]} if patch.switch else {patch.kind: fixed}
        self.made[new_name] = replace(patch, **changes).altered(given=patch.given)
        return new_name
