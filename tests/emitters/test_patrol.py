"""The stealth example's guard and radio, played on a stepped server with the files that it makes."""

import json
import math
import runpy
import shutil
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
import soundfile

from beatwell import DEFAULTS
from beatwell.packs import load_project
from beatwell_client.stepped import SteppedClient
from support.listening import band, cut, decibels, pan_of, peak, pitch_hz
from support.rendering import RATE, render
from support.servers import BEATWELL, Served


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = shutil.copytree(DEFAULTS / "examples/stealth", tmp_path_factory.mktemp("game") / "stealth")
    subprocess.run([sys.executable, folder / "make_samples.py"], check=True)
    return folder


@pytest.fixture(scope="module")
def patrol(folder):
    """The replay of its journal, which has each bus apart."""
    files = ["--journal", folder / "sent.cues", "--events", folder / "log", "--record", folder / "heard.wav"]
    with (
        Served("--output", "stepped", "--no-http", "--project", folder, *files) as server,
        SteppedClient(server.server_port) as client,
    ):
        runpy.run_path(folder / "patrol.py")["play"](client, client.step)
        assert client.status()["sounds"]["playing"] == 0
    return render((folder / "sent.cues").read_text(), 17, project=load_project(folder))


def test_its_files_pass_the_check(folder):
    done = subprocess.run([*BEATWELL, "check", "--project", folder], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_its_journal_replays_to_the_same_samples(folder, patrol):
    assert np.array_equal(soundfile.read(folder / "heard.wav", dtype="float32")[0], patrol.master)
    assert [json.loads(line) for line in (folder / "log").read_text().splitlines()] == patrol.log
    assert 0.1 < peak(patrol.master) < 0.9 and not patrol.limited_blocks


def test_the_guard_passes_from_left_to_right_and_back(patrol):
    steps, audio = patrol.events("boots"), patrol.stem("effects")
    assert patrol.times("boots") == [n / 2 for n in range(32)]
    for n, step in enumerate(steps):
        x = 8 - abs(n - 16)
        assert step["pan"] == pytest.approx(x / math.hypot(x, 2), abs=0.001)
        assert abs(decibels(step["gain"] * math.hypot(x, 2) / 2)) <= 2
    pans = [pan_of(audio, at, at + 0.1) for at in (0, 4, 8, 12, 15.5)]
    assert pans == pytest.approx([-0.97, 0, 0.97, 0, -0.96], abs=0.06)


def test_his_whistle_is_sharp_as_he_nears(patrol):
    nearing = 2 * 6.9 / math.hypot(6.9, 2)
    hz = 440 * 2 ** ((89 - 69) / 12) * 343 / (343 - nearing)
    assert pitch_hz(patrol.stem("effects"), 0.4, 0.65, low=1000) == pytest.approx(hz, rel=0.001)


def test_no_footstep_is_like_the_one_before(patrol):
    assert len({step["semitones"] for step in patrol.events("boots")}) == 32
    thuds = [
        pitch_hz(patrol.stem("effects"), n / 2, n / 2 + 0.2, high=200) / 2 ** (step["semitones"] / 12)
        for n, step in enumerate(patrol.events("boots")[:20])
    ]
    assert all(abs(first - second) > 0.3 for first, second in pairwise(thuds))


def test_the_radio_is_dull_and_faint_until_the_door_opens(patrol):
    radio, turn_seconds = patrol.stem("ambience"), 4.8

    def opened_db(low, high):
        behind, through = (
            band(radio, low, high, at, at + turn_seconds) for at in (1.2, 1.2 + 2 * turn_seconds)
        )
        return decibels(through / behind)

    assert opened_db(100, 200) == pytest.approx(9, abs=0.3)
    assert opened_db(3000, 6000) > 9 + 27
    assert pan_of(radio) == pytest.approx(5 / math.hypot(5, 3), abs=0.01)
    assert not cut(radio, 16.5 + 100 / RATE).any()
