"""render, send, serve, devices, init, check and bake, as a user runs them."""

import json
import socket
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from beatwell.cli import main
from support.listening import pitch_hz
from support.rendering import RATE, render
from support.servers import BEATWELL
from support.sound_servers import isolated_env


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words, **options: CliRunner().invoke(
        main, list(map(str, words)), catch_exceptions=False, **options
    )


def refused(result):
    assert result.exit_code != 0 and not result.stdout
    return result.stderr


def test_render_writes_audio_stems_events_and_a_plot(run):
    imread = pytest.importorskip("matplotlib.image").imread
    sheet = "0 /beat/start\n0.5 /ping 7"
    Path("a.cues").write_text(sheet)
    result = run(
        "render",
        "a.cues",
        "-o",
        "a.wav",
        "--seconds",
        1.5,
        "--stems",
        "s",
        "--events",
        "e",
        "--plot",
        "p.png",
    )
    heard = render(sheet, 1.5)
    assert result.exit_code == 0 and soundfile.info("a.wav").subtype == "FLOAT"
    assert np.array_equal(soundfile.read("a.wav")[0], heard.master)
    for stem in ("music", "effects", "ambience", "reverb"):
        assert np.array_equal(soundfile.read(f"s/{stem}.wav")[0], heard.stem(stem))
    assert [json.loads(line) for line in Path("e").read_text().splitlines()] == heard.log
    assert imread("p.png").std() > 0.1


@pytest.mark.parametrize(
    ("sheet", "seconds"),
    [
        ("0 /beat/start 1 76", 4 * 60 / 112 + 2.8),
        ("0 /beat/start 1 76 2", 2 * 60 / 112 + 2.8),
        ("0 /beat/start\n0 /at 2 /beat/stop", 2 * 60 / 112 + 2.8),
        ("1 /ping 28", 3.1 + 2.8),
        ("", 2.8),
    ],
)
def test_render_runs_to_the_last_cue_or_bar_and_the_tail(run, sheet, seconds):
    Path("a.cues").write_text(sheet)
    run("render", "a.cues", "-o", "a.wav", "--bits", 16, "--sample-rate", 22_050)
    audio, rate = soundfile.read("a.wav")
    assert (len(audio) / rate, rate) == (pytest.approx(seconds, abs=0.001), 22_050)
    assert np.abs(audio[-100:]).max() < 1e-4


def test_render_waits_for_a_terrain_that_is_due_after_the_last_bar():
    assert render("0 /beat/start 1 76\n0 /at 88 /terrain sea").times("sea") == [
        pytest.approx(12 * 60 / 112, abs=1e-4)
    ]


def test_a_long_render_shows_progress_on_a_terminal(run, monkeypatch):
    Path("a.cues").write_text("")
    monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda _: True)
    shown = run("render", "a.cues", "-o", "a.wav", "--seconds", 60).stderr
    assert f"Rendering [{'#' * 15}{'-' * 15}] 30 of 60 s" in shown and shown.endswith("] 60 of 60 s\n")


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (["bad.cues", "-o", "a.wav"], "bad.cues: line 2: /terrain: name: unknown terrain 'see'"),
        (["good.cues", "-o", "good.cues"], "a file of their own"),
        (["good.cues", "-o", "no/a.wav"], "No such file or directory"),
        (["good.cues", "-o", "a.wav", "--seconds", "nan"], "--seconds"),
        (["good.cues", "-o", "a.wav", "--seconds", 50_000], "a WAV holds"),
        (["good.cues", "-o", "a.wav", "--plot", "a.txt"], "plot"),
        (["good.cues", "-o", "a.wav", "--project", "."], "not a project"),
    ],
)
def test_render_refuses_before_it_writes(run, words, told):
    Path("bad.cues").write_text("0 /ping\n1 /terrain see")
    Path("good.cues").write_text("0 /ping")
    assert told in refused(run("render", *words))
    assert not Path("a.wav").exists()


