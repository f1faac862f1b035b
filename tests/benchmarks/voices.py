"""Voices per core: how many half-second saws one core keeps sounding in real time."""

import gc
import time

from beatwell.engine.engine import Engine
from beatwell.takes.offline import play_cues
from benchmarks import scsynth
from benchmarks.report import show
from support.listening import hz_of
from support.rendering import RATE, cues_of, project_of

PROJECT = """
    server: {voices: 8192, sound_cache_seconds: 400}
    sounds:
      saw:
        voices: 8192
        send: 0.3
        layers: [{tone: saw, filter: {hz: 2000, keytrack: 0}, seconds: 0.5, level: 0.002}]
"""
RUNS = 3


def notes(at_once, seconds, pitches):
    """(time, semitones from A, pan), evenly staggered. Without `pitches`, no two are alike."""
    step = 1 if pitches else 0.01
    count = round(at_once * seconds / 0.5)
    return [
        (n * 0.5 / at_once, n * 7 % (pitches or 4801) * step - 24, n * 13 % 21 / 10 - 1) for n in range(count)
    ]


def our_cpu_seconds(played, seconds):
    project = project_of(PROJECT)
    cues = cues_of([f"{at} /play saw 1 {pan} {semitones}" for at, semitones, pan in played], project)
    engine = Engine(project, RATE, 0, lambda _: None)
    gc.collect()
    start = time.process_time()
    play_cues(engine, cues, seconds, print)
    assert engine.conductor.voices.dropped == 0
    return time.process_time() - start


def measure():
    rows = []
    for name, at_once, seconds, pitches, target in (
        ("512 at once, 36 pitches", 512, 10, 36, 10),
        ("5,120 at once, 36 pitches", 5120, 2.5, 36, 12),
        ("512 at once, no two alike", 512, 4, None, 1),
    ):
        played = notes(at_once, seconds, pitches)
        voice_seconds = sum(min(0.5, seconds - at) for at, _, _ in played)
        theirs = [(at, hz_of(69 + semitones), pan) for at, semitones, pan in played]
        costs = [
            (our_cpu_seconds(played, seconds), scsynth.cpu_seconds(theirs, seconds)) for _ in range(RUNS)
        ]
        us, them = (voice_seconds / sorted(column)[RUNS // 2] for column in zip(*costs, strict=True))
        rows.append(
            (f"Voices per core, {name}", f"{us:,.0f}; scsynth {them:,.0f}: {us / them:.2f} ×", f"{target} ×")
        )
    return rows


if __name__ == "__main__":
    show(measure())
