"""The pytest fixture: time to be ready, to reset, and to test a minute of a game. And the meter."""

import time
from contextlib import closing
from math import cos, sin
from statistics import median

import numpy as np

from beatwell.loudness import integrated_lufs, true_peak_db
from beatwell_client.testing import Stage
from beatwell_client.testing.studio import Settings, Studio
from benchmarks import released
from benchmarks.report import show

RUNS = 3


def timed(action, *args):
    began = time.perf_counter()
    result = action(*args)
    return time.perf_counter() - began, result


def start():
    studio = Studio(Settings())
    Stage(studio).leave()
    return studio


def play_scene(stage, frames_per_second):
    """Music through three terrains and the cave, with a circling hunter and a ping each second."""
    stage.start()
    stage.set_zones({32: "burrow", 64: "sea", 96: "mountain"})
    stage.start_ambience()
    for frame in range(60 * frames_per_second):
        seconds = frame / frames_per_second
        stage.set_hunter(1, "ear", 5 * sin(seconds), 3 * cos(seconds), alert=seconds > 30)
        if frame % frames_per_second == 0:
            stage.ping(3, 7.5, 12)
        stage.advance(1 / frames_per_second)
    stage.heard.assert_sounded("ping", times=60)
    assert stage.heard.peak_db > -20


def measure():
    ready, resets = [], []
    for _ in range(RUNS):
        seconds, studio = timed(start)
        ready.append(seconds)
        with closing(studio):
            stage = Stage(studio)
            play_scene(stage, 10)
            leaving = timed(stage.leave)[0]
            seconds, stage = timed(Stage, studio)
            resets.append(leaving + seconds)
            stage.leave()
    scene = "(studio := start()) and (timed(play_scene, Stage(studio), 60)[0], studio.close())[0]"
    ours, theirs = map(median, zip(*(released.both("fixture", scene) for _ in range(RUNS)), strict=True))
    noise = np.random.default_rng(0).random((600 * 48_000, 2), np.float32) - 0.5
    loudness, peak = timed(integrated_lufs, noise, 48_000)[0], timed(true_peak_db, noise)[0]
    return [
        ("Test fixture ready", f"{median(ready):.2f} s", "1.5 s"),
        ("Fixture reset between tests", f"{1000 * median(resets):.0f} ms", "100 ms"),
        (
            "A 60 s game scene tested, 60 updates a second",
            f"{ours:.2f} s; released {theirs:.2f} s: {ours / theirs:.2f} ×",
            "0.5 ×",
        ),
        ("Loudness of ten minutes; true peak", f"{loudness:.2f} s; {peak:.2f} s", "1 s"),
    ]


if __name__ == "__main__":
    show(measure())
