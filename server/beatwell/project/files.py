"""The files that a project's YAML names, found as they would be on any system.

Letter case, the two Unicode spellings of an accent and the direction of a slash make no difference.
"""

import fnmatch
import os
import re
import time
from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, NamedTuple

from beatwell.errors import Refusal, escaped_path
from beatwell.project.keys import canonical_paths, folded

MAX_NAMED_FILES = 65_536
MAX_FOLDERS = 131_072

AUDIO_SUFFIXES = frozenset(
    {".wav", ".wave", ".bwf", ".w64", ".rf64", ".aif", ".aiff", ".aifc", ".caf", ".flac", ".ogg", ".oga"}
    | {".opus", ".mp3", ".m4a", ".aac", ".mp4", ".wma", ".webm", ".mka", ".wv", ".ape", ".amr", ".ac3"}
)
"""It has formats that cannot be read too, so that such a file is reported and not passed over."""

_LONG_PCM_BYTES = 5_000_000
_LONG_BYTES = {".flac": 2_500_000} | dict.fromkeys((".ogg", ".oga", ".opus", ".mp3"), 400_000)
_CLOCK_TICK_NS = 20_000_000
"""A file's time may lag the clock by this much."""
_WILDCARD = re.compile(r"[*?\[]")

Stamp = tuple[int, int, int]


class ProjectFile(NamedTuple):
    """A file as it was when the project was loaded. Once it is saved again, it is another value."""

    name: str
    """Its path from the project's folder, which is all that messages and journals show."""
    path: str
    stamp: Stamp | None
    """None if there is no such file."""

    def __str__(self) -> str:
        return escaped_path(self.name)

    @property
    def seems_long(self) -> bool:
        """Whether its size suggests half a minute or more. This opens no file."""
        least_bytes = _LONG_BYTES.get(os.path.splitext(self.name)[1].lower(), _LONG_PCM_BYTES)
        return bool(self.stamp and self.stamp[0] >= least_bytes)

    def content(self, most_bytes: int) -> bytes:
        """Refuses with the cause alone."""
        if not os.path.isfile(self.path):  # opening a pipe would wait for ever
            raise Refusal("there is no such file")
        try:
            with open(self.path, "rb") as stream:
                content = stream.read(most_bytes + 1)
        except OSError as error:
            raise Refusal(error.strerror) from None
        if len(content) > most_bytes:
            raise Refusal(f"it is larger than the limit of {most_bytes // 2**20} MiB")
        return content

    def seconds(self) -> float:
        """As its header says. It is 0 for a file that cannot be read, whose decoding tells why."""
        import soundfile  # slow to load, and few projects need it here

        if os.path.isfile(self.path):
            with suppress(OSError, TypeError, soundfile.SoundFileError), open(self.path, "rb") as stream:
                return float(soundfile.info(stream).duration)
        return 0.0


class FileLength(NamedTuple):
    seconds: float
    loop_seconds: tuple[float, float] | None = None
    """The start and the end of the sound file's own loop, unless that is all of it."""


class Watched(NamedTuple):
    """Where a change could change a project, as real paths."""

    folders: frozenset[str] = frozenset()
    """What is added to these or removed from them matters, and so does the YAML in them."""
    files: frozenset[str] = frozenset()
    read_at_ns: int = 0
    trees: frozenset[str] = frozenset()
    """Linked folders that hold too many of `folders` for each to have a watch of its own."""

    def joined(self, other: "Watched") -> "Watched":
        trees = self.trees | other.trees
        return Watched(self.folders | other.folders, self.files | other.files, self.read_at_ns, trees)

    def may_have_changed(self) -> bool:
        """Since they were read. It looks at every file's time, and opens none."""
        yaml = (file for folder in self.folders for file in Path(folder).glob("*.[yY]*[lL]"))
        stamps = filter(None, map(stamp_of, map(str, (*self.folders, *self.files, *yaml))))
        return any(max(times) >= self.read_at_ns - _CLOCK_TICK_NS for _, *times in stamps)


