"""A play that begins behind a closed fader has its event when it becomes audible."""

import numpy as np
import pytest

from support.rendering import RATE, project_of, render
from support.stepping import Caller, sent, stepped_dispatcher

PROJECT = """
    buses: {side: {gain: 0}}
    params: {near: {follow: 2}}
    snapshots: {close: {follows: {param: near, range: [0.5, 1]}, set: {side.gain: 1}}}
    sounds:
      alarm: {bus: side, send: 0, layers: [{tone: sine, hz: 800, seconds: 3, sustain: 1, level: 0.2}]}
      both: {all: [alarm]}
      organ: {length: held, layers: [{tone: sine, hz: 440, seconds: 1, sustain: 1, level: 0.2}]}
    tracks:
      drone: {id: 100, bpm: 60, bars: 1, parts: {organ: {bus: side, step: 4, notes: a4}}}
"""


def heard(sheet, seconds=4):
    return render(sheet.split("; "), seconds, project=project_of(PROJECT))


@pytest.mark.parametrize(
    ("play", "name"),
    [
        ("/play alarm", "alarm"),
        ("/play both", "both"),
        ("/emitter/play e alarm", "alarm"),
        ("/beat/start drone", "organ"),
    ],
)
def test_every_kind_has_one_event_as_its_bus_fades_in(play, name):
    take = heard(f"0 {play}; 1 /set side.gain 1 0.5; 2 /mute side 1; 2.5 /mute side 0")
    assert [(event["frame"], event["unmuted"]) for event in take.events(name)] == [(RATE, True)]
    assert not take.stem("side")[:RATE].any() and np.abs(take.stem("side")[RATE : RATE + 4800]).max() > 0.005


def test_one_that_is_over_before_the_fader_opens_has_none():
    assert not heard("0 /play alarm; 3.5 /set side.gain 1").events("alarm")


def test_one_that_is_paused_as_the_fader_opens_has_it_as_it_goes_on():
    take = heard("0 /play alarm; 0.5 /bus/pause side 1; 1 /set side.gain 1; 2 /bus/pause side 0")
    assert take.frames("alarm") == [2 * RATE]


def test_a_fader_that_opens_by_itself_gives_the_same_frame_however_time_is_cut():
    take = heard("0 /play alarm; 0.1 /param near 1")
    (frame,) = take.frames("alarm")
    first_sample = np.flatnonzero(take.stem("side")[:, 0])[0]
    assert 0.2 * RATE < frame <= first_sample <= frame + 0.021 * RATE
    cut = "; ".join(f"{at / 137} /volume music 1" for at in range(200))
    assert heard(f"0 /play alarm; 0.1 /param near 1; {cut}").frames("alarm") == [frame]


def test_a_note_whose_own_gain_is_0_has_none():
    project = project_of("""
        terrains: {vacuum: {parts: {hat: {gain: 0}}}}
        tracks:
          orbit: {id: 100, bpm: 126, root: 57, mode: minor, prog: [0], style: drive, bars: 4, plan: [vacuum]}
    """)
    take = render(["0 /beat/start orbit", "0 /terrain vacuum"], 2, project=project)
    assert take.events("kick") and not take.events("hat")


@pytest.mark.parametrize("subscribes_first", [True, False])
def test_a_subscriber_hears_of_it_then_too(subscribes_first):
    server = stepped_dispatcher(project_of(PROJECT))
    server.conductor.events.on_sounded = None
    server.conductor.events.audience = audience = []
    game = Caller(server)
    if subscribes_first:
        audience.append(game("/subscribe"))
    assert not sent(game("/play", "alarm") + game.step(1), "/event/sound")
    audience.append(game("/subscribe"))
    game("/set", "side.gain", 0.5)
    assert [args[2:] for args in sent(game.step(0.1) + game.step(1), "/event/sound")] == [[0.5, "alarm"]]
    server.finish()
