"""Decoded files on disk, keyed by their content. Several processes may share the folder.

An entry is a `.f32` file of raw little-endian float32 frames with their channels interleaved, and `KEY.json`,
which names and describes that file once it is safely on the disk. `KEY.hash` notes the content's hash for a
path and its stamp, so that a file that has not changed is not read again. Any may vanish or be damaged.
"""

import json
import os
import re
import secrets
import time
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Protocol

import numpy as np
from platformdirs import user_cache_path

from beatwell.errors import Refusal
from beatwell.project.files import ProjectFile
from beatwell.renderer.file_locks import mark_in_use, remove_unless_in_use
from beatwell.renderer.samples import Samples

LARGE_BYTES = 4 << 20
"""An entry of this size is a song or an ambience. These give way first, so that short sounds stay ready."""

LONG_SECONDS = 30
"""A live server starts to play a file of this length while the rest of it is being decoded."""

_LAYOUT = 6
"""Raise this when the same file would decode to other samples."""
_OURS = re.compile(r"[0-9a-f]{32}\.(f32|json|hash|draft)")
_DISK_BLOCK_BYTES = 4096
_TOUCH_SECONDS = 60
_NOTE_SECONDS = 600
"""Trimming spares the small files of an entry that was looked up this lately, as they free almost nothing."""


class PassingFailure(Refusal):
    """A failure of the disk or of a worker, and not of the file. Another try may succeed."""


class Process(Protocol):
    """A change to decoded audio. Make it a frozen dataclass: its `repr` is a part of the cache's key."""

    def __call__(self, frames: Samples, sample_rate: int) -> Iterator[Samples]:
        """Takes and gives [frames, channels]. It runs in a worker, and `frames` may be mapped from disk."""


class Decoding(NamedTuple):
    """A file, and what is to be made of it."""

    file: ProjectFile
    loop: bool | tuple[float, float] = False
    """True is the file's own loop, or else the whole file. Or from and to, in seconds."""
    process: Process | None = None
    margins: bool = False
    """It is continued past its ends, as `sources/margins.py` says. A loop has only the first margin."""


class Loop(NamedTuple):
    """A voice repeats the frames from `first` up to `end`, which lie a little later than the turn."""

    first: int
    end: int
    turn_first: float
    turn_end: float
    """Where the loop that was asked for ends."""
    has_tail: bool = False
    """The file goes on after that."""


@dataclass(frozen=True, slots=True)
class Recording:
    """An entry of the cache, at the engine's sample rate."""

    path: str
    content_hash: str
    """Of the file that it was made from."""
    frames: int
    channels: int
    loop: Loop | None
    peaks: tuple[float, ...]
    """For each of some equal stretches: the largest sample from the start of that stretch to the end."""
    loud_frame: int
    """A frame near its peak. If that is silent, the disk has lost the samples."""
    lead_in: float = 0
    """The frames of its first margin."""
    own_frames: float = 0
    """The exact length between its margins, or 0 if it has not both."""
    written_at: int = 0
    """The time that its file was given, in seconds. Any later write changes the file's time."""
    missing_frames: int = 0
    """How many at its end are still silence, while a worker writes it."""
    is_opposed: bool = False
    """Its two sides are so far out of phase that their sum would lose most of the sound."""

    @property
    def size_bytes(self) -> int:
        return 4 * self.frames * self.channels

    def samples(self) -> Samples:
        """[frames, channels], mapped from disk. Only for workers: a file that shrinks kills its reader."""
        return np.memmap(self.path, "<f4", "r", shape=(self.frames, self.channels))

    def read(self, first: int, end: int) -> Samples:
        """A copy of those frames. A damaged entry gives fewer, or none."""
        with suppress(OSError, ValueError), open(self.path, "rb") as stream:
            stream.seek(4 * self.channels * first)
            data = stream.read(4 * self.channels * (end - first))
            return np.frombuffer(data, "<f4").reshape(-1, self.channels)
        return np.zeros((0, self.channels), np.float32)

    def peak(self, first: int, end: int) -> float:
        """The largest sample in a short span of frames."""
        return float(np.abs(self.read(first, end)).max(initial=0))

    def is_intact(self) -> bool:
        """Whether its file is still as it was written. If so, that is marked as just used."""
        try:
            stat = os.stat(self.path)
        except OSError:
            return False
        if (stat.st_size, stat.st_mtime) != (self.size_bytes, self.written_at):
            return False
        if stat.st_atime < (now := time.time()) - _TOUCH_SECONDS:
            with suppress(OSError):
                os.utime(self.path, (now, self.written_at))
        return True