def test_send_prints_the_reply_or_the_error(run, serve):
    port = ["--port", serve("--output", "stepped", "--no-http").server_port]
    assert run("send", "/beat/start", "sunrise hop", -4, *port).output == ""
    assert run("send", "/beat/poll", *port).stdout == "/beat 0 -4 0 112 1 1\n"
    assert run("send", "/list", "hunters", *port).stdout.splitlines()[1:] == [
        "/listed/item 1 eye",
        "/listed/end 2",
    ]
    assert "did you mean sea?" in refused(run("send", "/terrain", "see", *port))


def test_send_with_no_server(run):
    with socket.socket(type=socket.SOCK_DGRAM) as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "no server answered" in refused(
            run("send", "/ping", "--port", deaf.getsockname()[1], "--timeout", 0.05)
        )


@pytest.mark.parametrize(("kind", "name"), [(socket.SOCK_DGRAM, "UDP"), (socket.SOCK_STREAM, "TCP")])
def test_serve_on_a_taken_port(run, kind, name):
    with socket.socket(type=kind) as taken:
        taken.bind(("127.0.0.1", 0))
        port = taken.getsockname()[1]
        assert refused(run("serve", "--port", port)).startswith(
            f"Error: {name} port {port} is already in use"
        )


def test_serve_on_an_unknown_device(tmp_path):
    command = [*BEATWELL, "serve", "--port", "0", "--device", "nonesuch", "--record", tmp_path / "a.wav"]
    result = subprocess.run(command, capture_output=True, text=True, env=isolated_env(tmp_path), timeout=60)
    assert result.returncode == 1 and result.stderr.count("\n") == 1
    assert "unknown audio device 'nonesuch'" in result.stderr or "PortAudio is not installed" in result.stderr
    assert not (tmp_path / "a.wav").exists()


@pytest.mark.realtime
def test_without_portaudio_auto_says_how_to_get_sound_and_carries_on(serve, tmp_path):
    (tmp_path / "sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    server = serve("--no-http", env=isolated_env(tmp_path) | {"PYTHONPATH": str(tmp_path)})
    server.send("/beat/start")
    server.until(lambda status: status["voices"])
    assert server.stop() == 0
    assert server.ready_line.endswith("output=null")
    assert "PortAudio is not installed. To get sound" in server.stderr()


def test_init_check_and_bake(run):
    assert run("init", "game").exit_code == 0
    assert json.loads(Path("game/beatwell.schema.json").read_text()) == json.loads(
        run("check", "--schema").stdout
    )
    assert run("check", "game").stdout.startswith("game: ok")
    assert "already exists" in refused(run("init", "game"))

    assert run("bake", "Coin", "first steps", "--project", "game", "--bits", 24).exit_code == 0
    coin, track = (soundfile.read(f"baked/{name}.wav")[0] for name in ("sounds/coin", "tracks/first-steps"))
    assert (pitch_hz(coin, 0, 0.06), pitch_hz(coin, 0.1, 0.3)) == pytest.approx((988, 1319), abs=2)
    assert 0.42 < len(coin) / RATE < 3
    assert len(track) / RATE == pytest.approx(64 * 60 / 104 + 1.8, abs=0.01)
    assert "did you mean coin?" in refused(run("bake", "con", "--project", "game"))

    sounds = Path("game/patches/sounds.yaml")
    sounds.write_text(sounds.read_text().replace("send: 0.2", "sned: 0.2"))
    assert "sounds.yaml:8: sounds.coin.sned: unknown key (did you mean send?)" in refused(
        run("check", "--project", "game")
    )


def test_a_project_or_file_that_is_not_used_is_pointed_out(run):
    run("init", ".")
    Path("mine.yaml").write_text("version: 1")
    Path("a.cues").write_text("")
    assert "mine.yaml is not read" in run("check").stderr
    assert "only with `--project .`" in run("render", "a.cues", "-o", "a.wav").stderr
    assert "--project" not in run("render", "a.cues", "-o", "a.wav", "--project", ".").stderr
