"""The CPU that a command costs from its bytes, and a long cue sheet, beside the release.

The release has no such benchmark, so its Python runs this file, on its own `tests/support`.
"""

import json
import math
import random
import sys
import time
from statistics import median

from support.rendering import project_of, render
from support.servers import Served, bundle, packet
from support.stepping import Caller, stepped_dispatcher

ROUNDS, EMITTERS, CUES = 3, 256, 40_000
PROJECT = f"""
    server: {{voices: {EMITTERS}}}
    sounds:
      blip: {{layers: [{{tone: sine, hz: 880, seconds: 0.02, level: 0.01}}]}}
      motor:
        loop: true
        doppler: 1
        voices: {EMITTERS}
        distance: {{silent: 100}}
        layers: [{{tone: sine, seconds: 0.5, sustain: 1, level: 0.01}}]
"""


def play_args(count):
    """No two are alike, so nothing can be remembered from an earlier message."""
    chance = random.Random(0)
    return [(round(chance.uniform(0.2, 1), 4), round(chance.uniform(-1, 1), 4)) for _ in range(count)]


def places_at(tick):
    angles = ((id, id + tick * (0.3 + id % 7 / 10) / 20, 3 + id % 29) for id in range(EMITTERS))
    return [(f"car-{id}", r * math.sin(a), 2 * r * math.cos(a)) for id, a, r in angles]


def moves_at(tick):
    return [packet("/emitter/move", *place) for place in places_at(tick)]


def conductor_seconds(game, turns, step_seconds):
    """For each turn: its packets, and what the conductor does once time moves on. Mixing is left out."""
    receive, conductor, used = game.dispatcher.receive, game.dispatcher.conductor, []
    for packets in turns:
        start = time.thread_time()
        for data in packets:
            receive(data, game)
        conductor.advance(conductor.clock.frame + 1)
        used.append(time.thread_time() - start)
        game.step(step_seconds)
    assert game.status()["rejected"] == 0
    game.dispatcher.finish()
    return median(used)


def play_microseconds():
    plays = [packet("/play", "blip", *args) for args in play_args(2400)]
    turns = [plays[at : at + 12] for at in range(0, len(plays), 12)]
    return 1e6 * conductor_seconds(Caller(stepped_dispatcher(project_of(PROJECT))), turns, 0.03) / 12


def game_of_cars(count=EMITTERS):
    game = Caller(stepped_dispatcher(project_of(PROJECT)))
    for id, move in enumerate(moves_at(0)[:count]):
        game.raw(bundle(move, packet("/emitter/play", f"car-{id}", "motor")))
    game.step(0.05)
    return game


def listener_microseconds():
    turns = [[packet("/listener", tick / 30, 0.0, 0.0, 3.0 * tick), packet("/sync")] for tick in range(40)]
    return 1e6 * conductor_seconds(game_of_cars(200), turns, 1 / 60)


def batch_microseconds():
    """The release has no /emitters/move, so it gets bundles."""
    if (game := game_of_cars())("/emitters/move"):
        game.dispatcher.finish()
        return move_microseconds(True)
    entries = ([value for place in places_at(tick) for value in (*place, 0.0)] for tick in range(1, 41))
    turns = [[packet("/emitters/move", *values), packet("/sync")] for values in entries]
    return 1e6 * conductor_seconds(game, turns, 0.05) / EMITTERS


def move_microseconds(bundled):
    turns = [moves_at(tick) for tick in range(1, 41)]
    turns = [[bundle(*each[:128]), bundle(*each[128:])] for each in turns] if bundled else turns
    turns = [[*each, packet("/sync")] for each in turns]  # moves are gathered until another command comes
    return 1e6 * conductor_seconds(game_of_cars(), turns, 0.05) / EMITTERS


def live_play_microseconds():
    """The conductor's CPU, with its socket and its event loop, less that of as long a rest."""
    import psutil

    plays = [packet("/play", "click", *args) for args in play_args(1800)]
    with Served("--output", "null", "--no-http") as server:
        main_thread = f"/proc/{server.process.pid}/schedstat"

        def cpu_seconds():
            try:
                with open(main_thread) as file:
                    return int(file.read().split()[0]) / 1e9
            except OSError:
                return sum(psutil.Process(server.process.pid).cpu_times()[:2])

        def used(packets_a_turn):
            start = cpu_seconds()
            for at in range(0, len(plays), 12):
                for data in plays[at : at + packets_a_turn]:
                    server.socket.sendto(data, server.target)
                time.sleep(0.015)
            return cpu_seconds() - start

        server.sync()
        rest, busy = used(0), used(12)
        assert server.status()["rejected"] == 0
    return 1e6 * (busy - rest) / len(plays)


def sheet_seconds():
    sheet = [f"{n / 400} /play blip {gain} {pan}" for n, (gain, pan) in enumerate(play_args(CUES))]
    project, start = project_of(PROJECT), time.process_time()
    render(sheet, CUES / 400, project=project, stems=False, keep_audio=False)
    return time.process_time() - start


def python_calls_of_a_play():
    game, calls = Caller(stepped_dispatcher(project_of(PROJECT))), []
    game("/play", "blip", 0.5, 0.1)
    game.step(0.1)
    data, receive = packet("/play", "blip", 0.6, 0.2), game.dispatcher.receive
    sys.setprofile(lambda frame, event, _: event == "call" and calls.append(frame))
    receive(data, game)
    sys.setprofile(None)
    game.dispatcher.finish()
    return len(calls)


MEASURES = [
    ("A cached `/play`, stepped", "play_microseconds()", "µs", "0.4 ×"),
    ("A cached `/play`, live, with its socket and its end", "live_play_microseconds()", "µs", ""),
    ("A move in a packet of its own", "move_microseconds(False)", "µs", "0.4 ×"),
    ("A move in a bundle of 128", "move_microseconds(True)", "µs", "0.4 ×"),
    ("A move in an `/emitters/move` of 256", "batch_microseconds()", "µs", ""),
    ("A move of the listener among 200 emitters", "listener_microseconds()", "µs", "0.6 ×"),
    (f"A cue sheet of {CUES:,} short plays", "sheet_seconds()", "s", "0.6 ×"),
    ("Python calls of a `/play`, stepped", "python_calls_of_a_play()", "calls", ""),
]


def print_figures(expressions):
    print(json.dumps([eval(expression) for expression in expressions]))


def measure():
    from benchmarks import released

    expressions = [expression for _, expression, _, _ in MEASURES]
    code = f"import runpy; runpy.run_path({__file__!r})['print_figures']({expressions!r})"
    rounds = [released.run_in_both(code) for _ in range(ROUNDS)]
    rows = []
    for index, (name, _, unit, target) in enumerate(MEASURES):
        ours, theirs = (median(each[side][index] for each in rounds) for side in (0, 1))
        rows.append((name, f"{ours:.3g} {unit}; the release {theirs:.3g}: {ours / theirs:.2f} ×", target))
    return rows


if __name__ == "__main__":
    from benchmarks.report import show

    show(measure())
