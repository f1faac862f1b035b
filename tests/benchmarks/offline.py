"""Offline speed, from reading the cue sheet to the last sample, with an empty clip cache."""

import math
import time
from statistics import median

from benchmarks import released
from benchmarks.report import show
from support.rendering import defaults, render

SECONDS, ROUNDS, RUNS = 60, 3, 2


def hunters(count, per_second):
    for frame in range(SECONDS * per_second):
        at = frame / per_second
        for id in range(count):
            angle, distance = at / 3 + id, 6 + 4 * math.sin(at / 5 + id)
            dx, dy = distance * math.cos(angle), distance * math.sin(angle)
            yield f"{at} /hunter {id} {id % 2} {dx} {dy} {int(distance < 5)}"


PINGS = [f"{at} /ping {2 + at % 3} {6 + at % 7 / 3} 9.5 14" for at in range(SECONDS)]
SCENES = [
    ("music and cave", ["0 /beat/start", "0 /ambience/start", *hunters(2, 10), *PINGS[::2]], "1.25 ×"),
    ("fever at 200% speed", ["0 /beat/start 6 0 2", "0 /fever 1"], ""),
    ("16 hunters at 60 Hz, a ping each second", [*hunters(16, 60), *PINGS], ""),
]


def times_real_time(sheet):
    defaults()
    start = time.perf_counter()
    render(sheet, SECONDS, stems=False, keep_audio=False)
    return SECONDS / (time.perf_counter() - start)


def measure():
    expression = f"[[times_real_time(sheet) for _ in range({RUNS})] for _, sheet, _ in SCENES]"
    sides = list(zip(*(released.both("offline", expression) for _ in range(ROUNDS)), strict=True))
    for scene, (name, _, target) in enumerate(SCENES):
        ours, theirs = (median(speed for speeds in side for speed in speeds[scene]) for side in sides)
        yield f"Offline, {name}", f"{ours:.0f} × real time; 0.1.0 {theirs:.0f}: {ours / theirs:.2f} ×", target


if __name__ == "__main__":
    show(measure())
