"""What libsndfile does not tell about a sound file: whether it is whole, its loop, and an MP3's lead-in."""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO, NamedTuple

from tinytag import TinyTag, TinyTagException

from beatwell.errors import Refusal

CUT_OFF = "it is cut off, or still being copied"
TO_THE_END = 1 << 40
"""The end of a loop whose tags give only a start."""

_JOINED = "it is several files joined end to end; join them in an audio editor"
_FORMATS = "WAV, AIFF, FLAC, Ogg Vorbis, Opus or MP3"
_UNREAD_FORMATS = {
    rb"....ftyp": "M4A and MP4 are not read",
    rb"\xff[\xf1\xf9]": "AAC is not read",
    rb"\x1aE\xdf\xa3": "WebM and Matroska are not read",
    rb"0&\xb2u": "WMA is not read",
    rb"OggS.{24}\x7fFLAC": "FLAC inside an Ogg file is not read",
    rb"RIFF|RIFX|RF64|riff|FORM|caff|OggS|fLaC": "its encoding is not read, or its header is damaged",
}
_MOST_CHUNKS = 4096
_STREAMED_SIZES = (0x7FFF_0000, 0x7FFF_EFFC, 0x7FFF_F000, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFF)
"""What programs that write to a pipe give as the size of the samples, which they cannot know."""
_OGG_FIRST_PAGE = 2
_FLAC_START = re.compile(rb"fLaC[\0\x80]\0\0\x22")
_MP3_IN_A_WAV = b"\x55\0"
_MP3_RATES = {3: (44_100, 48_000, 32_000), 2: (22_050, 24_000, 16_000), 0: (11_025, 12_000, 8_000)}
_MP3_KBITS = (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0)
_MP3_LOW_RATE_KBITS = (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0)
_MP3_SEARCH_BYTES = 1 << 16
_SMALLEST_MP3_FRAME, _LARGEST_MP3_FRAME = 24, 1441
_MP3_ENCODER_DELAY, _MP3_DECODER_DELAY = 576, 529


class Headers(NamedTuple):
    loop: tuple[int, int] | None = None
    """The loop in a WAV's or AIFF's chunks: its first frame, and the one after its last."""
    mp3: bytes | None = None
    """The samples of a WAV, if they are an MP3."""


def inspect(stream: BinaryIO) -> Headers:
    """Refuses a file whose headers show that libsndfile would play only a part of it."""
    size, head = stream.seek(0, 2), _read(stream, 0, 24)
    if head.startswith((b"RIFF", b"RIFX", b"RF64", b"FORM")):
        return _inspect_chunks(stream, "<" if head.startswith((b"RIFF", b"RF64")) else ">", size)
    if head.startswith(b"OggS"):
        _check_pages(stream, size)
    is_cut_w64 = head.startswith(b"riff") and size < int.from_bytes(head[16:], "little") < 1 << 48
    is_cut_au = head.startswith(b".snd") and size < int.from_bytes(head[8:12]) not in _STREAMED_SIZES
    if is_cut_w64 or is_cut_au:
        raise Refusal(CUT_OFF)
    return Headers()


def why_unread(stream: BinaryIO) -> str:
    """The cause, for a file that libsndfile does not open."""
    head = _read(stream, _after_id3(stream, 0), 64)
    if _FLAC_START.match(head) and (bits := (int.from_bytes(head[20:22]) >> 4 & 31) + 1) not in (
        1,
        8,
        16,
        24,
    ):
        return f"{bits}-bit FLAC is not read; export it with 16 or 24 bits"
    causes = (cause for start, cause in _UNREAD_FORMATS.items() if re.match(start, head, re.DOTALL))
    return f"{next(causes, 'its format is unknown or damaged')}; export it as {_FORMATS}"


def check_one_flac(stream: BinaryIO) -> None:
    """Refuses a FLAC file that has another after it. It reads all of the file."""
    at = _after_id3(stream, 0) + 1
    while len(piece := _read(stream, at, 1 << 20)) >= 8:
        if _FLAC_START.search(piece):
            raise Refusal(_JOINED)
        at += len(piece) - 7


