import random

import pytest

from beatwell.server.latency import ListenerLatency, remember, remembered
from support.listening import onset_frames
from support.rendering import RATE, render


def tap_along(game, offsets_seconds):
    """Gives the replies to the last tap."""
    game("/subscribe")
    game("/calibrate/start")
    first_click, now = 0.5, 0.0
    for count, offset in enumerate(offsets_seconds):
        tap = first_click + 1.4 * count + offset
        game.step(max(0.0, tap + 0.03 - now))
        now = max(now, tap + 0.03)
        replies = game("/calibrate/tap", now - tap)
    return replies


def test_the_clicks_are_1_4_seconds_apart_until_stopped():
    audio = render("0 /calibrate/start\n4 /calibrate/stop", 6).stem("effects")
    assert onset_frames(audio) == [round(seconds * RATE) for seconds in (0.5, 1.9, 3.3)]


@pytest.mark.parametrize("late_ms", [650, -30, 990, -180])
def test_scattered_taps_with_two_wild_ones_find_the_latency(game, late_ms):
    chance = random.Random(late_ms)
    offsets = [chance.gauss(late_ms, 20) / 1000 for _ in range(12)]
    offsets[3] += 0.31
    offsets[8] -= 0.42
    game("/latency", 300)
    ((address, (ms, spread_ms)),) = tap_along(game, offsets)
    assert address == "/calibrated"
    assert ms == pytest.approx(late_ms, abs=15)
    assert 5 < spread_ms < 30
    assert game.status()["latency_ms"] == pytest.approx(ms)
    assert not game.step(3)  # the clicks have stopped


def test_erratic_taps_are_refused_and_leave_the_latency_alone(game):
    chance = random.Random(1)
    game("/latency", 40)
    ((address, (text,)),) = tap_along(game, [chance.uniform(-0.1, 0.6) for _ in range(12)])
    assert address == "/error" and "too erratic" in text
    assert game.status()["latency_ms"] == 40


def test_a_tap_with_no_clicks_is_refused(game):
    assert "/calibrate/start first" in game.error("/calibrate/tap")


def test_each_device_has_its_own_remembered_latency(game):
    remember("Headphones", 180.0)
    game.dispatcher.output.device = "Speakers"
    game.dispatcher.latency.follow_device()
    tap_along(game, [0.025] * 12)
    assert remembered() == {"Headphones": 180, "Speakers": pytest.approx(25, abs=0.1)}
    for device, latency_ms in (("Headphones", 180), ("Another", 0), ("Speakers", 25)):
        game.dispatcher.output.device = device
        game.dispatcher.latency.follow_device()
        assert game.status()["latency_ms"] == pytest.approx(latency_ms, abs=0.1)


def test_a_latency_that_is_set_by_hand_is_remembered_too(game):
    game.dispatcher.output.device = "Speakers"
    game.dispatcher.latency.follow_device()
    for ms in range(181):  # as a fader sends it
        game("/latency", ms)
    assert game.error("/latency", 5000)
    game.dispatcher.latency.wait_until_saved()
    restarted = ListenerLatency(game.dispatcher.output)
    restarted.follow_device()
    assert (restarted.latency_ms, remembered()) == (180, {"Speakers": 180})


def test_a_damaged_memory_is_reported_and_replaced(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("BEATWELL_STATE_DIR", str(tmp_path))
    (tmp_path / "latency.json").write_text("[1, 2")
    remember("Speakers", 12.0)
    assert remembered() == {"Speakers": 12}
    assert "calibrate again" in caplog.text


def test_a_burst_of_taps_on_one_click_is_refused(game):
    game("/calibrate/start")
    game.step(0.6)
    for _ in range(11):
        assert game("/calibrate/tap") == []
    assert "once on each click" in game.error("/calibrate/tap")
