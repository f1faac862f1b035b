"""`check` and `bake` of a project that has sound files."""

import math
import re
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from beatwell import DEFAULTS
from beatwell.cli import main
from beatwell.packs import load_project
from support.rendering import RATE, render, write_project
from support.sound_files import sine, write


@pytest.fixture(autouse=True)
def in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*words):
    return CliRunner().invoke(main, words, catch_exceptions=False)


def level(audio):
    return math.sqrt(2 * np.square(audio).sum() / len(audio))


def test_check_counts_the_files_and_ignores_strays():
    for name in ("Door Slam.WAV", "step/1.wav", "step/2.wav"):
        write(Path("samples", name), sine(440, 0.01))
    for stray in (".DS_Store", "._Door Slam.WAV", "Thumbs.db", "Door Slam.WAV.import", "step/1.wav.asd"):
        Path("samples", stray).write_bytes(b"\0\5\x16\7")
    result = run("check")
    assert (result.exit_code, result.stderr) == (0, "") and result.stdout.endswith(", 3 sound files)\n")


@pytest.mark.parametrize("command", ["check", "bake"])
def test_each_bad_file_is_named_with_its_cause(command):
    cut = write(Path("samples/cut.wav"), sine(440, 1))
    cut.write_bytes(cut.read_bytes()[:9999])
    write(Path("samples/wide.wav"), np.zeros((9, 3)))
    Path("samples/empty.mp3").touch()
    write_project(Path(), "sounds: {a: {file: nope.wav}}\nreverbs: {room: {file: 'rooms/*.wav'}}")
    result = run(command, "--project", ".")
    assert result.exit_code == 1 and not Path("baked").exists()
    assert result.stderr.removeprefix("Error: ").splitlines() == [
        "nope.wav: there is no such file",
        "rooms/*.wav: there is no such file",
        "samples/cut.wav: it is cut off, or still being copied",
        "samples/empty.mp3: it is empty",
        "samples/wide.wav: it has 3 channels; export it as mono or stereo",
    ]


def test_bake_writes_each_variation_whole_and_without_its_random_pitch():
    for n in (1, 2):
        write(Path(f"samples/step/{n}.wav"), np.pad(sine(400 * n, 0.25), (0, n * RATE // 4)))
    write_project(Path(), "sounds: {step: {vary: {semitones: 5, db: 6}}}")
    assert run("bake", "step", "--project", ".").exit_code == 0
    for n in (1, 2):
        audio = soundfile.read(f"baked/sounds/step/{n}.wav")[0]
        assert len(audio) == (n + 1) * RATE // 4
        assert np.argmax(np.abs(np.fft.rfft(audio[:, 0], RATE))) == 400 * n
        assert level(audio[: RATE // 4]) == pytest.approx(0.25, rel=0.01)


@pytest.mark.parametrize(
    "source", ["file: hum.wav", "layers: [{tone: sine, hz: 100, seconds: 1, sustain: 1}]"]
)
def test_a_baked_loop_is_one_turn_with_no_seam(source):
    write(Path("hum.wav"), sine(100, 1, 44_100, level=0.2), 44_100)
    write_project(Path(), f"sounds: {{hum: {{{source}, loop: true}}}}")
    assert run("bake", "hum", "--project", ".").exit_code == 0
    audio = soundfile.read("baked/sounds/hum.wav")[0]
    assert len(audio) == RATE and level(audio) == pytest.approx(0.2, rel=0.01)
    assert np.abs(np.diff(np.tile(audio[:, 0], 2), 2)).max() < 1e-4


def test_the_manuals_steps_and_its_yaml():
    page = (DEFAULTS / "docs/recordings.md").read_text(encoding="utf-8")
    assert run("init", "mygame").exit_code == 0
    write(Path("mygame/samples/door.wav"), sine(440, 0.5))
    assert level(render("0 /play door", 0.5, project=load_project(Path("mygame"))).master) > 0.24
    content, path = re.search(r"```yaml\n(# (\S+)\n.*?)```", page, re.DOTALL).groups()
    Path(path).write_text(content)
    for name in ("foley/step-1.wav", "foley/step-2.wav", "cello-a3.wav", "rooms/church.wav"):
        write(Path("mygame", name), sine(220, 0.5))
    assert run("check", "mygame").stdout.endswith("5 sound files)\n")
    for name in ("door", "step", "slam", "cello"):
        assert level(render(f"0 /play {name}", 0.3, project=load_project(Path("mygame"))).master) > 0.1
