"""All that is due on one beat runs in the order sent, and a change that is taken back leaves no trace."""

import numpy as np
import pytest

from support.rendering import RATE, conduct, render

BEAT = 60 / 112
BAR_FRAME = round(4 * BEAT * RATE)


def cues(text):
    return text.split(";")


def on_the_bar(*commands, seconds=3):
    return conduct(["0 /beat/start 1", *(f"0.5 /next/bar {command}" for command in commands)], seconds)


def test_the_last_of_two_tracks_launched_on_one_bar_plays():
    heard = conduct(cues("0 /beat/start 1; 0.5 /next/bar/beat/start/2; 1 /next/bar/beat/start/3"), 3)
    assert [(event["frame"], event["bpm"]) for event in heard.events("start")][-1] == (BAR_FRAME, 122)
    assert heard.frames("kick").count(BAR_FRAME) == 1
    assert not heard.refusals


@pytest.mark.parametrize("first", ["/beat/seek 0", "/beat/start 2", "/beat/stop", "/beat/pause", "/reset"])
@pytest.mark.parametrize("then", ["/play drip", "/next/bar/play/drip"])
def test_nothing_done_to_the_transport_drops_the_rest_of_its_beat(first, then):
    assert on_the_bar(first, then).frames("drip") == [BAR_FRAME]


def test_a_command_that_waits_twice_for_one_beat_keeps_its_turn():
    heard = on_the_bar("/at 4 /play drip", "/play click", "/beat/seek 1")
    assert [event["name"] for event in heard.events(kind="sound")] == ["drip", "click"]


@pytest.mark.parametrize(
    ("commands", "terrain", "fever"),
    [
        ("/beat/start 2; /terrain sea; /fever 1", "sea", True),
        ("/terrain sea; /fever 1; /beat/start 2", "field", False),
        ("/reset; /beat/start 2; /terrain sea", "sea", False),
        ("/beat/stop; /terrain sea", "sea", False),
        ("/terrain sea; /beat/stop", "sea", False),
        ("/terrain sea; /zones 0 burrow", "burrow", False),
        ("/terrain sea; /zones 4 burrow", "burrow", False),
        ("/zones 0 burrow; /terrain sea", "sea", False),
        ("/terrain sea; /zones", "sea", False),
        ("/terrain sea; /beat/seek 0; /terrain mountain", "mountain", False),
    ],
)
def test_terrains_and_fevers_take_their_turn_like_any_command(commands, terrain, fever):
    heard = on_the_bar(*cues(commands))
    assert heard.events(kind="terrain")[-1]["name"] == terrain
    assert bool(heard.events("arp")) == fever


@pytest.mark.parametrize(
    "sheet",
    [
        "0.1 /next/bar/terrain/sea; 0.2 /next/bar/terrain/field",
        "0.1 /next/bar/terrain/field",
        "0.1 /at 8 /terrain sea; 0.2 /at 8 /terrain field",
        "0.1 /zones 8 sea; 0.2 /at 8 /terrain field",
        "0.1 /next/bar/fever/1; 0.2 /next/bar/fever/0",
        "1 /terrain sea; 1 /terrain field",
        "1 /fever 1; 1 /fever 0",
        "1 /beat/speed 2; 1 /beat/speed 1",
        "1.1 /beat/pause; 1.1 /beat/resume",
        "0.1 /next/bar/beat/pause; 0.2 /next/bar/beat/resume",
    ],
)
def test_a_change_that_is_taken_back_changes_no_sample(sheet):
    plain = render("0 /beat/start 1", 5, stems=False)
    assert np.array_equal(render(["0 /beat/start 1", *cues(sheet)], 5, stems=False).master, plain.master)


def test_a_riser_goes_on_when_its_boundary_is_cleared_and_set_again_at_once():
    plain = render(cues("0 /beat/start 1; 0 /zones 4 sea"), 2.5, stems=False)
    again = render(cues("0 /beat/start 1; 0 /zones 4 sea; 1 /zones; 1 /zones 4 sea"), 2.5, stems=False)
    assert np.array_equal(again.master, plain.master)


def test_a_waiting_terrain_that_has_come_early_is_not_played_into():
    heard = conduct(cues("0 /beat/start 1; 0.1 /at 8 /terrain sea; 0.2 /terrain sea"), 5)
    assert not heard.events("tom") + heard.events("impact") + heard.events("riser")
