"""The `beatwell` fixture, as a game's own test suite meets it."""

import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from beatwell_client import ServerError

TESTING_PAGE = (Path(__file__).parents[3] / "docs/testing.md").read_text("utf-8")

SUITE = """
import hashlib, os, signal, psutil, pytest
from beatwell_client import Remote

digests = set()

def digest(beatwell):
    beatwell.start()
    beatwell.start_ambience()
    beatwell.set_hunter(1, "eye", 2, 1, True)
    beatwell.ping(3, 7)
    take = beatwell.advance(1.5)
    assert take.peak_db > -20
    return hashlib.sha256(take.audio.tobytes() + repr((take.onsets, beatwell.beat())).encode()).digest()

def test_first(beatwell):
    digests.add(digest(beatwell))

def test_mess(beatwell):
    beatwell.start(3, speed=2)
    beatwell.set_latency(300)
    beatwell.set_volume("master", 0.1)
    beatwell.start_calibration()
    beatwell.ping(40)
    beatwell.at(3).death()
    beatwell.advance(0.7771)
    beatwell.close()

def test_same_after_mess(beatwell):
    assert {digest(beatwell)} == digests

def test_typo_at_the_end(beatwell):
    with Remote(beatwell.port) as game:
        game.play("dripp")

def test_wrong_time(beatwell):
    beatwell.ping(14)
    beatwell.advance(2).assert_sounded("echo", at_seconds=0.5)

def test_server_dies(beatwell):
    (server,) = psutil.Process().children()
    server.kill()
    beatwell.timeout_seconds = 0.2
    beatwell.advance(1)

def test_same_on_a_new_server(beatwell):
    assert {digest(beatwell)} == digests

@pytest.mark.beatwell(seed=1)
def test_another_seed(beatwell):
    assert {digest(beatwell)} != digests

def test_settings(beatwell):
    beatwell.play("bleep")
    assert beatwell.advance(0.5).assert_sounded("bleep").frame == 0
    assert beatwell.sample_rate == 22050

@pytest.mark.beatwell(project="nowhere")
def test_missing_project(beatwell):
    pass

@pytest.mark.beatwell(sead=1)
def test_misspelt_marker(beatwell):
    pass
"""

BLEEP = """
version: 1
sounds:
  bleep:
    layers:
      - {tone: sine, hz: 880, seconds: 0.1, level: 0.3}
"""


def run_pytest(folder, source):
    """Each test's failure text, empty if it passed."""
    (folder / "test_game.py").write_text(source, "utf-8")
    command = [
        sys.executable,
        "-m",
        "pytest",
        "--junitxml=report.xml",
        "--strict-markers",
        "-p",
        "no:hypothesispytest",
    ]
    subprocess.run(command, cwd=folder, capture_output=True, timeout=120, check=False)
    cases = ElementTree.parse(folder / "report.xml").iter("testcase")
    return {case.get("name"): "".join(f"{part.tag}: {part.text}" for part in case) for case in cases}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("game")
    (folder / "pytest.ini").write_text("[pytest]\nbeatwell_project = audio\nbeatwell_sample_rate = 22050\n")
    (folder / "audio/patches").mkdir(parents=True)
    (folder / "audio/patches/bleep.yaml").write_text(BLEEP)
    return run_pytest(folder, SUITE)


@pytest.mark.parametrize("name", ["same_after_mess", "same_on_a_new_server", "another_seed", "settings"])
def test_samples_depend_on_the_settings_and_not_on_earlier_tests(outcomes, name):
    assert outcomes["test_first"] == outcomes["test_mess"] == outcomes[f"test_{name}"] == ""


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("typo_at_the_end", r"^failure.*ServerError: /play.*dripp"),
        ("server_dies", r"^failure.*NoServerError"),
        ("missing_project", r"^error.*did not start.*nowhere"),
        ("misspelt_marker", r"^error.*project, seed, sample_rate"),
    ],
)
def test_what_goes_wrong_is_named(outcomes, name, pattern):
    assert re.search(pattern, outcomes[f"test_{name}"], re.DOTALL)


def test_a_failure_says_what_did_sound_as_the_docs_show(outcomes):
    for line in re.search(r"```text\n(.*?)```", TESTING_PAGE, re.DOTALL)[1].splitlines():
        assert line in outcomes["test_wrong_time"]


def test_the_examples_in_the_testing_page_pass(tmp_path):
    source = "\n".join(re.findall(r"```python\n(.*?)```", TESTING_PAGE, re.DOTALL))
    assert run_pytest(tmp_path, source) == dict.fromkeys(re.findall(r"def (test_\w+)", source), "")


def test_takes_join_up_to_the_whole_however_time_is_cut(beatwell):
    beatwell.start()
    takes = [beatwell.advance(1 / 70) for _ in range(70)]
    assert beatwell.frame == 48000
    assert sum(len(take.onsets) for take in takes) == len(beatwell.heard.onsets)
    assert np.array_equal(np.concatenate([take.audio for take in takes]), beatwell.heard.audio)
    assert beatwell.heard.audio.shape == (48000, 2)


def test_audio_begins_on_the_takes_first_frame(beatwell):
    before = beatwell.advance(0.1001)
    beatwell.play("click")
    after = beatwell.advance(0.1)
    before.assert_silent()
    assert np.abs(after.audio[:24]).max() > 1e-3


@pytest.mark.parametrize(
    ("check", "message"),
    [
        (lambda take: take.assert_sounded("moan"), "expected 'moan' to sound, but"),
        (lambda take: take.assert_sounded("DRIP", times=2), "to sound 2 times"),
        (lambda take: take.assert_not_sounded("drip"), "expected no 'drip'"),
        (lambda take: take.assert_silent(), "a peak below -80 dB"),
    ],
)
def test_each_assertion_can_fail(beatwell, check, message):
    beatwell.play("drip")
    with pytest.raises(AssertionError, match=rf"(?s){message}.*drip \(sound\) at 0.000"):
        check(beatwell.advance(0.2))


def test_only_the_expected_error_is_let_through(beatwell):
    with beatwell.expect_error("/hit"):
        beatwell.hit()
    with pytest.raises(AssertionError, match="got none"), beatwell.expect_error():
        beatwell.play("drip")
    with pytest.raises(ServerError, match="/terrain"), beatwell.expect_error("/play"):
        beatwell.play("dripp")
        beatwell.set_terrain("see")
        beatwell.advance(0.1)


@pytest.mark.parametrize("seconds", [-1, float("nan"), float("inf")])
def test_time_only_moves_forward(beatwell, seconds):
    with pytest.raises(ValueError, match="0 seconds or more"):
        beatwell.advance(seconds)


def test_a_misspelt_name_cannot_pass_as_not_sounded(beatwell):
    take = beatwell.advance(0.1)
    for name in ("moan", "Open Hat", "sea", "pause"):
        take.assert_not_sounded(name)
    with pytest.raises(AssertionError, match="did you mean heartbeat"):
        take.assert_not_sounded("hartbeat")


def test_a_note_is_found_by_its_part_and_by_its_sound(beatwell):
    beatwell.start("iron current")
    beatwell.set_zones([(8, "sea")])
    take = beatwell.advance(beats=8)
    lead = take.named("lead")
    assert lead[0].sound != "lead" and take.named(lead[0].sound) == lead