def tagged_loop(stream: BinaryIO, sample_rate: int) -> tuple[int, int] | None:
    """The frames that LOOPSTART gives with LOOPLENGTH or LOOPEND, each as frames or as a time like 1:02.5."""
    stream.seek(0)
    frames = {}
    with suppress(TinyTagException):
        for key, values in TinyTag.get(file_obj=stream, duration=False).other.items():
            name, text = re.sub("[-_ ]", "", key.lower()), str(values[0]).strip()
            if re.fullmatch(r"(\d{1,3}:){0,2}\d{1,12}(\.\d*)?", text, re.ASCII):
                number = sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":"))))
                frames[name] = round(number * (sample_rate if ":" in text else 1))
    first, length = frames.get("loopstart", 0), frames.get("looplength")
    end = first + length if length else frames.get("loopend") or TO_THE_END
    return (first, end) if first < end and (first, end) != (0, TO_THE_END) else None


def _read(stream: BinaryIO, at: int, count: int) -> bytes:
    stream.seek(at)
    return stream.read(count)


def _inspect_chunks(stream: BinaryIO, order: str, size: int) -> Headers:
    chunks: dict[bytes, tuple[int, int]] = {}
    for name, start, length in _chunks(stream, order, size):
        chunks.setdefault(name, (start, length))

    def content(name: bytes) -> bytes:
        start, length = chunks.get(name, (0, 0))
        return _read(stream, start, min(length, 1 << 16))

    start, length = chunks.get(b"data") or chunks.get(b"SSND") or (size, 1)
    length = int.from_bytes(content(b"ds64")[8:16], "little") or length
    if start + length > size and length not in _STREAMED_SIZES:
        raise Refusal(CUT_OFF)
    if not length and b"data" in chunks and not re.match(rb"[\w ]{4}|$", _read(stream, start, 4)):
        raise Refusal(
            "its header counts none of its samples, as when a recorder is interrupted; "
            "save it again from an audio editor"
        )
    if length and chunks.keys() & {b"RIFF", b"FORM"}:
        raise Refusal(_JOINED)
    mp3 = _read(stream, start, min(length, size)) if content(b"fmt ").startswith(_MP3_IN_A_WAV) else None
    with suppress(struct.error, KeyError):
        return Headers(_wav_loop(content(b"smpl")) or _aiff_loop(content(b"INST"), content(b"MARK")), mp3)
    return Headers(None, mp3)


def _chunks(stream: BinaryIO, order: str, size: int) -> Iterator[tuple[bytes, int, int]]:
    """The name of each chunk, where its content starts, and how long it claims to be."""
    at = 12
    for _ in range(_MOST_CHUNKS):
        if at + 8 > size or len(head := _read(stream, at, 8)) < 8:
            return
        name, length = struct.unpack(order + "4sI", head)
        yield name, at + 8, length
        at += 8 + length
        if length % 2 and not _read(stream, at, 1).isalpha():  # some programs leave out the pad byte
            at += 1


def _wav_loop(sampler: bytes) -> tuple[int, int] | None:
    loops, first, last = struct.unpack_from("<I12xII", sampler, 28) if sampler else (0, 0, 0)
    return (first, last + 1) if loops and first < last else None


def _aiff_loop(instrument: bytes, markers: bytes) -> tuple[int, int] | None:
    """The sustain loop, which names two markers."""
    mode, *ends = struct.unpack_from(">3H", instrument, 8)
    frames, at = {}, 2
    for _ in range(int.from_bytes(markers[:2])):
        marker, frame, name_length = struct.unpack_from(">HIB", markers, at)
        frames[marker] = frame
        at += 6 + (name_length + 2) // 2 * 2
    first, end = (frames[marker] for marker in ends)
    return (first, end) if mode and first < end else None


