"""The `mix` section: where the mixer stands at the start, after a /reset, and after an edit."""

import numpy as np
import pytest

from beatwell.errors import Refusal
from support.rendering import project_of
from support.stepping import Caller, stepped_dispatcher

PROJECT = """
buses: {world: {}, voice: {}}
snapshots: {menu: {fade_seconds: 2, set: {world.gain: 0}}}
sounds:
  hum: {bus: world, send: 0, layers: [{tone: sine, hz: 500, seconds: 1, sustain: 1, level: 0.5}]}
"""
MIX = "mix: {volumes: {World: 0.5}, settings: {world.gain: 0.8}, snapshots: {menu: 0.25}, muted: [voice]}"


@pytest.fixture
def game():
    server = stepped_dispatcher(project_of(PROJECT + MIX))
    yield Caller(server)
    server.finish()


def peak_of_hum(game):
    game.dispatcher.audio.clear()
    game("/play", "hum", 1.0, -1.0)
    game.step(0.05)
    return np.abs(np.concatenate(game.dispatcher.audio)).max()


def test_it_holds_from_the_first_frame_and_again_after_a_reset(game):
    level = 0.5 * 0.5 * 0.8 * (1 - 0.25)
    assert peak_of_hum(game) == pytest.approx(level, rel=0.01)
    game("/volume", "world", 0.1)
    game("/mute", "voice", 0)
    game.step(1.5)
    game("/reset")
    assert peak_of_hum(game) == pytest.approx(level, rel=0.01)
    assert game.status()["mutes"]["voice"]


def test_an_edit_moves_only_what_it_changed(game):
    game("/volume", "world", 0.1)
    game.dispatcher.reload(project_of(PROJECT + "mix: {volumes: {world: 0.5, music: 2}, soloed: [world]}"))
    game.step(2.5)
    status = game.status()
    assert (status["volumes"]["world"], status["volumes"]["music"]) == (pytest.approx(0.1), 2)
    assert (status["settings"]["world.gain"], status["snapshots"]["menu"]) == (1, 0)
    assert (status["mutes"]["voice"], status["solos"]["world"]) == (False, True)


def test_a_setting_stays_over_an_edit_of_its_bus_as_it_would_after_a_restart(game):
    game.dispatcher.reload(project_of(PROJECT.replace("world: {}", "world: {gain: 0.2}") + MIX))
    assert game.status()["settings"]["world.gain"] == 0.8


def test_a_scenes_changes_are_those_from_the_starting_mix(game):
    game("/volume", "world", 1.0)
    game("/mute", "voice", 0)
    changes = [args[1] for address, args in game("/scene") if address == "/scene/command" and args[0]]
    assert changes == ["/volume world 1", "/mute voice 0"]


@pytest.mark.parametrize(
    ("mix", "words"),
    [
        ("volumes: {wrld: 1}", "wrld"),
        ("volumes: {world: 9}", "0 to 4"),
        ("settings: {world.gian: 1}", "world.gian"),
        ("settings: {world.pan: 3}", "-1 to 1"),
        ("snapshots: {pause: 1}", "pause"),
        ("snapshots: {menu: -1}", "0 to 1"),
        ("muted: [nobody]", "nobody"),
        ("soloed: [nobody]", "nobody"),
    ],
)
def test_a_mistake_is_named_with_its_line(mix, words):
    with pytest.raises(Refusal, match=rf"own.yaml:7: .*{words}"):
        project_of(f"{PROJECT}mix: {{{mix}}}")
