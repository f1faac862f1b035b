"""Files in rendered audio."""

import math

import numpy as np
import pytest

from beatwell.errors import Refusal
from beatwell.packs import load_project
from beatwell.sources import file_clips, layering
from support.rendering import RATE, render, write_project
from support.sound_files import FORMATS, chirp, error_db, lag_frames, sine, write

CENTRE = math.sqrt(0.5)
"""Each side's share of a mono sound at pan 0."""


def heard(folder, sheet, seconds=None, yaml=""):
    return render(sheet, seconds, project=load_project(write_project(folder, yaml)), stems=False).master


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_starts_on_its_frame(tmp_path, name):
    path = write(tmp_path / "samples" / name, chirp(1))
    left = heard(tmp_path, f"{12_345 / RATE} /play {path.stem}", 1.5)[:, 0] / CENTRE
    assert not left[:12_345].any() and not left[12_345 + RATE :].any()
    assert lag_frames(left[12_345:][:RATE], chirp(1)) == 0
    assert error_db(left[12_345:][:RATE], chirp(1)) < -20


def test_a_stereo_file_comes_through_unchanged(tmp_path):
    audio = np.random.default_rng(1).uniform(-0.5, 0.5, (RATE, 2)).astype(np.float32)
    write(tmp_path / "samples/noise.wav", audio)
    assert np.array_equal(heard(tmp_path, "0.25 /play noise", 1.25)[RATE // 4 :], audio)


def test_a_file_is_a_layer_beside_synthesis(tmp_path):
    write(tmp_path / "hit.wav", chirp(1))
    tone = "{tone: sine, hz: 200, seconds: 2}"
    yaml = f"""
        sounds:
          tone: {{layers: [{tone}]}}
          both: {{layers: [{tone}, {{file: hit.wav, delay: 0.5, level: 0.5, pan: -1}}]}}
    """
    added = heard(tmp_path, "0 /play both", 3, yaml) - heard(tmp_path, "0 /play tone", 3, yaml)
    expected = np.zeros((3 * RATE, 2))
    expected[RATE // 2 : 3 * RATE // 2, 0] = 0.5 * chirp(1)
    assert added == pytest.approx(expected, abs=1e-6)


def test_transposing_plays_it_faster(tmp_path):
    write(tmp_path / "samples/a.wav", sine(440, 1))
    left = heard(tmp_path, "0 /play a 1 0 7", 1)[:, 0] / CENTRE
    frames = math.ceil(RATE / 2 ** (7 / 12))
    assert error_db(left[: frames - 4], sine(440 * 2 ** (7 / 12), 1)[: frames - 4]) < -70
    assert not left[frames + 1 :].any()


def test_more_files_than_can_be_mapped_all_play(tmp_path, monkeypatch):
    monkeypatch.setattr(file_clips, "MAX_MAPPED", 3)
    monkeypatch.setattr(layering, "_LEAST_KEPT", 2)
    for n in range(8):
        write(tmp_path / f"samples/s{n}.wav", np.full(RATE // 10, (n + 1) / 32))
    left = heard(tmp_path, [f"{n / 16} /play s{n % 8} 1 -1" for n in range(24)], 1.5)[:, 0]
    assert [left[n * RATE // 16 + RATE // 20] * 32 for n in range(24)] == [n % 8 + 1 for n in range(24)]


def test_a_long_file_at_another_rate_does_not_drift(tmp_path):
    audio = np.zeros(300 * 44_100)
    audio[-44_100:] = chirp(1, 44_100)
    write(tmp_path / "samples/long.flac", audio, 44_100, "a.flac")
    project = load_project(tmp_path)
    left = render("1 /play long", 301, project=project, stems=False).master[-RATE:, 0]
    assert lag_frames(left, chirp(1)) == 0


def test_a_layer_takes_an_envelope_and_a_filter(tmp_path):
    write(tmp_path / "a.wav", sine(200, 2) + sine(6400, 2))
    layer = "{file: a.wav, seconds: 1, attack: 0.2, filter: {hz: 800}}"
    left = heard(tmp_path, "0 /play a 1 -1", 2, f"sounds: {{a: {{layers: [{layer}]}}}}")[:, 0]
    spectrum = np.abs(np.fft.rfft(left[RATE // 4 : 3 * RATE // 4])) / (RATE // 4)
    assert spectrum[100] == pytest.approx(0.25, rel=0.02)
    assert spectrum[3200] == pytest.approx(0.25 / 8**2, rel=0.15)  # three octaves up, at 12 dB each
    assert np.abs(left[RATE // 10 - 120 : RATE // 10 + 120]).max() == pytest.approx(0.125, rel=0.1)
    assert not left[RATE:].any()


def test_a_bad_variation_gives_way_to_a_good_one(tmp_path):
    write(tmp_path / "samples/step/2.wav", np.full(100, 0.25))
    (tmp_path / "samples/step/1.wav").write_bytes(b"")
    left = heard(tmp_path, [f"{n / 10} /play step 1 -1" for n in range(4)], 0.4)[:, 0]
    assert left[50 :: RATE // 10] == pytest.approx([0.25] * 4)


def test_nans_never_reach_the_output(tmp_path):
    audio = sine(440, 0.1)
    audio[1000:1003] = [np.nan, np.inf, -np.inf]
    write(tmp_path / "samples/a.wav", audio)
    assert heard(tmp_path, "0 /play a 1 -1", 0.1)[:, 0] == pytest.approx(np.nan_to_num(audio, False, 0, 0, 0))


def tune(tmp_path, sound, notes, sheet="0 /beat/start tune"):
    """The left side of two seconds of a track that plays a note every quarter of a second."""
    yaml = f"""
        sounds: {{piano: {sound}}}
        tracks:
          tune: {{id: 100, bpm: 120, bars: 1, parts: {{keys: {{sound: piano, step: 1/2, notes: {notes}}}}}}}
    """
    return render(sheet, 2, project=load_project(write_project(tmp_path, yaml))).stem("music")[:, 0]


def pitch_hz(audio):
    return np.argmax(np.abs(np.fft.rfft(audio * np.hanning(len(audio)), RATE)))


def test_a_file_is_an_instrument(tmp_path):
    write(tmp_path / "a3.wav", sine(220, 0.2))
    left = tune(tmp_path, "{file: a3.wav, note: 57}", "a3 . e4 . a2 . . .")
    assert [pitch_hz(left[n * RATE // 2 :][: RATE // 10]) for n in range(3)] == [220, 330, 110]


@pytest.mark.parametrize("length", ["held", "fixed"])
def test_an_instrument_loops_for_as_long_as_it_is_held(tmp_path, length):
    write(tmp_path / "a4.wav", sine(440, 0.25))
    left = tune(tmp_path, f"{{file: a4.wav, loop: true, length: {length}}}", "a4 - - - - . . .")
    last_seconds = np.flatnonzero(np.abs(left) > 1e-4)[-1] / RATE
    assert last_seconds == pytest.approx(1.25 + 0.03 if length == "held" else 0.25, abs=0.005)


def test_an_instruments_variations_take_turns_whatever_is_rescheduled(tmp_path):
    for n in range(3):
        write(tmp_path / f"hit-{n}.wav", sine(400 + 100 * n, 0.1))
    sheet = "0 /beat/start tune\n0.49 /beat/speed 1.001\n0.495 /beat/speed 1"
    left = tune(tmp_path, "{file: hit-*.wav}", "a4 a4 a4 a4 a4 a4 . .", sheet)
    assert [pitch_hz(left[n * RATE // 4 :][: RATE // 10]) for n in range(6)] == [400, 500, 600] * 2


def reverb_return(tmp_path, reverb):
    write(tmp_path / "samples/impulse.wav", np.array([[0.5, 0.5], [0, 0]]))
    yaml = f"reverbs: {{room: {reverb}}}\nsounds: {{impulse: {{reverb: room, send: 1}}}}"
    return render("0.1 /play impulse", 2, project=load_project(write_project(tmp_path, yaml))).stem("reverb")


def test_a_file_is_a_reverbs_response_with_its_level_evened_out(tmp_path):
    response = np.random.default_rng(2).normal(0, 0.1, (RATE, 2)) * np.exp(-np.arange(RATE) / 9000)[:, None]
    write(tmp_path / "room.wav", response)
    wet = reverb_return(tmp_path, "{file: room.wav, gain: 1}")[RATE // 10 :]
    lag = lag_frames(wet[:, 0], response[:, 0])
    assert 0 <= lag < 0.006 * RATE
    assert error_db(wet[lag:][:RATE], 0.5 * response / np.sqrt(np.square(response).sum() / 2)) < -80


def test_a_long_response_is_refused_unless_it_is_cut(tmp_path):
    write(tmp_path / "room.wav", np.random.default_rng(3).normal(0, 0.1, 21 * 8000), 8000)
    with pytest.raises(Refusal, match=r"room\.wav is longer than the limit of 20 s .* give `seconds`"):
        reverb_return(tmp_path, "{file: room.wav}")
    wet = reverb_return(tmp_path, "{file: room.wav, seconds: 1, gain: 1}")
    assert np.square(wet).sum() / 2 == pytest.approx(0.5**2, rel=0.01)
    assert np.abs(wet[round(1.095 * RATE) :]).max() < np.abs(wet).max() / 100


def test_a_reverb_whose_file_is_missing_is_silent(tmp_path):
    assert not reverb_return(tmp_path, "{file: room.wav}").any()
