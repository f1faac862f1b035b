"""Transitions and loops through a restart of the server or its renderer, and in a live journal."""

import json
import os

import numpy as np
import pytest

from beatwell.renderer import ops
from beatwell_client.state import GameState
from support.overlapping import overlapping, slope
from support.rendering import RATE, render

TEXT = """
tracks:
  calm: {file: a.wav, bpm: 120, loop: true, bus: one, keep_pitch: false}
  fight: {file: a.wav, bpm: 240, loop: true, bus: two, keep_pitch: false}
  fill: {file: a.wav, bpm: 240, bars: 1, bus: three, keep_pitch: false}
  intro: {file: a.wav, bpm: 240, bars: 1, bus: three, next: calm}
transitions:
  up: {to: fight, at: bar, via: fill}
  down: {fade_seconds: 2}
loops:
  x: {file: a.wav, beats: 8, bus: four}
  y: {file: a.wav, beats: 6, bus: four, warp: turntable}
  z: {sound: organ, notes: c4 - - -, bus: three}
"""


@pytest.fixture
def project(tmp_path):
    return overlapping(tmp_path, TEXT, {"a.wav": slope(4)})


def state_of(game):
    status = game.status()
    return status["track"], status["speed"], sorted(status["loops"]), status["waiting"], game.poll()[:3]


@pytest.mark.parametrize("script", [
    "/music calm; 0.5; /music fight; 0.5", "/music calm; 0.5; /music fight; 2",
    "/music calm; 0.5; /music fight; 3", "/music intro; 1.5",
    "/music fight; /beat/speed 2; /beat/loop 0 4; /beat/seek 1; 0.25; /music calm; 0.5",
    "/music fight; 0.5; /beat/pause; /music calm; 0.5",
    "/loop/start x; /loop/start z; 0.5; /loop/start y; 2; /loop/stop y; 2",
    "/loop/start x; /beat/bpm 240; 0.5; /loop/start x; /loop/start z; 0.75",
])  # fmt: skip
def test_a_new_server_is_brought_to_where_the_old_one_was(project, game_of, script):
    old, new, kept, seconds = game_of(project), game_of(project), GameState(), 0.0
    for address, *args in map(str.split, script.split("; ")):
        if address.startswith("/"):
            args = [float(each) if each.isdigit() else each for each in args]
            assert old(address, *args) == []
            kept.remember(address, args, seconds)
        else:
            old.step(float(address))
            seconds += float(address)
    kept.track, beat = old.status()["track"] or "", old.poll()[0]
    kept.on_poll(seconds, beat)
    assert [reply for words in kept.restoring(seconds, True, beat) for reply in new(*words)] == []
    for game in (old, new):
        game.step(2.25)
    assert state_of(new) == state_of(old)


def test_a_new_renderer_takes_up_a_crossfade_and_the_loops(project, game_of):
    def play(restarts):
        game = game_of(project)
        for command in (("/music", "fight"), ("/loop/start", "x"), ("/loop/start", "z"), ("/music", "calm")):
            game(*command)
        game("/beat/bpm", 100)
        game.step(0.7)
        if restarts:
            conductor = game.dispatcher.conductor
            conductor.voices.send(ops.plain(ops.CLEAR, next(conductor.voices.ids), conductor.clock.frame, 0))
            conductor.rejoin()
        game.step(1.8)
        return np.concatenate(game.dispatcher.audio)[RATE:]

    assert np.allclose(play(True), play(False), atol=1e-5)


@pytest.mark.realtime
def test_a_replay_waits_for_files_where_a_live_server_with_a_cold_cache_did(project, serve, tmp_path):
    def course(events):
        wanted = (event for event in events if event["kind"] == "transport" or event["name"] == "x")
        return [(event["frame"], event["name"]) for event in wanted if event["frame"] < end]

    takes = ("--events", tmp_path / "take.jsonl", "--journal", tmp_path / "take.cues")
    env = os.environ | {"BEATWELL_CACHE_DIR": str(tmp_path / "cache")}
    server = serve("--output", "null", "--no-http", "--project", tmp_path, *takes, env=env)
    for command in (("/loop/start", "x"), ("/beat/bpm", 400, 2), ("/music", "fight")):
        server.send(*command)
    server.until(lambda status: status["track"] == "fight" and status["loops"] == ["x"])
    end = server.status()["frame"] + 1
    server.until(lambda status: status["frame"] > end + RATE // 4)
    assert server.stop() == 0
    live = course(map(json.loads, (tmp_path / "take.jsonl").read_text().splitlines()))
    replay = render((tmp_path / "take.cues").read_text(), end / RATE + 0.1, project=project, stems=False)
    assert [name for _, name in live].count("start") == 3
    assert course(replay.log) == live
