"""The moving emitters of `benchmarks.emitters`. It uses only what the last release has too."""

import math
import time
from pathlib import Path

import numpy as np
import soundfile

from beatwell.packs import load_project
from support.rendering import RATE, write_project
from support.servers import packet
from support.stepping import Caller, stepped_dispatcher

EMITTERS, MOVES_A_SECOND, SECONDS = 256, 20, 3
OCCLUSION, GAIN = 0.5, 0.02
PROJECT = f"""
    server: {{voices: {EMITTERS}}}
    sounds:
      motor:
        file: samples/motor.wav
        loop: true
        doppler: 1
        voices: {EMITTERS}
        distance: {{silent: 100}}
"""


def write_motors(folder: Path):
    (write_project(folder, PROJECT) / "samples").mkdir()
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, 2 * RATE)
    soundfile.write(folder / "samples" / "motor.wav", noise, RATE, "FLOAT")
    return folder


def place(id, seconds):
    """Round an ellipse of its own, always in earshot."""
    angle, size = id + seconds * (0.3 + id % 7 / 10), 3 + id % 29
    return size * math.sin(angle), 2 * size * math.cos(angle)


def places(seconds):
    ticks = range(seconds * MOVES_A_SECOND + 1)
    return [[place(id, tick / MOVES_A_SECOND) for id in range(EMITTERS)] for tick in ticks]


def single_moves():
    return [
        [packet("/emitter/move", f"car-{id}", *at) for id, at in enumerate(tick)]
        for tick in places(SECONDS)[1:]
    ]


def starts():
    for id in range(EMITTERS):
        yield packet("/emitter/move", f"car-{id}", *place(id, 0))
        yield packet("/emitter/set", f"car-{id}", "occlusion", OCCLUSION)
        yield packet("/emitter/play", f"car-{id}", "motor", GAIN)


def per_core(folder, ticks, *first_packets):
    """Seconds of voice for each second of CPU, from the bytes of each packet to the samples."""
    game = Caller(stepped_dispatcher(load_project(folder)))
    for data in (*first_packets, *starts()):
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
    return EMITTERS * len(ticks) / MOVES_A_SECOND / used
