"""Start-up of a project of 20,000 spoken lines in three languages, against an empty project's."""

import os
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.report import show
from support.servers import Served
from support.sound_files import sine, write

LINES, SPEAKERS, RUNS = 20_000, 100, 7
YAML = 'version: 2\nbuses: {voice: {queue: {}}}\nsounds: {"vo/*": {bus: voice, gain: 0.7}}\n'


def make_project(folder, lines):
    (folder / "config").mkdir(parents=True)
    (folder / "config/voice.yaml").write_text(YAML)
    for top, hz in (("samples", 300), ("localized/fr", 400), ("localized/de", 500)) if lines else ():
        content = write(folder.with_name("line.wav"), sine(hz, 0.01), kind="pcm16.wav").read_bytes()
        for line in range(lines):
            path = folder / top / f"vo/speaker {line % SPEAKERS}/Line_{line}.wav"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    return folder


def ready_seconds(project):
    env = os.environ | {"BEATWELL_CACHE_DIR": str(project.with_name("cache"))}
    start = time.perf_counter()
    with Served("--output", "null", "--project", project, env=env):
        return time.perf_counter() - start


def measure():
    with tempfile.TemporaryDirectory() as scratch:
        projects = make_project(Path(scratch, "empty"), 0), make_project(Path(scratch, "spoken"), LINES)
        runs = [[ready_seconds(project) for project in projects] for _ in range(RUNS)]
    empty, spoken = map(median, zip(*runs, strict=True))
    figure = f"{spoken:.2f} s, against {empty:.2f} s with none: {spoken / empty:.2f} ×"
    yield f"Start to ready with {LINES:,} lines in three languages", figure, "2 ×"


if __name__ == "__main__":
    show(measure())
