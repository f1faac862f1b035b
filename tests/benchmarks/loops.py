"""Live loops: their CPU under a moving tempo, a launch just before its bar, and their time after an hour."""

import math
import tempfile
import time
from collections import deque
from pathlib import Path

import numpy as np
import pytest

from beatwell.engine.engine import Engine
from beatwell.takes.offline import play_cues
from benchmarks.live import cpu_percent
from benchmarks.report import show
from benchmarks.songs import ready
from support.overlapping import overlapping
from support.rendering import RATE, cues_of
from support.servers import Served
from support.songs import wav

LOOPS, SECONDS, LAUNCHES = 16, 2, 10
HOUR_BPM = 133.7


def write_loops(folder):
    """Stereo, 44.1 kHz, from 80 to 155 bpm. The first sample of each is its loudest."""
    files, text = {}, "loops:\n"
    for number in range(LOOPS):
        samples = np.random.default_rng(number).uniform(-0.002, 0.002, (44_100 * 240 // (80 + 5 * number), 2))
        samples[0] = 0.05
        files[f"{number}.wav"] = wav(samples, 44_100)
        for warp in ("slices", "turntable"):
            text += f"  {warp}{number}: {{file: {number}.wav, beats: 4, warp: {warp}, bus: b{number}}}\n"
    return overlapping(folder, text, files, " ".join(f"b{number}" for number in range(LOOPS)))


def ramp(server):
    server.send("/beat/bpm", 90)
    server.send("/beat/bpm", 160, 2 * SECONDS)
    time.sleep(SECONDS)


def knob(server):
    for step in range(40 * SECONDS):
        server.send("/beat/bpm", 125 + 35 * math.sin(step / 20))
        time.sleep(1 / 40)


def cpu_rows(server):
    def percents(warp, count):
        server.send("/beat/stop")
        server.send("/loop/start", "slices8")
        server.send("/beat/bpm", 400)
        server.send("/loop/stop", "master")
        for number in range(count):
            server.send("/loop/start", f"{warp}{number}")
        time.sleep(0.8)
        assert len(server.status()["loops"]) == count
        return np.array([cpu_percent(server, lambda each=each: each(server)) for each in (ramp, knob)])

    time.sleep(2)  # the server is still synthesizing its sounds
    clock_alone, before = percents("slices", 0), server.status()
    for warp in ("slices", "turntable"):
        added, after = percents(warp, LOOPS) - clock_alone, server.status()
        blocks, ops, before = after["xruns"] - before["xruns"], after["late"] - before["late"], after
        yield (
            f"CPU that 16 stereo loops add, {warp}: under a ramp; a knob at 40 Hz",
            f"{added[0]:.1f}%; {added[1]:.1f}%. Late: {blocks} blocks and {ops} ops",
            "3%, and no late block",
        )


def launch_row(server):
    server.send("/beat/bpm", 400)
    made = 0
    for count in range(LAUNCHES):
        name = f"slices{count % LOOPS}"
        time.sleep(max(0, -server.beat() % 4 * 60 / 400 - 0.02))
        server.send("/loop/start", name)
        time.sleep(0.1)
        made += name in server.status()["loops"]
        server.send("/loop/stop", "master")
    return ("Launches sent 20 ms before the bar is heard that make it", f"{made} of {LAUNCHES}", "all")


def hour_row(project):
    """The downbeat of the first bar after an hour, with slices on the left and a turntable on the right."""
    frame = math.ceil(HOUR_BPM * 15) * 240 / HOUR_BPM * RATE
    starts = ("/loop/start slices0", "/loop/start turntable14", "/set b0.pan -1", "/set b14.pan 1")
    sheet = [f"0 {command}" for command in (*starts, f"/beat/bpm {HOUR_BPM}")]
    chunks = deque(maxlen=3)
    engine = Engine(project, RATE, 0, chunks.append)
    play_cues(engine, cues_of(sheet, project), (round(frame) + 500) / RATE, pytest.fail)
    peaks = round(frame) - 500 + np.concatenate(chunks)[-1000:].argmax(axis=0)
    return (
        "A loop's downbeat after an hour",
        f"within {np.abs(peaks - frame).max():.1f} frames",
        "on its frame",
    )


def measure():
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        patch.setenv("BEATWELL_CACHE_DIR", str(Path(name, "cache")))
        project = write_loops(Path(name))
        with Served("--output", "null", "--project", name) as server:
            ready(server)
            yield from cpu_rows(server)
            server.send("/loop/stop", "master")
            yield launch_row(server)
        yield hour_row(project)


if __name__ == "__main__":
    show(measure())
