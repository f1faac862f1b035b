"""The Godot and C# clients against a real server."""

from dataclasses import asdict

import pytest

from beatwell_client import Remote
from clients.engines.programs import RefusedError, assert_follows
from support.rendering import write_project

LIVE = ("--output", "null", "--no-http")
HUM = "sounds: {hum: {loop: true, layers: [{tone: sine, seconds: 0.5, sustain: 1}]}}"


def join(game, server, host="127.0.0.1"):
    game.call("open", server.server_port, host, 20)
    assert game.call("wait_for_server") is True


def test_follows_the_beat_eight_hours_into_a_song(game, serve):
    server = serve(*LIVE)
    join(game, server, "localhost")
    game.call("start", "sunrise hop", 57600, 2)
    assert [game.wait("beat_heard") for _ in range(3)] == [(57600,), (57601,), (57602,)]
    assert_follows(server, lambda: game.call("beat"), 224)
    assert min(game.late_seconds) >= 0, "an event came before it was heard"

    game.call("pause")
    paused_on, _, state, run = game.wait("transport_changed")
    assert state == 2
    resting = game.call("position")
    # On a busy machine the news can come late, and the beat does not go back.
    assert resting == {"beat": pytest.approx(paused_on + 0.499, abs=0.5), "bpm": 224, "state": 2, "run": run}
    ticks = game.call("ticks")
    assert ticks == pytest.approx([57600 + tick / 24 for tick in range(len(ticks))], abs=1e-5)
    assert -1e-4 < resting["beat"] - ticks[-1] < 1 / 24
    assert game.call("ticks") == []


def test_no_tick_is_lost_at_the_end_of_a_loop(game, serve):
    server = serve("--output", "stepped", "--no-http")
    join(game, server)
    game.call("start", 4)
    game.call("set_loop", 0, 1)
    game.call("pause")
    game.call("seek", 0)
    assert game.call("sync") is True
    assert game.call("ticks") == [0]
    game.call("resume")
    game.call("step", 1.5 * 60 / 128)
    game.call("pause")
    assert game.call("sync") is True
    ticks = game.call("ticks")
    assert ticks[:36] == pytest.approx([tick % 24 / 24 for tick in range(1, 37)], abs=1e-5)


def test_survives_a_late_server_and_a_restart(game, serve, mock):
    game.call("open", mock.port, "127.0.0.1", 0.5)
    game.wait("server_lost")
    mock.close()
    for restarted, first_beat in ((False, 400), (True, 4)):
        with serve(*LIVE, "--port", mock.port) as server:
            game.wait("server_found", restarted)
            game.call("start", 1, first_beat)  # as a game does that sends its state again by itself
            game.wait("beat_heard", first_beat)
            assert_follows(server, lambda: game.call("beat"), 112)
            assert game.call("ticks")[0] == first_beat
        game.wait("server_lost")


def test_a_late_server_gets_the_state_and_every_play_ends(game, serve, mock, tmp_path):
    game.call("open", mock.port, "127.0.0.1", 0.5)
    game.call("set_volume", "music", 0.25, 10)
    game.call("move_emitter", "car", 0, 4)
    game.call("play_emitter", "car", "hum")
    game.wait("emitter_finished", "car")
    game.call("start", 1, 16)
    mock.close()
    project = write_project(tmp_path / "sound", HUM)
    server = serve(*LIVE, "--port", mock.port, "--project", project)
    game.wait("server_found", False)
    assert game.wait("beat_heard") == (16,)
    status = server.until(lambda status: status["sounding"])
    assert (status["volumes"]["music"], status["sounding"][0]["gain"]) == (0.25, 0.25)
    game.call("play_emitter", "typo", "hmu")
    game.wait("refused")
    game.wait("emitter_finished", "typo")


def test_queries_answer_as_pythons_do(game, serve):
    server = serve("--output", "stepped", "--no-http")
    join(game, server, "::1")
    game.call("start", 1, -1)
    assert game.call("step", 5 * 60 / 112 + 0.1) is True
    with Remote(server.server_port, timeout_seconds=20) as python:
        assert game.call("identify") == asdict(python.identify())
        assert game.call("names", "sounds") == python.names("sounds")
        assert game.call("poll") == pytest.approx(asdict(python.poll()), abs=1e-5)
        notes = [pytest.approx(asdict(note), abs=1e-5) for note in python.chart(1, 35.5, 2)]
        assert game.call("chart", 1, 35.5, 2) == notes
        track, expected = game.call("track", "sunrise hop"), asdict(python.track(1))
    zones, plan = track.pop("zones"), expected.pop("zones")
    assert {terrain: round(float(beat), 2) for beat, terrain in zones.items() if terrain != "field"} == {
        terrain: round(beat, 2) for beat, terrain in plan.items() if terrain != "field"
    }
    plain = ("id", "bpm", "bars", "root_midi", "easiest", "hardest", "name")  # the rest are a chart's
    assert [track[key] for key in plain] == pytest.approx([expected[key] for key in plain], abs=1e-5)
    assert len(zones) == len(plan)

    assert game.status()["output"] == "stepped"
    verdict = game.call("hit", 0.05)
    assert verdict["beat"] == 4
    assert 0 < verdict["error_ms"] < 50.1, "less its age, and the trip"
    with pytest.raises(RefusedError, match=r"(?i)/track.*sunrise.hop"):
        game.call("track", "sunrise hip")


def test_events_and_refusals_are_passed_on(game, serve):
    server = serve(*LIVE)
    join(game, server)
    game.call("set_terrain", "see")
    game.call("play", "drip", 0.5, -1)
    game.call("start", 1, 72, 4)
    game.call("at", 74, ".", "set_terrain", "sea")
    game.call("sync")
    assert [event[1][:8] for event in game.events if event[0] == "refused"] == ["/terrain"]
    assert game.wait("sound_played", "drip")[1] == -1
    game.wait("terrain_changed", "sea")
    game.wait("track_ended")
    game.call("stop")
    game.wait("transport_changed", 0, 0, 0)
    assert (game.call("beat"), game.call("ticks"), game.call("connected")) == (0, [], True)


def test_taps_give_a_calibration(game, serve):
    server = serve("--output", "stepped", "--no-http")
    join(game, server)
    game.call("start_calibration")
    game.call("step", 3)
    for _ in range(12):
        game.call("tap", 0.05)
        game.call("step", 1.4)
    latency_ms, _ = game.wait("calibrated")
    assert latency_ms == pytest.approx(server.status()["latency_ms"], abs=0.1)
