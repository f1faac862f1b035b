"""What libsndfile does not tell about a sound file: whether it is whole, its loop, and an MP3's lead-in."""

import struct
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

_MOST_CHUNKS = 4096
_STREAMED_SIZES = (0x7FFF_0000, 0x7FFF_EFFC, 0x7FFF_F000, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFF)
"""What programs that write to a pipe give as the size of the samples, which they cannot know."""
_LONGEST_OGG_PAGE = 27 + 255 + 255 * 255
_MP3_RATES = {3: (44_100, 48_000, 32_000), 2: (22_050, 24_000, 16_000), 0: (11_025, 12_000, 8_000)}
_MP3_SEARCH_BYTES = 1 << 16
_SMALLEST_MP3_FRAME = 24
_MP3_ENCODER_DELAY = 576


class Container(NamedTuple):
    is_cut_off: bool = False
    loop: tuple[int, int] | None = None
    """Its first frame, and the one after its last."""


def inspect(stream: BinaryIO) -> Container:
    size = stream.seek(0, 2)
    kind = _read(stream, 0, 4)
    if kind == b"OggS":
        return Container(not _has_last_page(_read(stream, max(0, size - 2 * _LONGEST_OGG_PAGE), size)))
    if kind not in (b"RIFF", b"RF64", b"FORM"):
        return Container()
    is_cut_off, loop, long_size = True, None, None
    for name, start, length in _chunks(stream, ">" if kind == b"FORM" else "<", size):
        if name == b"ds64":
            long_size = int.from_bytes(_read(stream, start + 8, 8), "little")
        elif name in (b"data", b"SSND"):
            length = long_size or length
            is_cut_off = start + length > size and length not in _STREAMED_SIZES
        elif name == b"smpl" and length >= 60 and len(chunk := _read(stream, start, 60)) == 60:
            loops, first, last = struct.unpack_from("<I12xII", chunk, 28)
            loop = (first, last + 1) if loops and first < last else None
    return Container(is_cut_off, loop)


def _read(stream: BinaryIO, at: int, count: int) -> bytes:
    stream.seek(at)
    return stream.read(count)


def _chunks(stream: BinaryIO, order: str, size: int) -> Iterator[tuple[bytes, int, int]]:
    """The name of each, and where its content starts and how long it claims to be."""
    at = 12
    for _ in range(_MOST_CHUNKS):
        if at + 8 > size or len(head := _read(stream, at, 8)) < 8:
            return
        name, length = struct.unpack(order + "4sI", head)
        yield name, at + 8, length
        at += 8 + length
        if length % 2 and not _read(stream, at, 1).isalpha():  # some programs leave out the pad byte
            at += 1


def _has_last_page(tail: bytes) -> bool:
    at = len(tail)
    while (at := tail.rfind(b"OggS\0", 0, at)) >= 0:
        if len(head := tail[at : at + 27]) == 27 and head[5] & 4:
            body = at + 27 + head[26]
            return body + sum(tail[at + 27 : body]) <= len(tail)
    return False


def with_mp3_header(stream: BinaryIO) -> tuple[bytes, int] | None:
    """For an MP3 with no Xing or Info header: its frames behind one, and the lead-in that then remains.

    Without that header libsndfile guesses the length from the first frame, and stops there, which may be
    in the middle. This one claims more frames than the file can hold.
    """
    start = 0
    while len(tag := _read(stream, start, 10)) == 10 and tag.startswith(b"ID3"):
        start += 10 + sum((byte & 0x7F) << shift for byte, shift in zip(tag[6:], (21, 14, 7, 0), strict=True))
    head = _read(stream, start, _MP3_SEARCH_BYTES)
    if (at := head.find(0xFF)) < 0 or len(header := head[at : at + 4]) < 4:
        return None
    version, layer, rate_index = header[1] >> 3 & 3, header[1] >> 1 & 3, header[2] >> 2 & 3
    if header[1] < 0xE0 or layer != 1 or version not in _MP3_RATES or rate_index == 3:
        return None
    is_mono = header[3] >> 6 == 3
    side_bytes = (17 if is_mono else 32) if version == 3 else (9 if is_mono else 17)
    if any(mark in head[at + 4 + side_bytes : at + 10 + side_bytes] for mark in (b"Xing", b"Info")):
        return None
    stream.seek(start + at)
    frames = stream.read()
    frame_bytes = (144 * 320_000 if version == 3 else 72 * 160_000) // _MP3_RATES[version][rate_index]
    first = bytes([0xFF, header[1] | 1, 0xE0 | rate_index << 2, header[3]]) + bytes(side_bytes)
    first += b"Xing" + struct.pack(">II", 1, len(frames) // _SMALLEST_MP3_FRAME + 1)
    return first.ljust(frame_bytes, b"\0") + frames, _MP3_ENCODER_DELAY
