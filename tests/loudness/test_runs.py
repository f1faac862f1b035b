"""What a whole run of pytest leaves and prints: golden takes, coverage, and the files of a failure."""

import json
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import soundfile

from beatwell.takes.coverage import unplayed

SUITE = """
import pytest

def test_alarm(beatwell):
    beatwell.run_action("alarm")
    beatwell.advance(0.2).assert_matches("golden/alarm.flac")

def test_music(beatwell):
    beatwell.start("calm")
    beatwell.set_snapshot("hushed")
    beatwell.mute("quiet", True)
    beatwell.play("blip")
    with pytest.raises(AssertionError):
        beatwell.advance(0.2).assert_silent()

def test_rain(beatwell):
    beatwell.advance(0.1)
    beatwell.set_bed("rain", 1)
    beatwell.play("tone")
    beatwell.advance(0.2).bus("side").assert_silent()
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """On two workers, from the folder above the tests."""
    folder = tmp_path_factory.mktemp("game")
    shutil.copytree(Path(__file__).with_name("calibrated"), folder / "audio")
    (folder / "pytest.ini").write_text("[pytest]\nbeatwell_project = audio\n")
    (folder / "tests").mkdir()
    (folder / "tests/test_game.py").write_text(SUITE)
    flags = [
        "-n2",
        "-p",
        "no:hypothesispytest",
        "--beatwell-update",
        "--beatwell-coverage",
        "--basetemp=left",
    ]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *flags], cwd=folder, capture_output=True, text=True
    )
    assert "1 failed, 2 passed" in done.stdout, done.stdout
    return folder, done.stdout


def test_an_update_writes_and_lists_only_the_files_that_tests_name(run):
    folder, printed = run
    assert list(folder.rglob("*.flac")) == [folder / "tests/golden/alarm.flac"]
    assert re.findall("^wrote (.*)", printed, re.MULTILINE) == [str(folder / "tests/golden/alarm.flac")]


def test_coverage_lists_what_no_worker_played(run):
    assert re.search(r"audio: no test played these\n((?:  .*\n)+)", run[1])[1].splitlines() == [
        "  sounds: blip, over, twice",
        "  tracks: tense",
        "  loops: riff",
        "  snapshots: unused",
        "  actions: forgotten",
    ]


def test_a_failed_test_leaves_its_audio_and_its_events_and_prints_where(run):
    (path,) = set(re.findall(r"What was heard is in (\S+): ", run[1]))
    left = Path(path)
    assert list(run[0].rglob("heard.wav")) == [left / "heard.wav"]
    heard, take = (soundfile.read(left / name)[0] for name in ("heard.wav", "take.wav"))
    assert len(heard) == 14_400 and np.allclose(heard[4800:], take, atol=1e-6) and take.any()
    events = [json.loads(line) for line in (left / "events.jsonl").read_text().splitlines()]
    assert [(event["frame"], event["name"]) for event in events] == [(4800, "tone")]
    assert (left / "heard.png").exists() == bool(find_spec("matplotlib"))


def test_a_folder_of_lines_is_judged_by_its_files_and_one_of_variations_as_a_whole():
    sounds = {name: [f"{name}/a", f"{name}/b"] for name in ("vo", "steps", "unused")}
    played = {("sounds", "vo/a"), ("sounds", "steps")}
    assert unplayed({"sounds": sounds}, played) == {"sounds": ["unused", "vo/b"]}
