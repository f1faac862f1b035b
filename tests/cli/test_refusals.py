"""A command that is refused, fails or is stopped changes no file."""

import os
import signal
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import pytest
import soundfile
from click.testing import CliRunner

from beatwell.cli import main
from beatwell.takes import wav
from support.servers import BEATWELL

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, devices or signals")
LONG = "x" * 300


def everything():
    """Digests, because pytest would take gigabytes to show how two long renders differ."""
    return {path: path.is_file() and sha256(path.read_bytes()).hexdigest() for path in Path().rglob("*")}


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("old.wav", "old.jsonl", "old.cues", "old.png", "stems/music.wav", "baked/sounds/ping.wav"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("precious")
    for name in ("stems/reverb.wav", "baked/sounds/drip.wav", "game"):
        Path(name).mkdir()
    Path("game/patches").write_text("a file")
    Path("a.cues").write_text("0 /ping\n")
    if os.name == "posix":
        Path("dangling.png").symlink_to("nowhere/at/all")
        Path("loop.png").symlink_to("loop.png")
        os.link("old.wav", "twin.wav")


SERVE = "serve --port 0 --output stepped --no-http --force "
RENDER = "render a.cues --seconds 0.1 "


@posix_only
@pytest.mark.parametrize(
    "command",
    [
        SERVE + "--record old.wav --events old.jsonl --journal dangling.png",
        SERVE + "--record new.wav --events loop.png --journal old.cues",
        SERVE + f"--record old.wav --events new.jsonl --journal {LONG}",
        SERVE + "--record old.wav --journal twin.wav",
        SERVE + "--record /dev/full --events old.jsonl --journal new.cues",
        RENDER + "-o no/a.wav --events old.jsonl --stems new/stems",
        RENDER + "-o old.wav --events old.jsonl --stems stems --force",
        RENDER + "-o old.wav --events new.jsonl --plot dangling.png",
        RENDER + "-o old.wav --plot loop.png",
        RENDER + "-o old.wav --events twin.wav",
        RENDER + "-o /dev/full --events old.jsonl --plot old.png",
        RENDER + "-o old.wav --events /dev/full",
        "bake ping click drip --force",
        "bake ping -o old.wav/new",
        "init game",
        f"init new/{LONG}",
    ],
    ids=lambda command: command.replace(LONG, "LONG").replace(SERVE, "serve ").replace(RENDER, "render "),
)
def test_a_refused_command_changes_no_file(command):
    before, result = everything(), run(*command.split())
    assert result.exit_code != 0 and "Error: " in result.stderr and ".beatwell-" not in result.stderr
    assert everything() == before


@pytest.mark.parametrize(
    "command", ["render a.cues -o old.wav --events old.jsonl", "bake click ping --force"]
)
def test_one_that_fails_on_the_way_changes_none(command, monkeypatch):
    monkeypatch.setattr(wav, "_MOST_BYTES", 600_000)
    before, result = everything(), run(*command.split())
    assert result.exit_code == 1 and ".wav: it has reached the 4 GiB" in result.stderr
    assert ".beatwell-" not in result.stderr and everything() == before


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_render_that_is_stopped_changes_none(name):
    Path("a.cues").write_text("0 /beat/start")
    before = everything()
    words = [
        "render",
        "a.cues",
        "-o",
        "old.wav",
        "--report=new.json",
        "--seconds=3600",
        "--events=/dev/stdout",
    ]
    with subprocess.Popen([*BEATWELL, *words], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b'"frame"' in process.stdout.readline()  # so it has begun to write
        process.send_signal(getattr(signal, name))
        assert b"Traceback" not in process.communicate()[1]
    assert everything() == before


@posix_only
def test_an_output_keeps_its_link_and_its_mode_and_may_be_a_device():
    Path("link.wav").symlink_to("old.wav")
    Path("old.wav").chmod(0o640)
    assert run(*RENDER.split(), "-o", "link.wav", "--events", os.devnull).exit_code == 0
    assert Path("link.wav").is_symlink() and Path("old.wav").stat().st_mode & 0o777 == 0o640
    assert soundfile.info("old.wav").duration == 0.1
    assert not list(Path().glob(".beatwell*"))


def test_a_journal_of_more_than_a_wav_holds_replays_into_rf64(monkeypatch):
    monkeypatch.setattr(wav, "_MOST_BYTES", 100_000)
    header = "# beatwell journal version=1 seed=0 sample-rate=16000 project=a\n"
    Path("a.cues").write_text(header + "1.000000 /ping\n# end 2.000000\n")
    assert run("render", "a.cues", "-o", "long.wav").exit_code == 0
    assert (soundfile.info("long.wav").format, soundfile.info("long.wav").frames) == ("RF64", 32_000)


def test_a_journal_of_over_a_day_replays_up_to_any_time():
    header = "# beatwell journal version=1 seed=0 sample-rate=16000 project=a\n"
    Path("a.cues").write_text(header + "0.500000 /ping\n90000.000000 /death\n# end 90001.000000\n")
    assert run("render", "a.cues", "-o", "a.wav", "--seconds", 1, "--events", "e").exit_code == 0
    assert soundfile.info("a.wav").frames == 16_000 and '"frame": 8000' in Path("e").read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_path_is_escaped_in_every_message():
    odd = "a\nb\x1b[2J\udcff"
    Path(f"{odd}.cues").write_text("0 /nope")
    Path(odd, "patches").mkdir(parents=True)
    Path(odd, f"{odd}.yaml").touch()
    results = [
        run("render", f"{odd}.cues", "-o", "a.wav"),
        run(*RENDER.split(), "-o", f"{odd}.wav"),
        run(*RENDER.split(), "-o", f"{odd}/no/a.wav"),
        run("bake", "click", "-o", odd),
        run("init", f"{odd}/new"),
        run("check", odd),
        run("serve", "--port", 0, "--output", "stepped", "--record", f"{odd}.wav"),
    ]
    Path(odd, "patches", f"{odd}.yaml").write_text("version: 1\nsounds: 1")
    for result in (*results, run("check", odd)):
        assert r"a\nb\x1b[2J\udcff" in result.output
        assert "a\nb" not in result.output and "\x1b" not in result.output
