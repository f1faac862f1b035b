"""Moves in bulk, a live server's limits on them, and a renderer that restarts while they come."""

import random
from concurrent.futures import Future

import numpy as np
import psutil
import pytest

from beatwell.commands.reading import read_command
from beatwell.renderer import ops
from beatwell.server.backlog import Backlog, Packet
from beatwell.sources.clips import Clip
from support.listening import cut, rms
from support.rendering import RATE, write_project
from support.servers import bundle, packet
from support.stepping import Caller, sent, stepped_dispatcher
from support.tones import tones

MOTOR = "sounds: {motor: {loop: true, doppler: 1, layers: [{tone: sine, seconds: 0.5, sustain: 1}]}}"


def heard(game):
    game.dispatcher.finish()
    return np.concatenate(game.dispatcher.audio)


def test_a_move_is_carried_out_before_what_follows_it():
    game = Caller(stepped_dispatcher(tones()))
    game("/subscribe")
    game.raw(bundle(packet("/emitter/move", "a", 0, 9), packet("/emitter/move", "a", 0, 4)))
    assert [gain for _, _, gain, _ in sent(game("/emitter/play", "a", "beep"), "/event/sound")] == [0.25]
    game("/emitter/move", "b", 1, 1)
    game("/emitter/remove", "b")
    assert game.status()["emitters"] == 1


def test_a_bad_move_in_a_bundle_is_refused_alone():
    game = Caller(stepped_dispatcher(tones()))
    replies = game.raw(bundle(*(packet("/emitter/move", id, x, 0) for id, x in enumerate([1, "left", 3]))))
    assert [text[:25] for (text,) in sent(replies, "/error")] == ["/emitter/move: x: expecte"]
    assert game.status()["emitters"] == 2


@pytest.mark.parametrize("bad", [float("nan"), float("-inf"), 2e9])
def test_an_emitter_that_is_known_is_still_refused_a_bad_place(bad):
    game = Caller(stepped_dispatcher(tones()))
    game("/emitter/move", "a", 1.0, 2.0)
    assert "z: expected a finite number" in game.error("/emitter/move", "a", 3.0, 4.0, bad)
    game("/emitter/move", "a", 0.0, 0.0, 4.0)
    game("/emitter/play", "a", "hum")
    assert game.status()["sounding"][0]["gain"] == 0.25


def test_a_move_past_the_limit_on_emitters_is_refused_to_its_sender():
    game = Caller(stepped_dispatcher(tones()))
    other = Caller(game.dispatcher)
    for id in range(4097):
        game("/emitter/move", id, 0, 0)
    assert other.status()["emitters"] == 4096 and sent(other.inbox, "/error") == []
    assert ["at most 4,096 emitters" in text for (text,) in sent(game.inbox, "/error")] == [True]


@pytest.mark.realtime
def test_one_client_may_send_three_seconds_of_5120_moves_at_once(serve):
    server = serve("--output", "null", "--no-http")
    moves = bundle(*(packet("/emitter/move", id, 1.0, 2.0) for id in range(256)))
    for _ in range(3 * 20):
        server.socket.sendto(moves, server.target)
        server.sync()
    status = server.status()
    assert (status["emitters"], status["rejected"], status["unanswered"]) == (256, 0, 0)


@pytest.mark.parametrize(
    ("message", "waits", "blocks"),
    [
        (["/emitter/stop", "radio"], True, False),
        (["/emitter/play", "RADIO", "beep"], True, False),
        (["/emitter/remove", "radio"], True, True),
        (["/emitter/remove"], True, True),
        (["/bus/stop", "effects"], True, True),
        (["/next/beat/emitter/stop/radio"], True, True),
        (["/emitter/move", "radio", 1, 1], False, False),
        (["/emitter/play", "car", "beep"], False, False),
        (["/emitter/remove", "car"], False, False),
        (["/listener", 1, 1], False, False),
        (["/play", "beep"], False, False),
        (["/status"], False, False),
    ],
    ids=str,
)
def test_a_file_that_is_being_decoded_holds_up_only_what_may_depend_on_its_sound(message, waits, blocks):
    backlog, clip = Backlog(lambda: False), Clip(0, [], Future())
    first, second = (
        Packet([read_command(address, args, tones())], "game", None, clips, tones())
        for (address, *args), clips in [(["/emitter/play", "radio", "hum"], [clip]), (message, [])]
    )
    assert backlog.hold(first)
    assert (backlog.hold(second), backlog.is_blocked) == (waits, blocks)
    assert backlog.take_ready() == []
    clip.job.set_result(None)
    assert backlog.take_ready() == [first, *[second] * waits]


