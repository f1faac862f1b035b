"""256 looping emitters, each moved 20 times a second with Doppler and occlusion, beside OpenAL Soft."""

import inspect
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks import openal, released, traffic
from benchmarks.live import cpu_percent
from benchmarks.report import show
from benchmarks.traffic import EMITTERS, GAIN, MOVES_A_SECOND, places, write_motors
from support.servers import Served, packet

RUNS, LIVE_SECONDS, TURNS_A_SECOND = 5, 10, 60
PEERS = [
    ("on speakers", False, openal.SINC, "1.5 ×; the goal is 2.5 ×"),
    ("binaural", True, openal.DEFAULT, "2 ×; the goal is 3 ×"),
]


def batches(seconds):
    """For each tick, the one message that moves them all."""
    return [
        [
            packet(
                "/emitters/move",
                *(each for id, (x, y) in enumerate(tick) for each in (f"car-{id}", x, y, 0.0)),
            )
        ]
        for tick in places(seconds)[1:]
    ]


def medians(runs):
    """Each run is a pair of figures that were taken in turn."""
    return *map(median, zip(*runs, strict=True)), median(ours / theirs for ours, theirs in runs)


def peer_rows(folder):
    ticks, route = batches(traffic.SECONDS), places(traffic.SECONDS)
    for name, binaural, resampler, target in PEERS:
        runs = [
            (
                traffic.per_core(folder, ticks, packet("/headphones", int(binaural))),
                EMITTERS
                * traffic.SECONDS
                / openal.cpu_seconds(route, MOVES_A_SECOND, GAIN, resampler, binaural),
            )
            for _ in range(RUNS)
        ]
        yield (
            f"Moving emitters per core, {name}",
            "{:,.0f}; OpenAL Soft {:,.0f}: {:.2f} ×".format(*medians(runs)),
            target,
        )


def release_row(folder):
    code = f"{inspect.getsource(traffic)}\nprint(per_core(Path({str(folder)!r}), single_moves()))"
    result = "{:,.0f}; 0.1.0 {:,.0f}: {:.2f} ×".format(
        *medians([released.run_in_both(code) for _ in range(3)])
    )
    return "The same on speakers, with a packet for each move", result, "1 ×"


def live_row(folder):
    ticks, turns = batches(LIVE_SECONDS), range(LIVE_SECONDS * TURNS_A_SECOND)
    with Served("--output", "null", "--no-http", "--project", folder) as server:
        server.until(lambda status: not status["files_to_decode"])
        server.send("/headphones", 1)
        for data in traffic.starts():
            server.socket.sendto(data, server.target)
        before = server.until(lambda status: status["sounds"]["voices"] == EMITTERS)

        def send():
            start = time.perf_counter()
            for n in turns:
                time.sleep(max(0, start + n / TURNS_A_SECOND - time.perf_counter()))
                server.send("/listener", 0.0, 0.0, 0.0, 3.0 * n)
                if n % (TURNS_A_SECOND // MOVES_A_SECOND) == 0:
                    server.socket.sendto(ticks[n * MOVES_A_SECOND // TURNS_A_SECOND][0], server.target)

        percent, after = cpu_percent(server, send), server.status()
    late, xruns, refused = (after[key] - before[key] for key in ("late", "xruns", "rejected"))
    result = f"{xruns} blocks and {late} ops late, {refused} refused; {percent:.0f}% of a core"
    return (
        f"Live and binaural for {LIVE_SECONDS} s, with a listener that turns at 60 Hz",
        result,
        "No block late",
    )


def measure():
    with tempfile.TemporaryDirectory() as name:
        folder = write_motors(Path(name))
        yield from peer_rows(folder)
        yield release_row(folder)
        yield live_row(folder)


if __name__ == "__main__":
    show(measure())
