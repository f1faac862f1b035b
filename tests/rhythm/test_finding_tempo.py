"""`beatwell tempo`, on drums whose every hit is placed by arithmetic."""

from itertools import pairwise

import numpy as np
import pytest
import soundfile
import yaml
from click.testing import CliRunner

from beatwell.cli import main

RATE = 22_050


def drums(beat_times, seed=0):
    """A loud kick on each bar line, snares on two and four, quiet hats between, and a chord for each bar."""
    rng = np.random.default_rng(seed)
    audio, time = np.zeros(round((beat_times[-1] + 1) * RATE)), np.arange(RATE // 4) / RATE
    kick = np.sin(2 * np.pi * (55 * time + 2 * (1 - np.exp(-40 * time)))) * np.exp(-18 * time)
    snare = rng.uniform(-1, 1, len(time)) * np.exp(-30 * time)
    hat = np.diff(rng.uniform(-1, 1, len(time) + 1)) * np.exp(-90 * time)

    def add(seconds, sound):
        place = audio[round(seconds * RATE) :][: len(sound)]
        place += sound[: len(place)]

    for beat, (start, end) in enumerate(pairwise(beat_times)):
        add(start, (0.5 * kick, 0.2 * snare, 0.25 * kick, 0.2 * snare)[beat % 4] + 0.04 * hat)
        add((start + end) / 2, 0.02 * hat)
        if beat % 4 == 0:
            bar = np.arange(round(4 * (end - start) * RATE)) / RATE
            add(start, 0.05 * np.sin(2 * np.pi * rng.choice([220, 440, 880, 1760]) * bar))
    return audio


def tempo_of(tmp_path, audio):
    soundfile.write(tmp_path / "song.wav", audio, RATE)
    return CliRunner().invoke(main, ["tempo", str(tmp_path / "song.wav")])


@pytest.mark.parametrize(("bpm", "offset"), [(120, 0), (97.3, 0.35), (143.21, 3.4), (174, 0.071)])
def test_the_tempo_and_the_first_downbeat_are_found(tmp_path, bpm, offset):
    result = tempo_of(tmp_path, drums(offset + np.arange(64) * 60 / bpm))
    assert yaml.safe_load(result.output) == {
        "bpm": pytest.approx(bpm, abs=0.02),
        "offset_seconds": pytest.approx(offset, abs=0.005),
    }
    assert "unsure" not in result.output


@pytest.mark.parametrize(
    "bpms", [np.linspace(110, 130, 96), np.repeat([120, 126], 48)], ids=["drift", "step"]
)
def test_a_tempo_that_changes_is_not_steady(tmp_path, bpms):
    result = tempo_of(tmp_path, drums(np.cumsum(60 / bpms)))
    assert (result.exit_code, "not steady" in result.output) == (1, True)


def test_it_is_unsure_of_a_song_that_keeps_its_beat_only_for_the_most_part(tmp_path):
    result = tempo_of(tmp_path, drums(np.cumsum(60 / np.repeat([120, 131], [96, 35]))))
    assert yaml.safe_load(result.output)["bpm"] == pytest.approx(120, abs=0.05)
    assert "# unsure: only 75% of it" in result.output


@pytest.mark.parametrize(
    ("audio", "cause"),
    [
        (np.random.default_rng(0).uniform(-0.5, 0.5, 20 * RATE), "not steady"),
        (np.zeros(5 * RATE), "it is silent"),
        (np.ones(RATE) / 2, "too short"),
    ],
    ids=["noise", "silence", "short"],
)
def test_what_has_no_beat_is_refused(tmp_path, audio, cause):
    result = tempo_of(tmp_path, audio)
    assert (result.exit_code, cause in result.output, "song.wav" in result.output) == (1, True, True)
