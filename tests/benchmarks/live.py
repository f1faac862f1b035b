"""A live server on the null output: CPU, a flood, and a saved edit."""

import math
import multiprocessing
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import psutil

from benchmarks.report import median_of, show
from support.rendering import write_project
from support.servers import Served, Wire, bundle, packet

FLOOD_PER_SECOND, FLOOD_SECONDS = 20_000, 5
FADERS = [packet("/tension", n / 100) for n in range(100)]
COSTLY = [
    data
    for n in range(20)
    for data in (
        packet("/ping", *range(40)),
        packet("/chart", 0, 16),
        packet("/hit", 0, 0, 0),
        packet(f"/tensoin{n}"),
        packet("/play", "drip", 0.1, 0, n),
    )
]
STORM = "sounds:\n  storm:\n    layers:\n" + "".join(
    f"      - {{noise: {n}, seconds: 10, level: 0.01, filter: {{hz: 200, to_hz: 4000}}}}\n"
    for n in range(1, 17)
)


def processes(server):
    conductor = psutil.Process(server.process.pid)
    return [conductor, *conductor.children(recursive=True)]


def cpu_percent(server, action):
    def used():
        """The scheduler's own count, in nanoseconds. `cpu_times` is sampled, and misses short wake-ups."""
        stats = (
            stat for each in processes(server) for stat in Path(f"/proc/{each.pid}/task").glob("*/schedstat")
        )
        return sum(int(stat.read_text().split()[0]) for stat in stats) / 1e9

    before, start = used(), time.perf_counter()
    action()
    return 100 * (used() - before) / (time.perf_counter() - start)


def play_a_game(server, seconds=5):
    """Ten times a second: a poll and a moving hunter. Each second: a ping."""
    for count in range(10 * seconds):
        server.send("/hunter", 1, "ear", 5 * math.sin(count / 20), 3.0, 1)
        server.beat()
        if count % 10 == 0:
            server.send("/ping", 3, 7.5, 12)
        time.sleep(0.1)


def idle_and_busy_percent(server):
    time.sleep(2)
    idle = median_of(5, lambda: cpu_percent(server, lambda: time.sleep(2)))
    server.send("/beat/start")
    play_a_game(server, 9)
    return idle, median_of(5, lambda: cpu_percent(server, lambda: play_a_game(server, 4)))


def megabytes(server):
    """PSS: a page that its processes share counts once."""
    return sum(process.memory_full_info().pss for process in processes(server)) / 1e6


def flood(port, packets):
    """The very last message asks for a tension of 0.25."""
    wire, start = Wire(port), time.perf_counter()
    for batch in range(FLOOD_PER_SECOND * FLOOD_SECONDS // len(packets)):
        time.sleep(max(0, start + batch * len(packets) / FLOOD_PER_SECOND - time.perf_counter()))
        for data in packets:
            wire.socket.sendto(data, wire.target)
    wire.send("/tension", 0.25)


def under_flood(server, packets):
    server.send("/reset")
    server.send("/beat/start")
    before = server.status()
    flooder = multiprocessing.Process(target=flood, args=(server.server_port, packets))
    flooder.start()
    trips, offsets = [], []
    while flooder.is_alive():  # a poll that is lost times out, and fails the benchmark
        start = time.perf_counter()
        offsets.append(server.beat() * 60 / 112 - start)
        trips.append(time.perf_counter() - start)
        time.sleep(0.005)
    time.sleep(5)
    after = server.status()
    drift_ms = 1000 * abs(median(offsets[-50:]) - median(offsets[:50]))
    return (
        f"all {len(trips)} polls answered, p99 {1000 * np.percentile(trips, 99):.1f} ms; "
        f"beat moved {drift_ms:.1f} ms; {after['late'] - before['late']} ops late; "
        f"tension {after['tension']:.2f}"
    )


def after_a_costly_bundle(server):
    """Its sounds all need new clips, and are for much later, so any op that is late is the music's."""
    server.send("/reset")
    server.send("/beat/start")
    time.sleep(1)
    late = server.status()["late"]
    plays = [packet("/at", 1000, "/play", "rockfall", 1, 0, n / 50) for n in range(256)]
    wire, start = Wire(server.server_port), time.perf_counter()
    wire.socket.sendto(bundle(*plays), wire.target)
    server.beat()
    waited = time.perf_counter() - start
    time.sleep(1)
    return f"a poll waited {waited:.2f} s; {server.status()['late'] - late} ops late"


def during_a_slow_sound(server):
    server.send("/reset")
    server.send("/beat/start")
    time.sleep(1)
    late, trips = server.status()["late"], []
    server.send("/play", "storm", 1, 0, 3)
    for _ in range(300):
        start = time.perf_counter()
        server.beat()
        trips.append(time.perf_counter() - start)
        time.sleep(0.005)
    return f"the slowest poll took {1000 * max(trips):.1f} ms; {server.status()['late'] - late} ops late"


def through_edits_of_a_reverb(folder, server):
    before = server.status()
    for count, seconds in enumerate((1, 2, 3, 4, 5), 1):
        write_project(folder, f"reverbs: {{hall: {{seconds: {seconds}}}}}")
        server.until(lambda status, count=count: status["reloads"] >= before["reloads"] + count)
        time.sleep(0.5)
        server.send("/reset")
        server.send("/beat/start")
        time.sleep(0.5)
    after = server.status()
    return f"{after['late'] - before['late']} ops late, {after['xruns'] - before['xruns']} dropouts"


def edit_seconds(folder, server, hz):
    """Until the new patch can be played and heard."""
    reloads = server.status()["reloads"]
    start = time.perf_counter()
    write_project(folder, f"sounds: {{new-{hz}: {{layers: [{{tone: saw, hz: {hz}, seconds: 0.3}}]}}}}")
    server.until(lambda status: status["reloads"] > reloads)
    delay, *_ = server.ask("/event/sound", "/play", f"new-{hz}")
    return time.perf_counter() + delay - start


def measure():
    with Served("--output", "null") as server:
        rows = [
            ("A bundle of 256 new clips", after_a_costly_bundle(server), "none late"),
            ("Flood of tension", under_flood(server, FADERS), "none lost; 0.25"),
            (
                "Flood of pings, charts, hits, sounds and errors",
                under_flood(server, COSTLY),
                "none lost; 0.25",
            ),
        ]
    with tempfile.TemporaryDirectory() as name:
        folder = write_project(Path(name), STORM)
        with Served("--output", "null", "--project", folder) as server:
            rows.append(("A sound with 160 s of layers, uncached", during_a_slow_sound(server), "none late"))
            rows.append(
                (
                    "Five edits of a reverb, each with a reset",
                    through_edits_of_a_reverb(folder, server),
                    "none",
                )
            )
            server.send("/subscribe")
            seconds = median(edit_seconds(folder, server, hz) for hz in range(200, 900, 100))
    return [*rows, ("A saved patch sounds after", f"{seconds:.2f} s", "0.5 s")]


if __name__ == "__main__":
    show(measure())
