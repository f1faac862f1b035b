"""/restore, /beat/rejoin and /emitter/await, which clients send to a new server."""

import numpy as np
import pytest

from beatwell.packs import load_project
from beatwell.project.keys import canonical
from beatwell_client.state import GameState
from support.rendering import write_project
from support.servers import bundle, packet
from support.stepping import Caller, sent, stepped_dispatcher

PROJECT = """
sounds:
  motor: {loop: true, layers: [{tone: sine, seconds: 0.5, sustain: 1}]}
  bang: {layers: [{tone: sine, seconds: 0.2}]}
  birds: {scatter: [bang], gap_seconds: [0.1, 0.2]}
  steps: {sequence: [bang, bang], loop: true}
  minigun: {sequence: [bang, motor, bang]}
snapshots:
  dive: {fade_seconds: 5, set: {effects.gain: 0.5}}
tracks:
  jingle: {id: 100, bpm: 120, bars: 2, parts: {tune: {sound: lead, step: 1, notes: c4 e4}}}
  anthem: {id: 101, bpm: 90, bars: 16, parts: {tune: {sound: lead, step: 1, notes: c4 e4}}}
loops:
  riff: {sound: bass, notes: c2 d2 e2 f2, step: 1}
actions:
  enter: [/play bang, /play motor, /next/bar/snapshot dive, /action more]
  more: [/play bang, /volume music 0.25 3]
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return load_project(write_project(tmp_path_factory.mktemp("project"), PROJECT))


@pytest.fixture
def game(project):
    return Caller(stepped_dispatcher(project))


def sounded(game):
    game.step(0.1)
    return [entry["name"] for entry in game.dispatcher.log if entry["kind"] == "sound"]


@pytest.mark.parametrize("play", [("/play",), ("/emitter/play", "car")])
def test_a_loop_plays_again_and_a_sound_that_is_over_does_not(game, play):
    assert game("/restore", 60.0, *play, "motor") + game("/restore", 60.0, *play, "bang") == []
    assert sounded(game) == ["motor"]


@pytest.mark.parametrize("sound", ["birds", "steps", "minigun"])
def test_a_container_that_has_played_for_days_goes_on(game, sound):
    assert game("/restore", 3e5, "/emitter/play", "car", sound) == []
    game.step(0.5)
    assert np.abs(np.concatenate(game.dispatcher.audio)).max() > 0.01


def test_an_emitters_sound_is_joined_where_it_has_got_to(game):
    game("/restore", 0.125, "/emitter/play", "gun", "bang")
    game.step(0.3)
    last = np.flatnonzero(np.concatenate(game.dispatcher.audio)[:, 0])[-1]
    assert last / 48_000 == pytest.approx(0.2 - 0.125, abs=0.005)


@pytest.mark.parametrize(("age", "level"), [(60.0, 0), (9.0, 0.5)])
def test_only_the_rest_of_a_fade_is_left(game, age, level):
    def peak():
        return np.abs(game.dispatcher.audio[-1][-100:]).max()

    game("/play", "motor")
    game.step(0.25)
    before = peak()
    game("/restore", age, "/volume", "effects", 0.0, 10.0)
    game.step(0.5)
    assert peak() / before == pytest.approx(level, abs=0.02)


def test_of_an_action_only_what_lasts_is_run(game):
    game("/beat/start", 1, 1)
    assert game("/restore", 60.0, "/action", "enter") == []
    assert sounded(game) == ["motor"]
    status = game.status()
    assert (status["snapshots"]["dive"], status["volumes"]["music"]) == (1, 0.25)


def test_what_is_no_state_is_left_out_and_a_wrong_command_is_refused(game):
    assert game("/restore", 0.0, "/ping") == []
    assert sounded(game) == []
    assert "unknown volume" in game.error("/restore", 1.0, "/volume", "muzak", 1.0)
    assert "age" in game.error("/restore", -1.0, "/volume", "music", 1.0)


@pytest.mark.parametrize(("beats", "wanted"), [((5.0, 6.5), 6.5), ((7.0, 13.0), 5), ((20.0, 21.0), 21)])
def test_rejoining_goes_round_a_loop_that_would_have_been_reached(game, beats, wanted):
    game("/beat/start", 1)
    game("/beat/loop", 4, 8)
    game("/beat/rejoin", *beats)
    assert game.poll()[0] == pytest.approx(wanted)


def test_rejoining_keeps_a_pause_a_speed_and_what_waits_even_on_another_track(game):
    for command in [("/beat/start", 1, 0, 1.5), ("/at", 2, "/mute", "music", 1), ("/at", 7, "/play", "bang")]:
        game(*command)
    game("/beat/pause")
    game("/beat/rejoin", 6.0, 6.0, "jingle")
    assert game.poll()[:3] == (6, 180, 2)
    assert (game.status()["mutes"]["music"], sounded(game)) == (True, [])
    game("/beat/resume")
    game.step(0.3)
    assert sounded(game) == ["bang"]


def test_subscribers_hear_only_of_the_beat_that_a_restored_track_goes_on_from(game):
    game("/subscribe")
    told = game.raw(bundle(packet("/restore", 5.0, "/beat/start", 1, 8), packet("/beat/rejoin", 9.0, 11.75)))
    told += game.step(0.2)
    assert [whole + fraction for whole, fraction, *_ in sent(told, "/event/transport")] == [11.75]
    assert [args[0] for args in sent(told, "/event/beat") + sent(told, "/event/bar")] == [12, 3]


def test_a_track_that_would_have_ended_ends_and_silence_stays_silent(game):
    assert game("/beat/rejoin", 1.0, 2.0) == []
    game("/beat/rejoin", 7.0, 30.0, "jingle")
    game.step(0.1)
    assert game.status()["track"] is None


@pytest.mark.parametrize(
    "script",
    [
        [("/music", "jingle"), ("/music", "anthem")],
        [("/beat/start", "jingle"), ("/music", "anthem"), ("/beat/speed", 1.5), ("/music", "anthem")],
        [("/music", "anthem"), ("/beat/pause",), ("/music", "anthem")],
        [("/loop/start", "riff")],
        [("/loop/start", "riff"), ("/beat/bpm", 150)],
        [("/music", "anthem"), ("/loop/start", "riff")],
        [("/music", "anthem"), ("/loop/start", "riff"), ("/loop/stop", "riff")],
    ],
    ids=str,
)
def test_a_new_server_goes_on_with_the_music_and_the_loops_of_the_old_one(project, game, script):
    state, new = GameState(), Caller(stepped_dispatcher(project))
    for number, (address, *args) in enumerate(script):
        game(address, *args)
        state.remember(address, args, 3 * number)
        game.step(3)
    beat, now = game.poll()[0], 3 * len(script)
    state.track = canonical(game.status()["track"] or "")
    state.on_poll(now, beat)
    for command in state.restoring(now, True, beat):
        assert sent(new(*command), "/error") == []
    notes = []
    for server in (game, new):
        server.step(0.01)
        server.dispatcher.log.clear()
        server.step(3)
        notes.append([(e["name"], e["midi"]) for e in server.dispatcher.log if e["kind"] == "note"])
    assert notes[1] == notes[0]
    assert new.poll()[:3] == pytest.approx(game.poll()[:3], abs=0.01)


def test_an_awaited_emitter_ends_once_and_at_once_if_it_is_silent(game):
    game("/subscribe")
    assert [id for _, id in sent(game("/emitter/await", "No One"), "/event/emitter")] == ["No One"]
    assert game.status()["emitters"] == 0
    game("/emitter/play", "gun", "bang")
    assert sent(game("/emitter/await", "gun") + game.step(0.1), "/event/emitter") == []
    assert [id for _, id in sent(game.step(1), "/event/emitter")] == ["gun"]
