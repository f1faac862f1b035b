"""A bus that plays one sound at a time."""

import numpy as np
import pytest

from support.containers import hear, laid, project
from support.listening import cut, peak
from support.rendering import RATE
from support.stepping import Caller, sent, stepped_dispatcher

SOUNDS = """
    one: {file: samples/c.wav, bus: voice}
    two: {file: samples/b.wav, bus: voice}
    urgent: {file: samples/a.wav, bus: voice, priority: 5}
    speech: {file: samples/long.wav, bus: voice, priority: 9}
    talk: {sequence: [one, two]}
    radio: {all: [a, one]}
"""
BUS = "buses: {voice: {queue: {wait_seconds: 1}}}"


def lines(heard):
    return [(each["frame"] / RATE, each["name"], each["seconds"]) for each in heard.events(kind="line")]


def test_lines_wait_their_turn_and_follow_with_no_gap():
    heard = hear(SOUNDS, "0 /play one; 0.1 /emitter/play e two; 0.15 /play one", 1, BUS)
    assert np.allclose(heard.left, laid(1, (0, "c"), (0.3, "b"), (0.5, "c")), atol=1e-5)
    assert lines(heard) == [(0, "one", 0.3), (0.3, "two", 0.2), (0.5, "one", 0.3)]
    assert heard.frames("e") == [RATE / 2]


def test_a_higher_priority_interrupts_and_the_subtitle_is_taken_back():
    heard = hear(SOUNDS, "0 /play one; 0.05 /play two; 0.1 /play urgent", 1, BUS)
    assert np.allclose(cut(heard.left, 0.11), cut(laid(1, (0.1, "a"), (0.2, "b")), 0.11), atol=1e-5)
    assert lines(heard) == [(0, "one", 0.3), (0.1, "one", 0), (0.1, "urgent", 0.1), (0.2, "two", 0.2)]


def test_of_those_that_wait_the_most_important_goes_first():
    heard = hear(SOUNDS, "0 /play speech; 1.5 /play one; 1.6 /play urgent", 3, BUS)
    assert [(at, name) for at, name, _ in lines(heard)] == [(0, "speech"), (2, "urgent"), (2.1, "one")]


def test_a_line_that_has_waited_too_long_is_left_out_and_the_status_says_so():
    game = Caller(stepped_dispatcher(project(SOUNDS, BUS)))
    game("/subscribe")
    assert sent(game("/play", "speech") + game("/sync"), "/event/line") == [[0, 2, "speech"]]
    game("/emitter/play", "e", "one")
    assert game.status()["queues"] == {"voice": {"playing": "speech", "waiting": ["one"]}}
    assert [id for _, id in sent(game.step(1.01), "/event/emitter")] == ["e"]
    status = game.status()
    assert status["left_out"] == [{"frame": RATE, "name": "one", "emitter": "e", "reason": "queue"}]
    assert sent(game.step(2), "/event/line") == []
    assert game.status()["queues"] == {"voice": {"playing": None, "waiting": []}}


@pytest.mark.parametrize("pause", ["/bus/pause master {}", "/emitter/pause e {0}; {1} /emitter/pause f {0}"])
def test_a_pause_holds_the_wait(pause):
    cues = "0 /emitter/play e one; 0 /emitter/play f two"
    cues += f"; 0.1 {pause.format(1, 0.1)}; 5.1 {pause.format(0, 5.1)}"
    assert lines(hear(SOUNDS, cues, 6, BUS)) == [(0, "one", 0.3), (5.3, "two", 0.2)]


def test_subtitles_come_while_the_bus_is_muted():
    heard = hear(SOUNDS, "0 /mute voice 1; 0 /play one; 0 /play two", 1, BUS)
    assert peak(heard.left) == 0 and lines(heard) == [(0, "one", 0.3), (0.3, "two", 0.2)]


def test_a_container_of_lines_takes_one_turn():
    heard = hear(SOUNDS, "0 /play talk; 0.1 /play one", 1, BUS)
    assert lines(heard) == [(0, "one", 0.3), (0.3, "two", 0.2), (0.5, "one", 0.3)]


def test_a_child_on_the_bus_waits_while_the_others_play():
    heard = hear(SOUNDS, "0 /play two; 0.05 /play radio", 1, BUS)
    assert np.allclose(heard.left, laid(1, (0, "b"), (0.05, "a"), (0.2, "c")), atol=1e-5)


def test_a_stopped_line_gives_up_its_turn_and_its_place():
    cues = (
        "0 /emitter/play e one; 0 /emitter/play f one; 0 /play two; 0.05 /emitter/stop f; 0.1 /emitter/stop e"
    )
    assert lines(hear(SOUNDS, cues, 1, BUS)) == [(0, "one", 0.3), (0.1, "one", 0), (0.11, "two", 0.2)]


@pytest.mark.parametrize("queue", ["", "true", "{}"])
def test_the_buses_below_a_queue_share_it_and_a_container_across_them_takes_one_turn(queue):
    sounds = f"{SOUNDS}    reply: {{file: samples/a.wav, bus: radio}}\n    chat: {{sequence: [one, reply]}}"
    buses = f"buses: {{voice: {{queue: {queue} }}, radio: {{to: voice}}}}"
    heard = hear(sounds, "0 /play chat; 0 /play two; 0 /play reply", 1, buses)
    assert np.allclose(heard.left, laid(1, (0, "c"), (0.3, "a"), (0.4, "b"), (0.6, "a")), atol=1e-6)


def test_a_scatter_holds_the_queue_only_while_a_child_plays():
    sounds = f"{SOUNDS}    crowd: {{scatter: [two], gap_seconds: 0.5}}\n    square: {{all: [crowd]}}"
    heard = hear(sounds, "0 /play square; 0.3 /play one", 0.9, BUS)
    assert lines(heard) == [(0.3, "one", 0.3), (0.6, "two", 0.2)]


def test_a_line_is_never_due_before_the_cut_that_made_way_for_it(monkeypatch):
    """Real time passes between the two messages, so the second has less of its delay left."""
    game, delays = Caller(stepped_dispatcher(project(SOUNDS, BUS))), (0.03 - n / 1000 for n in range(30))
    game("/play", "one")
    game.step(0.2)
    game("/subscribe")
    monkeypatch.setattr(game.dispatcher.latency, "seconds_until", lambda _: next(delays))
    (cut_delay, *cut_short), (delay, *line) = sent(game("/play", "urgent"), "/event/line")
    assert (cut_short, line[1]) == ([0, "one"], "urgent") and delay >= cut_delay > 0
