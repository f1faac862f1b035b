"""From a command to sound, for a four-minute Ogg that a packaged server has never decoded."""

import os
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.report import show
from support.rendering import write_project
from support.servers import Served
from support.sound_files import write

SECONDS, FILE_RATE, RUNS = 240, 44_100, 3
YAML = "sounds: {theme: {file: song.ogg, loop: true}}\ntracks: {song: {file: song.ogg, bpm: 120}}"
COMMANDS = {
    "as a track": ("/beat/start", "song"),
    "as a looped sound": ("/play", "theme"),
    "as a track, from 60 s": ("/beat/start", "song", 120),
}


def seconds_to_sound(project, command):
    """Until the renderer has a voice."""
    with tempfile.TemporaryDirectory() as cache:
        env = os.environ | {"BEATWELL_CACHE_DIR": cache, "BEATWELL_PACKAGED": "1"}
        with Served("--output", "null", "--project", project, env=env) as server:
            start = time.perf_counter()
            server.send(*command)
            server.until(lambda status: status["voices"])
            return time.perf_counter() - start


def rows(project):
    for name, command in COMMANDS.items():
        seconds = median(seconds_to_sound(project, command) for _ in range(RUNS))
        yield f"A four-minute Ogg from a cold cache, {name}", f"{seconds:.2f} s", "0.5 s"


def measure():
    with tempfile.TemporaryDirectory() as scratch:
        noise = np.random.default_rng(0).normal(0, 0.1, (SECONDS * FILE_RATE, 2)).astype(np.float32)
        write(Path(scratch, "song.ogg"), noise, FILE_RATE, "a.ogg")
        return list(rows(write_project(Path(scratch), YAML)))


if __name__ == "__main__":
    show(measure())
