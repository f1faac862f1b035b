"""The pytest fixture: time to be ready, to reset between tests, and to test a minute of a game."""

import time
from contextlib import closing
from math import cos, sin
from statistics import median

from beatwell_client.testing import Stage
from beatwell_client.testing.studio import Settings, Studio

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


def measure() -> list[tuple[str, str, str]]:
    ready, resets, scenes = [], [], {10: [], 60: []}
    for _ in range(RUNS):
        seconds, studio = timed(start)
        ready.append(seconds)
        with closing(studio):
            stage = Stage(studio)
            for frames_per_second, results in scenes.items():
                results.append(timed(play_scene, stage, frames_per_second)[0])
                leaving = timed(stage.leave)[0]
                seconds, stage = timed(Stage, studio)
                resets.append(leaving + seconds)
            stage.leave()
    return [
        ("Test fixture ready", f"{median(ready):.2f} s", "1.5 s"),
        ("Fixture reset between tests", f"{1000 * median(resets):.0f} ms", "100 ms"),
        *(
            (f"A 60 s game scene tested, {rate} updates a second", f"{median(results):.2f} s", "4 s")
            for rate, results in scenes.items()
        ),
    ]


if __name__ == "__main__":
    for row in measure():
        print(*row, sep=" | ")