def test_a_new_renderer_is_told_where_each_sound_has_got_to():
    def play(restarts):
        game = Caller(stepped_dispatcher(tones()))
        game("/emitter/play", "a", "ramp")
        game("/emitter/play", "b", "beep", 1, -12)
        game.step(0.2)
        game("/emitter/move", "a", 1, 2)
        game("/emitter/set", "a", "semitones", 5, 0.5)
        game("/emitter/set", "b", "occlusion", 0.5)
        game.step(0.21)
        if restarts:
            conductor = game.dispatcher.conductor
            conductor.voices.send(ops.plain(ops.CLEAR, next(conductor.voices.ids), conductor.clock.frame, 0))
            conductor.rejoin()
        game.step(0.8)
        return heard(game)

    restarted, steady = play(True), play(False)
    assert rms(restarted, 0.41, 0.411) < 0.2 * rms(steady, 0.41, 0.411)
    assert np.allclose(cut(restarted, 0.44), cut(steady, 0.44), atol=2e-4)


@pytest.mark.realtime
def test_a_loop_sounds_again_after_the_renderer_is_killed(serve, tmp_path):
    server = serve("--output", "null", "--no-http", "--project", write_project(tmp_path, MOTOR))
    server.send("/emitter/play", "car", "motor")
    server.send("/emitter/move", "car", 1, 2)
    server.until(lambda status: status["voices"] == 1)
    children = psutil.Process(server.process.pid).children()
    next(child for child in children if "beatwell.renderer" in child.cmdline()).kill()
    server.until(lambda status: status["restarts"] == 1 and status["output_ok"] and status["voices"] == 1)
    server.send("/emitter/stop", "car")
    server.until(lambda status: status["voices"] == 0)


@pytest.mark.parametrize("seed", range(3))
def test_whatever_was_done_a_stop_leaves_nothing_behind(seed):
    more = "  pad: {length: held, layers: [{tone: sine, seconds: 0.2, sustain: 1}], doppler: 1}\n"
    game = Caller(stepped_dispatcher(tones("doppler: 1", more + "server: {voices: 4}")))
    game("/subscribe")
    dice, awaited = random.Random(seed), set()
    for _ in range(800):
        id, number = dice.choice("abcde"), dice.uniform(-1, 1)
        message = dice.choice(
            [
                *[("/emitter/move", id, 3 * number, dice.choice([2, 2.5, 3, 40]))] * 4,
                *[("/emitter/play", id, dice.choice(["hum", "ramp", "beep", "pad"]), abs(number))] * 3,
                ("/listener", number, 0),
                ("/emitter/set", id, dice.choice(["gain", "semitones"]), 4 * number, dice.random() / 5),
                ("/emitter/pause", id, int(number > 0.6)),
                ("/bus/pause", "effects", int(number > 0.8)),
                ("/emitter/stop", id, dice.choice([0, 0.2])),
            ]
        )
        replies = game.step(dice.choice([0, 0, 0.01, 0.03]))
        replies += game("/sync")
        ended = [id for _, id in sent(replies, "/event/emitter")]
        assert len(set(ended)) == len(ended) and set(ended) <= awaited
        awaited = awaited - set(ended) | ({id} if message[0] == "/emitter/play" else set())
        replies = game(*message) + game("/sync")
        assert sent(replies, "/error") == []
        awaited -= {id for _, id in sent(replies, "/event/emitter")}
        assert len(game.dispatcher.conductor.sounds.sounding()) <= 4
    replies = game("/bus/stop", "effects", 0.1)
    for id in "abcde":
        replies += game("/emitter/move", id, 1, 2) + game("/emitter/set", id, "semitones", 1)
    replies += game.step(0.3)
    assert sorted(id for _, id in sent(replies, "/event/emitter")) == sorted(awaited)
    status, conductor = game.status(), game.dispatcher.conductor
    assert (status["sounds"], status["voices"], status["faults"]) == ({"playing": 0, "voices": 0}, 0, 0)
    assert not list(conductor.instances)
    assert rms(heard(game)) > 0.01 and status["frame"] > RATE
