"""Endless encoders, which send steps and not positions."""

import logging

import pytest

from beatwell.server.midi.controller import Controller
from support.controls import CC, controls
from support.rendering import project_of
from support.simulated import Simulated
from support.stepping import Caller


def turn(game, *values):
    return [command[-1] for command in game.midi(*((CC, 20, value) for value in values))]


@pytest.mark.parametrize(
    ("relative", "down_1", "down_3", "up_2"),
    [("true", 127, 125, 2), ("Offset", 63, 61, 66), ("signed", 65, 67, 2)],
)
def test_each_encoding_steps_from_the_present_value(player, relative, down_1, down_3, up_2):
    game = player(controls(f"jog: {{cc: 20, relative: {relative}, command: /volume music}}"))
    assert turn(game, down_1, down_3, up_2) == pytest.approx([126 / 127, 123 / 127, 125 / 127], abs=1e-5)
    game("/volume", "music", 0.5)
    assert turn(game, up_2) == pytest.approx([0.5 + 2 / 127], abs=1e-5)


def test_it_stops_at_the_ends_and_comes_back_at_once(player):
    game = player(controls("jog: {cc: 20, relative: true, steps: 10, command: /volume music}"))
    assert turn(game, 5, 5, 127)[-1] == 0.9
    assert turn(game, 100, 100, 1)[-1] == 0.1


def test_it_follows_its_curve_and_gathers_no_error(player):
    game = player(
        controls(
            "j: {cc: 20, relative: true, steps: 200, command: /muffle, range: [200, 20000], curve: octaves}"
        )
    )
    game.midi(*[(CC, 20, 127)] * 100)
    assert game.commands[-1] == ("/muffle", 2000, 0.05)


def test_it_moves_the_tempo_that_plays_and_the_tension_that_was_asked_for(player):
    game = player(
        controls(
            "tempo: {cc: 20, relative: true, steps: 120, command: /beat/bpm, range: [60, 180]}",
            "tension: {cc: 21, relative: true, steps: 10, command: /tension}",
        )
        + "    tracks: {song: {id: 100, bpm: 100, bars: 8, parts: {kick: {notes: x}}}}"
    )
    game("/beat/start", "song")
    game.midi((CC, 20, 1), (CC, 20, 2), (CC, 21, 2), (CC, 21, 3))
    assert [command[1] for command in game.commands[1:]] == [101, 103, 0.2, 0.5]


def test_it_takes_one_step_for_each_name(player):
    game = player(controls("jog: {cc: 20, relative: true, command: /terrain, range: [0, 3]}"))
    game("/beat/start", 1)
    game("/terrain", "burrow")
    assert turn(game, 1, 1, 127) == ["sea", "mountain", "sea"]


def test_one_whose_command_waits_goes_on_from_what_waits(player):
    game = player(controls("jog: {cc: 20, relative: true, steps: 10, command: /next/bar/volume/music}"))
    game("/beat/start", 1)
    game.step(0.1)
    assert turn(game, 127, 127, 127) == [0.9, 0.8, 0.7]


def test_by_osc_the_value_is_the_number_of_steps(player):
    game = player(controls("jog: {osc: /jog, relative: true, steps: 10, command: /volume music}"))
    assert game("/jog", -3) == game("/jog", 0.5) == game("/jog", -1000) == []
    assert [command[-1] for command in game.commands] == [0.7, 0.75, 0]


def test_no_step_is_lost_when_a_live_server_thins_a_spin():
    rig = Simulated(
        project_of(controls("jog: {cc: 20, relative: true, steps: 1000, command: /volume music}"))
    )
    controller = Controller(rig.server)
    for _ in range(40):
        for _ in range(10):
            controller.receive((CC, 20, 127))
        rig.next_callback()
    rig.run(0.05)
    assert Caller(rig.server).status()["volumes"]["music"] == pytest.approx(0.6)
    rig.server.conductor.close()


@pytest.mark.parametrize(
    "mapping", ["other: {cc: 1, command: /ping}", "knob: {cc: 20, command: /volume music}"]
)
@pytest.mark.parametrize(
    ("values", "setting"),
    [
        ([1, 1, 2, 127, 127, 126, 1, 1, 1, 1, 1, 1], "true"),
        ([1] * 6, "true"),
        ([65, 65, 66, 63, 63, 63], "offset"),
        ([1, 2, 65, 65, 66, 1], "signed"),
        ([1, 2, 3, 4, 5, 6, 5, 4], None),
        ([127, 126, 125, 124, 123, 122], None),
        ([127, 0] * 4, None),
        ([127] * 8, None),
        ([40, 1, 1, 1, 1, 1, 1], None),
    ],
)
def test_the_log_says_once_that_a_knob_is_probably_relative(player, caplog, mapping, values, setting):
    with caplog.at_level(logging.INFO, "beatwell"):
        turn(player(controls(mapping)), *values)
    hints = [text for text in caplog.messages if "probably relative" in text]
    assert [(text[:10], text.split("`")[1]) for text in hints] == [
        ("cc 20 on 1", f"relative: {setting}")
    ] * bool(setting)
