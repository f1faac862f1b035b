"""Reads a sound file as blocks of float32 frames. This is slow, so it runs in a worker."""

import io
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

import numpy as np
import soundfile
import soxr

from beatwell.errors import Refusal
from beatwell.renderer.samples import Samples
from beatwell.sources import file_headers
from beatwell.sources.file_cache import PassingFailure

MAX_FILE_SECONDS = 2 * 3600
FILE_RATES = range(1000, 768_001)

_BLOCK_FRAMES = 1 << 14
_LOUDEST = 16.0
"""Float files may pass full scale. This keeps a damaged one from overflowing a filter."""
_UNKNOWN_LENGTH = (1 << 63) - 1
_DAMAGED = "it is damaged, cut off, or still being copied"
_SHORTFALL_SECONDS = {"MP3": 0.25, "OGG": 0.05}
"""What is made up with silence. Taggers often clip an MP3, and ffmpeg may count an Ogg's frames too high."""


class _Unseeking(soundfile.SoundFile):  # type: ignore[misc]
    """soundfile seeks after each read of a file that allows it, and a seek garbles an MP3."""

    def seekable(self) -> bool:
        return False


@contextmanager
def open_file(path: str) -> Iterator[io.FileIO]:
    """Refuses with the cause alone, since the path is not for messages."""
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):  # opening a pipe would wait for ever
            raise Refusal("it is not a file")
        stream = io.FileIO(path)
    except OSError as error:
        raise PassingFailure(error.strerror) from None
    with stream:
        yield stream


class Decoder:
    """Refuses a file that is unknown, cut off or past a limit before it decodes any, where that shows."""

    def __init__(self, stream: BinaryIO) -> None:
        if not stream.seek(0, os.SEEK_END):
            raise Refusal("it is empty")
        self._headers = file_headers.inspect(stream)
        self._stream = stream = io.BytesIO(self._headers.mp3) if self._headers.mp3 else stream
        self._sound, self._lead_in = _opened(stream), 0
        self.frames: int | None = None if self._sound.frames == _UNKNOWN_LENGTH else self._sound.frames
        is_mp3 = self._sound.format == "MP3"
        if is_mp3 and (mended := file_headers.with_mp3_header(stream)):
            self._sound, self._lead_in, self.frames = _opened(io.BytesIO(mended[0])), *mended[1:]
        elif is_mp3:
            self._sound = _opened(stream)  # looking for the header moved the stream under it
        self.sample_rate: int = self._sound.samplerate
        self.channels: int = self._sound.channels
        if self.channels > 2:
            raise Refusal(f"it has {self.channels} channels; export it as mono or stereo")
        if self.sample_rate not in FILE_RATES:
            raise Refusal(f"its sample rate of {self.sample_rate:,} Hz is outside 1 to 768 kHz")
        self._check_length(self.frames or 0)

    def loop(self) -> tuple[int, int] | None:
        """The file's own loop: its first frame, and the one after its last, which may be past the end."""
        at = self._stream.tell()
        loop = self._headers.loop or file_headers.tagged_loop(self._stream, self.sample_rate)
        self._stream.seek(at)
        return loop

    def blocks(self) -> Iterator[Samples]:
        """Each is [frames, channels], and holds no NaN or infinity."""
        # Reading past the stated end would take a FLAC file's trailing tag for damage.
        frames, end = 0, self.frames or _UNKNOWN_LENGTH
        try:
            self._sound.read(self._lead_in)
            while len(block := self._sound.read(min(_BLOCK_FRAMES, end - frames), "float32", always_2d=True)):
                self._check_length(frames := frames + len(block))
                block[~np.isfinite(block)] = 0
                yield np.clip(block, -_LOUDEST, _LOUDEST, out=block)
        except soundfile.SoundFileError:
            raise Refusal(_DAMAGED) from None
        if (missing := (self.frames or 0) - frames) > 0:
            if missing > min(frames, _SHORTFALL_SECONDS.get(self._sound.format, 0) * self.sample_rate):
                raise Refusal(_DAMAGED)
            yield np.zeros((missing, self.channels), np.float32)
        if not frames:
            raise Refusal("it is empty")
        if self._sound.format == "FLAC":
            file_headers.check_one_flac(self._stream)

    def _check_length(self, frames: int) -> None:
        if frames > MAX_FILE_SECONDS * self.sample_rate:
            raise Refusal(f"it is longer than the limit of {MAX_FILE_SECONDS // 3600} hours")


def _opened(stream: BinaryIO) -> _Unseeking:
    stream.seek(0)
    try:
        return _Unseeking(stream, "r")
    except (soundfile.SoundFileError, TypeError):  # soundfile asks for a sample rate if the name is *.raw
        raise Refusal(file_headers.why_unread(stream)) from None


def resampled(blocks: Iterable[Samples], channels: int, from_hz: float, to_hz: float) -> Iterator[Samples]:
    """With no delay: the first frame stays the first."""
    if from_hz == to_hz:
        yield from blocks
        return
    resampler = soxr.ResampleStream(from_hz, to_hz, channels)
    for block in blocks:
        yield resampler.resample_chunk(np.ascontiguousarray(block))
    yield resampler.resample_chunk(np.zeros((0, channels), np.float32), last=True)
