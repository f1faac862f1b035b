"""The memory that conductor and renderer share: the core's ops and reports, its output, messages and clips.

Neither side ever waits for the other. A clip is never copied, and is still there for a renderer that takes
over from a dead one.
"""

import mmap
import os
import pickle
import shutil
import struct
import sys
import tempfile
import uuid
import zlib
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from beatwell.renderer.core import ffi
from beatwell.renderer.samples import Samples

HISTORY_FRAMES = 1 << 18

_MESSAGE_BYTES, _NOTICE_BYTES = 4 << 20, 1 << 16
_COUNTER_BYTES = 16
_HEAD = struct.Struct("II")


class MessageRing:
    """A ring of pickled values, with one writer and one reader.

    Each entry has a checksum, as a reader on another core may see the counter move before the bytes land.
    """

    def __init__(self, memory: memoryview) -> None:
        self._counters = memory[:_COUNTER_BYTES].cast("Q")
        self._ring = memory[_COUNTER_BYTES:]
        self._last_at = 0

    def clear(self) -> None:
        """Only while the other side is not running."""
        self._counters[1] = self._counters[0]

    @property
    def is_done(self) -> bool:
        """The reader has taken every entry, and has finished with the last."""
        return self._counters[1] == self._counters[0]

    @property
    def is_at_last(self) -> bool:
        """For the writer: the reader has finished all but the last entry, so it may not look again."""
        return self._counters[1] >= self._last_at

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
        self._counters[0], self._last_at = written + len(entry), written
        return True

    def take(self) -> Iterator[Any]:
        """Until it is empty. An entry counts as read when the next one is asked for."""
        while (read := self._counters[1]) < (written := self._counters[0]):
            length, checksum = _HEAD.unpack(self._read(read, _HEAD.size))
            body = self._read(read + _HEAD.size, min(length, written - read))
            if not length or zlib.crc32(body, read & 0xFFFFFFFF) != checksum:
                return
            yield pickle.loads(body)
            self._counters[1] = read + _HEAD.size + length

    def _read(self, position: int, length: int) -> bytes:
        at = position % len(self._ring)
        part = bytes(self._ring[at : at + length])
        return part if len(part) == length else part + self._ring[: length - len(part)]


class SharedMemory:
    """The memory of a handle from `new_handle`. It has no name on disk, and goes with its last user."""

    def __init__(self, clip_frames: int, channels: int, handle: str) -> None:
        sizes = [
            4 * HISTORY_FRAMES * channels,
            4 * clip_frames,
            ffi.sizeof("BwShared"),
            _NOTICE_BYTES,
            _MESSAGE_BYTES,
        ]
        starts = [0, *accumulate(size + -size % mmap.PAGESIZE for size in sizes)]
        self.handle = handle
        if sys.platform == "win32":
            memory = mmap.mmap(-1, starts[-1], tagname=handle)
        else:
            os.ftruncate(int(handle), starts[-1])
            memory = mmap.mmap(int(handle), starts[-1])
        view = memoryview(memory)
        history, clips, core, notices, messages = (view[start:end] for start, end in pairwise(starts))
        self.history: Samples = np.frombuffer(history, np.float32).reshape(HISTORY_FRAMES, channels)
        """The last seconds of output, each frame at its number modulo the length."""
        self.clips: Samples = np.frombuffer(clips, np.float32, clip_frames)
        self.core = ffi.from_buffer("BwShared *", core)
        self.notices, self.messages = MessageRing(notices), MessageRing(messages)
        """From the renderer, and to it."""
        self._audio_thread_parts = history, core

    def claim(self) -> None:
        """Touches the audio thread's pages, so that it waits for none. A clip's are made as it is written."""
        for part in self._audio_thread_parts:
            max(part[:: mmap.PAGESIZE])

    def clear_queues(self) -> None:
        """Only while no renderer is running."""
        self.core.ops_read, self.core.reports_read = self.core.ops_written, self.core.reports_written
        self.messages.clear()
        self.notices.clear()


def new_handle() -> str:
    """For memory whose size is yet to be known: a name on Windows, and elsewhere a file descriptor."""
    if sys.platform == "win32":
        return f"beatwell-{uuid.uuid4()}"
    if hasattr(os, "memfd_create"):
        return str(os.memfd_create("beatwell"))
    # conda-forge's Python has no memfd_create. Pages in /dev/shm are never written back to a disk, which
    # could stall the audio thread, but a container may allow little there.
    has_room = os.access("/dev/shm", os.W_OK) and shutil.disk_usage("/dev/shm").free > 1 << 30
    with tempfile.TemporaryFile(dir="/dev/shm" if has_room else None) as file:
        return str(os.dup(file.fileno()))
