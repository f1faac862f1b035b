"""Puts a project's `sounds` together from its YAML, its patterns and its `samples/`."""

from collections.abc import Iterable
from typing import Any

from beatwell.project.keys import Mistake, canonical
from beatwell.project.model import Project
from beatwell.project.patches import Patch
from beatwell.project.patterns import Patterns
from beatwell.project.samples import SampleFolder


class SoundReader:
    """Call `prepare` before the plain YAML values are validated, and `finish` on the project after."""

    def __init__(self, sounds: Any, samples: SampleFolder) -> None:
        self._sounds: dict[str, Any] = sounds if isinstance(sounds, dict) else {}
        self._samples = samples
        self.patterns = Patterns(self._sounds, samples)
        self._matches: dict[str, tuple[str, ...]] = {}
        self._examples: dict[tuple[str, ...], str] = {}
        """For each pattern, and each set of them that a sample matches: the entry that validates it."""
        self.written: dict[str, Patch] = {}
        """The sounds and patterns that have YAML, whose names have to be checked."""

    def prepare(self, own_sounds: Any) -> None:
        sounds, patterns = self._sounds, self.patterns
        self._samples.complete(sounds, own_sounds if isinstance(own_sounds, dict) else {})
        unclaimed = self._samples.unclaimed()
        self._matches = patterns.matches({*map(canonical, sounds), *unclaimed}, self._samples.folders)
        for key, sound in sounds.items():
            if matched := self._matches.get(canonical(key)):
                sounds[key] = patterns.beneath(sound, matched)
        sets = dict.fromkeys([*zip(patterns.values), *filter(None, map(self._matches.get, unclaimed))])
        self._examples = {each: canonical("+".join(each)) for each in sets}
        sounds.update({name: patterns.example(each) for each, name in self._examples.items()})

    def finish(self, project: Project) -> None:
        for key, values in self._sounds.items():
            vars(project.sounds[canonical(key)])["given"] = frozenset(values)
        examples = {each: project.sounds.pop(name) for each, name in self._examples.items()}
        self.written = project.sounds | {pattern: examples[pattern,] for pattern in self.patterns.values}
        defaults = {each: patch.as_defaults() for each, patch in examples.items()}
        defaults[()] = Patch.plain(project.server.reverb)
        self._samples.add_the_rest(project.sounds, lambda name: defaults[self._matches.get(name, ())])

    def unmatched(self) -> tuple[str, ...]:
        """The patterns that match no sound."""
        matched = {pattern for patterns in set(self._matches.values()) for pattern in patterns}
        return tuple(pattern for pattern in self.patterns.values if pattern not in matched)

    def without_repeats(self, mistakes: Iterable[Mistake]) -> list[Mistake]:
        """A mistake in a pattern is also one in each sound that it matches, but is told only once."""
        named = {each: canonical(str(each.path[1:2] and each.path[1])) for each in mistakes}
        bad = {(name, each.path[2:]) for each, name in named.items() if name in self.patterns.values}
        matches = self._matches | {name: each for each, name in self._examples.items() if len(each) > 1}
        return [
            each
            for each, name in named.items()
            if each.path[:1] != ("sounds",)
            or bad.isdisjoint((one, each.path[2:]) for one in matches.get(name, ()))
        ]
