"""Whatever starts something owns its end."""

import numpy as np
import pytest

from support.listening import band, cut, onset_frames
from support.rendering import RATE, conduct, project_of, render
from support.stepping import Caller, sent, stepped_dispatcher

ENDINGS = ["/ambience/stop", "/death", "/ambience/start", "/reset"]


def test_a_stop_opens_what_the_death_closed():
    after = render("0 /ambience/start\n1 /death\n2 /ambience/stop\n3 /beat/start 1", 5)
    plain = render("3 /beat/start 1", 5)
    assert band(after.master, 4000, start=3) == pytest.approx(band(plain.master, 4000, start=3), rel=0.01)


@pytest.mark.parametrize(
    ("commands", "hz"),
    [
        ("/death, /ambience/stop", 20_000),
        ("/death, /death, /ambience/stop", 20_000),
        ("/death, /ambience/pause, /ambience/stop", 20_000),
        ("/death, /reset", 20_000),
        ("/muffle/900, /ambience/stop", 900),
        ("/muffle/900, /death, /death, /ambience/stop", 900),
        ("/death, /muffle/900, /ambience/stop", 900),
        ("/death, /ambience/start, /muffle/260, /ambience/stop", 260),
        ("/death, /ambience/stop, /muffle/260, /ambience/stop", 260),
    ],
)
def test_a_stop_leaves_the_games_own_muffle(commands, hz):
    game = Caller(stepped_dispatcher())
    for address in ["/ambience/start", *commands.split(", ")]:
        game(address)
        game.step(0.4)
    assert game.status()["muffle_hz"] == hz


def test_an_edit_that_removes_the_ambience_opens_its_deaths_muffle():
    game = Caller(stepped_dispatcher(project_of("ambiences: {attic: {}}")))
    game("/ambience/start/attic")
    game("/death")
    game.step(0.5)
    game.dispatcher.reload(project_of(""))
    game.step(0.5)
    assert game.status()["muffle_hz"] == 20_000


def test_an_edit_that_gives_the_flashlight_another_parameter_lets_go_of_the_first():
    game = Caller(stepped_dispatcher())
    game("/flashlight/off")
    game.dispatcher.reload(project_of("params: {gloom: {}}\ncave: {flashlight: {param: gloom}}"))
    game.step(3)
    params = game.status()["params"]
    assert (params["darkness"]["value"], params["gloom"]["value"]) == (0, 1)


@pytest.mark.parametrize("ending", ENDINGS)
def test_echoes_that_have_not_begun_are_dropped(ending):
    heard = render(f"0 /ambience/start\n1 /ping 1.4 14 28\n1.2 {ending}", 3.5)
    unpinged = render(f"0 /ambience/start\n1.2 {ending}", 3.5)
    assert heard.times("echo") == [1.1]
    assert np.allclose(cut(heard.stem("effects"), 1.5), cut(unpinged.stem("effects"), 1.5), atol=1e-6)


def test_an_echo_that_has_begun_rings_out():
    stopped, plain = (render(f"0 /ping 14\n{rest}", 1.5) for rest in ("1.05 /ambience/stop", ""))
    assert onset_frames(stopped.stem("effects")) == [0, RATE]
    assert np.array_equal(stopped.stem("effects"), plain.stem("effects"))


def test_a_pause_keeps_the_echoes():
    assert conduct("0 /ambience/start\n0 /ping 14\n0.5 /ambience/pause", 2).times("echo") == [1]


@pytest.mark.parametrize("ending", ENDINGS)
def test_subscribers_hear_that_dropped_echoes_are_void(ending):
    game = Caller(stepped_dispatcher())
    game("/subscribe")
    _, _, second, third = sent(game("/ping", 1.4, 14.0, 28.0), "/event/sound")
    game.step(0.25)
    assert sent(game(ending), "/event/void") == [[0.75, *second[1:]], [1.75, *third[1:]]]


def test_a_sound_that_gives_way_on_its_own_frame_is_void():
    game = Caller(stepped_dispatcher(project_of("sounds: {drip: {voices: 1}}")))
    game("/subscribe")
    first = sent(game("/play", "drip", 0.5), "/event/sound")
    assert sent(game("/play", "drip", 1.0), "/event/void") == first
    game.step(0.1)
    assert [entry["gain"] for entry in game.dispatcher.log] == [1]
