"""Start-up of a project of 20,000 spoken lines in three languages, against an empty project's."""

import os
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.report import show
from support.servers import Served
from support.sound_files import sine, write

LINES, SPEAKERS, RUNS = 20_000, 100, 5
YAML = 'version: 2\nbuses: {voice: {queue: {}}}\nsounds: {"vo/*": {bus: voice, gain: 0.7}}\n'


def make_project(folder, lines):
    (folder / "config").mkdir(parents=True)
    (folder / "config/voice.yaml").write_text(YAML)
    for top, hz in (("samples", 300), ("localized/fr", 400), ("localized/de", 500)) if lines else ():
        first = write(folder.with_name(f"{hz}.wav"), sine(hz, 0.01), kind="pcm16.wav")
        speakers = [folder / top / f"vo/speaker {speaker}" for speaker in range(SPEAKERS)]
        for each in speakers:
            each.mkdir(parents=True)
        for line in range(lines):  # as links, since writing so many files takes minutes
            os.link(first, speakers[line % SPEAKERS] / f"Line_{line}.wav")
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