def _check_pages(stream: BinaryIO, size: int) -> None:
    """Refuses an Ogg file that ends within a page, or in which a second file begins."""
    at, has_begun = 0, False
    while (head := _read(stream, at, 27 + 255)).startswith(b"OggS"):
        if len(head) < 27 or (at := at + 27 + head[26] + sum(head[27 : 27 + head[26]])) > size:
            raise Refusal(CUT_OFF)
        if has_begun and head[5] & _OGG_FIRST_PAGE:
            raise Refusal(_JOINED)
        has_begun = not head[5] & _OGG_FIRST_PAGE


def _after_id3(stream: BinaryIO, at: int) -> int:
    while (tag := _read(stream, at, 10)).startswith((b"ID3", b"TAG")) and len(tag) == 10:
        size = sum((byte & 0x7F) << shift for byte, shift in zip(tag[6:], (21, 14, 7, 0), strict=True))
        at += 128 if tag.startswith(b"TAG") else 10 + size
    return at


def _check_one_mp3(stream: BinaryIO, start: int, xing: bytes) -> None:
    """Refuses an MP3 that has more frames after the bytes that its Xing header counts."""
    if int.from_bytes(xing[4:8]) & 3 == 3 and (size := int.from_bytes(xing[12:16])):
        rest = _read(stream, _after_id3(stream, start + size), 2 * _LARGEST_MP3_FRAME)
        if len(rest) == 2 * _LARGEST_MP3_FRAME and re.match(rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb]", rest):
            raise Refusal(_JOINED)


def with_mp3_header(stream: BinaryIO) -> tuple[bytes, int, int | None] | None:
    """For an MP3 with no Xing or Info header: its frames behind one, the lead-in left, and its length.

    Without that header libsndfile guesses the length from the first frame, and stops there, which may be
    in the middle. This one claims more frames than the file can hold.
    """
    start = _after_id3(stream, 0)
    head = _read(stream, start, _MP3_SEARCH_BYTES)
    if (at := head.find(0xFF)) < 0 or len(header := head[at : at + 4]) < 4:
        return None
    version, layer, rate_index = header[1] >> 3 & 3, header[1] >> 1 & 3, header[2] >> 2 & 3
    if header[1] < 0xE0 or layer != 1 or version not in _MP3_RATES or rate_index == 3:
        return None
    is_mono = header[3] >> 6 == 3
    side_bytes = (17 if is_mono else 32) if version == 3 else (9 if is_mono else 17)
    if xing := re.match(rb".{0,2}?((?:Xing|Info).{12})", head[at + 4 + side_bytes :], re.DOTALL):
        _check_one_mp3(stream, start + at, xing[1])
        return None
    stream.seek(start + at)
    frames = stream.read()
    frame_bytes = (144 * 320_000 if version == 3 else 72 * 160_000) // _MP3_RATES[version][rate_index]
    first = bytes([0xFF, header[1] | 1, 0xE0 | rate_index << 2, header[3]]) + bytes(side_bytes)
    first += b"Xing" + struct.pack(">II", 1, len(frames) // _SMALLEST_MP3_FRAME + 1)
    length = _mp3_length(frames, version, _MP3_RATES[version][rate_index])
    return first.ljust(frame_bytes, b"\0") + frames, _MP3_ENCODER_DELAY, length


def _mp3_length(data: bytes, version: int, sample_rate: int) -> int | None:
    """In frames of audio, without the lead-in. None if other bytes lie among the MP3's frames."""
    samples, kbits = (1152, _MP3_KBITS) if version == 3 else (576, _MP3_LOW_RATE_KBITS)
    at = count = 0
    while at + 4 <= len(data) and data[at] == 0xFF and data[at + 1] | 1 == data[1] | 1:
        if not (size := samples * 125 * kbits[data[at + 2] >> 4] // sample_rate):
            return None
        at += size + (data[at + 2] >> 1 & 1)
        count += at <= len(data)
    is_at_end = len(data) - at <= 128 or data.startswith((b"APETAGEX", b"LYRICSBEGIN"), at)
    length = count * samples - _MP3_ENCODER_DELAY - _MP3_DECODER_DELAY
    return length if is_at_end and length > 0 else None
