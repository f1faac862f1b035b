"""On a JACK dummy device at 256 frames: the beat against the recorded kick, polls, latency and CPU."""

import random
import re
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import scsynth
from benchmarks.live import cpu_rows
from benchmarks.recorder import onset_times, recording
from benchmarks.report import show
from support.rendering import RATE, defaults, write_project
from support.servers import Served
from support.sound_servers import Jack

PROJECT = """
    sounds:
      blip: {layers: [{tone: saw, seconds: 0.005, attack: 0}]}
      kick: {layers: [{noise: 1, seconds: 0.05, attack: 0}]}
"""
PORT = "PortAudio:out_0"
PLAYS, POLLS = 2000, 3000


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


def beat_error(server, env, seconds=45):
    for part in defaults().names("volumes")[5:]:
        server.send("/volume", part, 0)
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
    return f"{np.percentile(errors_ms, 95):.2f} ms at p95 ({len(clean)} of {len(kicks)} outside dropouts)"


def measure():
    with tempfile.TemporaryDirectory() as name, Jack(Path(name)).start() as jack:
        with Served(
            "--output", "device", "--project", write_project(Path(name), PROJECT), env=jack.env
        ) as server:
            ours = play_to_sound_ms(jack.env, PORT, lambda: server.send("/play", "blip"), PLAYS, 0.025)
            late = server.status()["late"]
            error = beat_error(server, jack.env)
            server.send("/reset")
            server.send("/beat/start")
            server.send("/tension", 0.5)
            poll, poll_p99 = round_trips_ms(server.beat)
        with Served("--output", "device", env=jack.env) as server:
            cpu = cpu_rows(server, "JACK")
        with scsynth.live(jack.env) as wire:
            status, status_p99 = round_trips_ms(lambda: wire.ask("/status.reply", "/status"))
            theirs = play_to_sound_ms(
                jack.env, "SuperCollider:out_1", lambda: wire.send(*scsynth.play(440, -1)), 40, 0.55
            )
    return [
        ("Polled beat against the recorded kick", error, "1 ms"),
        (
            "Poll round trip, median",
            f"{poll:.2f} ms; scsynth's /status {status:.2f} ms: {poll / status:.2f} ×",
            "0.2 ×",
        ),
        ("The same, p99", f"{poll_p99:.2f} ms; scsynth {status_p99:.2f} ms", "3 ms"),
        (
            "/play to sound, median",
            f"{ours:.1f} ms, {late} of {PLAYS:,} late; scsynth {theirs:.1f} ms",
            "14 ms, 0.1% late",
        ),
        *cpu,
    ]


if __name__ == "__main__":
    show(measure())
