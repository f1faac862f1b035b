"""What a file becomes in the cache."""

import os
import struct

import numpy as np
import pytest
import soundfile

from beatwell.errors import Refusal
from support.rendering import RATE
from support.sound_files import FORMATS, chirp, error_db, imported, lag_frames, sine, write


def without_header(mp3):
    """As old encoders and stream rippers leave it. The header is the first frame."""
    data = mp3.read_bytes()
    assert b"Xing" in data[:50]
    mp3.write_bytes(data[data.index(data[:2], 50) :])
    return mp3


def noisy_then_quiet(rate):
    """Its bit rate varies widely, and is highest at the start."""
    audio = chirp(3, rate)
    audio[: rate // 2] += np.random.default_rng(0).normal(0, 0.1, rate // 2)
    audio[rate : 5 * rate // 2] = 0
    return audio


def test_a_variable_rate_mp3_has_no_glitches(tmp_path):
    mp3 = write(tmp_path / "a.mp3", noisy_then_quiet(RATE))
    assert imported(mp3).samples()[:, 0] == pytest.approx(soundfile.read(mp3)[0], abs=1e-6)


@pytest.mark.parametrize(("rate", "channels"), [(44_100, 1), (48_000, 2), (22_050, 2), (8000, 1)])
@pytest.mark.parametrize("tag", [b"", b"ID3\3\0\0\0\0\1\0" + b"\xff" * 128], ids=["bare", "tagged"])
def test_an_mp3_with_no_header_is_on_time_and_whole(tmp_path, rate, channels, tag):
    audio = noisy_then_quiet(rate)
    mp3 = without_header(write(tmp_path / "a.mp3", np.tile(audio[:, None], channels), rate))
    mp3.write_bytes(tag + mp3.read_bytes())
    decoded = imported(mp3, rate).samples()[:, 0]
    assert 0 <= len(decoded) - len(audio) < 2 * 1152
    assert lag_frames(decoded, audio) == 0
    assert error_db(decoded[len(audio) - rate // 4 : len(audio)], audio[-(rate // 4) :]) < -20


@pytest.mark.parametrize("rate", [8000, 11_025, 44_100, 96_000, 192_000])
def test_any_rate_keeps_its_length_and_its_first_frame(tmp_path, rate):
    decoded = imported(write(tmp_path / "a.wav", chirp(2, rate), rate)).samples()[:, 0]
    assert len(decoded) == 2 * RATE
    assert error_db(decoded[1000:-1000], chirp(2)[1000:-1000]) < -90


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("share", [0.6, 0.98])
def test_a_file_that_is_cut_off_is_refused(tmp_path, name, share):
    path = write(tmp_path / name, noisy_then_quiet(RATE))
    share = min(share, 0.8) if name == "a.mp3" else share  # an MP3 may lack its last frames
    os.truncate(path, int(path.stat().st_size * share))
    with pytest.raises(Refusal, match="cut off, or still being copied"):
        imported(path)
    assert not list(tmp_path.glob("cache/*"))


def wav_header(rate, size):
    return b"RIFF\0\0\0\0WAVEfmt " + struct.pack("<IHHIIHH", 16, 1, 1, rate, rate, 1, 8) + b"data" + size


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (b"", "it is empty"),
        (wav_header(8000, bytes(4)), "it is empty"),
        (b"RIFF", "cut off"),
        (b"\0\0\0\x1cftypM4A " + bytes(100), "M4A and MP4 are not read; export it as WAV"),
        (b"version https://git-lfs.github.com/spec/v1\n", "its format is unknown"),
        (wav_header(1, struct.pack("<I", 100)) + bytes(100), "sample rate of 1 Hz"),
    ],
)
def test_what_is_no_sound_is_refused_with_the_cause(tmp_path, content, told):
    (tmp_path / "a.wav").write_bytes(content)
    with pytest.raises(Refusal, match=told):
        imported(tmp_path / "a.wav")


def test_more_than_two_channels_are_refused(tmp_path):
    with pytest.raises(Refusal, match="it has 6 channels"):
        imported(write(tmp_path / "a.flac", np.zeros((100, 6))))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "a.wav")
    with pytest.raises(Refusal, match="not a file"):
        imported(tmp_path / "a.wav")


def test_an_hour_is_taken_to_the_frame_and_more_than_two_are_refused_undecoded(tmp_path):
    def hours(count):
        samples = np.full(round(count * 3600 * 1000), 128, np.uint8)
        samples[-500] = 255
        (tmp_path / "a.wav").write_bytes(
            wav_header(1000, struct.pack("<I", len(samples))) + samples.tobytes()
        )
        return imported(tmp_path / "a.wav", 1103)

    with pytest.raises(Refusal, match="limit of 2 hours"):
        hours(2.01)
    assert not (tmp_path / "cache").exists()
    hour = hours(1)
    assert hour.frames == 3600 * 1103
    assert abs(np.argmax(hour.samples()) - 3599.5 * 1103) <= 0.5


def test_a_wav_that_was_written_to_a_pipe_is_whole(tmp_path):
    (tmp_path / "a.wav").write_bytes(wav_header(RATE, b"\xff" * 4) + bytes([192] * 100))
    assert imported(tmp_path / "a.wav").samples()[:, 0].tolist() == [0.5] * 100


@pytest.mark.parametrize("rate", [RATE, 44_100])
def test_nans_become_silence_and_spoil_nothing_near_them(tmp_path, rate):
    audio = sine(440, 0.5, rate)
    audio[[100, 200, 300, 400]] = np.nan, np.inf, -np.inf, 3e38
    decoded = imported(write(tmp_path / "a.wav", audio, rate)).samples()[:, 0]
    assert np.abs(decoded).max() < 20
    assert error_db(decoded[1000:-1000], sine(440, 0.5)[1000:-1000]) < -90


def test_the_peaks_are_those_of_what_is_left(tmp_path):
    audio = np.zeros((RATE, 2))
    audio[[100, RATE // 2 - 1000], [0, 1]] = 0.9, -0.5
    assert imported(write(tmp_path / "a.wav", audio)).peaks == (0.9, *[0.5] * 30, *[0] * 33)


def three_rounds(recording):
    (first, end), audio = recording.loop[:2], recording.samples()[:, 0]
    assert end == len(audio)
    return np.concatenate([audio, audio[first:], audio[first:]])


@pytest.mark.parametrize("rate", [RATE, 44_100, 22_050, 96_000])
@pytest.mark.parametrize("length", [100, 10_007])
def test_a_whole_file_loops_with_no_seam_at_any_rate(tmp_path, rate, length):
    hz = rate / length * (length // 100)
    looped = imported(write(tmp_path / "a.wav", sine(hz, length / rate, rate, phase=1), rate), loop=True)
    played = three_rounds(looped)[600:]
    step = 2 * np.cos(2 * np.pi * hz / RATE)
    assert np.abs(played[2:] - step * played[1:-1] + played[:-2]).max() < 1e-5  # it is 0 for a pure sine
    rising = np.flatnonzero((played[:-1] < 0) & (played[1:] >= 0))
    crossings = rising + played[rising] / (played[rising] - played[rising + 1])
    assert abs(1200 * np.log2(RATE / np.mean(np.diff(crossings)) / hz)) < 0.1


def test_a_wavs_own_loop_is_played_sample_for_sample(tmp_path):
    intro, cycle, outro = chirp(0.1), sine(480, 0.25), np.ones(500)
    path = write(tmp_path / "a.wav", np.concatenate([intro, cycle, outro]), loop=(4800, 4800 + 12_000 - 1))
    played = three_rounds(imported(path, loop=True))
    assert np.array_equal(played, np.concatenate([intro, *[cycle] * 4]).astype("f")[: len(played)])
    assert imported(path).loop is None and imported(path).frames == 4800 + 12_000 + 500


@pytest.mark.parametrize("name", ["float.wav", "a.ogg", "a.mp3"])
def test_a_loop_that_would_click_is_mended_and_keeps_its_length(tmp_path, name):
    recording = imported(write(tmp_path / name, sine(103, 1)), loop=(0.1, 0.6))
    assert recording.loop[1] - recording.loop[0] == RATE // 2
    assert np.abs(np.diff(three_rounds(recording)[2000:], 2)).max() < 0.002  # the bare seam jumps by 0.47


def test_a_loop_past_the_end_is_refused(tmp_path):
    with pytest.raises(Refusal, match="loop lies past its end"):
        imported(write(tmp_path / "a.wav", sine(100, 1)), loop=(2.0, 3.0))
