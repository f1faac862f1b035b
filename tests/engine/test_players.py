"""Several players sound at once, each on its own timeline, and polls report the first."""

import numpy as np

from beatwell.engine.engine import Engine
from beatwell.time.playhead import State, TimelineSegment
from beatwell.time.timeline import Timeline
from support.rendering import RATE, project_of
from support.songs import TICK, click_frames

TRACKS = f"""
sounds: {{{TICK}}}
tracks:
  slow: {{id: 100, bpm: 100, bars: 4, parts: {{a: {{sound: tick, notes: x}}}}}}
  quick: {{id: 101, bpm: 150, bars: 4, bus: effects, parts: {{b: {{sound: tick, notes: x}}}}}}
"""


def play_two(step_frames):
    """The second player starts on frame 1,000, and the clock doubles its speed at 1.2 s."""
    chunks = []
    engine = Engine(project_of(TRACKS), RATE, 0, chunks.append, stems=True)
    conductor = engine.conductor
    conductor.tempo.start("slow", 0, 1)
    engine.advance(1000)
    second, score = conductor.players.for_track(1), conductor.transport.score_of("quick")
    second.score = score
    second.segment = TimelineSegment(
        Timeline(score.form.tempo, 1.0, RATE, 0.0, 1000, 0), State.PLAYING, run=0
    )
    conductor.scheduler.players.append(second)
    conductor.scheduler.refresh()
    for frame in range(step_frames, round(2.4 * RATE) + 1, step_frames):
        engine.advance(frame)
        if frame == 1.2 * RATE:
            conductor.transport.set_speed(2)
    reading = conductor.playhead.poll(conductor.clock.frame)
    engine.finish()
    audio = np.concatenate(chunks)
    return {bus: audio[:, 2 + 2 * index :][:, :2] for index, bus in enumerate(engine.taps)}, reading


def test_two_players_keep_their_own_time_and_the_first_is_the_clock():
    buses, reading = play_two(4800)
    for bus, seconds, start in (
        ("music", [0, 0.6, 1.2, 1.5, 1.8, 2.1], 0),
        ("effects", [0, 0.4, 0.8, 1.2, 1.6, 2.0], 1000),
    ):
        assert np.abs(click_frames(buses[bus]) - start - np.array(seconds) * RATE).max() <= 3
    assert (reading.beat, reading.bpm) == (6, 200)


def test_the_samples_of_two_players_do_not_depend_on_the_steps():
    assert np.array_equal(play_two(480)[0]["master"], play_two(57_600)[0]["master"])