def stamp_of(path: str) -> Stamp | None:
    try:
        stat = os.stat(path)
    except (OSError, ValueError):
        return None
    return stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def is_audio(name: str) -> bool:
    return name[name.rfind(".") :].lower() in AUDIO_SUFFIXES


class Finder:
    """Looks in one project's folder. It lists each folder once, and notes all that an edit could change."""

    def __init__(self, root: Path) -> None:
        self.files: dict[str, ProjectFile] = {}
        """All that were asked for, by name."""
        self.unstamped: list[str] = []
        """Other files of the project, which are too many to look at until they are used."""
        self.trees: list[str] = []
        """Folders that may hold thousands of others."""
        self._begun_ns = time.time_ns()
        self._links: set[str] = set()
        self._root = os.path.abspath(root)
        self.prefix = os.path.join(self._root, "")
        """With a file's name after it, this is the file's path."""
        self._real_paths: dict[str, str] = {}
        self._listings: dict[str, list[tuple[str, str, bool]]] = {}

    def watched(self) -> Watched:
        names = (*self.files, *self.unstamped)
        linked = list(map(os.path.realpath, self._links))
        listed = {folder: self._real_path(folder) for folder in self._listings}
        files: Iterable[str] = map(self.prefix.__add__, names)
        if os.sep != "/" or any(
            real != os.path.join(self._root, folder).rstrip(os.sep) for folder, real in listed.items()
        ):
            places = (name.rpartition("/") for name in names)
            files = (f"{listed[folder]}{os.sep}{name}" for folder, _, name in places if folder in listed)
        tops = tuple(os.path.join(self.prefix + tree, "") for tree in self.trees)
        trees = (link for link in self._links if (link + os.sep).startswith(tops) and os.path.isdir(link))
        return Watched(
            frozenset((*listed.values(), *map(os.path.dirname, linked))),
            frozenset((*files, *linked)),
            self._begun_ns,
            frozenset(map(os.path.realpath, trees)),
        )

    def listing(self, folder: str) -> list[tuple[str, str, bool]]:
        """The folded name, the path from the root and whether it is a folder, for all but hidden files."""
        if folder not in self._listings:
            if len(self._listings) >= MAX_FOLDERS:
                raise Refusal(f"{escaped_path(self._root)}: more than the limit of {MAX_FOLDERS:,} folders")
            found, prefix = [], folder and f"{folder}/"
            with suppress(OSError), os.scandir(self.prefix + folder) as entries:
                for entry in entries:
                    name, is_link = entry.name, entry.is_symlink()
                    is_folder = os.path.isdir(entry.path) if is_link else entry.is_dir()
                    if is_folder or name[0] != ".":
                        found.append((folded(name), prefix + name, is_folder))
                        if is_link:
                            self._links.add(entry.path)
            self._listings[folder] = sorted(found)
        return self._listings[folder]

    def walk(self, folders: Iterable[str]) -> list[str]:
        """The files in and under these. Links are followed last, and not to a folder that was seen."""
        root = Path(os.path.realpath(self._root))
        files, waiting, seen = [], deque(folders), set(map(str, (root, *root.parents)))
        while waiting:
            folder = waiting.popleft()
            if (real := self._real_path(folder)) in seen:
                continue
            seen.add(real)
            for _, name, is_folder in self.listing(folder):
                if not is_folder:
                    files.append(name)
                elif os.path.islink(self.prefix + name):
                    waiting.append(name)
                else:
                    waiting.appendleft(name)
        return files

    def folders_named(self, name: str) -> list[str]:
        """The folders at the top of the project that have this name, in any letter case."""
        return [path for key, path, is_folder in self.listing("") if key == name and is_folder]

    def audio_under(self, folder: str) -> dict[str, str]:
        """The path of each sound file under a folder, with its canonical name from there, less its suffix."""
        paths = [path for path in self.walk([folder]) if "/." not in path and is_audio(path)]
        start = len(folder) + 1
        return dict(
            zip(paths, canonical_paths([path[start : path.rfind(".")] for path in paths]), strict=True)
        )

    def file(self, name: str) -> ProjectFile:
        if name not in self.files:
            if len(self.files) >= MAX_NAMED_FILES:
                raise ValueError(f"the project has more than the limit of {MAX_NAMED_FILES:,} sound files")
            path = self.prefix + name
            self.files[name] = ProjectFile(name, path, stamp_of(path))
        return self.files[name]

    def matching(self, written: str) -> list[ProjectFile]:
        """Never empty: what matches nothing stands for a file that is missing."""
        if not written.strip() or PureWindowsPath(written).anchor:
            raise ValueError("expected a path from the project's folder, such as samples/door.wav")
        parts = [part for part in re.split(r"[/\\]", written.strip()) if part not in ("", ".")]
        names = [""]
        for depth, part in enumerate(parts, 1):
            names = [name for folder in names for name in self._step(folder, part, depth < len(parts))]
        return [self.file(name) for name in names or ["/".join(parts)]]

    def _real_path(self, folder: str) -> str:
        """Worked out from its parent's, since a project may have a folder for each of many thousand lines."""
        if folder not in self._real_paths:
            parent, _, name = folder.rpartition("/")
            path = os.path.join(self._real_path(parent), name) if folder else self._root
            is_plain = folder and name[0] != "." and not os.path.islink(path)
            self._real_paths[folder] = path if is_plain else os.path.realpath(path)
        return self._real_paths[folder]

    def _step(self, folder: str, part: str, wants_folder: bool) -> list[str]:
        exact, wanted = f"{folder}/{part}".lstrip("/"), folded(part)
        if part.startswith("."):
            return [exact]
        alike = [name for _, name, _ in self._starting(folder, wanted, whole=True)]
        if alike or not (wildcard := _WILDCARD.search(wanted)):
            return [exact] if exact in alike else alike[:1]
        matches = re.compile(fnmatch.translate(wanted)).match
        return [
            name
            for key, name, is_folder in self._starting(folder, wanted[: wildcard.start()], whole=False)
            if matches(key) and (is_folder if wants_folder else not is_folder and is_audio(name))
            if not key.startswith(".")
        ]

    def _starting(self, folder: str, start: str, whole: bool) -> Iterator[tuple[str, str, bool]]:
        entries = self.listing(folder)
        onward = (entries[at] for at in range(bisect_left(entries, (start,)), len(entries)))
        return takewhile(lambda entry: entry[0] == start if whole else entry[0].startswith(start), onward)


