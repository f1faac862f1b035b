"""The shooter example, played on a stepped server with the files that it makes."""

import runpy
import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile

from beatwell import DEFAULTS
from beatwell.packs import load_project
from beatwell_client.stepped import SteppedClient
from support.listening import peak
from support.rendering import RATE, render
from support.servers import BEATWELL, Served

SYLLABLE_SECONDS = 0.17


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = shutil.copytree(DEFAULTS / "examples/shooter", tmp_path_factory.mktemp("game") / "shooter")
    subprocess.run([sys.executable, folder / "make_samples.py"], check=True)
    return folder


@pytest.fixture(scope="module")
def patrol(folder):
    """The replay of its journal, in French, with the subtitles that the game showed."""
    files, shown = ["--journal", folder / "sent.cues", "--record", folder.parent / "heard.wav"], []
    with (
        Served("--output", "stepped", "--no-http", "--project", folder, *files) as server,
        SteppedClient(server.server_port) as client,
    ):
        runpy.run_path(folder / "game.py")["play"](client, client.step, "fr", shown.append)
        assert client.status()["sounds"]["playing"] == 0
    heard = render((folder / "sent.cues").read_text(), 24, project=load_project(folder))
    heard.subtitles = shown
    return heard


def test_its_own_suite_passes_and_plays_all_of_it_and_its_files_pass_the_check(folder):
    flags = ["-p", "no:hypothesispytest", "--beatwell-update", "--beatwell-coverage"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *flags], cwd=folder, capture_output=True, text=True
    )
    assert "3 passed" in done.stdout and "the tests played all of it" in done.stdout, done.stdout
    suite = (folder / "tests/test_audio.py").read_text("utf-8").split("\n\n", 1)[1]
    assert suite in (DEFAULTS / "docs/testing.md").read_text("utf-8")
    done = subprocess.run([*BEATWELL, "check", "--project", folder], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_its_journal_replays_to_the_same_samples(folder, patrol):
    assert np.array_equal(soundfile.read(folder.parent / "heard.wav", dtype="float32")[0], patrol.master)
    assert 0.1 < peak(patrol.master) < 1 and not patrol.limited_blocks


def test_steps_follow_the_ground_and_tails_the_room(patrol):
    grounds = [step["child"] for step in patrol.events("step")]
    assert grounds == ["steps/grass"] * 8 + ["steps/stone"] * 22 + ["steps/metal"] * 14
    assert [tail["child"] for tail in patrol.events("tail")] == 2 * ["rifle/tail-yard"] + 2 * [
        "rifle/tail-hangar"
    ]


def test_automatic_fire_ends_its_round_and_goes_on_to_the_tail(patrol):
    rounds = [at for at in patrol.times("rifle/crack") if 10 <= at < 12]
    assert rounds == pytest.approx([10 + n / 10 for n in range(13)])
    assert patrol.times("tail")[1] == pytest.approx(11.3)


def test_lines_wait_their_turn_in_french_and_a_warning_interrupts(patrol):
    first_line_seconds = 7 * SYLLABLE_SECONDS  # the French line has seven vowels
    assert patrol.events("vo/copy")[0]["frame"] / RATE == pytest.approx(0.5 + first_line_seconds)
    assert patrol.subtitles == [
        "Avancez vers le hangar.",
        "Bien reçu.",
        "Une jeep arrive sur notre gauche.",
        "(cut off)",
        "À couvert !",
    ]
