"""Makes a cache entry from a sound file. This is what a decoding worker runs."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import replace
from io import FileIO
from typing import NamedTuple

import numpy as np

from beatwell.errors import Refusal
from beatwell.project.files import ProjectFile, stamp_of
from beatwell.renderer.samples import Samples
from beatwell.sources.clips import SHORTEST_TAIL_SECONDS
from beatwell.sources.decoding import Decoder, open_file, resampled
from beatwell.sources.file_cache import LONG_SECONDS, Decoding, FileCache, Loop, PassingFailure, Recording
from beatwell.sources.looping import looped
from beatwell.sources.margins import continued, margin_frames, with_margins
from beatwell.worker import report

_PEAKS = 64
_OPPOSED_CORRELATION = -0.3
"""Below this, the sum of two sides is over 4.5 dB quieter than they are."""
_PEAK_FRAMES = 256
_REPORT_SECONDS = 4


class _Audio(NamedTuple):
    """What an entry will hold."""

    blocks: Iterator[Samples]
    loop: Loop | None = None
    frames: int = 0
    """Its length, if that is known before the work."""
    lead_in: float = 0
    own_frames: float = 0


def import_file(wanted: Decoding, cache: FileCache) -> Recording:
    """Refuses with the cause alone."""
    with open_file(wanted.file.path) as stream:
        try:
            Decoder(stream)  # so that a huge file is refused before it is hashed
            content_hash = _hash(stream)
        except OSError as error:
            raise PassingFailure(error.strerror) from None
        _check_unchanged(wanted.file)
        try:
            recording = _made(wanted, content_hash, stream, cache)
            cache.note_hash(wanted.file, content_hash)
        except OSError as error:
            raise PassingFailure(f"the cache folder cannot hold it: {error.strerror}") from None
    return recording


def hash_of(file: ProjectFile) -> str:
    """Of its content. Refuses with the cause alone."""
    with open_file(file.path) as stream:
        return _hash(stream)


def _hash(stream: FileIO) -> str:
    stream.seek(0)
    return hashlib.file_digest(stream, "sha256").hexdigest()[:32]


def _check_unchanged(file: ProjectFile) -> None:
    if stamp_of(file.path) != file.stamp:
        raise Refusal("it changed while it was being read")


def _made(
    wanted: Decoding, content_hash: str, stream: FileIO, cache: FileCache, reports: bool = True
) -> Recording:
    if found := cache.find_content(content_hash, wanted):
        return found
    if wanted.process:
        plain = _made(Decoding(wanted.file, margins=wanted.margins), content_hash, stream, cache, False)
        audio = _processed(wanted, plain, Decoder(stream), cache.sample_rate)
    else:
        audio = _decoded(wanted, stream, cache.sample_rate)
    return _store(cache, content_hash, wanted, audio, reports)


def _decoded(wanted: Decoding, stream: FileIO, rate: int) -> _Audio:
    decoder = Decoder(stream)
    channels, own_rate, frames = decoder.channels, decoder.sample_rate, decoder.frames
    if not (wanted.loop or wanted.margins):
        length = int((frames or 0) * rate / own_rate + 0.5)
        return _Audio(resampled(decoder.blocks(), channels, own_rate, rate), None, length)
    if frames is None:
        frames, decoder = sum(map(len, decoder.blocks())), Decoder(stream)
    margin = margin_frames(own_rate) if wanted.margins else 0
    if not wanted.loop:
        length = margin_frames(rate) + int((frames + margin) * rate / own_rate + 0.5)
        blocks = with_margins(decoder.blocks(), channels, own_rate, rate)
        return _Audio(blocks, None, length, margin_frames(rate), frames * rate / own_rate)
    first, end = _loop_frames(wanted, decoder, own_rate, frames)
    source = continued(decoder.blocks(), margin, margin) if margin else decoder.blocks()
    blocks, loop = looped(source, channels, own_rate, rate, first + margin, end + margin)
    loop = loop._replace(has_tail=frames - end >= SHORTEST_TAIL_SECONDS * own_rate)
    return _Audio(blocks, loop, loop[1], margin * loop.turn_end / (end + margin))


def _processed(wanted: Decoding, plain: Recording, decoder: Decoder, rate: int) -> _Audio:
    assert wanted.process
    blocks = wanted.process(plain.samples(), rate)
    if not wanted.loop:
        return _Audio(blocks)
    whole = np.concatenate(list(blocks))
    first, end = _loop_frames(wanted, decoder, rate, len(whole))
    blocks, loop = looped([whole], whole.shape[1], rate, rate, first, end)
    return _Audio(blocks, loop._replace(has_tail=len(whole) - end >= SHORTEST_TAIL_SECONDS * rate))


def _loop_frames(wanted: Decoding, decoder: Decoder, rate: int, frames: int) -> tuple[int, int]:
    """Some programs give the frame after a loop as its last, so a loop may pass the end."""
    if isinstance(wanted.loop, tuple):
        first, end = (round(seconds * rate) for seconds in wanted.loop)
    else:
        first, end = (round(frame * rate / decoder.sample_rate) for frame in decoder.loop() or (0, 1 << 40))
    return first, min(end, frames)


def _fitted(blocks: Iterator[Samples], frames: int) -> Iterator[Samples]:
    """Exactly that many frames, in case the resampler rounds the length the other way."""
    for block in blocks:
        yield block[: max(0, frames)]
        frames -= len(block)
    yield np.zeros((max(0, frames), block.shape[1]), np.float32)


def _store(cache: FileCache, content_hash: str, wanted: Decoding, audio: _Audio, reports: bool) -> Recording:
    """A long entry has its whole size from the start, so that it can be mapped while it is written."""
    frames, channels, starts, peaks = 0, 1, [], []
    loudest, loud_frame, reported = 0.0, 0, 0
    agreement = power = 0.0
    is_long = audio.frames >= LONG_SECONDS * cache.sample_rate
    with cache.new_file(".f32") as entry:
        known = Recording(entry.name, content_hash, audio.frames, 1, audio.loop, (), 0, *audio[-2:])
        for block in filter(len, _fitted(audio.blocks, audio.frames) if is_long else audio.blocks):
            entry.write(np.ascontiguousarray(block, "<f4").data)
            edges, channels = np.arange(0, len(block), _PEAK_FRAMES), block.shape[1]
            levels = np.abs(block).ravel()
            peaks.append(np.maximum.reduceat(levels, edges * channels))
            if (peak := peaks[-1].max()) > loudest:
                loudest, loud_frame = peak, frames + int(levels.argmax()) // channels
            # A long file may start after its first report, so that is all that can count.
            if channels == 2 and not (is_long and frames >= _REPORT_SECONDS * cache.sample_rate):
                agreement += 2 * float((block[:, 0] * block[:, 1]).sum())
                power += float((levels * levels).sum())
                known = replace(known, is_opposed=agreement < _OPPOSED_CORRELATION * power)
            starts.append(frames + edges)
            frames += len(block)
            if is_long and reports and frames >= reported + _REPORT_SECONDS * cache.sample_rate:
                if not reported:
                    entry.truncate(4 * channels * audio.frames)
                entry.flush()
                report(replace(known, channels=channels, missing_frames=audio.frames - (reported := frames)))
        if not frames:
            raise Refusal("it is empty")
        _check_unchanged(wanted.file)
        entry.flush()
        os.fsync(entry.fileno())  # or a power cut could leave a described entry with holes
    from_here_on = np.maximum.accumulate(np.concatenate(peaks)[::-1])[::-1]
    stretches = np.searchsorted(np.concatenate(starts), np.arange(_PEAKS) * frames // _PEAKS, "right") - 1
    coarse = tuple(float(f"{peak:.3g}") for peak in from_here_on[stretches])
    return cache.add(
        wanted, replace(known, frames=frames, channels=channels, peaks=coarse, loud_frame=loud_frame)
    )
