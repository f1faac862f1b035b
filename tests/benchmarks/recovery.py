"""How soon the sound is back, on a PulseAudio null sink."""

import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.report import median_of, show
from support.servers import Served
from support.sound_servers import Pulse


def seconds_until_playing(server, restarts):
    start = time.perf_counter()
    server.until(lambda status: status["restarts"] > restarts and status["output_ok"] and status["voices"])
    return time.perf_counter() - start


def after_a_blow(server, blow):
    time.sleep(1)
    restarts = server.status()["restarts"]
    blow(psutil.Process(server.process.pid).children()[0])
    return seconds_until_playing(server, restarts)


def after_the_device_returns(server, pulse, away_seconds):
    restarts = server.status()["restarts"]
    pulse.stop()
    time.sleep(away_seconds)
    pulse.start()
    return seconds_until_playing(server, restarts)


def measure():
    with (
        tempfile.TemporaryDirectory() as name,
        Pulse(Path(name)).start() as pulse,
        Served("--output", "device", env=pulse.env) as server,
    ):
        server.send("/beat/start")
        killed = median_of(5, lambda: after_a_blow(server, psutil.Process.kill))
        frozen = median_of(5, lambda: after_a_blow(server, psutil.Process.suspend))
        returns = sorted(
            after_the_device_returns(server, pulse, seconds) for seconds in (0, 0.8, 2, 2.3, 2.6)
        )
    return [
        ("Sound is back after the renderer is killed", f"{killed:.2f} s", "1.5 s"),
        ("After it is frozen", f"{frozen:.2f} s", "1.5 s"),
        ("After the device returns", f"{returns[2]:.2f} s; at worst {returns[-1]:.2f} s", "1.5 s"),
    ]


if __name__ == "__main__":
    show(measure())
