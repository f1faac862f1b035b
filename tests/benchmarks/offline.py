"""Offline speed, from reading the cue sheet to the last sample, with an empty clip cache."""

import math
import time

from benchmarks.report import median_of, show
from support.rendering import defaults, render

SECONDS = 60


def hunters(count, per_second):
    for frame in range(SECONDS * per_second):
        at = frame / per_second
        for id in range(count):
            angle, distance = at / 3 + id, 6 + 4 * math.sin(at / 5 + id)
            dx, dy = distance * math.cos(angle), distance * math.sin(angle)
            yield f"{at} /hunter {id} {id % 2} {dx} {dy} {int(distance < 5)}"


PINGS = [f"{at} /ping {2 + at % 3} {6 + at % 7 / 3} 9.5 14" for at in range(SECONDS)]
SCENES = [
    ("music and cave", ["0 /beat/start", "0 /ambience/start", *hunters(2, 10), *PINGS[::2]], 40),
    ("fever at 200% speed", ["0 /beat/start 6 0 2", "0 /fever 1"], 20),
    ("16 hunters at 60 Hz, a ping each second", [*hunters(16, 60), *PINGS], 15),
]


def times_real_time(sheet):
    defaults()
    start = time.perf_counter()
    render(sheet, SECONDS, stems=False, keep_audio=False)
    return SECONDS / (time.perf_counter() - start)


def measure():
    return [
        (
            f"Offline, {name}",
            f"{median_of(5, lambda s=sheet: times_real_time(s)):.0f} × real time",
            f"{target} ×",
        )
        for name, sheet, target in SCENES
    ]


if __name__ == "__main__":
    show(measure())
