"""Sounds that need no YAML. Each file under `samples/` is a sound, and so is each folder that holds files.

`samples/steps/grass/1.wav` is the sound `steps/grass/1`, and a variation of `steps/grass`.
"""

from collections.abc import Callable, Iterable
from typing import Any

from beatwell.errors import escaped_path, quoted
from beatwell.project.containers import KINDS
from beatwell.project.files import Finder, ProjectFile
from beatwell.project.keys import canonical
from beatwell.project.patches import Patch

SAMPLES = "samples"

_LONGEST_NAME = 128
_KEPT_OF_A_BUILT_IN = ("id", "bus", "note")
"""When a file or a container takes the place of a built-in sound. Its other keys suit only its synthesis."""


class SampleFolder:
    """Call `complete` before a project is validated, and `add_the_rest` after."""

    def __init__(self, finder: Finder, folders: Iterable[str]) -> None:
        self.names: set[str] = set()
        """The sounds that it has given files to."""
        self.problems: list[str] = []
        self.name_of_file = {path: name for top in folders for path, name in finder.audio_under(top).items()}
        self._finder = finder
        self._sources: dict[str, dict[str, list[str]]] = {}
        """For each sound's name: each folder or top-level file that has that name, with its files."""
        in_folders: dict[str, str] = {}
        for path, name in self.name_of_file.items():
            folder, is_in_folder, _ = name.rpartition("/")
            source = path.rpartition("/")[0] if is_in_folder else path
            self._sources.setdefault(folder if is_in_folder else name, {}).setdefault(source, []).append(path)
            if is_in_folder:
                in_folders.setdefault(name, path)
        self.folders = {name.rpartition("/")[0] for name in in_folders}
        """The sounds that are a folder's files."""
        self.variations = {
            name: path for name, path in in_folders.items() if name not in self._sources and _is_name(name)
        }
        """The sounds that are one file of a folder, and have no YAML of their own, each with its path."""

    def __contains__(self, name: object) -> bool:
        return name in self._sources or name in self.variations

    def unclaimed(self) -> list[str]:
        """The names that have no YAML of their own."""
        return [*self._sources, *self.variations]

    def complete(self, sounds: dict[str, Any], own_sounds: dict[str, Any]) -> None:
        """Gives files to the project's own entries that have no source. Both are plain YAML values."""
        for key, own in own_sounds.items():
            if not (isinstance(own, dict) and key in sounds):
                continue
            if path := self.variations.pop(name := canonical(key), None):
                self._sources[name] = {path: [path]}
            if own.keys() & {"file", "layers", *KINDS}:
                self._sources.pop(name, None)
                self.folders.discard(name)
            elif name in self._sources and (files := self._take(name)):
                own = own | {"file": files}
            if own.keys() & {"file", *KINDS}:
                sounds[key] = {
                    each: sounds[key][each] for each in sounds[key].keys() & _KEPT_OF_A_BUILT_IN
                } | own

    def add_the_rest(self, sounds: dict[str, Patch], defaults: Callable[[str], Patch]) -> None:
        """A file that the YAML has given a use takes no built-in sound's place, and may have any name."""
        used = set(self._finder.files)
        for name, sources in list(self._sources.items()):
            built_in = sounds.get(name)
            is_disputed = built_in or len(sources) > 1 or not _is_name(name)
            if is_disputed and any(file in used for files in sources.values() for file in files):
                continue
            if files := self._take(name):
                sounds[name] = patch = defaults(name).with_files(files)
                if built_in:
                    kept = built_in.given.intersection(_KEPT_OF_A_BUILT_IN)
                    values = {key: getattr(built_in, key) for key in kept}
                    sounds[name] = patch.altered(**values, given=patch.given | kept)
        for name, path in self.variations.items():
            sounds[name] = defaults(name).with_files((self._finder.file(path),))
        self.names.update(self.variations)

    def _take(self, name: str) -> tuple[ProjectFile, ...]:
        (first, files), *others = sorted(self._sources.pop(name).items(), key=lambda each: each[0].lower())
        if not _is_name(name):
            self.problems.append(
                f"{escaped_path(first)}: rename it, as a sound's name is printable UTF-8 text of up to "
                f"{_LONGEST_NAME} characters, and not a number"
            )
            return ()
        self.problems += [
            f"{escaped_path(other)}: not played, as {escaped_path(first)} is the sound {quoted(name)}"
            for other, _ in others
        ]
        self.names.add(name)
        return tuple(map(self._finder.file, files))


def _is_name(name: str) -> bool:
    return name.isprintable() and 0 < len(name) <= _LONGEST_NAME and not name.isdecimal()
