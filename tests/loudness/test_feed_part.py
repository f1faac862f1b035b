"""The feed's `loudness`, which the console draws."""

from pathlib import Path

import pytest

from beatwell.packs import load_project
from beatwell.server.feed.areas.loudness import loudness
from support.stepping import Caller, stepped_dispatcher


@pytest.fixture
def game():
    server = stepped_dispatcher(load_project(Path(__file__).with_name("calibrated")))
    assert loudness(server)["lufs"] is None
    yield Caller(server)
    server.finish()


def follow(game, seconds):
    for _ in range(round(10 * seconds)):
        game.step(0.1)
        reading = loudness(game.dispatcher)
    return reading


def test_it_has_the_present_level_and_holds_the_highest_until_a_reset(game):
    game("/play", "over")
    assert follow(game, 0.5)["limiting_db"] == pytest.approx(6, abs=0.1)
    game("/stop", "over")
    game("/play", "tone")
    reading = follow(game, 3.5)
    assert [reading[key] for key in ("momentary_lufs", "short_term_lufs")] == [-20, -20]
    assert [reading[key] for key in ("limiting_db", "limited_db", "true_peak_db")] == pytest.approx(
        [0, 6, 0], abs=0.5
    )
    game("/reset")
    follow(game, 0.1)
    game("/play", "tone")
    reading = follow(game, 2)
    assert [reading[key] for key in ("lufs", "true_peak_db", "limited_db")] == [-20, -20, 0]


def test_it_begins_again_when_it_is_followed_again(game):
    game("/play", "over")
    follow(game, 0.2)
    game("/stop", "over")
    game.step(2)
    assert loudness(game.dispatcher)["limited_db"] == 0
