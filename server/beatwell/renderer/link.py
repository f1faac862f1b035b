"""The memory that conductor and renderer share: two queues, and the clips.

Neither side ever waits for the other or makes a system call to reach it. A clip is never copied, and is
still there for a renderer that takes over from a dead one.
"""

import mmap
import os
import pickle
import struct
import sys
import tempfile
import uuid
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from beatwell.renderer.ops import GraphSpec
from beatwell.renderer.samples import Samples

_QUEUE_BYTES = 2 << 20
_COUNTER_BYTES = 16
_HEAD = struct.Struct("II")


class Setup(NamedTuple):
    """The first thing that a renderer is told."""

    spec: GraphSpec
    sample_rate: int
    wants_device: bool
    device: str | None
    anchor: tuple[int, float] | None
    """A block's frame and when it is heard, to fall in step with. None for the first renderer."""


class Playing(NamedTuple):
    """The blocks after this come from a new stream."""

    device: str | None
    """None for the silent stand-in."""
    problem: str = ""
    """Why there is no device, if one is wanted."""
    lasting: bool = False
    """The problem is not one that waiting will mend."""
    own_rate: int | None = None
    """That of a device which would not open at ours."""


class Blocks(NamedTuple):
    """A few at a time, since a message costs more than an idle block."""

    reports: list[tuple[int, float, float, bool, bool]]
    """Each is the fields of a heard-clock Report."""
    audio: list[bytes | None]
    """None for silence."""
    busy_seconds: float
    voices: int
    late: int
    limited: int


class Queue:
    """A ring with one writer and one reader.

    Each entry has a checksum, as a reader on another core may see the counter move before the bytes land.
    """

    def __init__(self, memory: memoryview) -> None:
        self._counters = memory[:_COUNTER_BYTES].cast("Q")
        self._ring = memory[_COUNTER_BYTES:]

    def clear(self) -> None:
        """Only while the other side is not running."""
        self._counters[1] = self._counters[0]

    def put(self, item: object) -> bool:
        """False if it is full."""
        written, size = self._counters[0], len(self._ring)
        body = pickle.dumps(item)
        entry = _HEAD.pack(len(body), zlib.crc32(body, written & 0xFFFFFFFF)) + body
        if written + len(entry) - self._counters[1] > size:
            return False
        at = written % size
        fits = min(len(entry), size - at)
        self._ring[at : at + fits] = entry[:fits]
        self._ring[: len(entry) - fits] = entry[fits:]
        self._counters[0] = written + len(entry)
        return True

    def take(self) -> Iterator[Any]:
        """What is there now."""
        written = self._counters[0]
        while (read := self._counters[1]) < written:
            length, checksum = _HEAD.unpack(self._read(read, _HEAD.size))
            body = self._read(read + _HEAD.size, min(length, written - read))
            if not length or zlib.crc32(body, read & 0xFFFFFFFF) != checksum:
                return
            self._counters[1] = read + _HEAD.size + length
            yield pickle.loads(body)

    def _read(self, position: int, length: int) -> bytes:
        at = position % len(self._ring)
        part = bytes(self._ring[at : at + length])
        return part if len(part) == length else part + self._ring[: length - len(part)]


class Link:
    """Without a `handle` it makes the memory, which has no name on disk and goes with its last user."""

    def __init__(self, clip_frames: int, handle: str | None = None) -> None:
        size = 2 * _QUEUE_BYTES + 4 * clip_frames
        self.inherited: tuple[int, ...] = ()
        if sys.platform == "win32":
            self.handle = handle or f"beatwell-{uuid.uuid4()}"
            memory = mmap.mmap(-1, size, tagname=self.handle)
        else:
            descriptor = int(handle) if handle else _anonymous_file(size)
            self.handle, self.inherited = str(descriptor), (descriptor,)
            memory = mmap.mmap(descriptor, size)
        view = memoryview(memory)
        self.ops = Queue(view[:_QUEUE_BYTES])
        self.reports = Queue(view[_QUEUE_BYTES : 2 * _QUEUE_BYTES])
        self.clips: Samples = np.frombuffer(view[2 * _QUEUE_BYTES :], np.float32)
        self._pages = np.frombuffer(view, np.uint8)[:: mmap.PAGESIZE]

    def claim(self) -> None:
        """Touches every page, so that memory does not grow in play."""
        self._pages.max()


def _anonymous_file(size: int) -> int:
    if sys.platform == "linux":
        descriptor = os.memfd_create("beatwell")
    else:
        with tempfile.TemporaryFile() as file:
            descriptor = os.dup(file.fileno())
    os.ftruncate(descriptor, size)
    return descriptor
