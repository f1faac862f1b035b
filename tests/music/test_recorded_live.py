"""A live server goes on while a recording is decoded or stretched, and its journal replays that."""

import os

import numpy as np
import psutil
import pytest
import soundfile

from beatwell.packs import load_project
from support.listening import pitch_hz
from support.rendering import RATE, render, write_project
from support.songs import tone

pytestmark = pytest.mark.realtime

PAUSED, PLAYING = 2, 1


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.wav").write_bytes(tone(443, 8, RATE))
    return write_project(tmp_path, "tracks: {song: {id: 100, file: a.wav, bpm: 120, loop: [2, 14]}}")


@pytest.fixture
def live(serve, folder):
    """With an empty cache, and with a recording and a journal in the folder."""
    takes = ("--record", folder / "take.wav", "--journal", folder / "take.cues", "--bits", 32)
    env = os.environ | {"BEATWELL_CACHE_DIR": str(folder / "cache")}
    server = serve("--output", "null", "--no-http", "--buffer", 2048, "--project", folder, *takes, env=env)
    server.until(lambda status: not status["files_to_decode"])
    return server


def bpm_and_state(server):
    return tuple(server.ask("/beat", "/beat/poll")[3:5])


def play_for(server, seconds):
    end = server.status()["frame"] + seconds * RATE
    return server.until(lambda status: status["frame"] > end)


def test_the_music_plays_on_during_a_stretch_and_the_journal_replays_it(live, folder):
    live.send("/beat/start", "song")
    live.until(lambda status: status["track"] and not status["preparing"])
    for speed in (0.6, 0.7, 0.75):
        live.send("/beat/speed", speed)
        status = live.status()
        assert (status["preparing"], status["speed"], bpm_and_state(live)) == (True, 1, (120, PLAYING))
    live.until(lambda status: status["speed"] == 0.75 and not status["preparing"])
    play_for(live, 0.3)
    assert bpm_and_state(live) == (90, PLAYING)
    live.send("/next/beat/beat/speed", 1.0)
    status = live.until(lambda status: status["speed"] == 1)
    play_for(live, 0.2)
    assert live.stop() == 0
    assert len(list((folder / "cache").rglob("*.f32"))) <= 4

    journal, (take, _) = (
        (folder / "take.cues").read_text(),
        soundfile.read(folder / "take.wav", dtype="float32"),
    )
    assert "# preparing" in journal
    replay = render(journal, len(take) / RATE, project=load_project(folder), stems=False)
    (start,), (slower, _) = replay.frames("start"), replay.frames("speed")
    assert slower == round(float(journal.split(" /beat/speed 0.75\n")[1].split()[-1]) * RATE)
    hundredths = np.abs(replay.master[start + 480 : len(take) // 480 * 480 + start % 480 - 480, 0]).reshape(
        -1, 480
    )
    assert hundredths.max(axis=1).min() > 0.1
    assert "# inexact" not in journal and not status["xruns"]
    assert np.array_equal(take, replay.master)


def test_a_start_waits_paused_for_its_stretch_unless_it_is_paused_meanwhile(live, folder):
    live.send("/beat/start", "song", 8, 0.5)
    assert live.status()["preparing"]
    assert (live.beat(), bpm_and_state(live)) == (8, (60, PAUSED))
    live.send("/beat/pause")
    assert not live.status()["preparing"]
    live.send("/beat/resume")
    live.until(lambda status: not status["preparing"])
    play_for(live, 0.3)
    assert bpm_and_state(live) == (60, PLAYING)
    assert live.stop() == 0
    journal = (folder / "take.cues").read_text()
    replay = render(journal, float(journal.split()[-1]), project=load_project(folder), stems=False)
    resumed = [round(float(line.split()[0]) * RATE) for line in journal.splitlines() if "/resume" in line]
    assert replay.frames("resume") == replay.frames("song")[:1] == resumed[-1:]


def test_a_launch_waits_with_a_song_that_waits_for_its_stretch(live, folder):
    live.send("/beat/start", "song", 4, 1.5)
    first = live.status()
    live.until(lambda status: status["frame"] > first["frame"] + RATE // 50)
    live.send("/next/bar/play/drip")
    assert live.status()["preparing"]
    live.until(lambda _: live.beat() > 8.2)
    assert live.stop() == 0
    journal = (folder / "take.cues").read_text()
    replay = render(journal, float(journal.split()[-1]), project=load_project(folder), stems=False)
    assert replay.frames("drip") == [replay.frames("resume")[0] + 4 * 60 * RATE // 180]


def test_a_song_goes_on_after_its_file_is_saved_again_and_after_a_restart(live, folder):
    live.send("/beat/start", "song")
    live.until(lambda status: status["voices"])
    (folder / "b.wav").write_bytes(tone(660, 8, RATE))
    (folder / "b.wav").replace(folder / "a.wav")
    live.until(lambda status: status["reloads"] and not status["preparing"])
    assert bpm_and_state(live) == (120, PLAYING)
    children = psutil.Process(live.process.pid).children()
    next(child for child in children if "beatwell.renderer" in child.cmdline()).kill()
    live.until(lambda status: status["restarts"] and status["output_ok"] and status["voices"])
    play_for(live, 0.7)
    assert live.stop() == 0
    take, _ = soundfile.read(folder / "take.wav", dtype="float32")
    assert pitch_hz(take[-RATE // 4 :]) == pytest.approx(660, abs=1)
