"""Files in rendered audio."""

import math

import numpy as np
import pytest

from beatwell.packs import load_project
from beatwell.sources import file_clips, layering
from support.rendering import RATE, render, write_project
from support.sound_files import FORMATS, chirp, error_db, lag_frames, sine, write

CENTRE = math.sqrt(0.5)
"""Each side's share of a mono sound at pan 0."""


def heard(folder, sheet, seconds=None, yaml=""):
    return render(sheet, seconds, project=load_project(write_project(folder, yaml))).stem("effects")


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
        write(tmp_path / f"samples/s{n}.wav", np.full(RATE // 10, (n + 1) / 16))
    left = heard(tmp_path, [f"{n / 16} /play s{n % 8} 1 -1" for n in range(24)], 1.5)[:, 0]
    assert [left[n * RATE // 16 + RATE // 20] * 16 for n in range(24)] == [n % 8 + 1 for n in range(24)]
