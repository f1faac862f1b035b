"""The judge with a memory. At 120 bpm a beat is 500 ms, and the windows are 30, 70 and 120 ms."""

import json

import pytest
from pytest import approx

from support.charts import EACH_FORMAT, SM_NOTES, library
from support.stepping import Caller, sent

TAPS = "bpm: 120, bars: 4, parts: {taps: {sound: tick, step: 1, notes: c4}}"
FAST = "bpm: 120, bars: 4, parts: {taps: {sound: tick, step: 1/6, notes: c4}}"
HOLDS = "bpm: 120, bars: 4, parts: {taps: {sound: tick, step: 1, notes: c4 - - .}}"


@pytest.fixture
def playing(song, game_of):
    def start(track=TAPS, *args):
        game = game_of(song(track))
        game("/beat/start", "song", *args)
        return game

    return start


def press(game, age=0.0, midi=60, address="/hit/note", part="taps"):
    ((_, whole, fraction, error_ms, grade),) = sent(game(address, part, midi, 0, age), "/judged")
    return approx(whole + fraction, abs=1e-4), approx(error_ms, abs=0.05), grade


def release(game, age=0.0):
    return press(game, age, address="/hit/release")


def score(game, *args):
    return json.loads(sent(game("/score", *args), "/score/json")[0][0])


def missed(game):
    return [whole + fraction for whole, fraction, _, _ in sent(game.inbox, "/event/miss")]


def test_a_note_is_hit_once(playing):
    game = playing()
    game.step(0.51)
    assert [press(game) for _ in range(3)] == [(1, 10, "perfect"), (1, 10, "miss"), (1, 10, "miss")]


def test_a_late_press_goes_to_its_own_note_though_the_next_is_nearer(playing):
    game = playing(FAST)
    game.step(0.05)
    for note in range(24):
        assert press(game) == (note / 6, 50, "good")
        game.step(1 / 12)


def test_a_note_whose_successor_has_come_is_passed_over(playing):
    game = playing(FAST)
    game.step(1 / 12)
    assert [press(game), press(game)] == [(1 / 6, 0, "perfect"), (2 / 6, -1000 / 12, "ok")]


def test_lanes_are_apart_and_any_lane_takes_each_note_of_a_chord(playing):
    game = playing("bpm: 120, bars: 1, parts: {taps: {sound: tick, notes: c4+e4+g4}}")
    grades = [press(game, midi=midi)[2] for midi in (64, 64, 61, -1, -1, -1)]
    assert grades == ["perfect", "miss", "miss", "perfect", "perfect", "miss"]


def test_each_sender_or_player_number_has_its_own_memory(playing):
    game = playing()
    second, third = Caller(game.dispatcher), Caller(game.dispatcher)
    assert [press(each)[2] for each in (game, second, game)] == ["perfect", "perfect", "miss"]
    grades = [sent(each("/hit/note", "taps", 60, 0, 0, 0, 7), "/judged")[0][-1] for each in (second, third)]
    assert (grades, score(game, 0, 7)["strays"], score(third)["strays"]) == (["perfect", "miss"], 1, 0)


def test_misses_go_to_the_sender_that_asked_while_it_is_on(playing):
    game = playing()
    other = Caller(game.dispatcher)
    other("/subscribe")
    game("/judge", "taps", 1)
    game.step(0.5)
    press(game)
    game.step(0.8)
    game("/judge", "taps", 0)
    game.step(2)
    assert sent(game.inbox, "/event/miss") == [[0, 0, 60, "taps"], [2, 0, 60, "taps"]]
    assert missed(other) == []


def test_the_score(playing):
    game = playing()
    game("/judge", "taps", 1)
    now = 0
    for seconds in (0.01, 0.48, 1.05, 2.1, 2.3, 2.5, 6.99):
        game.step(seconds - now)
        now = seconds
        press(game)
    errors = [10, -20, 50, 100, 0, -10]
    mean = sum(errors) / 6
    expected = {
        "grades": {"perfect": 4, "good": 1, "ok": 1, "miss": 10},
        "passed": 9,
        "strays": 1,
        "releases": {"perfect": 0, "good": 0, "ok": 0, "miss": 0},
        "streak": 1,
        "best_streak": 3,
        "mean_ms": approx(mean, abs=0.01),
        "spread_ms": approx((sum((each - mean) ** 2 for each in errors) / 6) ** 0.5, abs=0.01),
    }
    assert score(game) == {"run": 1, **expected, "since_start": expected}
    game.step(10)
    assert (game.poll()[2], score(game)["passed"]) == (0, 10)
    game("/beat/start", "song")
    assert score(game)["since_start"]["grades"] == dict.fromkeys(expected["grades"], 0)


@pytest.mark.parametrize(("age", "events"), [(0.2, []), (1.9, [0, 1, 2, 3])])
def test_a_press_that_comes_late_but_was_in_time_counts(playing, age, events):
    game = playing()
    game("/judge", "taps", 1)
    game.step(age + 0.01)
    assert (press(game, age), missed(game)) == ((0, 10, "perfect"), events)
    assert (score(game)["passed"], score(game)["best_streak"]) == (len(events[1:]), 1)


def test_latency_moves_hits_and_misses(playing):
    game = playing()
    game("/latency", 400)
    game("/judge", "taps", 1)
    game.step(0.38)
    assert press(game) == (0, -20, "perfect")
    game.step(0.7)
    assert missed(game) == []
    game.step(0.05)
    assert missed(game) == [1]


def test_errors_are_in_real_time_through_a_change_of_speed(playing):
    game = playing(TAPS, 0, 2)
    game.step(0.28)
    game("/beat/speed", 0.5)
    game.step(0.03)
    assert press(game) == (1, 60, "good")


