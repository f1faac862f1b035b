"""What a follower of the MIDI clock is sent, and when, on a stepped server's own time."""

import pytest

from beatwell.server.midi import clock
from beatwell.server.midi.schedule import Schedule
from support.rendering import RATE

SONG = """
    tracks:
      song: {id: 100, tempo: {0: 100, 4: 125}, bars: 2, parts: {kick: {step: 1, notes: x}}}
"""
NAMES = {0xF8: "pulse", 0xFA: "start", 0xFB: "continue", 0xFC: "stop"}


@pytest.fixture
def follower(player):
    """Plays a script of (seconds, address, args…), and gives the pulses' times and the other messages."""

    def follow(script, seconds, steps_a_second=100):
        game, schedule, sent = player(SONG), Schedule(), []
        server = game.dispatcher
        server.dispatcher.followers.append(clock.MidiClock(server, schedule.replace).follow)
        for step in range(round(seconds * steps_a_second)):
            for at, *command in script:
                if round(at * steps_a_second) == step:
                    assert game(*command) == []
            sent += schedule.take((step + 1) / steps_a_second - 0.003)
            game.step(1 / steps_a_second)
        pulses = [due.at for due in sent if due.message == (0xF8,)]
        others = [
            (
                NAMES.get(due.message[0]) or due.message[1] + 128 * due.message[2],
                sum(at < due.at for at in pulses),
            )
            for due in sent
            if due.message != (0xF8,)
        ]
        return pulses, others

    return follow


def test_there_are_24_pulses_to_a_beat_through_the_tempo_map_and_a_stop_at_the_end(follower):
    pulses, others = follower([(0.1, "/beat/start", "song")], 5)
    expected = [0.1 + n * 0.025 for n in range(96)] + [2.5 + n * 0.02 for n in range(96)]
    assert pulses == pytest.approx(expected, abs=1 / RATE)
    assert others == [("start", 0), ("stop", 192)]


def test_no_pulse_is_lost_or_doubled_as_the_tempo_is_moved(follower):
    moves = [(0.1 + n / 20, "/beat/speed", 1.0 + n % 7 / 10) for n in range(1, 50)]
    pulses, others = follower([(0.1, "/beat/start", "song"), *moves], 4.5)
    assert others == [("start", 0), ("stop", 192)] and pulses == sorted(set(pulses))


def test_pulses_are_timed_to_the_ear(follower):
    pulses, _ = follower([(0, "/latency", 120), (0.1, "/beat/start", "song")], 0.5)
    assert pulses[:2] == pytest.approx([0.22, 0.245], abs=1 / RATE)


def test_a_count_in_is_left_to_the_band(follower):
    pulses, others = follower([(0, "/beat/start", "song", -1)], 1)
    assert others == [("start", 0)] and pulses[0] == pytest.approx(0.6)


def test_a_resume_or_a_seek_gives_the_position_of_the_next_sixteenth(follower):
    script = [(0, "/beat/start", "song"), (0.66, "/beat/pause"), (1, "/beat/resume"), (1.2, "/beat/seek", 6)]
    pulses, others = follower([*script, (1.41, "/beat/stop")], 2)
    assert others == [
        ("start", 0),
        *[("stop", 27), (5, 27), ("continue", 27)],
        *[("stop", 32), (24, 32), ("continue", 32)],
        ("stop", 43),
    ]
    assert pulses[27] == pytest.approx(1 + 0.75 - 0.66, abs=1 / RATE)


@pytest.mark.parametrize("steps_a_second", [100, 10])
def test_a_loop_goes_back_with_no_gap_in_the_pulses(follower, steps_a_second):
    pulses, others = follower([(0, "/beat/start", "song"), (0.1, "/beat/loop", 1, 2)], 2.3, steps_a_second)
    assert pulses == pytest.approx([n * 0.025 for n in range(92)], abs=1 / RATE)
    assert others == [("start", 0), *((what, n) for n in (48, 72) for what in ("stop", 4, "continue"))]
