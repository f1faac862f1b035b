"""Stops: the beat stands still while the music plays on."""

import numpy as np
import pytest
from pytest import approx

from beatwell.errors import Refusal
from support import songs
from support.rendering import RATE
from support.stepping import sent

WRITTEN = "bpm: 120, bars: 1, stops: {1: 0.2, 2.5: 0.05}, parts: {taps: {sound: tick, notes: x}}"


def onsets(game):
    return [event["frame"] / RATE for event in game.dispatcher.log if event["kind"] == "note"]


@pytest.mark.parametrize("speed", [1, 0.5])
def test_notes_on_a_stop_come_before_it(song, game_of, speed):
    game = game_of(song(WRITTEN))
    game("/beat/start", "song", 0, speed)
    game.step(5)
    assert onsets(game) == approx(np.array([0, 0.5, 1.2, 1.75]) / speed, abs=1 / RATE)


def test_polls_and_events_give_a_tempo_of_0(song, game_of):
    game = game_of(song(WRITTEN))
    game("/subscribe")
    game("/beat/start", "song")
    polls = []
    for seconds in (0.49, 0.02, 0.18, 0.02):
        game.step(seconds)
        polls.append(game.poll()[:3])
    assert polls == [(approx(0.98), 120, 1), (1, 0, 1), (1, 0, 1), (approx(1.02), 120, 1)]
    events = [(round(whole + part, 4), bpm) for whole, part, bpm, *_ in sent(game.inbox, "/event/transport")]
    assert events == [(0, 120), (1, 0), (1, 120)]
    replies = game("/track/map", "song")
    assert (sent(replies, "/map/stops"), replies[-1][1][0]) == ([approx([1, 0, 0.2, 2, 0.5, 0.05])], 4)


def test_a_pause_and_a_speed_within_a_stop_keep_the_rest_of_it_and_the_recording(song, game_of):
    clicks = songs.click_track([0.5, 0.65, 1.2], 2, RATE)
    game = game_of(song("bpm: 120, stops: {1: 0.2}, file: a.wav, keep_pitch: false", {"a.wav": clicks}))
    game("/beat/start", "song")
    game.step(0.6)
    game("/beat/pause")
    game.step(1)
    assert game.poll()[:3] == (1, 120, 2)
    game("/beat/speed", 0.5)
    game("/beat/resume")
    game.step(1.2)
    assert game.poll()[0] == approx(2, abs=1e-4)
    game.step(0.1)
    heard = songs.click_frames(np.concatenate(game.dispatcher.audio))
    assert songs.frames_near(heard, [0.5, 1.7, 2.8], RATE, within=2)


def test_a_loop_that_begins_on_a_stop_has_it_each_time_and_one_that_ends_on_it_has_not(song, game_of):
    game = game_of(song(WRITTEN + ", loop: [1, 2.5]"))
    game("/beat/start", "song", 1)
    game.step(2)
    assert onsets(game) == approx([0, 0.7, 0.95, 1.65, 1.9], abs=1 / RATE)


@pytest.mark.parametrize(
    ("stops", "cause"), [("{1: -0.1}", "expected 0 to 600 seconds"), ("{2000000: 1}", "a beat")]
)
def test_mistakes(song, stops, cause):
    with pytest.raises(Refusal, match=rf"tracks\.song\.stops.*{cause}"):
        song(f"bpm: 120, bars: 1, stops: {stops}")


@pytest.mark.parametrize("warp", ["slices", "turntable"])
def test_a_launched_loop_waits_through_a_stop(song, game_of, warp):
    files = {"a.wav": songs.click_track([0, 0.5, 1, 1.5], 2, RATE)}
    loops = f"loops: {{clicks: {{file: a.wav, beats: 4, warp: {warp}}}}}"
    game = game_of(song("bpm: 120, bars: 2, stops: {1.5: 0.3}", files, loops))
    game("/beat/start", "song")
    game("/loop/start", "clicks")
    game.step(2.6)
    heard = songs.click_frames(np.concatenate(game.dispatcher.audio))
    assert songs.frames_near(heard, [0, 0.5, 1.3, 1.8, 2.3], RATE, within=48)
