"""256 looping emitters, each moved 20 times a second with Doppler and occlusion, beside scsynth."""

import math
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import soundfile
from supriya import synthdef
from supriya.ugens import LPF, Lag, Out, Pan2, PlayBuf, Slope

from beatwell.packs import load_project
from benchmarks import scsynth
from benchmarks.live import cpu_percent
from benchmarks.report import show
from support.rendering import RATE, write_project
from support.servers import Served, bundle, packet
from support.stepping import Caller, stepped_dispatcher

EMITTERS, MOVES_A_SECOND, SECONDS, RUNS = 256, 20, 5, 5
OCCLUSION, GAIN, SILENT = 0.5, 0.02, 100
PROJECT = f"""
    server: {{voices: {EMITTERS}}}
    sounds:
      motor:
        file: samples/motor.wav
        loop: true
        doppler: 1
        voices: {EMITTERS}
        distance: {{silent: {SILENT}}}
"""


@synthdef()
def emitter(x=0, y=0, occlusion=0):
    """The same work: a loop with cubic interpolation, Doppler, distance, a low-pass and a pan."""
    x, y = Lag.kr(source=x, lag_time=0.05), Lag.kr(source=y, lag_time=0.05)
    distance = x.hypot(y).max(1)
    sound = PlayBuf.ar(buffer_id=0, channel_count=1, rate=343 / (343 + Slope.kr(source=distance)), loop=1)
    sound = LPF.ar(source=sound, frequency=20_000 * 0.03**occlusion)
    Out.ar(bus=0, source=Pan2.ar(source=sound, position=x / distance, level=GAIN / distance))


def place(id, seconds):
    """Round an ellipse of its own, always in earshot."""
    angle, size = id + seconds * (0.3 + id % 7 / 10), 3 + id % 29
    return size * math.sin(angle), 2 * size * math.cos(angle)


def moves(message):
    """For each tick, a packet for each emitter."""
    ticks = range(1, SECONDS * MOVES_A_SECOND + 1)
    return [[message(id, *place(id, tick / MOVES_A_SECOND)) for id in range(EMITTERS)] for tick in ticks]


def our_move(id, x, y):
    return packet("/emitter/move", f"car-{id}", x, y)


def our_start():
    for id in range(EMITTERS):
        yield our_move(id, *place(id, 0))
        yield packet("/emitter/set", f"car-{id}", "occlusion", OCCLUSION)
        yield packet("/emitter/play", f"car-{id}", "motor", GAIN)


def our_cpu_seconds(project, ticks):
    """From the bytes of each packet to the samples."""
    game = Caller(stepped_dispatcher(project))
    for data in our_start():
        game.raw(data)
    step, receive, start = packet("/step", 1 / MOVES_A_SECOND), game.dispatcher.receive, time.process_time()
    for packets in ticks:
        receive(step, game)
        for data in packets:
            receive(data, game)
    used = time.process_time() - start
    status = game.status()
    assert (status["sounds"]["voices"], status["dropped"], status["rejected"]) == (EMITTERS, 0, 0)
    game.dispatcher.finish()
    return used


def their_score(file):
    score = [(0, packet("/d_recv", emitter.compile())), (0, packet("/b_allocRead", 0, str(file)))]
    for id in range(EMITTERS):
        x, y = place(id, 0)
        score.append((0, packet("/s_new", "emitter", 10 + id, 0, 0, "x", x, "y", y, "occlusion", OCCLUSION)))
    ticks = moves(lambda id, x, y: packet("/n_set", 10 + id, "x", x, "y", y))
    return score + [(n / MOVES_A_SECOND, data) for n, packets in enumerate(ticks, 1) for data in packets]


def live_row(folder, ticks):
    with Served("--output", "null", "--no-http", "--project", folder) as server:
        server.until(lambda status: not status["files_to_decode"])
        for data in our_start():
            server.socket.sendto(data, server.target)
        before = server.until(lambda status: status["sounds"]["voices"] == EMITTERS)

        def send():
            start = time.perf_counter()
            for n, packets in enumerate(3 * ticks):
                time.sleep(max(0, start + n / MOVES_A_SECOND - time.perf_counter()))
                for data in packets:
                    server.socket.sendto(data, server.target)

        percent, after = cpu_percent(server, send), server.status()
    late, xruns, refused = (after[key] - before[key] for key in ("late", "xruns", "rejected"))
    moved = 3 * len(ticks) * EMITTERS
    result = f"{xruns} blocks and {late} of {moved:,} moves late, {refused} refused; {percent:.0f}% of a core"
    return f"The same live for {3 * SECONDS} s, from one client, on the null output", result, "No block late"


def measure():
    with tempfile.TemporaryDirectory() as name:
        folder = write_project(Path(name), PROJECT)
        (folder / "samples").mkdir()
        noise = np.random.default_rng(0).uniform(-0.5, 0.5, 2 * RATE)
        soundfile.write(file := folder / "samples" / "motor.wav", noise, RATE, "FLOAT")
        project, score, singly = load_project(folder), their_score(file), moves(our_move)
        bundled = [[bundle(*packets[:128]), bundle(*packets[128:])] for packets in singly]
        costs = [
            (
                our_cpu_seconds(project, singly),
                our_cpu_seconds(project, bundled),
                scsynth.score_cpu_seconds(score, SECONDS),
            )
            for _ in range(RUNS)
        ]
        *ours, them = (EMITTERS * SECONDS / median(column) for column in zip(*costs, strict=True))
        rows = [
            (
                f"Moving emitters per core, {how}",
                f"{us:,.0f}; scsynth {them:,.0f}: {us / them:.2f} ×",
                "1 ×; the goal is 3 ×",
            )
            for how, us in zip(("a packet for each move", "moves in bundles"), ours, strict=True)
        ]
        return [*rows, live_row(folder, singly)]


if __name__ == "__main__":
    show(measure())
