"""Decoded files as clips. Each is a region of the core, which the renderer maps from the cache on disk."""

import time
from collections import OrderedDict, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from beatwell.errors import Refusal
from beatwell.renderer import ops
from beatwell.renderer.core import lib
from beatwell.renderer.samples import Samples
from beatwell.sources.clips import ENDLESS_FRAMES, Clip, ClipLayer
from beatwell.sources.file_cache import LARGE_BYTES, Decoding, Recording
from beatwell.sources.recordings import Recordings

_CHECKED_AT_ONCE = 8
_CHECK_SECONDS = 0.1
_TRIM_SECONDS = 1.0
_WANTED_SECONDS = 2.0
"""A file that was asked for this lately is about to be played, so it is not given up to the cache's bound."""
MAX_MAPPED = 3072
"""The other regions stay empty, so that a voice which is ahead of its file never reads the one before it."""


class NotDecoded(Refusal):
    """Only a live server raises this, since stepped and offline time waits."""


@dataclass(slots=True)
class _Mapped:
    clip: Clip
    region: int
    recording: Recording
    wanted_at: float


class FileClips:
    """Past MAX_MAPPED, it unmaps the least recently used file that no voice reads. So ask for each play."""

    def __init__(
        self, recordings: Recordings, sink: ops.Sink, recount: Callable[[], None], waits: bool
    ) -> None:
        self.recordings = recordings
        self.on_full: list[Callable[[], None]] = [recount]
        """Callbacks that each let go of the clips which they no longer need."""
        self._sink = sink
        self._waits = waits
        self._mapped: OrderedDict[Decoding, _Mapped] = OrderedDict()
        self._free = deque(range(1, lib.BW_REGIONS))
        self._awaited: dict[Decoding, tuple[Clip, Future[Recording]]] = {}
        self._repairs: dict[Decoding, Future[Recording]] = {}
        """The work on each mapped file whose entry is damaged, or is still being written."""
        self._when_whole: list[Callable[[], None]] = []
        self._unchecked: list[Decoding] = []
        self._check_at = self._trim_at = 0.0
        self._has_made_room = False
        self.changes = 0
        """It goes up whenever a file is unmapped."""

    def prepare(self, wanted: Decoding) -> Clip:
        """Maps a file. While it is being decoded, the result is a stand-in that can only be waited on."""
        if mapped := self._mapped.get(wanted):
            self._mapped.move_to_end(wanted)
            mapped.wanted_at = time.monotonic()
            if mapped.recording.missing_frames and (decoding := self.recordings.request(wanted)).done():
                decoding.result()  # refuses if the rest of it could not be decoded
            return mapped.clip
        if self._waits:
            return self._map(wanted, self.recordings.wait(wanted))
        if wanted not in self._awaited:
            if (decoding := self.recordings.request(wanted)).done():
                return self._map(wanted, decoding.result())
            self._awaited[wanted] = Clip(0, [], Future()), decoding
        return self._awaited[wanted][0]

    def get(self, wanted: Decoding) -> Clip:
        """A clip of one layer. Refuses, with the file's name and the cause, if it cannot be played now."""
        if not self.prepare(wanted).is_ready:
            self.tend()
            if not self.prepare(wanted).is_ready:
                raise NotDecoded(f"{wanted.file} is still being decoded")
        mapped = self._mapped[wanted]
        self.recordings.note_use(wanted, mapped.recording)
        return mapped.clip

    def read(self, wanted: Decoding, first: int, end: int) -> Samples:
        """A copy of a short span of a file's frames. It is empty if the file is not mapped."""
        mapped = self._mapped.get(wanted)
        return mapped.recording.read(first, end) if mapped else np.zeros((0, 1), np.float32)

    def has_frame(self, wanted: Decoding, frame: float) -> bool:
        """Whether a mapped file is decoded up to that frame. Only a long one on a live server may not be."""
        if not ((mapped := self._mapped.get(wanted)) and mapped.recording.missing_frames):
            return True
        if (decoding := self._repairs.get(wanted)) and decoding.done() and not decoding.exception():
            return True
        written = self.recordings.in_progress.get(wanted, mapped.recording)
        return frame < written.frames - written.missing_frames

    def check(self, wanted: Decoding) -> None:
        """If a mapped file's entry has been damaged or removed, decodes it again. Its voices then go on."""
        mapped = self._mapped.get(wanted)
        if mapped and wanted not in self._repairs and not mapped.recording.is_intact():
            self._repairs[wanted] = self.recordings.request(wanted)
            if self._waits:
                self._repairs[wanted].exception()
                self.tend()

    def tend(self) -> None:
        """Maps the files that have been decoded, or begun if they are long, and ends the wait for them."""
        for wanted, (stand_in, decoding) in list(self._awaited.items()):
            if (begun := self.recordings.in_progress.get(wanted)) or decoding.done():
                del self._awaited[wanted]
                stand_in.job = None
                with suppress(Refusal):  # the command that waited asks again, and is told the cause
                    self._map(wanted, begun or decoding.result())
                    self._repairs |= {wanted: decoding} if begun else {}
        for wanted, decoding in list(self._repairs.items()):
            if decoding.done():
                del self._repairs[wanted]
                with suppress(KeyError, Refusal, OSError, ValueError):  # the next check tries again
                    mapped, whole = self._mapped[wanted], decoding.result()
                    if whole.path != mapped.recording.path:
                        self._sink.map_file(mapped.region, Path(whole.path))
                    mapped.recording = whole
        while self._when_whole and not self._repairs:
            self._when_whole.pop()()

    def when_whole(self, callback: Callable[[], None]) -> None:
        """If a mapped file is still being written, calls back once none is."""
        if self._repairs:
            self._when_whole.append(callback)

    def check_some(self) -> None:
        """Checks the next few of the mapped files."""
        self._unchecked = self._unchecked or list(self._mapped)
        for _ in range(min(_CHECKED_AT_ONCE, len(self._unchecked))):
            self.check(self._unchecked.pop())

    def tend_cache(self) -> None:
        """Call it several times a second. It finds damaged entries, and keeps the cache to its bound."""
        if (now := time.monotonic()) >= self._check_at:
            self._check_at = now + _CHECK_SECONDS
            self.check_some()
        if self.recordings.excess_bytes and now >= self._trim_at:
            # In turns, so that the renderer has let go of the files by the time that they are trimmed.
            self._trim_at, self._has_made_room = now + _TRIM_SECONDS, not self._has_made_room
            if self._has_made_room:
                self._unmap_large(self.recordings.excess_bytes, now - _WANTED_SECONDS)
            else:
                self.recordings.trim_soon()

    def _map(self, wanted: Decoding, recording: Recording) -> Clip:
        if len(self._mapped) >= MAX_MAPPED:
            if not (idle := next(self._idle(), None)):
                raise Refusal(f"over the limit of {MAX_MAPPED:,} different files that play at once")
            self._unmap(idle)
        region = self._free[0]
        try:
            self._sink.map_file(region, Path(recording.path))
        except (OSError, ValueError):
            raise Refusal(f"{wanted.file}: its decoded copy could not be opened") from None
        loop = recording.loop
        source = ops.source(region, recording.channels, 0, recording.frames, is_opposed=recording.is_opposed)
        layer = ClipLayer(source, loop=loop and loop[:2])
        # A long file may start before its peaks are known, and a replay must rank its voice the same way.
        peaks = (1.0,) if recording.frames >= self.recordings.long_frames else recording.peaks
        clip = Clip(ENDLESS_FRAMES if loop else recording.frames, [layer], peaks=peaks)
        clip.lead_in, clip.own_frames = recording.lead_in, recording.own_frames
        if loop:
            clip.turn = loop.turn_first - clip.lead_in, loop.turn_end - clip.lead_in
            clip.has_tail = loop.has_tail
        self._mapped[wanted] = _Mapped(clip, self._free.popleft(), recording, time.monotonic())
        return clip

    def _idle(self) -> Iterator[Decoding]:
        """The files that no voice reads, least recently used first. Counting the voices again finds more."""
        for callbacks in ([], self.on_full):
            for let_go in callbacks:
                let_go()
            rendered = self._sink.rendered()
            yield from (wanted for wanted, mapped in self._mapped.items() if mapped.clip.is_idle(rendered))

    def _unmap_large(self, size_bytes: int, wanted_before: float) -> None:
        """Lets go of idle songs and ambiences until that many bytes are free."""
        for wanted in dict.fromkeys(self._idle()):
            mapped = self._mapped[wanted]
            if (
                size_bytes > 0
                and mapped.wanted_at < wanted_before
                and mapped.recording.size_bytes >= LARGE_BYTES
            ):
                size_bytes -= mapped.recording.size_bytes
                self._unmap(wanted)

    def _unmap(self, wanted: Decoding) -> None:
        self.changes += 1
        self._free.append(self._mapped.pop(wanted).region)
        self._sink.map_file(self._free[-1], None)