def default_folder() -> Path:
    own = os.environ.get("BEATWELL_CACHE_DIR")
    return Path(own or user_cache_path("beatwell", appauthor=False), "decoded").absolute()


def _key(*parts: object) -> str:
    return sha256(ascii((_LAYOUT, *parts)).encode()).hexdigest()[:32]


class FileCache(NamedTuple):
    folder: str
    sample_rate: int

    def find(self, wanted: Decoding) -> Recording | None:
        """Quick: it reads none of the file, and one frame of the samples."""
        content_hash = self._read(self._hash_path(wanted.file))
        return self.find_content(content_hash, wanted) if isinstance(content_hash, str) else None

    def find_content(self, content_hash: str, wanted: Decoding) -> Recording | None:
        with suppress(TypeError, ValueError):
            name, _, frames, channels, loop, peaks, *rest = self._read(self._json_path(content_hash, wanted))
            path = os.path.join(self.folder, os.path.basename(name))
            found = Recording(path, content_hash, frames, channels, loop and Loop(*loop), tuple(peaks), *rest)
            if found.is_intact() and (not peaks[0] or found.peak(found.loud_frame, found.loud_frame + 1)):
                return found
        return None

    def note_hash(self, file: ProjectFile, content_hash: str) -> None:
        self._write(self._hash_path(file), content_hash)

    @contextmanager
    def new_file(self, suffix: str) -> Iterator[BinaryIO]:
        """A file with a name of its own, so that nothing mapped is replaced. A failure removes it."""
        os.makedirs(self.folder, mode=0o700, exist_ok=True)
        path = os.path.join(self.folder, secrets.token_hex(16) + suffix)
        try:
            with open(path, "xb") as stream:
                mark_in_use(stream)
                yield stream
        except BaseException:
            with suppress(OSError):
                os.remove(path)
            raise

    def add(self, wanted: Decoding, recording: Recording) -> Recording:
        """Completes an entry whose samples are on the disk. If another process was first, its entry stays."""
        if found := self.find_content(recording.content_hash, wanted):
            remove_unless_in_use(recording.path)
            return found
        now = time.time()
        recording = replace(recording, written_at=int(now) // 2 * 2 - 2)  # FAT keeps only even seconds
        os.utime(recording.path, (now, recording.written_at))
        self._write(self._json_path(recording.content_hash, wanted), astuple(recording))
        return recording

    def trim(self, most_bytes: int, spared: Container[str] = ()) -> int:
        """Removes the least recently used of its own files, but none in use. Returns the bytes still over."""
        files = []
        with suppress(OSError), os.scandir(self.folder) as entries:
            for entry in entries:
                with suppress(OSError):
                    if _OURS.fullmatch(entry.name):
                        stat = entry.stat()
                        size = max(stat.st_size, _DISK_BLOCK_BYTES)
                        files.append(
                            (size < LARGE_BYTES, max(stat.st_atime, stat.st_mtime), size, entry.path)
                        )
        excess, recent = sum(size for _, _, size, _ in files) - most_bytes, time.time() - _NOTE_SECONDS
        for _, used, size, path in sorted(files):
            may_go = path not in spared and (used < recent or path.endswith(".f32"))
            if excess > 0 and may_go and remove_unless_in_use(path):
                excess -= size
        return max(0, excess)

    def _json_path(self, content_hash: str, wanted: Decoding) -> str:
        return os.path.join(self.folder, f"{_key(content_hash, self.sample_rate, *wanted[1:])}.json")

    def _hash_path(self, file: ProjectFile) -> str:
        return os.path.join(self.folder, f"{_key(file.path, file.stamp)}.hash")

    def _read(self, path: str) -> Any:
        with suppress(OSError, ValueError), open(path, "rb", buffering=0) as stream:
            with suppress(OSError):  # another user's entry can still be read
                os.utime(path)
            return json.loads(stream.read())
        return None

    def _write(self, path: str, value: object) -> None:
        with self.new_file(".draft") as stream:
            stream.write(json.dumps(value).encode())
        os.replace(stream.name, path)
