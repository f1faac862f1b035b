"""The Windows wheel, under Wine. Wine is not Windows, and a null sink is not a speaker."""

import json
import os
import re
import subprocess
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import numpy as np
import psutil
import pytest
import soundfile

from beatwell import DEFAULTS
from beatwell_client.testing.golden import Goldens
from shipping.wine import PATIENCE_SECONDS, Windows
from support.programs import need
from support.servers import BEATWELL, Wire
from support.sound_servers import Pulse

SERVE = ("-m", "beatwell", "serve", "--port", "0", "--exit-on-eof")
DEVICES_KEY = r"HKLM\Software\Microsoft\Windows\CurrentVersion\MMDevices\Audio\Render"
DRIVER_KEY = r"HKCU\Software\Wine\Drivers\winepulse.drv"


@pytest.fixture(scope="session")
def windows(tmp_path_factory):
    """An idle program keeps Wine from booting for every other one.

    It also opens the desktop, whose process holds the output pipe of the program that first asks for it.
    """
    windows = Windows(tmp_path_factory.mktemp("windows"))
    script = "import ctypes; print(ctypes.windll.user32.GetDesktopWindow(), flush=True); input()"
    with windows.start("-c", script) as idle:
        idle.stdout.readline()
        yield windows


def wire_to(process):
    printed = []
    for line in process.stdout:
        if ready := re.match(r"beatwell ready port=(\d+)", line):
            return closing(Wire(int(ready[1])))
        printed.append(line)
    pytest.fail("it did not start:\n" + "".join(printed))


@contextmanager
def ending_cleanly(process):
    with process:
        try:
            yield process
            printed, _ = process.communicate(timeout=PATIENCE_SECONDS)
            assert process.returncode == 0 and "Traceback" not in printed, printed
        finally:
            process.kill()


def test_a_render_matches_linux(windows, tmp_path):
    sheet = tmp_path / "täke 洞.cues"
    sheet.write_text("0 /beat/start 3\n0 /ambience/start\n1 /ping 3 7\n2 /next/bar/terrain/sea\n")
    render = ["render", sheet, "--seconds", "6", "-o"]
    subprocess.run([*BEATWELL, *render, tmp_path / "linux.wav"], check=True)
    assert "洞 windows.wav" in windows.run("-m", "beatwell", *render, tmp_path / "洞 windows.wav")
    linux, wine = (soundfile.read(tmp_path / name)[0] for name in ("linux.wav", "洞 windows.wav"))
    assert np.abs(linux).max() > 0.1
    assert np.abs(wine - linux).max() < 10 ** (-80 / 20)


GOLDEN_SCENE = """
def test_a_golden_take(beatwell):
    beatwell.start(3)
    beatwell.start_ambience()
    beatwell.set_headphones(True)
    beatwell.move_emitter("drip", 3, 1)
    beatwell.play_emitter("drip", "drip", 1, 0.37)
    beatwell.ping(3, 7)
    take = beatwell.advance(3.01)
    take.assert_loudness(-20, within=10)
    take.assert_matches("golden/洞.flac")
    take.bus("effects").assert_matches("golden/effects.flac")
"""


def test_the_fixtures_examples_pass_and_so_does_a_golden_take_from_linux(windows, beatwell, tmp_path):
    beatwell.reel.goldens = Goldens(tmp_path, updates=True)
    exec(f"{GOLDEN_SCENE}test_a_golden_take(beatwell)", {"beatwell": beatwell})
    page = (DEFAULTS / "docs/testing.md").read_text("utf-8")
    examples = [
        code for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL) if "project=" not in code
    ]
    examples.append(GOLDEN_SCENE)
    (tmp_path / "test_game.py").write_text("\n".join(examples), encoding="utf-8")
    passed = re.search(r"(\d+) passed", windows.run("-m", "pytest", "-q", cwd=tmp_path))
    assert int(passed[1]) >= "".join(examples).count("def test_") > 2


def test_twelve_pairs_of_servers_start_at_once(windows):
    for _ in range(12):
        with ExitStack() as stack:
            starts = [windows.start(*SERVE, "--output", "stepped", "--no-http") for _ in range(2)]
            for process in [stack.enter_context(ending_cleanly(each)) for each in starts]:
                with wire_to(process) as server:
                    server.sync()


