"""`localized/LANGUAGE/` mirrors `samples/`, and its files stand in while that language is in use."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from beatwell.project.files import MAX_NAMED_FILES, Finder, ProjectFile, stamp_of
from beatwell.project.keys import canonical
from beatwell.project.patches import Patch

LOCALIZED = "localized"


class Language(NamedTuple):
    folder: str
    stand_ins: Mapping[str, str]
    """The name of each of its files, by that of the file in `samples/` that it replaces."""
    prefix: str

    def file(self, name: str) -> ProjectFile:
        """One of its files as it is now. Loading looks at none, so an unused language costs little."""
        return ProjectFile(name, self.prefix + name, stamp_of(self.prefix + name))

    def translated(self, patch: Patch) -> Patch:
        """The sound with this language's files, where it has any."""
        layers = tuple(layer.altered(file=tuple(map(self._instead_of, layer.file))) for layer in patch.layers)
        return patch.altered(layers=layers) if patch.recorded else patch

    def _instead_of(self, file: ProjectFile) -> ProjectFile:
        return self.file(self.stand_ins[file.name]) if file.name in self.stand_ins else file


class LocalizedSounds(Mapping[str, Patch]):
    """A project's sounds with a language's files. Each is made on first use, so a switch is quick."""

    def __init__(self, sounds: Mapping[str, Patch], language: Language) -> None:
        self._sounds, self._language = sounds, language
        self._made: dict[str, Patch] = {}

    def __getitem__(self, name: str) -> Patch:
        if name not in self._made:
            self._made[name] = self._language.translated(self._sounds[name])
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
        stand_ins = {original: paths[name] for original, name in samples.items() if name in paths}
        finder.unstamped += stand_ins.values()
        languages.setdefault(canonical(folder.partition("/")[2]), Language(folder, stand_ins, finder.prefix))
    return languages


def _language_folders(finder: Finder) -> Iterator[str]:
    for top in finder.folders_named(LOCALIZED):
        yield from (path for name, path, is_folder in finder.listing(top) if is_folder and name[0] != ".")
