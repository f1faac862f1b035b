"""What a real server writes."""

import json
import subprocess
import sys

import numpy as np
import psutil
import pytest
import soundfile
from scipy.io import wavfile

from support.rendering import RATE
from support.servers import BEATWELL


@pytest.fixture
def flags(tmp_path):
    return [
        "--no-http",
        "--record",
        tmp_path / "take.wav",
        "--events",
        tmp_path / "take.jsonl",
        "--journal",
        tmp_path / "take.cues",
    ]


def replay(folder):
    command = [*BEATWELL, "render", "take.cues", "-o", "again.wav", "--events", "again.jsonl"]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stderr


def samples(path):
    return soundfile.read(path, dtype="float32")[0]


def test_a_stepped_take_and_its_replay_are_the_same_files(serve, flags, tmp_path):
    server = serve("--output", "stepped", "--seed", 5, "--sample-rate", 44_100, *flags)
    server.send("/beat/start", "daily")
    for count, seconds in enumerate([0.0013, 0.7, 0, 1 / 60, 0.31]):
        server.step(seconds)
        server.send("/ping", 1.1 + count, 7.3)
        server.send("/nope")
    server.step(0.5)
    assert len(samples(tmp_path / "take.wav")) == server.status()["frame"] // 256 * 256
    assert server.stop() == 0
    assert replay(tmp_path) == ""
    for suffix in ("wav", "jsonl"):
        assert (tmp_path / f"take.{suffix}").read_bytes() == (tmp_path / f"again.{suffix}").read_bytes()


def test_a_deferred_recording_is_whole_after_a_step_of_0_and_the_status_never_lags(serve, flags, tmp_path):
    server = serve("--output", "stepped", "--defer-record", *flags)
    server.send("/beat/start")
    for _ in range(3):
        server.step(0.01)
    assert len(samples(tmp_path / "take.wav")) == 0
    assert server.status()["voices"] > 0
    for _ in range(57):
        server.step(0.01)
    server.step(0)
    assert len(samples(tmp_path / "take.wav")) == 28_800 // 256 * 256
    assert server.stop() == 0
    assert replay(tmp_path) == ""
    assert (tmp_path / "take.wav").read_bytes() == (tmp_path / "again.wav").read_bytes()


def live_take(serve, flags):
    server = serve("--output", "null", "--force", *flags)
    for command in (
        ["/beat/start", 3],
        ["/next/beat/terrain/sea"],
        ["/hunter", 1, "eye", 2, 1, 1],
        ["/ping", 1, 3],
        ["/beat/speed", 1.5],
        ["/fever", 1],
        ["/beat/pause"],
        ["/beat/resume"],
        ["/death"],
    ):
        server.send(*command)
        frame = server.status()["frame"]
        status = server.until(lambda status, frame=frame: status["frame"] > frame + RATE // 10)
    assert server.stop() == 0
    return status


@pytest.mark.realtime
def test_a_live_take_with_no_late_op_equals_its_replay(serve, flags, tmp_path):
    # A shared machine can stall a take, but a server that is late in each of eight is at fault.
    takes = (live_take(serve, flags) for _ in range(8))
    assert any(status["late"] == status["xruns"] == status["restarts"] == 0 for status in takes)
    replay(tmp_path)
    assert np.abs(samples(tmp_path / "take.wav")).max() > 0.1
    assert np.array_equal(samples(tmp_path / "take.wav"), samples(tmp_path / "again.wav"))
    assert (tmp_path / "take.jsonl").read_text() == (tmp_path / "again.jsonl").read_text()


@pytest.mark.filterwarnings("ignore:Chunk")  # libsndfile pads its header
def test_after_a_kill_the_files_open(serve, flags, tmp_path):
    server = serve("--output", "stepped", *flags)
    server.send("/ping", 7)
    server.step(1.024)
    server.process.kill()
    server.process.wait()
    _, audio = wavfile.read(tmp_path / "take.wav")  # a reader that trusts the header
    assert len(audio) == 1.024 * RATE
    assert [json.loads(line)["name"] for line in (tmp_path / "take.jsonl").read_text().splitlines()] == [
        "ping",
        "echo",
    ]
    assert "cut short" in replay(tmp_path)
    assert np.array_equal(samples(tmp_path / "again.wav")[: len(audio)], audio)


@pytest.mark.realtime
@pytest.mark.skipif(
    sys.platform != "linux", reason="fills the disk with a limit that only Linux sets on another process"
)
@pytest.mark.parametrize("output", ["stepped", "null"])
def test_a_full_disk_ends_the_recording_with_an_error_and_the_sound_goes_on(serve, flags, tmp_path, output):
    server = serve("--output", output, *flags)
    limit = (tmp_path / "take.wav").stat().st_size + 100_000
    psutil.Process(server.process.pid).rlimit(psutil.RLIMIT_FSIZE, (limit, limit))
    server.send("/subscribe")
    server.send("/beat/start")
    if output == "stepped":
        server.send("/step", 2.0)
    assert "take.wav was ended" in server.wait("/error")[0]
    assert server.ask("/event/sound", "/play", "drip")[-1] == "drip"
    server.until(lambda _: server.beat() > 0)
    assert server.stop() == 0
    assert len(samples(tmp_path / "take.wav")) > 4000
    assert "/play drip" in (tmp_path / "take.cues").read_text()


@pytest.mark.parametrize("name", ["take.wav", "take.cues", "take.jsonl"])
def test_nothing_is_overwritten_unasked(flags, tmp_path, name):
    (tmp_path / name).write_text("precious")
    command = [*BEATWELL, "serve", "--port", "0", "--output", "stepped", *map(str, flags)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=30)
    assert result.returncode == 1 and f"{name} already exists" in result.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]
