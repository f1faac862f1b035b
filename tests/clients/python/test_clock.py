import json
import random
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pytest

from beatwell_client.clock import MAX_PENDING, BeatClock, State
from clients.python.timing import ROUGH, START, VECTORS, Link, Scene, steps, vectors_text


class Read(NamedTuple):
    now: float
    beat: float
    true_beat: float
    tolerance: float
    bpm: float
    run: tuple

    @property
    def error_ms(self):
        return abs(self.beat - self.true_beat) * 60_000 / self.bpm


def follow(scene_steps):
    """Every read of a clock that is given these steps, having checked that none went backwards."""
    clock, reads, resets = BeatClock(), [], 0
    for kind, now, *values in scene_steps:
        if kind == "poll":
            sent, whole, fraction, *transport = values
            clock.on_poll(sent, now, whole + fraction, *transport)
        elif kind == "transport":
            whole, fraction, *transport = values
            clock.on_transport(now, whole + fraction, *transport)
        elif kind == "reset":
            clock.reset()
            resets += 1
        else:
            reads.append(Read(now, clock.beat(now), *values, clock.bpm, (resets, clock.run)))
    assert not [(a, b) for a, b in pairwise(reads) if a.run == b.run and b.beat < a.beat]
    return reads


def assert_smooth(reads):
    for a, b in pairwise(reads):
        assert b.beat - a.beat == pytest.approx((b.now - a.now) * b.bpm / 60, rel=0.11)


def p95_ms(reads):
    return np.percentile([read.error_ms for read in reads], 95)


def test_the_shared_vectors_are_the_generators():
    assert VECTORS.read_text() == vectors_text()


@pytest.mark.parametrize("case", json.loads(VECTORS.read_text())["cases"], ids=lambda case: case["name"])
def test_timing_vectors(case):
    reads = follow(case["steps"])
    assert reads
    assert not [read for read in reads if abs(read.beat - read.true_beat) > read.tolerance]
    if case["smooth"]:
        assert_smooth(reads)


class BellLink(Link):
    def trip(self, rng):
        seconds = max(1e-4, rng.gauss(self.delay_seconds, self.jitter_seconds))
        return None if rng.random() < self.loss else seconds


@pytest.mark.parametrize("link", [ROUGH, BellLink(0.020, 0.015, 0.1)], ids=["uniform", "normal"])
def test_within_3_ms_on_a_rough_network(link):
    scene = Scene([START], [(3, 20, 3)], link, drift=1e-4, read_seconds=1 / 60)
    for seed in range(40):
        reads = follow(steps(scene, seed))
        assert p95_ms(reads) < 3, seed
        assert_smooth(reads)


@pytest.mark.parametrize(("link", "limit_ms"), [(Link(), 1), (ROUGH, 30)], ids=["loopback", "rough"])
def test_follows_sixty_speed_changes_a_second(link, limit_ms):
    sweep = [(2 + count / 60, "bpm", 120 + count / 4) for count in range(480)]
    scene = Scene([START, *sweep], [(2, 10, 0)], link, read_seconds=1 / 60)
    assert p95_ms(follow(steps(scene, 0))) < limit_ms


def test_settles_after_any_mix_of_commands_and_lost_events():
    for seed in range(40):
        rng = random.Random(seed)
        cues, at = [START], 0
        for _ in range(20):
            at += rng.uniform(0.1, 0.5)
            options = [("pause",), ("resume",), ("bpm", rng.randrange(60, 240)), ("seek", rng.randrange(64))]
            cues.append((at, *rng.choice(options)))
        cues.append((at + 0.2, "resume"))
        reads = follow(steps(Scene(cues, [(0.5, at + 12, 0)], ROUGH, read_seconds=1 / 30), seed))
        assert p95_ms(read for read in reads if read.now > at + 5) < 3, seed


def test_a_stalled_reply_does_not_move_the_beat():
    clock = BeatClock()
    clock.on_poll(1.0, 1.0002, 2.0002, 120, State.PLAYING, 1)
    clock.on_poll(1.05, 1.9, 2.1002, 120, State.PLAYING, 1)
    assert clock.beat(3) == pytest.approx(6, abs=0.001)


def test_a_lower_run_is_followed_unless_its_poll_is_older():
    clock = BeatClock()
    clock.on_transport(1.0, 64, 120, State.PAUSED, 7, 0)
    clock.on_poll(0.99, 1.01, 3, 120, State.PLAYING, 6)
    assert (clock.beat(1.02), clock.run) == (64, 7)
    clock.on_poll(1.1, 1.11, 0, 0, State.STOPPED, 0)
    assert (clock.beat(1.12), clock.run) == (0, 0)


def test_changes_past_the_limit_are_left_to_the_polls():
    clock = BeatClock()
    clock.on_poll(0, 0, 0, 60, State.PAUSED, 1)
    for count in range(2 * MAX_PENDING):
        clock.on_transport(0, 0, 61 + count, State.PAUSED, 1, 1)
    clock.beat(2)
    assert clock.bpm == 60 + MAX_PENDING
