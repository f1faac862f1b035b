"""Eight hours of simulated play, through packets and the whole engine."""

import math
import random
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from functools import cache
from multiprocessing import get_context
from statistics import median

import numpy as np
import psutil

from beatwell.renderer.core import lib
from benchmarks.report import show
from support.rendering import RATE, defaults
from support.stepping import Caller, stepped_dispatcher

HOURS = 8
SONG_MINUTES = 10


def play_a_minute(game, chance, minute):
    if minute % SONG_MINUTES == 0 and minute < 60 * HOURS // 2:  # then one run for the last four hours
        game("/beat/start", f"daily-2027-{minute // 60 + 1}-{minute % 60 // SONG_MINUTES + 1}")
    if minute % SONG_MINUTES == 0:
        game("/death")
        game("/ambience/start")
    speeds = []
    for tick in range(120):
        for id in range(3):
            distance = 6 + 5 * math.sin(minute + tick / 15 + 2 * id)
            game("/hunter", id, id % 2, distance * 0.6, distance * 0.8, int(distance < 5))
        if tick % 4 == 0:
            game("/ping", *(chance.uniform(0.5, 20) for _ in range(8)))
        game("/play", "drip", 0.2, 0, chance.uniform(-12, 12))  # mostly a new clip
        if tick % 10 == 0:
            speeds.append(chance.randrange(64, 129) / 64)
            game("/beat/speed", speeds[-1])
        if tick % 40 == 0:
            game("/fever", chance.randrange(2))
        game.step(0.5)
    game.inbox.clear()
    return speeds


@cache
def control():
    dispatcher = stepped_dispatcher()
    dispatcher.output.on_audio = dispatcher.conductor.events.on_sounded = None
    return Caller(dispatcher)


def cost_after_a_reset():
    """Always the same work, so it shows how fast the machine is just now."""
    game = control()
    for command in ("/reset", "/beat/start", "/ambience/start"):
        game(command)
    game.step(0.5)
    start = time.process_time()
    game.step(6)
    return (time.process_time() - start) / (6 * RATE / 256) * 1e6


def hourly(values):
    return [median(values[hour * 60 : hour * 60 + 60]) for hour in range(HOURS)]


def last_kick_error(game, beats_so_far, bpm):
    """In frames: the onset of one more kick on the output, against the sum of every tempo played."""
    for name in ("effects", "ambience", "reverb", *defaults().names("parts")):
        game("/volume", name, 0)
    for command in (["/beat/speed", 0.25], ["/terrain", "field"], ["/ambience/stop"], ["/volume", "kick", 0]):
        game(*command)
    frames_per_beat = Fraction(60 * RATE * 4) / Fraction(bpm)
    wait_frames = round((math.ceil((beats_so_far + 4) / 4) * 4 - beats_so_far) * frames_per_beat)
    due = HOURS * 3600 * RATE + wait_frames
    game.step(wait_frames / RATE - 0.1)
    game("/volume", "kick", 1)
    game.step(0.2)
    audio = game.dispatcher.output.recent_audio(8192)[:, 0]
    first = game.status()["frame"] // 64 * 64 - lib.bw_delay_frames(RATE) - len(audio)
    return first + int(np.flatnonzero(np.abs(audio) > 1e-5)[0]) - due


def measure():
    dispatcher, chance, process = stepped_dispatcher(), random.Random(8), psutil.Process()
    dispatcher.output.on_audio = None
    dispatcher.conductor.events.on_sounded = deque(maxlen=1).append
    game = Caller(dispatcher)
    game("/subscribe")
    elsewhere = ProcessPoolExecutor(1, get_context("spawn"))  # so that its memory is not counted
    costs, ratios, memory, beats = [], [], [], Fraction(0)
    for minute in range(60 * HOURS):
        start, run = time.process_time(), game.poll()[3]
        speeds = play_a_minute(game, chance, minute)
        costs.append((time.process_time() - start) / (60 * RATE / 256) * 1e6)
        ratios.append(costs[-1] / elsewhere.submit(cost_after_a_reset).result())
        memory.append(process.memory_info().rss / 1e6)
        bpm = dispatcher.conductor.transport.score.track.bpm
        beats = (beats if run == game.poll()[3] else 0) + sum(map(Fraction, speeds)) * Fraction(bpm) / 12
    elsewhere.shutdown()
    return [
        ("Eight hours: memory growth after ten minutes", f"{max(memory[10:]) - memory[9]:.1f} MB", "10 MB"),
        (
            "Eight hours: cost of a block, hour by hour",
            ", ".join(f"{cost:.0f}" for cost in hourly(costs)) + " µs",
            "flat",
        ),
        ("The same, against a server just reset", ", ".join(f"{r:.2f}" for r in hourly(ratios)), "flat"),
        (
            "Eight hours: the last kick",
            f"{last_kick_error(game, beats, bpm)} frames from its computed frame",
            "0",
        ),
    ]


if __name__ == "__main__":
    show(measure())
