"""On a JACK dummy device: latency, the beat against the recorded kick, polls, CPU and memory."""

import random
import re
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from supriya import synthdef
from supriya.ugens import Line, Out

from benchmarks import released, scsynth
from benchmarks.live import idle_and_busy_percent, megabytes
from benchmarks.recorder import onset_times, recording
from benchmarks.report import show
from support.rendering import RATE, defaults, write_project
from support.servers import BEATWELL, Served
from support.sound_servers import Jack

PROJECT = """
    sounds:
      blip: {layers: [{tone: saw, seconds: 0.005, attack: 0}]}
      kick: {layers: [{noise: 1, seconds: 0.05, attack: 0}]}
"""
PORT = "PortAudio:out_0"
PLAYS, POLLS = 600, 2000
ROWS = [
    ("Polled beat against the recorded kick, p95", " ms", "no worse"),
    ("Poll round trip, median", " ms", "no worse"),
    ("The same, p99", " ms", "no worse"),
    ("Idle CPU, all processes", "%", "0.5 ×"),
    ("Live CPU, music and cave, all processes", "%", "0.6 ×"),
    ("Memory, all processes", " MB", "250 MB"),
]


@synthdef()
def blip():
    """It is at full level on its first frame, as ours is."""
    Out.ar(bus=0, source=Line.ar(start=0.2, stop=0, duration=0.005, done_action=2))


def playback_latency_seconds(env):
    listing = subprocess.run(
        ["jack_lsp", "-l", "system:playback_1"], env=env, capture_output=True, text=True
    ).stdout
    return int(re.search(r"playback latency = \[ \d+ (\d+)", listing)[1]) / RATE


def round_trips_ms(ask):
    trips = []
    for _ in range(POLLS):
        time.sleep(random.uniform(0.0005, 0.003))
        start = time.perf_counter()
        ask()
        trips.append(1000 * (time.perf_counter() - start))
    return np.percentile(trips, [50, 99])


def play_to_sound_ms(env, port, play, count, gap_seconds):
    with recording(env, port) as take:
        sent = []
        for _ in range(count):
            time.sleep(gap_seconds + random.uniform(0, 0.006))
            sent.append(time.perf_counter())
            play()
        time.sleep(0.1)
    onsets, sent = onset_times(take), np.array(sent)
    after = np.searchsorted(onsets, sent - 0.001)
    return 1000 * np.median(onsets[after[after < len(onsets)]] - sent[after < len(onsets)])


def beat_error(server, env, seconds=20):
    for name in {*defaults().names("parts"), "reverb"} - {"kick"}:
        server.send("/volume", name, 0)
    server.send("/beat/start", 5)  # a kick on every beat
    server.send("/terrain", "field")
    time.sleep(2)
    polls = []
    with recording(env, PORT) as take:
        while len(polls) < 100 * seconds:
            start = time.perf_counter()
            beat = server.beat()
            polls.append(((start + time.perf_counter()) / 2, beat))
            time.sleep(0.01)
    times, beats = np.array(polls).T
    kicks = onset_times(take)[1:-1] + playback_latency_seconds(env)
    clean = [at for at in kicks if not any(-0.1 < at - xrun < 0.5 for xrun in take.xruns)]
    polled = np.interp(clean, times, beats)
    errors_ms = np.abs(polled - polled.round()) * 60_000 / 136
    return np.percentile(errors_ms, 95)


def play_row(period):
    with tempfile.TemporaryDirectory() as name, Jack(Path(name), period=period).start() as jack:
        project = write_project(Path(name), PROJECT)
        with Served("--output", "device", "--buffer", period, "--project", project, env=jack.env) as server:
            ours = play_to_sound_ms(jack.env, PORT, lambda: server.send("/play", "blip"), PLAYS, 0.025)
            late = server.status()["late"]
        with scsynth.live(jack.env) as wire:
            wire.ask("/done", "/d_recv", blip.compile())
            theirs = play_to_sound_ms(
                jack.env, "SuperCollider:out_1", lambda: wire.send("/s_new", "blip", -1, 0, 0), PLAYS, 0.025
            )
    result = f"{ours:.2f} ms, {late} of {PLAYS:,} late; scsynth {theirs:.2f} ms"
    return f"/play to sound at {period} frames, median", result, "within 1.5 ms, 0.5% late" * (period == 256)


def timing(program, jack, project):
    with Served("--output", "device", "--project", project, env=jack.env, program=program) as server:
        error = beat_error(server, jack.env)
        server.send("/reset")
        server.send("/beat/start")
        server.send("/tension", 0.5)
        return error, *round_trips_ms(server.beat)


def costs(programs, jack):
    """CPU is measured at the same time, so that the machine's drift falls on both alike."""
    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        servers = [
            stack.enter_context(Served("--output", "device", env=jack.env, program=each)) for each in programs
        ]
        percents = list(pool.map(idle_and_busy_percent, servers))
        theirs = megabytes(servers[1])
        servers[1].stop()  # or they would share pages
        return (*percents[0], megabytes(servers[0])), (*percents[1], theirs)


def measure():
    yield from map(play_row, (256, 64))
    with tempfile.TemporaryDirectory() as name, Jack(Path(name)).start() as jack:
        project = write_project(Path(name), PROJECT)
        programs = BEATWELL, released.program()
        timings = [timing(program, jack, project) for program in programs]
        ours, theirs = (first + second for first, second in zip(timings, costs(programs, jack), strict=True))
        with scsynth.live(jack.env) as wire:
            status, _ = round_trips_ms(lambda: wire.ask("/status.reply", "/status"))
    for (name, unit, target), us, them in zip(ROWS, ours, theirs, strict=True):
        yield name, f"{us:.2f}{unit}; 0.1.0 {them:.2f}{unit}: {us / them:.2f} ×", target
    yield "scsynth's /status round trip, median", f"{status:.2f} ms", ""


if __name__ == "__main__":
    show(measure())
