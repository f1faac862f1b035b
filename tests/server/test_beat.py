"""Polls, events and charts, on stepped time."""

import numpy as np
import pytest

from support.clocks import ManualClock
from support.rendering import RATE
from support.stepping import Caller, sent, stepped_dispatcher

BEAT = 60 / 112


def test_polled_each_millisecond_the_beat_is_smooth(game):
    game("/beat/start")
    beats = []
    for _ in range(500):
        game.step(0.001)
        beats.append(game.poll()[0])
    assert np.diff(beats) == pytest.approx(0.001 / BEAT, abs=1e-6)


def test_state_and_run(game):
    seen = []
    for command in (
        ["/sync"],
        ["/beat/start", 1, 8, 2],
        ["/beat/pause"],
        ["/beat/seek", 3],
        ["/beat/resume"],
        ["/beat/stop"],
    ):
        game(*command)
        seen.append(game.poll())
    assert seen == [
        (0, 0, 0, 0),
        (8, 224, 1, 1),
        (8, 224, 2, 1),
        (3, 224, 2, 2),
        (3, 224, 1, 2),
        (0, 0, 0, 3),
    ]


def test_a_beat_after_days_keeps_its_precision(game):
    game("/beat/start", 1, 1_000_000)
    game.step(0.001)
    assert game.poll()[0] - 1_000_000 == pytest.approx(0.001 / BEAT, abs=1e-6)


@pytest.mark.parametrize("latency_ms", [0, 200, -100])
@pytest.mark.parametrize("pause_seconds", [0.05, 30])
def test_a_pause_of_any_length_resumes_with_no_jump(game, latency_ms, pause_seconds):
    game("/latency", latency_ms)
    game("/beat/start")
    game.step(1)
    beats = [game.poll()[0]]
    game("/beat/pause")
    for command, seconds in (("/beat/resume", pause_seconds), ("/sync", 0.5)):
        for _ in range(25):
            game.step(seconds / 25)
            beats.append(game.poll()[0])
        if pause_seconds > 1 and command == "/beat/resume":
            assert game.poll()[0::2] == (pytest.approx(max(1, 1 - latency_ms / 1000) / BEAT), 2)
        game(command)
    assert np.diff(beats[25:]).min() >= 0 and np.diff(beats[25:]).max() < 0.0201 / BEAT
    assert beats[-1] == pytest.approx((1.5 - latency_ms / 1000) / BEAT, abs=1e-4)


def test_latency_moves_polls_events_and_judgement_together_and_not_the_audio():
    takes = []
    for latency_ms in (0, 200):
        game = Caller(stepped_dispatcher())
        game("/subscribe")
        game("/latency", latency_ms)
        game("/beat/start")
        at_start = game.poll()[0] * BEAT
        game.step(0.9)
        (delay,) = [
            args[1]
            for args in sent(game.step(0.1), "/event/beat") + sent(game.inbox, "/event/beat")
            if args[0] == 2
        ][:1]
        error_ms = game("/hit", 0, 0.0, 2)[0][1][3]
        takes.append(
            (
                np.array([at_start, game.poll()[0] * BEAT, -delay, error_ms / 1000]),
                np.concatenate(game.dispatcher.audio),
            )
        )
    assert takes[0][0] - takes[1][0] == pytest.approx([0.2] * 4, abs=1e-4)
    assert np.array_equal(takes[0][1], takes[1][1])


def test_when_latency_grows_the_beat_holds(game):
    game("/beat/start")
    game.step(1)
    before = game.poll()
    game("/latency", 300)
    game.step(0.25)
    assert game.poll() == before
    game.step(0.15)
    assert game.poll()[0] == pytest.approx(1.1 / BEAT, abs=1e-4)


def test_the_wall_clock_has_no_say_in_the_beat():
    game = Caller(stepped_dispatcher(wall=(wall := ManualClock())))
    game("/beat/start")
    game.step(1)
    before = game.poll()
    wall.unix_start = 0.0
    assert game.poll() == before