class _Found:
    """Turns a YAML value into files, with the `Finder` that is the context of the validation."""

    def __init__(self, many: bool) -> None:
        self._many = many

    def _find(self, value: Any, info: Any) -> ProjectFile | tuple[ProjectFile, ...]:
        if isinstance(value, tuple):  # the loader found these itself
            return value
        written = value if isinstance(value, list) and self._many else [value]
        if not written or not all(isinstance(each, str) for each in written):
            raise ValueError(f"expected a path{', a pattern or a list of them' * self._many}")
        files = tuple(dict.fromkeys(file for each in written for file in info.context.matching(each)))
        if not self._many and len(files) > 1:
            raise ValueError(f"expected one file, but {len(files)} match")
        return files if self._many else files[0]

    def __get_pydantic_core_schema__(self, _source: Any, _handler: Any) -> Any:
        from pydantic_core import core_schema

        return core_schema.with_info_plain_validator_function(self._find)

    def __get_pydantic_json_schema__(self, _schema: Any, _handler: Any) -> dict[str, Any]:
        text = {"type": "string"}
        return {"anyOf": [text, {"type": "array", "items": text}]} if self._many else text


File = Annotated[ProjectFile, _Found(many=False)]
"""The type of a YAML key that names one file."""
Files = Annotated[tuple[ProjectFile, ...], _Found(many=True)]
"""The type of a YAML key that takes a path, a pattern, or a list of those."""
