"""Start to ready, and the memory of all processes, beside the last release. One server runs at a time."""

import time
from statistics import median

from benchmarks import released
from benchmarks.live import megabytes, processes
from benchmarks.report import show
from support.servers import BEATWELL, Served

RUNS = 7
SERVERS = [("", ["--output", "null"]), (", as a game launches it", ["--output", "null", "--no-http"])]


def one_start(program, flags):
    """Seconds to the ready line, CPU seconds until then, and megabytes once the music and the cave play."""
    began = time.perf_counter()
    with Served(*flags, program=program) as server:
        seconds = time.perf_counter() - began
        cpu_seconds = sum(sum(process.cpu_times()[:2]) for process in processes(server))
        for address in ("/beat/start", "/ambience/start", "/ping"):
            server.send(address)
        time.sleep(1)
        return seconds, cpu_seconds, megabytes(server)


def measure():
    for suffix, flags in SERVERS:
        runs = [
            [one_start(program, flags) for program in (BEATWELL, released.program())] for _ in range(RUNS)
        ]
        rows = [("Start to ready", "s", "0.8 ×"), ("Its CPU time", "s", ""), ("Memory", "MB", "0.75 ×")]
        for column, (name, unit, target) in enumerate(rows):
            ours, theirs = (median(run[side][column] for run in runs) for side in (0, 1))
            yield name + suffix, f"{ours:.3g} {unit}; released {theirs:.3g}: {ours / theirs:.2f} ×", target


if __name__ == "__main__":
    show(measure())
