"""Actions run as their commands would, sent on one frame."""

from functools import cache

import numpy as np

from beatwell.takes.recorder import TakeFiles
from support.rendering import project_of, render
from support.stepping import Caller, sent, stepped_dispatcher

ACTIONS = """
    snapshots:
      indoors: {set: {music.gain: 0.3}}
    actions:
      Go Inside:
        - /play drip 0.5
        - /next/beat/snapshot/indoors 1
        - /action knock
      knock: [/play/click, "/play footstep 1 −0.5  # on the left"]
      begin: [/beat/start “sunrise hop”, /at 1 /action go_inside]
      too early: [/beat/seek 4, /play drip]
      nothing: []
"""
SPELLED_OUT = ["/play drip 0.5", "/next/beat /snapshot indoors", "/play click", "/play footstep 1 -0.5"]


@cache
def game():
    return project_of(ACTIONS)


def test_an_action_sounds_as_its_commands_do():
    by_name = render('0 /beat/start\n0.3 /action "go inside"\n0.4 /action nothing', 1.5, project=game())
    by_hand = render(["0 /beat/start", *(f"0.3 {line}" for line in SPELLED_OUT)], 1.5, project=game())
    assert np.array_equal(by_name.master, by_hand.master) and by_name.log == by_hand.log
    assert by_name.times("footstep") == [0.3]


def test_an_action_can_wait_for_a_beat():
    heard = render("0 /action begin\n0 /beat/bpm 60", 1.5, project=game(), stems=False)
    assert heard.times("drip") == heard.times("click") == [1]


def test_a_command_that_is_refused_is_named_and_the_rest_run():
    heard = render("0 /action too-early", 0.1, project=game(), stems=False)
    assert heard.refusals == ["/action: too-early: /beat/seek: no music is playing; send /beat/start first"]
    assert heard.times("drip") == [0]


def test_the_journal_has_the_action_once_and_replays_the_same(tmp_path):
    journal = tmp_path / "take.cues"
    call = Caller(dispatcher := stepped_dispatcher(game(), files=TakeFiles(journal=journal)))
    call("/action/begin", 1)
    call("/action/knock", 0)
    call.step(1)
    dispatcher.finish()
    assert journal.read_text().splitlines()[1:-1] == ["0.000000 /action begin"]
    assert np.array_equal(
        render(journal.read_text(), 1, project=game()).master, np.concatenate(dispatcher.audio)
    )


def test_one_that_waits_runs_as_it_was_last_saved_or_is_refused_if_it_is_gone():
    call = Caller(dispatcher := stepped_dispatcher(game()))
    assert [name for _, name in sent(call("/list", "actions"), "/listed/item")][:2] == ["go-inside", "knock"]
    call("/beat/start")
    call("/at", 1, "/action", "knock")
    call("/at", 1, "/action", "nothing")
    dispatcher.reload(project_of("actions: {knock: [/play gasp]}"))
    ((error,),) = sent(call.step(1), "/error")
    assert "unknown action 'nothing'" in error
    assert [event["name"] for event in dispatcher.log if event["kind"] == "sound"] == ["gasp"]