def test_a_launched_server_decodes_a_file_and_stops_with_its_files_finished(windows, tmp_path):
    (tmp_path / "spiel é/samples").mkdir(parents=True)
    soundfile.write(tmp_path / "spiel é/samples/tür.flac", np.sin(np.arange(8000) / 9) / 2, 16_000)
    game = """if True:
        import time, beatwell_client as b
        flags = ["--output", "null", "--project", "spiel é", "--record", "take.wav", "--journal", "take.cues"]
        with b.launch(flags=flags, timeout_seconds=20) as client:
            client.play("tür")
            while not any(isinstance(event, b.SoundEvent) for event in client.events()):
                time.sleep(0.01)
            client.start()
            client.sync()
            while client.beat() < 1:
                time.sleep(0.01)
    """
    windows.run("-c", game, cwd=tmp_path)
    *_, played, _, end = [
        line for line in (tmp_path / "take.cues").read_text("utf-8").splitlines() if "inexact" not in line
    ]
    audio, rate = soundfile.read(tmp_path / "take.wav")
    assert "/play tür" in played and end.startswith("# end ")
    assert len(audio) == round(float(end.split()[-1]) * rate) and np.abs(audio).max() > 0.1


def test_the_wall_clock_is_fine_and_right(windows):
    script = "from beatwell.server.wall_clock import unix_seconds as now; print([now() for _ in range(2000)])"
    before, times, after = time.time(), json.loads(windows.run("-c", script)), time.time()
    assert before < times[0] < times[-1] < after
    assert min(step for step in np.diff(times) if step > 0) < 1e-4


@contextmanager
def default_device(windows, name):
    """Sets it as Wine's own settings program does."""
    listing = windows.registry("query", DEVICES_KEY, "/s")
    guid = re.search(rf"(\{{[-\w]+\}})\\Properties\s+\S+\s+REG_SZ\s+{name}", listing)[1]
    windows.registry("add", DRIVER_KEY, "/v", "DefaultOutput", "/d", "{0.0.0.00000000}." + guid, "/f")
    try:
        yield
    finally:
        windows.registry("delete", DRIVER_KEY, "/v", "DefaultOutput", "/f")


def pitch_heard(server, pulse, sink):
    """Plays `tone` until half a second of it has reached the sink."""
    command = [need("parec"), "-d", f"{sink}.monitor", "--format=float32le", "--rate=48000", "--channels=1"]
    with subprocess.Popen([*command, "--latency-msec=50"], env=pulse.env, stdout=subprocess.PIPE) as recorder:
        try:
            for _ in range(40):
                server.send("/play", "tone")
                audio = np.frombuffer(recorder.stdout.read(4 * 24_000), np.float32)
                if audio.std() > 0.05:
                    return np.abs(np.fft.rfft(audio, 48_000)).argmax()
        finally:
            recorder.kill()
    pytest.fail(f"nothing reached {sink}")


def test_it_plays_through_wasapi_counts_a_dropout_and_follows_the_default_device(windows, tmp_path):
    (tmp_path / "samples").mkdir()
    soundfile.write(tmp_path / "samples/tone.wav", np.sin(np.arange(19_200) * 2 * np.pi / 48) / 2, 48_000)
    Path(os.environ["BEATWELL_STATE_DIR"], "latency.json").write_text('{"Headphones, Windows WASAPI": 40}')
    with Pulse(tmp_path).start() as pulse:
        sink = ["sink_name=headphones", "rate=44100", "sink_properties=device.description=Headphones"]
        subprocess.run(
            [need("pactl"), "load-module", "module-null-sink", "norewinds=1", *sink], env=pulse.env
        )
        process = windows.start(*SERVE, "--no-http", "--project", tmp_path, env=pulse.env)
        with ending_cleanly(process), wire_to(process) as server:
            before = server.until(lambda status: status["output_ok"] and status["output_latency_ms"] > 15)
            assert (before["device"], before["latency_ms"]) == ("PulseAudio, Windows WASAPI", 0)
            assert pitch_heard(server, pulse, "null") == pytest.approx(1000, abs=20)

            renderer, xruns = renderer_on(pulse), server.status()["xruns"]
            renderer.suspend()
            time.sleep(0.1)  # past the device's queue, and short of a gap that the core would notice
            renderer.resume()
            server.until(lambda status: status["xruns"] > xruns)

            server.send("/volume", "music", 0.0, 0.0)
            server.send("/beat/start")
            with default_device(windows, "Headphones"):
                beats = [server.beat()]
                after = server.until(
                    lambda status: beats.append(server.beat()) or status["device"] != before["device"]
                )
                assert after["device"] == "Headphones, Windows WASAPI"
                server.until(lambda status: status["latency_ms"] == 40)
                assert pitch_heard(server, pulse, "headphones") == pytest.approx(1000, abs=20)
                assert np.diff(beats).min() > -0.2 and server.beat() > beats[-1]


def renderer_on(pulse):
    """Under Wine it is not the server's child. It is known by this test's own sound server."""
    (renderer,) = (
        process
        for process in psutil.process_iter(["cmdline", "environ"])
        if "beatwell.renderer" in (process.info["cmdline"] or ())
        and (process.info["environ"] or {}).get("PULSE_SERVER") == pulse.env["PULSE_SERVER"]
    )
    return renderer