def test_a_listener_that_honours_cancel_hears_exactly_what_sounded(game):
    commands = {
        20: ["/beat/speed", 1.7],
        50: ["/beat/pause"],
        60: ["/beat/resume"],
        90: ["/fever", 1],
        100: ["/zones"],
        110: ["/beat/seek", 76],
        111: ["/zones", 79, "sea"],
        140: ["/terrain", "burrow"],
    }
    game("/subscribe")
    due = []
    for count in range(220):
        messages = (
            game(*commands.get(count, ["/sync"]))
            if count
            else game("/beat/start") + game("/zones", 5, "mountain")
        )
        for now, batch in ((count / 50, messages), ((count + 1) / 50, game.step(0.02))):
            for address, args in batch:
                if address == "/event/cancel":
                    due = [event for event in due if event[0] < round((now + args[0]) * RATE)]
                elif address in ("/event/terrain", "/event/sound", "/event/end"):
                    due.append((round((now + args[0]) * RATE), args[-1] if len(args) > 1 else "end"))
                elif address == "/event/beat":
                    due.append((round((now + args[1]) * RATE), args[0]))
    log, end = game.dispatcher.log, round(4.4 * RATE)
    sounded = [(event["frame"], event["name"]) for event in log if event["kind"] in ("sound", "terrain")]
    beats = [(e["frame"], e["beat"]) for e in log if e["name"] == "hat" and e["beat"] % 1 == 0]
    last_bar = [(frame, "end") for frame, beat in beats if beat == 80]
    assert len(last_bar) == 1 and len(sounded) > 4
    assert sorted((e for e in due if e[0] < end), key=str) == sorted(sounded + beats + last_bar, key=str)


def test_transport_and_sound_events(game):
    game("/subscribe")
    assert sent(game("/beat/start", 1, 2.5, 2), "/event/transport") == [[2, 0.5, 224, 1, 1, 0]]
    ping, echo = sent(game("/ping/walls", -7, 0), "/event/sound")
    assert ping == [0, 0, 1, "ping"]
    assert echo == [0.5, -1, pytest.approx(0.22 / 3.45), "echo"]
    assert not sent(game("/fever", 1), "/event/cancel")  # nothing that was announced has changed
    game("/unsubscribe")
    assert not game.step(1)


@pytest.mark.parametrize(
    "setup",
    [
        [],
        [["/fever", 1], ["/zones", 5.5, "sea", 11, "mountain"]],
        [["/at", 6, "/terrain/mountain"], ["/at", 9, "/fever", 1]],
    ],
)
def test_the_chart_is_exactly_what_then_sounds(game, setup):
    game("/beat/start", 4)
    game.step(0.1)
    for command in setup:
        game(*command)
    *notes, end = game("/chart", 1, 17)
    game.step(8)
    sounded = [e for e in game.dispatcher.log if e["kind"] == "note" and 1 <= e["beat"] < 17]
    assert end == ("/chart/end", [len(sounded)])
    assert [args for _, args in notes] == [
        [int(e["beat"]), pytest.approx(e["beat"] % 1), e["midi"], pytest.approx(e["beats"]), e["name"]]
        for e in sounded
    ]


def test_a_chart_of_another_track_and_its_limits(game):
    before = game("/chart", 24, 28, "sunrise hop")
    assert "no music is playing" in game.error("/chart", 0, 4)
    game("/beat/start")
    assert game("/chart", 24, 28, 0) == before
    assert "0 to 16 beats" in game.error("/chart", 0, 16.5)
    assert "0 to 16 beats" in game.error("/chart", 4, 0)


def test_track_and_list(game):
    approx = pytest.approx
    assert game("/track", 1) == [
        ("/track/info", [1, 112, 20, 60, approx(0.15), approx(0.4), "SUNRISE HOP"]),
        ("/track/zone", [0, 0, "field"]),
        ("/track/zone", [26, approx(2 / 3), "burrow"]),
        ("/track/zone", [53, approx(1 / 3), "field"]),
        ("/track/end", [3]),
    ]
    assert game("/track", "daily-2027-03-14")[0][1][0] == 270314
    assert [args for _, args in game("/list", "terrains")] == [
        [0, "field"],
        [1, "burrow"],
        [2, "sea"],
        [3, "mountain"],
        [4],
    ]
    assert [args for _, args in game("/list/hunters")] == [[0, "ear"], [1, "eye"], [2]]
    assert ("/listed/item", [-1, "kick"]) in game("/list", "volumes")


@pytest.mark.parametrize("command", [["/beat/stop"], ["/beat/seek", 0], ["/beat/start", 2]])
def test_the_end_is_told_though_the_music_stops_or_loops_there(game, command):
    game("/subscribe")
    game("/beat/start", 1, 79)
    messages = game("/at", 80, *command) + game.step(1)
    ends = [address for address, _ in messages if address in ("/event/end", "/event/cancel")]
    assert ends[-2:] == ["/event/cancel", "/event/end"]
