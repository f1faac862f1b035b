"""Sounds that need no YAML. Each file under `samples/` is a sound, and so is each folder that holds files.

`samples/steps/grass/1.wav` is the sound `steps/grass/1`, and a variation of `steps/grass`.
"""

import os
from collections.abc import Iterable
from typing import Any

from beatwell.errors import escaped_path, quoted
from beatwell.project.files import Finder, ProjectFile, is_audio
from beatwell.project.keys import canonical
from beatwell.project.model import MAX_SOUNDS, Project
from beatwell.project.patches import Patch

_LONGEST_NAME = 128
_KEPT_OF_A_BUILT_IN = ("id", "bus", "note")
"""When a file takes the place of a built-in sound. Its other keys were chosen for its synthesis."""


def sample_folders(finder: Finder) -> list[str]:
    return [name for key, name, is_folder in finder.listing("") if key == "samples" and is_folder]


class SampleFolder:
    """Call `complete` before a project is validated, and `add_the_rest` after."""

    def __init__(self, finder: Finder, folders: Iterable[str]) -> None:
        self.names: set[str] = set()
        """The sounds that it has given files to."""
        self.variations: set[str] = set()
        """Those that are one file of a folder, and have no YAML of their own."""
        self.problems: list[str] = []
        self._finder = finder
        self._sources: dict[str, dict[str, list[str]]] = {}
        """For each sound's name: each file or folder that has that name, with its files."""
        self._files_in_folders: dict[str, str] = {}
        """The path of each, by its sound's name."""
        for folder in folders:
            for key, path, is_folder in finder.listing(folder):
                if not is_folder:
                    self._add(_name_of(os.path.splitext(path)[0]), path, [path])
                elif not key.startswith("."):
                    self._add_folder(path)
        for name, path in self._files_in_folders.items():
            if name not in self._sources and _is_name(name):
                self._add(name, path, [path])
                self.variations.add(name)

    def complete(self, sounds: Any, own_sounds: Any) -> None:
        """Gives files to the project's own entries that have no source. Both are plain YAML values."""
        for key, own in own_sounds.items() if isinstance(own_sounds, dict) else ():
            if not isinstance(own, dict):
                continue
            self.variations.discard(canonical(key))
            if own.keys() & {"file", "layers"}:
                self._sources.pop(canonical(key), None)
            elif canonical(key) in self._sources and (files := self._take(canonical(key))):
                own = own | {"file": files}
            if "file" in own:
                sounds[key] = {
                    name: sounds[key][name] for name in sounds[key].keys() & _KEPT_OF_A_BUILT_IN
                } | own

    def add_the_rest(self, project: Project) -> None:
        """A file that the YAML has given a use takes no built-in sound's place, and may have any name."""
        used, variations = set(self._finder.files), 0
        for name, sources in list(self._sources.items()):
            is_used = any(file in used for files in sources.values() for file in files)
            built_in = project.sounds.get(name)
            if is_used and (built_in or len(sources) > 1 or not _is_name(name)):
                continue
            if files := self._take(name):
                kept = {key: getattr(built_in, key) for key in _KEPT_OF_A_BUILT_IN if built_in}
                project.sounds[name] = Patch(file=files, reverb=project.server.reverb, **kept)
            if len(project.sounds) - (variations := variations + (name in self.variations)) > MAX_SOUNDS:
                raise ValueError(
                    f"with its samples, the project has more than the limit of {MAX_SOUNDS:,} sounds"
                )

    def _add_folder(self, top: str) -> None:
        folders: dict[str, list[str]] = {}
        for path in filter(is_audio, self._finder.walk([top])):
            if "/." not in path:
                folders.setdefault(path.rpartition("/")[0], []).append(path)
                self._files_in_folders.setdefault(_name_of(os.path.splitext(path)[0]), path)
        for folder, files in folders.items():
            self._add(_name_of(folder), folder, files)

    def _add(self, name: str, source: str, files: list[str]) -> None:
        if files := list(filter(is_audio, files)):
            self._sources.setdefault(name, {})[source] = files

    def _take(self, name: str) -> tuple[ProjectFile, ...]:
        (first, files), *others = self._sources.pop(name).items()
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


def _name_of(path: str) -> str:
    return "/".join(map(canonical, path.split("/")[1:]))


def _is_name(name: str) -> bool:
    return name.isprintable() and 0 < len(name) <= _LONGEST_NAME and not name.isdecimal()