def test_a_stop_counts_as_time(playing):
    game = playing(TAPS + ", stops: {1: 0.4, 1.99: 0.3}")
    game("/judge", "taps", 1)
    game.step(0.56)
    assert press(game) == (1, 60, "good")
    game.step(0.9)
    assert press(game) == (2, -240, "miss")
    game.step(0.2)
    assert (press(game), missed(game)) == ((2, -40, "good"), [0])


def test_a_pause_does_not(playing):
    game = playing()
    game("/judge", "taps", 1)
    game.step(0.52)
    game("/beat/pause")
    game.step(30)
    assert "paused" in game.error("/hit/note", "taps", 60)
    game("/beat/resume")
    game.step(0.02)
    assert (press(game), missed(game)) == ((1, 40, "good"), [0])


def test_an_early_press_just_before_a_pause_counts_once(playing):
    game = playing()
    game.step(0.48)
    game("/beat/pause")
    game.step(0.1)
    assert press(game, 0.11) == (1, -30, "perfect")
    game("/beat/resume")
    game.step(0.02)
    assert press(game)[2] == "miss"


def test_each_turn_of_a_loop_is_a_run_with_its_own_notes(playing):
    game = playing(TAPS + ", loop: [0, 2]")
    game("/judge", "taps", 1)
    assert press(game) == (0, 0, "perfect")
    game.step(0.96)
    assert press(game) == (0, -40, "good")
    game.step(0.05)
    assert press(game) == (0, 10, "miss")
    game.step(19.8)
    assert missed(game) == [1, 1] + [0, 1] * 19
    assert (score(game)["grades"]["miss"], score(game)["since_start"]["grades"]["miss"]) == (2, 41)


def test_a_seek_misses_only_the_notes_that_were_heard(playing):
    game = playing()
    game("/judge", "taps", 1)
    game.step(0.52)
    game("/beat/seek", 8.5)
    game.step(0.02)
    game("/beat/seek", 0.5)
    game.step(0.02)
    assert press(game) == (1, 60, "good")
    game.step(0.6)
    assert missed(game) == [0, 1]


@pytest.mark.parametrize(("seconds", "error_ms", "grade"), [(1.54, 40, "good"), (0.7, -800, "miss")])
def test_a_release_is_judged_against_the_end_of_its_hold(playing, seconds, error_ms, grade):
    game = playing(HOLDS)
    press(game)
    game.step(seconds + 0.1)
    assert [release(game, 0.1), release(game)] == [(3, error_ms, grade), (0, 0, "miss")]
    assert sum(score(game)["releases"].values()) == score(game)["releases"][grade] == 1
    assert score(game)["streak"] == (grade != "miss")


def test_a_hold_lasts_through_stops_pauses_and_speeds_and_ends_with_its_loop(playing):
    game = playing(HOLDS + ", stops: {1: 10}, loop: [0, 2.5]")
    press(game)
    game.step(5.5)
    game("/beat/pause")
    game.step(10)
    assert "paused" in game.error("/hit/release", "taps", 60)
    game("/beat/speed", 2)
    game("/beat/resume")
    game.step(2.5 + 0.375 + 0.02)
    assert release(game) == (3, 20, "perfect")


def test_a_generated_track_and_a_reset(game):
    game("/beat/start")
    game("/judge", "kick", 1)
    kicks = [args[0] + args[1] for args in sent(game("/chart", 0, 8), "/chart/note") if args[-1] == "kick"]
    assert press(game, midi=-1, part="kick") == (kicks[0], 0, "perfect")
    game.step(7.9 * 60 / 112 + 0.2)
    assert missed(game) == kicks[1:]
    game("/reset")
    game("/beat/start")
    game.step(2)
    assert (missed(game), score(game)["best_streak"]) == (kicks[1:], 0)


def test_short_lived_senders_do_not_push_out_a_player_who_is_judged(playing):
    game = playing()
    game("/judge", "taps", 1)
    press(game)
    for _ in range(1100):
        Caller(game.dispatcher)("/score")
    assert score(game)["best_streak"] == 1


@pytest.mark.parametrize(("files", "part"), EACH_FORMAT.values(), ids=EACH_FORMAT)
def test_a_song_of_the_library_is_played_50_ms_late(tmp_path, game_of, files, part):
    game = game_of(library(tmp_path, up=files))
    game("/judge", part, 1)
    game("/beat/start", "up")
    presses = [(seconds, "/hit/note", lane) for seconds, _, lane in SM_NOTES] + [(2.55, "/hit/release", 1)]
    now = 0.25
    for seconds, address, lane in sorted(presses):
        game.step(seconds + 0.05 - now)
        now = seconds + 0.05
        assert press(game, 0, lane, address, part)[1:] == (50, "good")
    game.step(3)
    assert (score(game)["grades"]["good"], score(game)["best_streak"], missed(game)) == (5, 5, [])


@pytest.mark.parametrize(
    "wrapper", [("/at", 0.5), ("/next/beat",), ("/restore", 3)], ids=lambda words: words[0]
)
def test_its_commands_can_wait_and_be_restored(playing, wrapper):
    game = playing()
    game.step(0.2)
    assert game(*wrapper, "/judge", "taps", 1) == []
    game.step(1.1)
    assert missed(game) == [1, 2]


def test_changes_during_a_pause_add_nothing_to_what_is_remembered(playing):
    game = playing()
    game.step(0.52)
    game("/beat/pause")
    for step in range(50):
        game("/beat/speed", 1.5 - step / 100)
        game.step(0.01)
    assert len(game.dispatcher.conductor.played._spans) <= 3
    game("/beat/resume")
    game.step(0.02)
    assert press(game) == (1, 40, "good")
