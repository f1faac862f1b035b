"""A player's library: each folder under `songs/` that holds a chart is a track, with no YAML.

Loading only lists the folders. A song's chart is read when it is first asked for.
"""

import posixpath
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from beatwell.errors import escaped_path, is_plain_text
from beatwell.project.files import Finder, ProjectFile, is_audio
from beatwell.project.keys import canonical
from beatwell.project.note_table import Listing
from beatwell.project.song_folders import BAND_SUFFIXES, SONG_INI, SONGS, band_stems, chart_names
from beatwell.project.song_reading import Measure, read_library_song
from beatwell.project.tracks import WHOLE_SONG, Track

MAX_SONGS = 50_000

_LONGEST_NAME = 128
_ARCHIVES = (".osz", ".smzip", ".sng")
_SONGS_KEPT = 16


@dataclass(frozen=True)
class Library:
    root: Path = Path()
    measure: Measure | None = None
    track_type: type[Track] = Track
    titles: dict[str, str] = field(default_factory=dict)
    """Each track's name, with the way that its folder spells it."""
    folders: dict[str, str] = field(default_factory=dict)
    """Each track's, from the project's folder."""
    stems: tuple[str, ...] = ()
    """The names of all the songs' recorded parts, which have faders."""
    problems: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.folders)

    def files(self, name: str) -> tuple[ProjectFile, ...]:
        """A song's charts and then its other files, as they are now."""
        finder = Finder(self.root)
        paths = {key: path for key, path, is_folder in finder.listing(self.folders[name]) if not is_folder}
        return tuple(finder.file(paths[key]) for key in _song_files(paths, chart_names(paths)))

    def stamp(self, name: str) -> int:
        """It differs once any of the song's files has changed."""
        return hash(tuple(file.stamp or () for file in self.files(name)))

    def track(self, name: str) -> Track:
        """Its `song` has a `problem` if it cannot be played."""
        track_type: type = self.track_type
        return _read(
            self.root, self.measure, track_type, self.titles[name], self.folders[name], self.files(name)
        )

    def only(self, names: list[str]) -> "Library":
        """A part of it, with no pack's type of track, for a worker that should import little."""
        titles, folders = ({name: each[name] for name in names} for each in (self.titles, self.folders))
        return replace(self, track_type=Track, titles=titles, folders=folders, problems=())

    def survey(self, known: Mapping[str, int]) -> list[tuple[str, int, Listing | str]]:
        """The name, stamp, and listing or problem of each song whose stamp is not the known one."""
        stamps = ((name, self.stamp(name)) for name in self.folders)
        songs = ((name, stamp, self.track(name).song) for name, stamp in stamps if stamp != known.get(name))
        return [(name, stamp, song.listing or song.problem) for name, stamp, song in songs]


@lru_cache(maxsize=_SONGS_KEPT)
def _read(
    root: Path,
    measure: Measure,
    track_type: type[Track],
    title: str,
    folder: str,
    files: tuple[ProjectFile, ...],
) -> Track:
    by_name = {posixpath.basename(file.name).lower(): file for file in files}
    charts = [by_name[name] for name in chart_names(by_name)] or [ProjectFile(folder, "", None)]
    return read_library_song(track_type(title=title, chart=charts[0]), charts, measure, Finder(root))


def read_library(finder: Finder, measure: Measure, track_type: type[Track], taken: Container[str]) -> Library:
    """`taken` are the names of the other tracks. The songs' files are added to the finder's."""
    found: defaultdict[str, dict[str, str]] = defaultdict(dict)
    problems = []
    finder.trees += finder.folders_named(SONGS)
    for path in finder.walk(finder.folders_named(SONGS)):
        folder, _, name = path.rpartition("/")
        if "/." not in path and not folder.endswith("/__MACOSX"):
            found[folder][name.lower()] = path
            if path.endswith(_ARCHIVES):
                problems.append(f"{escaped_path(path)}: it is an archive; unpack it into a folder of its own")
    titles: dict[str, str] = {}
    folders: dict[str, str] = {}
    stems: dict[str, str] = {}
    for folder in sorted(found, key=lambda folder: (folder.count("/"), folder)):
        if "/" not in folder or not (charts := chart_names(paths := found[folder])):
            continue
        if len(folders) == MAX_SONGS:
            problems.append(f"{SONGS}: only the first {MAX_SONGS:,} songs are listed, which is the limit")
            break
        for title in _titles(folder):
            if (name := canonical(title)) and name not in folders and name not in taken:
                titles[name], folders[name] = title, folder
                break
        else:
            problems.append(f"{escaped_path(folder)}: rename it, as another track has its name")
            continue
        finder.unstamped += (paths[key] for key in _song_files(paths, charts))
        stems |= band_stems(paths) if charts[0].endswith(BAND_SUFFIXES) else {}
    names = (WHOLE_SONG, *stems) if folders else ()
    return Library(Path(finder.prefix), measure, track_type, titles, folders, names, tuple(problems))


def _song_files(names: Mapping[str, str], charts: list[str]) -> list[str]:
    return [*charts, *(name for name in names if is_audio(name) or name == SONG_INI)]


def _titles(folder: str) -> Iterator[str]:
    """What its track may be called: its own name, or else with more and more of its path."""
    if not is_plain_text(folder):
        folder = "".join(letter if is_plain_text(letter) else "-" for letter in folder)
    parts = folder.split("/")
    return ("/".join(parts[-count:])[-_LONGEST_NAME:].strip() for count in range(1, len(parts) + 1))
