"""A project of 2,000 sound files and 500 MB, with a cold cache and a warm one."""

import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import numpy as np
import psutil

from benchmarks.report import show
from support.servers import Served
from support.sound_files import write

FILES, FILE_FRAMES, FILE_RATE, RUNS = 2000, 62_500, 44_100, 5
"""Each is 250 kB of 16-bit stereo, which must be resampled."""


def project_of(folder, count):
    (folder / "samples").mkdir(parents=True)
    noise = np.random.default_rng(count).uniform(-0.2, 0.2, (FILE_FRAMES + count, 2))
    for n in range(count):
        write(folder / "samples" / f"sound {n}.wav", noise[n : n + FILE_FRAMES], FILE_RATE, "pcm16.wav")
    return folder


def serve(project):
    env = os.environ | {"BEATWELL_CACHE_DIR": str(project / "cache")}
    return Served("--output", "null", "--project", project, env=env)


def private_megabytes(server):
    """What cannot be paged back to a file: mapped entries of the cache are not counted."""
    conductor, maps = psutil.Process(server.process.pid), []
    for each in (conductor, *conductor.children()):
        with suppress(psutil.NoSuchProcess):  # a worker ends when it has been idle
            maps += each.memory_maps()
    return sum(part.pss for part in maps if not part.path.endswith(".f32")) / 1e6


def polls_ms_while(server, is_busy):
    waits = []
    while is_busy():
        for _ in range(20):
            start = time.perf_counter()
            server.beat()
            waits.append(1000 * (time.perf_counter() - start))
            time.sleep(0.002)
    return f"p99 {np.percentile(waits, 99):.1f} ms, worst {max(waits):.1f} ms"


def cold(project):
    """Seconds until all is decoded, and the polls meanwhile."""
    with serve(project) as server:
        start = time.perf_counter()
        polls = polls_ms_while(server, lambda: server.status()["files_to_decode"])
        return time.perf_counter() - start, polls


def ready_seconds(project):
    start = time.perf_counter()
    with serve(project):
        return time.perf_counter() - start


def warm_rows(project):
    with serve(project) as server:
        for n in range(FILES):
            server.send("/play", f"sound {n}", 0.01)
            time.sleep(0.002)
        status, megabytes = server.status(), private_megabytes(server)
        write(project / "samples" / "new.wav", np.zeros(100))
        polls = polls_ms_while(server, lambda: not server.status()["reloads"])
    return [
        (
            "Private memory, once each has been played",
            f"{megabytes:.0f} MB ({status['late']} late)",
            "300 MB",
        ),
        ("Polls while that project is checked after an edit", polls, "not held up"),
    ]


def measure():
    with tempfile.TemporaryDirectory() as scratch:
        empty, small, large = (project_of(Path(scratch, str(n)), n) for n in (0, FILES // 10, FILES))
        (small_seconds, _), (seconds, polls) = cold(small), cold(large)
        pairs = [(ready_seconds(large), ready_seconds(empty)) for _ in range(RUNS)]
        warm, bare = map(median, zip(*pairs, strict=True))
        return [
            (
                "2,000 files, warm cache: start to ready",
                f"{warm:.2f} s, {warm / bare:.2f} × an empty project",
                "2 ×",
            ),
            (
                "Cold cache: all decoded",
                f"{seconds:.1f} s, {seconds / small_seconds:.1f} × 200 files",
                "10 ×",
            ),
            ("Polls meanwhile", polls, "not held up"),
            *warm_rows(large),
        ]


if __name__ == "__main__":
    show(measure())
