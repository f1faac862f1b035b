"""Decoded files as clips. Each is a region of the core, which the renderer maps from the cache on disk."""

import time
from collections import OrderedDict, deque
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from beatwell.errors import Refusal
from beatwell.renderer import ops
from beatwell.renderer.core import lib
from beatwell.sources.clips import ENDLESS_FRAMES, Clip, ClipLayer
from beatwell.sources.file_cache import SPARED_SECONDS, Decoding, Recording, keep
from beatwell.sources.recordings import Recordings

_KEPT_AT_ONCE = 2
MAX_MAPPED = 3072
"""The other regions stay empty, so that a voice which is ahead of its file never reads the one before it."""


class NotDecoded(Refusal):
    """Only a live server raises this, since stepped and offline time waits."""


class FileClips:
    """Past the limit it unmaps the least recently used that nothing reads. So ask again for each play."""

    def __init__(
        self, recordings: Recordings, sink: ops.Sink, recount: Callable[[], None], waits: bool
    ) -> None:
        self.recordings = recordings
        self.on_full: list[Callable[[], None]] = [recount]
        """Each lets go of the clips that it no longer needs."""
        self._sink = sink
        self._waits = waits
        self._mapped: OrderedDict[Decoding, tuple[Clip, int, Recording]] = OrderedDict()
        self._free = deque(range(1, lib.BW_REGIONS))
        self._awaited: dict[Decoding, tuple[Clip, Future[Recording]]] = {}
        self._to_keep: list[Recording] = []
        self._kept_at = time.monotonic()

    def prepare(self, wanted: Decoding) -> Clip:
        """Makes it ready to be played. While it is being decoded, the result is good only to wait on."""
        if mapped := self._mapped.get(wanted):
            self._mapped.move_to_end(wanted)
            return mapped[0]
        if wanted not in self._awaited:
            decoding = self.recordings.request(wanted)
            if self._waits or decoding.done():
                return self._map(wanted, decoding.result())
            self._awaited[wanted] = Clip(0, [], Future()), decoding
        return self._awaited[wanted][0]

    def get(self, wanted: Decoding, from_frame: int = 0) -> Clip:
        """A clip of one layer. Refuses, with the file's name and the cause, if it cannot be played now."""
        if not self.prepare(wanted).is_ready:
            self.tend()
            if not self.prepare(wanted).is_ready:
                raise NotDecoded(f"{wanted.file} is still being decoded")
        clip, region, recording = self._mapped[wanted]
        self.recordings.note_use(wanted, recording)
        if from_frame > 0:
            self._sink.map_file(region, Path(recording.path), from_frame * recording.channels)
        return clip

    def recording(self, wanted: Decoding) -> Recording:
        """Of one that `get` has just given."""
        return self._mapped[wanted][2]

    def tend(self) -> None:
        """Maps the files that have been decoded since they were asked for, and ends the wait for them."""
        for wanted, (stand_in, decoding) in list(self._awaited.items()):
            if decoding.done():
                del self._awaited[wanted]
                stand_in.job = None
                if not decoding.exception() and self._make_room():
                    self._map(wanted, decoding.result())

    def keep_some(self) -> None:
        """Call it five times a second. What is mapped is then never trimmed, and a new renderer finds it."""
        if self._to_keep:
            for _ in range(min(_KEPT_AT_ONCE, len(self._to_keep))):
                keep(self._to_keep.pop())
        elif time.monotonic() > self._kept_at + SPARED_SECONDS / 4:
            self._to_keep = [recording for _, _, recording in self._mapped.values()]
            self._kept_at = time.monotonic()

    def _map(self, wanted: Decoding, recording: Recording) -> Clip:
        if not self._make_room():
            raise Refusal(f"over the limit of {MAX_MAPPED:,} different files that play at once")
        region = self._free[0]
        try:
            self._sink.map_file(region, Path(recording.path))
        except OSError as error:
            raise Refusal(f"{wanted.file}: {error.strerror}") from None
        clip_layer = ClipLayer(
            ops.source(region, recording.channels, 0, recording.frames), loop=recording.loop
        )
        clip = Clip(
            ENDLESS_FRAMES if recording.loop else recording.frames, [clip_layer], peaks=recording.peaks
        )
        self._mapped[wanted] = clip, self._free.popleft(), recording
        return clip

    def _make_room(self) -> bool:
        if len(self._mapped) < MAX_MAPPED or self._unmap_one():
            return True
        for let_go in self.on_full:
            let_go()
        return self._unmap_one()

    def _unmap_one(self) -> bool:
        rendered = self._sink.rendered()
        for wanted, (clip, region, _) in self._mapped.items():
            if clip.is_idle(rendered):
                del self._mapped[wanted]
                self._sink.map_file(region, None)
                self._free.append(region)
                return True
        return False
