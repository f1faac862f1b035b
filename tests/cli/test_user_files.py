"""No command replaces a user's own file, leaves a partial one, or writes outside its folder."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
import soundfile
import yaml
from click.testing import CliRunner

from beatwell.cli import main
from beatwell_client import ConnectedEvent, launch
from support.listening import pitch_hz
from support.rendering import RATE, write_project
from support.servers import BEATWELL, PATIENCE_SECONDS

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, or a limit on the size of files")

PROJECT = """
    sounds:
      door: {file: sounds/door.wav}
      wind: {file: audio/ambience.wav}
      ping: {layers: [{tone: sine, hz: 700, seconds: 0.5, sustain: 1, level: 0.2}], send: 0}
"""


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def record(path, hz=500):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, 0.2 * np.sin(2 * np.pi * hz * np.arange(RATE // 5) / RATE), RATE)


def assert_refused(words, told):
    before, result = everything(), run(*words.split())
    assert result.exit_code == 1 and told in result.stderr
    assert everything() == before


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_project(Path("p"), PROJECT)
    for name in ("sounds/door.wav", "audio/ambience.wav", "samples/step.wav"):
        record(f"p/{name}")
    Path("a.cues").write_text("0 /play door\n")


RENDER = "render a.cues --seconds 0.1 "


@pytest.mark.parametrize(
    ("words", "file"),
    [
        ("bake door -o p", "door.wav"),
        (RENDER + "-o a.wav --stems p/audio", "ambience.wav"),
        (RENDER + "-o p/samples/step.wav", "step.wav"),
        (RENDER + "-o a.wav --events p/patches/own.yaml", "own.yaml"),
        ("serve --port 0 --output stepped --record p/audio/../sounds/door.wav", "door.wav"),
        ("serve --port 0 --output stepped --journal p/patches/own.yaml", "own.yaml"),
    ],
)
def test_no_output_is_ever_one_of_the_project_s_files(words, file):
    assert_refused(f"{words} --project p --force", f"{file} is one of the project's files")


@posix_only
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_nor_is_a_link_to_one(link):
    link("p/sounds/door.wav", "a.wav")
    assert_refused(RENDER + "-o a.wav --project p", "a.wav is one of the project's files")


@pytest.mark.parametrize(
    ("words", "file"),
    [
        ("bake ping -o mine", "mine/sounds/ping.wav"),
        ("render quiet.cues --seconds 0.1 -o a.wav --stems mine", "mine/music.wav"),
    ],
)
def test_a_name_that_a_command_chooses_replaces_only_beatwell_s_own_wav(words, file):
    Path("quiet.cues").touch()
    record(file)
    assert_refused(words, f"{Path(file)} is not marked as written by Beatwell")
    assert run(*words.split(), "--force").exit_code == 0
    assert soundfile.info(file).channels == 2
    assert run(*words.split(), "--bits", 16).exit_code == run(*words.split()).exit_code == 0


def make_package_like(folder):
    Path(folder, "runtime/beatwell").mkdir(parents=True)
    Path(folder, "NOTICES.txt").touch()


@pytest.mark.parametrize("name", ["runtime/save.dat", "project/level.tscn", "NOTICES.txt"])
def test_package_replaces_only_a_package(name):
    Path("game", name).parent.mkdir(parents=True)
    Path("game", name).write_text("the game's own")
    assert_refused("package p -o game --force", "is not part of a package")


def test_package_never_replaces_the_project_or_work_on_its_copy():
    make_package_like("game")
    write_project(Path("game/project"), "")
    assert_refused("package game/project -o game --force", "is a folder with the project's files")
    Path("game/runtime/project-hashes.json").write_text("{}")
    assert_refused("package p -o game --force", "has patches/own.yaml, which was added or edited there")


def test_a_killed_bake_leaves_no_file_under_a_final_name():
    with subprocess.Popen([*BEATWELL, "bake", "1", "2", "3", "4", "5", "6"]) as process:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not any(file.stat().st_size > 100_000 for file in Path("baked/tracks").glob("*")):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        process.kill()
    assert all(file.name.startswith(".beatwell-") for file in Path("baked/tracks").iterdir())


def test_bake_inside_a_project_takes_that_project(monkeypatch):
    monkeypatch.chdir("p")
    assert run("bake", "ping").output == f"wrote {Path('baked/sounds/ping.wav')}\n"
    assert pitch_hz(soundfile.read("baked/sounds/ping.wav")[0], 0.1, 0.4) == pytest.approx(700, abs=1)


def test_bake_has_buses_on_other_channels_but_no_track_has_the_cue():
    text = """
        buses:
          side: {to: output, channels: [3, 4]}
          cue: {channels: [5, 6]}
        sounds:
          low: {bus: side, send: 0, layers: [{tone: sine, hz: 300, seconds: 0.5, sustain: 1, level: 0.1}]}
          high: {bus: cue, send: 0, layers: [{tone: sine, hz: 900, seconds: 0.5, sustain: 1, level: 0.4}]}
        tracks:
          duo:
            id: 100
            bpm: 240
            bars: 1
            parts: {low: {bus: side, step: 4, notes: x}, high: {bus: cue, step: 4, notes: x}}
    """
    assert run("bake", "low", "high", "duo", "--project", write_project(Path("wide"), text)).exit_code == 0
    for file, hz in (("sounds/low", 300), ("sounds/high", 900), ("tracks/duo", 300)):
        assert pitch_hz(soundfile.read(f"baked/{file}.wav")[0], 0.1, 0.4) == pytest.approx(hz, abs=1)


@posix_only
def test_a_sound_named_with_dots_is_baked_inside_the_folder():
    record("p/samples/ ../1.wav")
    record("p/samples/ ../2.wav")
    assert run("bake", "..", "--project", "p").exit_code == 0
    assert sorted(map(str, Path("baked").rglob("*.wav"))) == [f"baked/sounds/.._/{n}.wav" for n in (1, 2)]


@posix_only
@pytest.mark.parametrize(
    ("words", "most_bytes", "file"),
    [
        ("init game", 3000, "game/beatwell.schema.json"),
        ("render b.cues --seconds 1 -o a.wav --stems s", 100_000, "a.wav"),
        ("render b.cues --seconds 0.1 -o /dev/null --events e.jsonl", 2000, "e.jsonl"),
        ("render b.cues --seconds 0.001 -o a.wav --stems s --plot p.png", 2000, "p.png"),
        ("bake ping", 2000, "baked/sounds/ping.wav"),
    ],
)
def test_a_full_disk_names_the_file_and_leaves_none(words, most_bytes, file):
    import resource

    if "--plot" in words:
        pytest.importorskip("matplotlib.font_manager")  # which writes its cache now, while there is room
    Path("b.cues").write_text("".join(f"{ms / 1000} /play drip\n" for ms in range(60)))
    before = everything()
    done = subprocess.run(
        [sys.executable, "-B", "-m", "beatwell", *words.split()],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and re.fullmatch(rf"Error: {file}: [^:]+\n", done.stderr)
    assert everything() == before


@pytest.mark.parametrize("force", [[], ["--force"]])
def test_a_launched_server_that_crashes_restarts_into_numbered_files(force):
    flags = ["--output", "stepped", "--journal", "take.cues", "--record", "take.wav", *force]
    with launch(flags=flags, timeout_seconds=PATIENCE_SECONDS) as client:
        client.play("drip")
        client.step(0.1)
        client.wait_for_server()
        psutil.Process(client.process.pid).kill()
        deadline = time.monotonic() + PATIENCE_SECONDS
        while ConnectedEvent(restarted=True) not in client.events():
            assert time.monotonic() < deadline
            time.sleep(0.01)
        client.play("ping")
        client.step(0.2)
    assert "/play drip" in Path("take.cues").read_text() and "/play ping" in Path("take-2.cues").read_text()
    assert soundfile.info("take.wav").frames > 4000 and soundfile.info("take-2.wav").frames == 9600


def test_a_scene_loads_when_names_look_like_numbers(serve):
    text = "buses: {1e3: {}, nan: {}}\nsnapshots: {inf: {set: {1e3.gain: 0.5}}}\nparams: {2e-1: {}}"
    server = serve("--output", "stepped", "--no-http", "--project", write_project(Path("odd"), text))
    for message in (
        ("/volume", "1e3", 0.5),
        ("/snapshot", "inf", 1),
        ("/solo", "nan", 1),
        ("/param", "2e-1", 1),
    ):
        server.send(*message)
    scene = run("scene", "mine", "--port", server.server_port).stdout
    assert len(yaml.safe_load(scene)["actions"]["mine"]) > 10
    Path("odd/patches/scene.yaml").write_text(scene)
    again = serve("--output", "stepped", "--no-http", "--project", "odd")
    again.send("/action", "mine")
    again.step(2)
    status = again.status()
    assert (status["volumes"]["1e3"], status["snapshots"]["inf"], status["solos"]["nan"]) == (0.5, 1, True)
