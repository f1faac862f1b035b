"""The device output, on real audio servers."""

import subprocess

import numpy as np
import pytest
import soundfile

from support.listening import onset_frames
from support.programs import need
from support.rendering import RATE, defaults
from support.servers import BEATWELL
from support.sound_servers import QUIET, Jack, Pulse

pytestmark = pytest.mark.realtime


def test_driven_by_oscsend_it_plays_its_kicks_into_jack(serve, tmp_path):
    with Jack(tmp_path, synchronous=True).start() as jack:
        assert "system, JACK" in subprocess.check_output([*BEATWELL, "devices"], env=jack.env, text=True)
        server = serve("--device", "jack", "--no-http", env=jack.env)
        assert server.ready_line.endswith("output=device")
        messages = [["/volume", "sf", name, "0"] for name in defaults().names("volumes")[5:]]
        for message in (*messages, ["/beat/start", "s", "iron current"], ["/terrain/field"]):
            subprocess.run([need("oscsend"), "localhost", str(server.server_port), *message], check=True)
        record = [
            need("jack_rec"),
            "-f",
            tmp_path / "jack.wav",
            "-d",
            "5",
            "-b",
            "32",
            "-B",
            "262144",
            "PortAudio:out_0",
        ]
        subprocess.run(record, env=jack.env, check=True, timeout=60, **QUIET)
        assert server.stop() == 0
    gaps = np.diff(onset_frames(abs(soundfile.read(tmp_path / "jack.wav")[0]) > 1e-5)[1:])
    on_time = np.abs(gaps - 60 * RATE / 136) < 1
    assert len(gaps) >= 8
    assert on_time.sum() >= len(gaps) - 3  # a stall of a shared machine may spoil a few


@pytest.mark.parametrize(("sound_server", "output"), [(Pulse, "device"), (Jack, "auto")])
def test_a_device_that_comes_late_goes_away_and_comes_back(serve, tmp_path, sound_server, output):
    with sound_server(tmp_path) as device:
        server = serve("--output", output, "--no-http", env=device.env)
        first = server.status()
        assert (first["output"], first["output_ok"]) == {"device": ("device", False), "auto": ("null", True)}[
            output
        ]
        server.send("/beat/start")
        beats = []

        def wait_for(ok):
            server.until(
                lambda s: beats.append(server.beat()) or (s["output"], s["output_ok"]) == ("device", ok)
            )

        for _ in range(2):
            device.start()
            wait_for(ok=True)
            server.until(lambda status: status["voices"])
            device.stop()
            wait_for(ok=False)
        assert server.stop() == 0
    assert np.diff(beats).min() >= 0 and beats[-1] > 1
    assert "no audio device was found" in server.stderr()


def test_a_device_that_refuses_the_default_rate_is_played_at_its_own(serve, tmp_path):
    with Jack(tmp_path, rate=44_100).start() as jack:
        server = serve("--no-http", env=jack.env)
        status = server.status()
        assert (status["output"], status["output_ok"], status["sample_rate"]) == ("device", True, 44_100)
        assert server.stop() == 0
        server = serve("--no-http", "--sample-rate", 48_000, env=jack.env)
        assert server.stop() == 0
    assert "try its own rate, with --sample-rate 44100" in server.stderr()
