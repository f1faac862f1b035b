"""A library of 5,000 songs against an empty project, a hit in a long chart and a short one, and `tempo`."""

import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np
import soundfile

from benchmarks.live import megabytes
from benchmarks.report import show
from rhythm.test_finding_tempo import RATE, drums
from support.charts import EACH_FORMAT, SILENCE, library, write_song
from support.servers import BEATWELL, Served, packet
from support.stepping import Caller, sent, stepped_dispatcher

SONGS, PACKS, RUNS, PRESSES = 5000, 100, 3, 100


def make_project(folder, songs):
    """Each song has its chart, its audio and two pictures."""
    (folder / "config").mkdir(parents=True)
    formats, audio = list(EACH_FORMAT.values()), folder.with_name("song.wav")
    audio.write_bytes(SILENCE)
    for number in range(songs):
        song = folder / f"songs/Pack {number % PACKS}/Song {number}"
        write_song(song, formats[number % len(formats)][0] | {"song.wav": None, "bg.png": b"", "bn.png": b""})
        os.link(audio, song / "song.wav")
    return folder


def one_start(project, waits):
    """Seconds to the ready line; and if it waits, the most megabytes, and the seconds until all are read."""
    start, sizes = time.perf_counter(), []
    with Served("--output", "null", "--project", project) as server:
        ready_seconds = time.perf_counter() - start
        while waits and (len(sizes) < 4 or server.status()["songs_to_read"]):
            sizes.append(megabytes(server))
            time.sleep(0.25)
        assert not (waits and server.status()["bad_files"])
        return ready_seconds, max(sizes, default=0), time.perf_counter() - start


def hit_microseconds(folder, notes):
    """The notes fill 400 s, so those of the long chart are a thousand times as close."""
    objects = "".join(f"{64 + n % 4 * 128},0,{1000 + n * 400_000 // notes},1,0\n" for n in range(notes))
    chart = f"[General]\nMode:3\n[Difficulty]\nCircleSize:4\n[TimingPoints]\n0,500\n[HitObjects]\n{objects}"
    game, spent = Caller(stepped_dispatcher(library(folder, a={"a.osu": chart}))), []
    game("/beat/start", "a")
    for number in range(0, notes, notes // PRESSES):
        game("/beat/seek", (1000 + number * 400_000 // notes) / 500)
        press, start = packet("/hit/note", "normal", number % 4), time.thread_time()
        replies = game.raw(press)
        spent.append(time.thread_time() - start)
        assert sent(replies, "/judged")[0][-1] == "perfect"
    game.dispatcher.finish()
    return 1e6 * median(spent)


def tempo_seconds(folder):
    audio = np.repeat(drums(0.3 + np.arange(512) * 60 / 128), 2)
    with soundfile.SoundFile(folder / "song.ogg", "w", 2 * RATE, 2) as file:
        for block in np.array_split(audio, 240):
            file.write(np.column_stack((block, block)))
    start = time.perf_counter()
    printed = subprocess.check_output([*BEATWELL, "tempo", folder / "song.ogg"], text=True)
    assert printed.startswith("bpm: 128\n"), printed
    return time.perf_counter() - start


def measure():
    with tempfile.TemporaryDirectory() as name, patch.dict(os.environ, BEATWELL_CACHE_DIR=f"{name}/cache"):
        scratch = Path(name)
        projects = make_project(scratch / "empty", 0), make_project(scratch / "full", SONGS)
        runs = [[one_start(project, waits=not run) for project in projects] for run in range(RUNS)]
        empty, full = (median(run[side][0] for run in runs) for side in (0, 1))
        figure = f"{full:.2f} s, against {empty:.2f} s with none: {full / empty:.2f} ×"
        yield f"Start to ready with {SONGS:,} songs", figure, "2 ×"
        yield "Memory that they add, at the most", f"{runs[0][1][1] - runs[0][0][1]:.0f} MB", "50 MB"
        decoded = sum(file.is_file() for file in (scratch / "cache").rglob("*"))
        yield "Of them decoded, once all charts are read", f"{decoded}, after {runs[0][1][2]:.0f} s", "0"
        short, long = (hit_microseconds(scratch / str(notes), notes) for notes in (100, 100_000))
        yield "A hit in a chart of 100,000 notes; of 100", f"{long:.0f} µs; {short:.0f} µs", "the same"
        yield "`beatwell tempo` of a four-minute Ogg", f"{tempo_seconds(scratch):.1f} s", "10 s"


if __name__ == "__main__":
    show(measure())
