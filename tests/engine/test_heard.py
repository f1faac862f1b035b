"""Events and the log tell of what was heard, and at what gain."""

import numpy as np
import pytest

from support.rendering import RATE, conduct, project_of, render
from support.stepping import Caller, sent, stepped_dispatcher


@pytest.fixture
def game():
    game = Caller(stepped_dispatcher())
    game("/subscribe")
    return game


@pytest.mark.parametrize("fader", ["master", "music", "lead"])
def test_a_notes_gain_in_the_log_is_scaled_by_each_fader_on_its_way(fader):
    plain = conduct("0 /beat/start 1", 2).events("lead")
    halved = conduct(f"0 /volume {fader} 0.5\n0 /beat/start 1", 2).events("lead")
    assert plain
    assert [note["gain"] for note in halved] == pytest.approx([note["gain"] / 2 for note in plain])
    assert not conduct(f"0 /volume {fader} 0\n0 /beat/start 1", 2).events("lead")


def test_a_note_that_was_already_scheduled_is_logged_by_the_fader_of_its_own_frame():
    beat = 60 / 136
    heard = conduct(f"0 /beat/start 5\n{2 * beat - 0.05} /volume kick 0\n{4 * beat - 0.05} /volume kick 1", 2)
    assert [kick["beat"] for kick in heard.events("kick")] == [0, 1, 4]


def test_a_subscriber_is_told_the_heard_gain_and_nothing_of_a_muted_sound(game):
    game("/volume", "effects", 0.5)
    assert sent(game("/play", "click", 0.5), "/event/sound") == [[0, 0, 0.25, "click"]]
    game.step(0.1)
    game("/volume", "effects", 0)
    assert not game("/play", "click")


def test_an_echo_that_is_muted_on_its_way_is_voided_and_comes_back_with_the_fader(game):
    (_, (_, pan, gain, _)) = sent(game("/ping", 14), "/event/sound")
    game.step(0.2)
    game("/volume", "effects", 0)
    assert [args[1:] for args in sent(game.step(0.1) + game.step(0.1), "/event/void")] == [
        [pan, gain, "echo"]
    ]
    game("/volume", "effects", 1)
    assert [args[1:] for args in sent(game.step(0.1) + game.step(0.1), "/event/sound")] == [
        [pan, gain, "echo"]
    ]
    game.step(1)
    assert [entry["frame"] for entry in game.dispatcher.log if entry["name"] == "echo"] == [RATE]


@pytest.mark.parametrize(
    ("fader", "command"),
    [("music", "/beat/start 1"), ("master", "/ping"), ("effects", "/ping"), ("ambience", "/ambience/start")],
)
def test_a_fader_over_silence_does_not_glide(fader, command):
    assert not render(f"1 /volume {fader} 0\n1 {command}", 1.5).master.any()


def test_the_fixture_says_why_a_part_was_not_heard(beatwell):
    beatwell.set_volume("music", 0)
    beatwell.start(1)
    with pytest.raises(AssertionError, match="it was turned down by the bus music"):
        beatwell.advance(2).assert_sounded("lead")
    beatwell.set_volume("music", 0.5)
    take = beatwell.advance(2)
    with pytest.raises(AssertionError, match="but in 2 s these sounded"):
        take.assert_sounded("drip")
    assert take.assert_sounded("kick").gain == conduct("0 /beat/start 1", 1).events("kick")[0]["gain"] / 2


def test_a_projects_own_sounds_are_warmed_before_the_built_in_ones():
    own = {f"own-{n}": f"{{layers: [{{tone: sine, hz: {200 + n}, seconds: 2}}]}}" for n in range(25)}
    project = project_of("sounds:\n" + "".join(f"  {name}: {patch}\n" for name, patch in own.items()))
    game = Caller(stepped_dispatcher(project))
    conductor = game.dispatcher.conductor
    conductor.warm()
    before = conductor.sound_clips.synthesized_seconds
    for name in own:
        game("/play", name)
    game.step(0.1)
    assert conductor.sound_clips.synthesized_seconds == before
    assert np.concatenate(game.dispatcher.audio).any()
