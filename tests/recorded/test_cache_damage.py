"""The cache is only a cache: whatever happens to it while a server plays, the sound comes back."""

import os
import shutil
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
import soundfile

from beatwell.packs import load_project
from support.listening import pitch_hz
from support.rendering import RATE, write_project
from support.sound_files import chirp, sine, write
from support.stepping import Caller, stepped_dispatcher

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Windows protects a file that is mapped")

YAML = "sounds: {hum: {loop: true}}\ntracks: {song: {file: song.wav, bpm: 120}}"
DAMAGE = {
    "cut short": lambda entry: os.truncate(entry, 5000),
    "emptied": lambda entry: os.truncate(entry, 0),
    "zeros": lambda entry: entry.write_bytes(bytes(entry.stat().st_size)),
    "removed": lambda entry: shutil.rmtree(entry.parent, ignore_errors=True),
}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BEATWELL_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache/decoded"


@pytest.fixture
def folder(tmp_path, cache):
    write(tmp_path / "game/samples/hum.wav", sine(200, 0.5))
    write(tmp_path / "game/song.wav", np.tile(chirp(20)[:, None], 2))
    return write_project(tmp_path / "game", YAML)


def damage(cache, how):
    for entry in list(cache.glob("*.f32")):
        DAMAGE[how](entry)


@pytest.mark.parametrize("how", DAMAGE)
def test_a_stepped_server_gives_the_same_samples(folder, cache, how):
    takes = []
    for is_damaged in (False, True):
        game = Caller(stepped_dispatcher(load_project(folder)))
        game("/beat/start", "song")
        game("/play", "hum")
        game.step(0.3)
        if is_damaged:
            damage(cache, how)
        game("/beat/seek", 20.3)
        game.step(0.3)
        game.dispatcher.finish()
        takes.append(np.concatenate(game.dispatcher.audio))
    assert np.array_equal(*takes) and np.abs(takes[1][-4800:]).max() > 0.3


def test_a_file_that_shrinks_in_the_middle_of_a_render_reads_as_silence(folder, cache):
    script = f"""
import os, pathlib
from beatwell.engine.engine import Engine
from beatwell.packs import load_project
from beatwell.commands.areas.transport import Start
peaks = []
project = load_project(pathlib.Path({str(folder)!r}))
engine = Engine(project, 48000, 0, lambda audio: peaks.append(audio.max()))
Start("song").run(engine.conductor)
engine.conductor.files.check_some = lambda: None
engine.advance(16384)
os.truncate(next(pathlib.Path({str(cache)!r}).glob("*.f32")), 0)
engine.advance(48000)
engine.finish()
print(round(float(peaks[0]), 2), peaks[-1])
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert result.stdout == "0.25 0.0\n"


def play_for(server, seconds):
    end = server.status()["frame"] + seconds * RATE
    return server.until(lambda status: status["frame"] > end)


@pytest.mark.realtime
@pytest.mark.parametrize(("how", "restarts"), [("cut short", 0), ("removed", 1)])
def test_a_live_server_goes_on(serve, folder, cache, tmp_path, how, restarts):
    write(folder / "song.wav", sine(500, 60))
    server = serve("--output", "null", "--no-http", "--project", folder, "--record", tmp_path / "take.wav")
    server.send("/beat/start", "song")
    server.until(lambda now: now["voices"] and not now["files_to_decode"])
    damage(cache, how)
    if restarts:
        children = psutil.Process(server.process.pid).children()
        next(child for child in children if "beatwell.renderer" in child.cmdline()).kill()
    server.send("/beat/seek", 20)
    server.until(lambda now: now["restarts"] == restarts and now["output_ok"])
    server.until(lambda _: any(entry.stat().st_size >= 4 * 60 * RATE for entry in cache.glob("*.f32")))
    assert play_for(server, 1.5)["restarts"] == restarts and server.stop() == 0
    ending = soundfile.read(tmp_path / "take.wav")[0][-RATE // 4 :]
    assert pitch_hz(ending) == pytest.approx(500, abs=1) and ending.max() > 0.17


@pytest.mark.realtime
@pytest.mark.parametrize("pauses", [False, True])
def test_a_speed_slider_is_stretched_only_where_it_rests_and_the_bound_holds(serve, folder, cache, pauses):
    write_project(folder, YAML.replace("120", "120, loop: true") + "\nserver: {file_cache_megabytes: 20}")
    server = serve("--output", "null", "--no-http", "--project", folder)
    server.send("/beat/start", "song")
    server.until(lambda now: now["voices"] and not now["files_to_decode"])
    for rest in (0.98, 0.96):
        server.send("/beat/pause" if pauses else "/beat/resume")
        for speed in np.linspace(rest + 0.018, rest, 10):
            server.send("/beat/speed", speed)
            time.sleep(0.03)
        server.send("/beat/resume")
        server.until(lambda now, rest=rest: abs(now["speed"] - rest) < 1e-6 and not now["preparing"])
    assert len(list(cache.glob("*.json"))) == 4  # the hum, the song and two speeds
    server.until(lambda _: sum(entry.stat().st_size for entry in os.scandir(cache)) < 20e6)
