"""Decoded files on disk, keyed by their content. Several processes may share the folder.

An entry is `KEY.f32`, raw little-endian float32 frames with their channels interleaved, and `KEY.json`,
which describes it. `KEY.hash` notes the content's hash for a path and its stamp, so that a file that has
not changed is not read again. Each is written under another name and then renamed, and any may vanish.
"""

import json
import os
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Protocol

import numpy as np
from platformdirs import user_cache_path

from beatwell.project.files import ProjectFile
from beatwell.renderer.samples import Samples

SPARED_SECONDS = 600
"""Trimming spares what any process has used this lately, as a renderer may be about to map it."""

_LAYOUT = 1
"""Raise this when the same file would decode to other samples."""
_OURS = re.compile(r"[0-9a-f]{32}\.(f32|json|hash|draft)")
_DISK_BLOCK_BYTES = 4096


class Process(Protocol):
    """A change to decoded audio. Make it a frozen dataclass: its `repr` is a part of the cache's key."""

    def __call__(self, frames: Samples, sample_rate: int) -> Iterator[Samples]:
        """Takes and gives [frames, channels]. It runs in a worker, and `frames` may be mapped from disk."""


class Decoding(NamedTuple):
    """A file, and what is to be made of it."""

    file: ProjectFile
    loop: bool | tuple[float, float] = False
    """True is a WAV's own loop, or else the whole file. Or from and to, in seconds."""
    process: Process | None = None


@dataclass(frozen=True, slots=True)
class Recording:
    """An entry of the cache, at the engine's sample rate."""

    path: str
    content_hash: str
    """Of the file that it was made from."""
    frames: int
    channels: int
    loop: tuple[int, int] | None
    """Its first frame, and the one after its last."""
    peaks: tuple[float, ...]
    """For each of some equal stretches: the largest sample from the start of that stretch to the end."""

    @property
    def size_bytes(self) -> int:
        return 4 * self.frames * self.channels

    def samples(self) -> Samples:
        """[frames, channels], mapped from disk."""
        return np.memmap(self.path, "<f4", "r", shape=(self.frames, self.channels))

    def peak(self, first: int, end: int) -> float:
        """The largest sample in a short span of frames. It maps nothing, so a damaged entry only gives 0."""
        with suppress(OSError, ValueError), open(self.path, "rb", buffering=0) as stream:
            stream.seek(4 * self.channels * first)
            return float(np.abs(np.frombuffer(stream.read(4 * self.channels * (end - first)), "<f4")).max())
        return 0.0


def default_folder() -> Path:
    own = os.environ.get("BEATWELL_CACHE_DIR")
    return Path(own or user_cache_path("beatwell", appauthor=False), "decoded").absolute()


def _key(*parts: object) -> str:
    return sha256(ascii((_LAYOUT, *parts)).encode()).hexdigest()[:32]


class FileCache(NamedTuple):
    folder: str
    sample_rate: int

    def find(self, wanted: Decoding) -> Recording | None:
        """Quick: it reads neither the file nor its samples."""
        content_hash = self._read(self._hash_path(wanted.file))
        return self.find_content(content_hash, wanted) if isinstance(content_hash, str) else None

    def find_content(self, content_hash: str, wanted: Decoding) -> Recording | None:
        stem = self._stem(content_hash, wanted)
        with suppress(TypeError, ValueError):
            frames, channels, loop, peaks = self._read(f"{stem}.json")
            found = Recording(
                f"{stem}.f32", content_hash, frames, channels, loop and tuple(loop), tuple(peaks)
            )
            return found if keep(found) else None
        return None

    def note_hash(self, file: ProjectFile, content_hash: str) -> None:
        self._write(self._hash_path(file), content_hash)

    @contextmanager
    def writing(self, content_hash: str, wanted: Decoding) -> Iterator[BinaryIO]:
        with self._drafting(f"{self._stem(content_hash, wanted)}.f32") as stream:
            yield stream

    def describe(self, content_hash: str, wanted: Decoding, *values: Any) -> Recording:
        """Completes an entry whose samples are written. `values` are the other fields of its Recording."""
        stem = self._stem(content_hash, wanted)
        self._write(f"{stem}.json", values)
        return Recording(f"{stem}.f32", content_hash, *values)

    def trim(self, most_bytes: int) -> None:
        """Removes the least recently used. It touches no file but its own."""
        files = []
        with suppress(OSError), os.scandir(self.folder) as entries:
            for entry in entries:
                with suppress(OSError):
                    if _OURS.fullmatch(entry.name):
                        stat = entry.stat()
                        files.append((stat.st_mtime, max(stat.st_size, _DISK_BLOCK_BYTES), entry.path))
        total, spared_from = sum(size for _, size, _ in files), time.time() - SPARED_SECONDS
        for used, size, path in sorted(files):
            if used < spared_from and (total > most_bytes or path.endswith(".draft")):
                with suppress(OSError):
                    os.remove(path)
                    total -= size

    def _stem(self, content_hash: str, wanted: Decoding) -> str:
        return os.path.join(self.folder, _key(content_hash, self.sample_rate, wanted.loop, wanted.process))

    def _hash_path(self, file: ProjectFile) -> str:
        return os.path.join(self.folder, f"{_key(file.path, file.stamp)}.hash")

    def _read(self, path: str) -> Any:
        with suppress(OSError, ValueError), open(path, "rb", buffering=0) as stream:
            _touch(path)
            return json.loads(stream.read())
        return None

    def _write(self, path: str, value: object) -> None:
        with self._drafting(path) as stream:
            stream.write(json.dumps(value).encode())

    @contextmanager
    def _drafting(self, path: str) -> Iterator[BinaryIO]:
        os.makedirs(self.folder, mode=0o700, exist_ok=True)
        draft = os.path.join(self.folder, f"{secrets.token_hex(16)}.draft")
        try:
            with open(draft, "xb") as stream:
                yield stream
            os.replace(draft, path)
        finally:
            with suppress(OSError):
                os.remove(draft)


def keep(recording: Recording) -> bool:
    """Marks it as just used, and says whether it is still there, whole."""
    _touch(recording.path)
    try:
        return os.path.getsize(recording.path) == recording.size_bytes
    except OSError:
        return False


def _touch(path: str) -> None:
    with suppress(OSError):  # a read-only cache can still be read
        os.utime(path)
