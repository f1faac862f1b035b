"""Cars whose engines are containers, played live, and what a container's play costs beside its leaves'."""

import math
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile

from beatwell.packs import load_project
from benchmarks.live import cpu_percent
from benchmarks.report import show
from support.rendering import RATE
from support.servers import Served, bundle, packet
from support.stepping import Caller, stepped_dispatcher

CARS, UPDATES_A_SECOND, SECONDS = 32, 60, 10
RPMS = (1000, 4000, 7000)


def layer(name, rpm, is_on_load):
    """Each loop is heard round its own rpm, on or off the throttle."""
    return f"""
      - sound: {name}
        moves:
          - {{param: rpm, target: gain, points: {{{rpm - 3000}: 0, {rpm}: 1, {rpm + 3000}: 0}}}}
          - {{param: rpm, target: speed, points: {{{rpm / 4}: 0.25, {rpm * 4}: 4}}}}
          - {{param: load, target: gain, points: {{0: {1 - is_on_load}, 1: {is_on_load}}}}}"""


LOOPS = [(f"loop-{rpm}-{load}", rpm, load) for rpm in RPMS for load in (0, 1)]
PROJECT = f"""version: 2
params:
  rpm: {{range: [0, 8000]}}
  load: {{range: [0, 1]}}
  surface: {{labels: [stone, grass]}}
sounds:
  "loop-*": {{loop: true}}
  engine:
    voices: {CARS}
    doppler: 1
    distance: {{silent: 100}}
    all:{"".join(layer(*each) for each in LOOPS)}
  shot: {{all: [one, two, three]}}
  burst: {{sequence: [one, two, three]}}
  bark: {{random: [one, two, three]}}
  step: {{switch: surface, cases: {{stone: one, grass: two}}}}
"""
SHORT = ("one", "two", "three")
LEAVES = {"shot": 3 * SHORT, "burst": 3 * SHORT, "bark": SHORT, "step": 3 * SHORT[:1]}
"""What three plays of each container come to."""


def write_project(folder):
    (folder / "patches").mkdir()
    (folder / "samples").mkdir()
    (folder / "patches" / "cars.yaml").write_text(PROJECT, "utf-8")
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, 2 * RATE)
    for name, seconds in [*((name, 2) for name, _, _ in LOOPS), *((name, 0.1) for name in SHORT)]:
        soundfile.write(
            folder / "samples" / f"{name}.wav", np.roll(noise, len(name))[: int(seconds * RATE)], RATE
        )
    return folder


def frame_of_a_game(seconds):
    """One bundle, as the clients send it."""
    params, places = [], []
    for id in range(CARS):
        angle = id + seconds * (0.3 + id % 7 / 10)
        params.append(packet("/emitter/param", f"car-{id}", "rpm", 4000 + 2900 * math.sin(2 * angle)))
        params.append(packet("/emitter/param", f"car-{id}", "load", 0.5 + 0.45 * math.cos(3 * angle)))
        places.append(
            packet("/emitter/move", f"car-{id}", (3 + id) * math.sin(angle), (3 + id) * math.cos(angle))
        )
    return bundle(*places, *params)


def start_of_a_race():
    return [frame_of_a_game(0), *(packet("/emitter/play", f"car-{id}", "engine", 0.05) for id in range(CARS))]


def cars_row(folder):
    frames = [frame_of_a_game(n / UPDATES_A_SECOND) for n in range(SECONDS * UPDATES_A_SECOND)]
    with Served("--output", "null", "--no-http", "--project", folder) as server:
        server.until(lambda status: not status["files_to_decode"])
        for data in start_of_a_race():
            server.socket.sendto(data, server.target)
        before = server.until(lambda status: status["sounds"]["voices"] == CARS)

        def send():
            start = time.perf_counter()
            for n, data in enumerate(frames):
                time.sleep(max(0, start + n / UPDATES_A_SECOND - time.perf_counter()))
                server.socket.sendto(data, server.target)

        percent, after = cpu_percent(server, send), server.status()
    late, xruns, refused = (after[key] - before[key] for key in ("late", "xruns", "rejected"))
    name = (
        f"{CARS} cars of six loops, whose rpm, load and place change {UPDATES_A_SECOND} times a second, live"
    )
    result = f"{percent:.1f}% of a core; {xruns} blocks and {late} ops late, {refused} refused"
    return name, result, "15%, no block late"


def play_seconds(project, rounds):
    """For each list of names: from the bytes of its plays to their last sample, with the event log.

    The lists take turns, as a machine's speed drifts, and each figure is the least of its runs.
    """
    games = {names: Caller(stepped_dispatcher(project)) for names in rounds}
    least, step = dict.fromkeys(rounds, math.inf), packet("/step", 0.025)
    for _ in range(100):
        for names, game in games.items():
            packets, start = [*(packet("/play", name, 0.01) for name in names), step], time.thread_time()
            for data in 20 * packets:
                game.dispatcher.receive(data, game)
            least[names] = min(least[names], time.thread_time() - start)
            for kept in (game.inbox, game.dispatcher.log, game.dispatcher.audio):
                kept.clear()
    for game in games.values():
        game.dispatcher.finish()
    return least


def measure():
    with tempfile.TemporaryDirectory() as name:
        folder = write_project(Path(name))
        yield cars_row(folder)
        text = (folder / "patches" / "cars.yaml").read_text("utf-8")
        (folder / "patches" / "cars.yaml").write_text(text + '  "*": {voices: 128}\n', "utf-8")
        project = load_project(folder)
        cost = play_seconds(project, {(), *LEAVES.values(), *(3 * (name,) for name in LEAVES)})
        for container, leaves in LEAVES.items():
            ratio = (cost[3 * (container,)] - cost[()]) / (cost[leaves] - cost[()])
            kind = project.sounds[container].kind
            yield f"A play of `{kind}` beside its leaves played singly", f"{ratio:.2f} ×", "1.5 ×"


if __name__ == "__main__":
    show(measure())
