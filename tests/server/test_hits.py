"""Judging a press."""

import pytest

from support.stepping import sent

BEAT = 60 / 112


@pytest.mark.parametrize(
    ("seconds", "age", "grid", "beat", "error_ms", "grade"),
    [
        (2 * BEAT + 0.01, 0, 1, 2, 10, "perfect"),
        (2 * BEAT + 0.05, 0.1, 1, 2, -50, "good"),
        (2.5 * BEAT + 0.1, 0, 0.5, 2.5, 100, "ok"),
        (2 * BEAT + 0.2, 0, 1, 2, 200, "miss"),
        (7 / 3 * BEAT, 0, 1 / 3, 7 / 3, 0, "perfect"),
    ],
)
def test_a_hit_is_judged(game, seconds, age, grid, beat, error_ms, grade):
    game("/beat/start")
    game.step(seconds)
    ((_, (token, whole, fraction, error, given)),) = game("/hit", 9, age, grid)
    assert (token, whole + fraction, error, given) == (
        9,
        pytest.approx(beat),
        pytest.approx(error_ms, abs=0.05),
        grade,
    )


def test_grid_zero_judges_against_the_lead(game):
    game("/beat/start")
    last = max(args[0] + args[1] for args in sent(game("/chart", 0, 16), "/chart/note") if args[-1] == "lead")
    game.step((last + 0.3) * BEAT)
    _, whole, fraction, error_ms, _ = game("/hit", 0, 0, 0)[0][1]
    assert (whole + fraction, error_ms) == (last, pytest.approx(300 * BEAT, abs=0.05))


def judged(game, age, grid):
    ((_, whole, fraction, error_ms, _),) = sent(game("/hit", 0, age, grid), "/judged")
    return pytest.approx((whole + fraction, error_ms), abs=0.05)


@pytest.mark.parametrize("grid", [0.2, 0.1, 1 / 7])
def test_a_grid_between_ticks_does_not_drift(game, grid):
    game("/beat/start", 1, 999)
    game.step(BEAT + 0.005)
    assert judged(game, 0, grid) == (1000, 5)


@pytest.mark.parametrize("command", [["/beat/seek", 40.5], ["/beat/start", 2, 8.5], ["/beat/stop"]])
def test_a_press_is_judged_by_the_run_that_it_was_made_in(game, command):
    game("/beat/start")
    game.step(2 * BEAT + 0.12)
    game(*command)
    game.step(0.05)
    assert judged(game, 0.15, 1) == (2, 20)


def test_an_early_press_for_the_first_beat_of_a_loop_counts(game):
    game("/beat/start")
    game("/at", 3.5, "/beat/seek", 0)
    game.step(3.5 * BEAT + 0.02)
    assert judged(game, 0.05, 1) == (0, -30)


def test_a_press_with_no_music_is_refused(game):
    assert "no music is playing" in game.error("/hit")
    game("/beat/start")
    game.step(1)
    game("/beat/pause")
    game.step(1)
    assert "paused" in game.error("/hit")
