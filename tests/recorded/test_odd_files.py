"""Files as people have them: each plays whole, or is refused with the true cause."""

import os
import struct

import numpy as np
import pytest
import soundfile

from beatwell.errors import Refusal
from support.rendering import RATE
from support.sound_files import chirp, error_db, imported, lag_frames, sine, with_loop_tags, write

ID3V1 = b"TAG" + bytes(125)


def appended(path, more):
    path.write_bytes(path.read_bytes() + more)
    return path


@pytest.mark.parametrize("name", ["a.ogg", "a.opus", "a.flac", "a.mp3", "pcm16.wav", "a.aiff"])
def test_files_that_were_joined_end_to_end_are_refused_as_that(tmp_path, name):
    path = write(tmp_path / name, chirp(2))
    with pytest.raises(Refusal, match="several files joined end to end"):
        imported(appended(path, path.read_bytes()))


@pytest.mark.parametrize("name", ["a.ogg", "a.flac", "a.mp3", "pcm16.wav"])
def test_a_tag_at_the_end_changes_nothing(tmp_path, name):
    clean = np.array(imported(write(tmp_path / name, chirp(1))).samples())
    assert len(clean) == RATE
    assert np.array_equal(imported(appended(tmp_path / name, ID3V1)).samples(), clean)


def test_an_mp3_that_lacks_its_last_bytes_keeps_its_length(tmp_path):
    path = write(tmp_path / "a.mp3", chirp(2))
    os.truncate(path, path.stat().st_size - 300)
    decoded = imported(path).samples()[:, 0]
    assert len(decoded) == 2 * RATE
    assert error_db(decoded[: 7 * RATE // 4], chirp(2)[: 7 * RATE // 4]) < -20


def test_an_ogg_whose_last_page_counts_a_few_frames_too_many_plays(tmp_path):
    data = write(tmp_path / "a.ogg", chirp(20)).read_bytes()
    page, crc = bytearray(data[(at := data.rindex(b"OggS")) :]), 0
    page[6:14], page[22:26] = (20 * RATE + 2000).to_bytes(8, "little"), bytes(4)
    for byte in page:
        crc ^= byte << 24
        for _ in range(8):
            crc = crc << 1 ^ (0x1_04C1_1DB7 if crc >> 31 else 0)
    page[22:26] = crc.to_bytes(4, "little")
    (tmp_path / "a.ogg").write_bytes(data[:at] + page)
    decoded = imported(tmp_path / "a.ogg").samples()[:, 0]
    assert len(decoded) == 20 * RATE + 2000 and error_db(decoded[: 20 * RATE], chirp(20)) < -20


def test_an_mp3_inside_a_wav_is_on_time_and_whole(tmp_path):
    mp3 = write(tmp_path / "a.mp3", chirp(2)).read_bytes()
    frames = mp3[mp3.index(mp3[:2], 50) :]
    fmt = struct.pack("<IHHIIHHHHIHHH", 30, 0x55, 1, RATE, 8000, 1, 0, 12, 1, 2, 192, 1, 1393)
    body = b"WAVEfmt " + fmt + b"data" + struct.pack("<I", len(frames)) + frames
    (tmp_path / "a.wav").write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
    decoded = imported(tmp_path / "a.wav").samples()[:, 0]
    assert 0 <= len(decoded) - 2 * RATE < 2 * 1152 and lag_frames(decoded, chirp(2)) == 0


@pytest.mark.parametrize("bits", [12, 20])
def test_a_flac_of_an_odd_depth_is_refused_as_that(tmp_path, bits):
    data = bytearray(write(tmp_path / "a.flac", chirp(0.1)).read_bytes())
    data[20:22] = (int.from_bytes(data[20:22]) & ~0x1F0 | (bits - 1) << 4).to_bytes(2)
    (tmp_path / "a.flac").write_bytes(data)
    with pytest.raises(Refusal, match=f"^{bits}-bit FLAC is not read; export it with 16 or 24 bits"):
        imported(tmp_path / "a.flac")


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (b"OggS\0\2" + bytes(20) + b"\1\x33\x7fFLAC" + bytes(46), "FLAC inside an Ogg file is not read"),
        (b"\xff\xf1\x50\x80" + bytes(100), "AAC is not read"),
        (b"\x1aE\xdf\xa3" + bytes(100), "WebM and Matroska are not read"),
    ],
    ids=["ogg flac", "aac", "webm"],
)
def test_a_format_that_is_not_read_is_named(tmp_path, content, told):
    (tmp_path / "a.ogg").write_bytes(content)
    with pytest.raises(Refusal, match=told):
        imported(tmp_path / "a.ogg")


def test_a_wav_whose_recorder_never_finished_its_header_is_refused_as_that(tmp_path):
    data = bytearray(write(tmp_path / "pcm16.wav", chirp(1)).read_bytes())
    at = data.index(b"data") + 4
    data[at : at + 4] = bytes(4)
    (tmp_path / "pcm16.wav").write_bytes(data)
    with pytest.raises(Refusal, match="its header counts none of its samples"):
        imported(tmp_path / "pcm16.wav")


@pytest.mark.parametrize(("container", "endian"), [("W64", "FILE"), ("AU", "FILE"), ("WAV", "BIG")])
def test_the_rarer_containers_are_refused_when_cut_in_half(tmp_path, container, endian):
    soundfile.write(path := tmp_path / "a", chirp(1), RATE, "PCM_16", endian, container)
    assert imported(path).frames == RATE
    os.truncate(path, path.stat().st_size // 2)
    with pytest.raises(Refusal, match="cut off"):
        imported(path)


def intro_and_loop():
    """A tenth of a second, a loop of a quarter of a second, and an ending."""
    return np.concatenate([chirp(0.1), sine(480, 0.25), chirp(0.15)])


def assert_loops(path, first, frames):
    """After the intro it is the loop over and over."""
    recording, source = imported(path, loop=True), np.array(imported(path).samples()[:, 0])
    (start, end), played = recording.loop[:2], recording.samples()[:, 0]
    assert end - start == frames and first <= start < first + RATE // 50
    assert np.array_equal(played[: first + frames], source[: first + frames])
    assert np.array_equal(played[-100:], source[start - 100 : start])


@pytest.mark.parametrize(
    ("tags", "frames"),
    [
        ({"LOOPSTART": "4800", "LOOPLENGTH": "12000"}, 12_000),
        ({"LOOPSTART": "4800", "LOOPEND": "16800"}, 12_000),
        ({"loop_start": "0:00.1", "Loop-End": " 0:00.35"}, 12_000),
        ({"LOOPSTART": "4800", "LOOPLENGTH": "many"}, 19_200),
    ],
)
@pytest.mark.parametrize("name", ["a.flac", "a.mp3"])
def test_loop_tags_give_the_loop(tmp_path, name, tags, frames):
    assert_loops(with_loop_tags(write(tmp_path / name, intro_and_loop()), tags), 4800, frames)


def test_an_aiffs_sustain_loop_gives_the_loop(tmp_path):
    markers = struct.pack(">HHIB3sHIB5s", 2, 7, 16_800, 3, b"end", 3, 4800, 4, b"from")
    instrument = struct.pack(">8x3H6x", 1, 3, 7)
    data = write(tmp_path / "a.aiff", intro_and_loop()).read_bytes()
    for name, content in ((b"MARK", markers), (b"INST", instrument)):
        data += name + struct.pack(">I", len(content)) + content
    (tmp_path / "a.aiff").write_bytes(b"FORM" + struct.pack(">I", len(data) - 8) + data[8:])
    assert_loops(tmp_path / "a.aiff", 4800, 12_000)
