"""`localized/LANGUAGE/` mirrors `samples/`, and its files stand in while that language is in use."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from beatwell.project.files import MAX_NAMED_FILES, Finder, ProjectFile
from beatwell.project.keys import canonical
from beatwell.project.patches import Patch

LOCALIZED = "localized"


class Language(NamedTuple):
    folder: str
    stand_ins: Mapping[str, ProjectFile]
    """By the path of the file in `samples/` that each replaces."""


class LocalizedSounds(Mapping[str, Patch]):
    """A project's sounds with a language's files. Each is made on first use, so a switch is quick."""

    def __init__(self, sounds: Mapping[str, Patch], language: Language) -> None:
        self._sounds, self._stand_ins = sounds, language.stand_ins
        self._made: dict[str, Patch] = {}

    def __getitem__(self, name: str) -> Patch:
        if name not in self._made:
            patch, stand_ins = self._sounds[name], self._stand_ins
            layers = tuple(
                layer.altered(file=tuple(stand_ins.get(file.name, file) for file in layer.file))
                if layer.file
                else layer
                for layer in patch.layers
            )
            self._made[name] = patch.altered(layers=layers) if patch.recorded else patch
        return self._made[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._sounds)

    def __len__(self) -> int:
        return len(self._sounds)


def read_languages(finder: Finder, samples: Mapping[str, str]) -> dict[str, Language]:
    """`samples` has the name of each file in `samples/`, by its path. Suffixes need not agree."""
    languages: dict[str, Language] = {}
    for folder in _language_folders(finder):
        paths = {name: path for path, name in reversed(finder.audio_under(folder).items())}
        if len(paths) > MAX_NAMED_FILES:
            raise ValueError(f"{folder} has more than the limit of {MAX_NAMED_FILES:,} sound files")
        mirrored = {original: paths[name] for original, name in samples.items() if name in paths}
        stand_ins = dict(zip(mirrored, finder.stand_ins(mirrored.values()), strict=True))
        languages.setdefault(canonical(folder.partition("/")[2]), Language(folder, stand_ins))
    return languages


def _language_folders(finder: Finder) -> Iterator[str]:
    for top in finder.folders_named(LOCALIZED):
        yield from (path for name, path, is_folder in finder.listing(top) if is_folder and name[0] != ".")
