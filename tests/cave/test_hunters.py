import numpy as np
import pytest

from support.listening import band, decibels, pan_of, peak, pitch_hz, rms
from support.rendering import RATE, conduct, render


@pytest.mark.parametrize(
    ("hunters", "asked", "target"),
    [
        ([(3, 0, 1)], 0, 1 - 3 / 9),
        ([(3, 4, 0)], 0, (1 - 5 / 9) * 0.55),
        ([(3, 0, 0), (20, 0, 1)], 0, 1 - 3 / 9),
        ([(12, 0, 1)], 0, 0),
        ([(6, 0, 1)], 0.5, 0.5),
    ],
)
def test_tension_comes_from_the_nearest_hunter(game, hunters, asked, target):
    game("/tension", asked)
    for id, hunter in enumerate(hunters):
        game("/hunter", id, "ear", *hunter)
    game.step(7)
    assert game.status()["tension"] == pytest.approx(target, abs=1e-4)


@pytest.mark.parametrize(("distance", "bpm"), [(7, 60), (3.5, 100), (0, 140)])
def test_the_heart_runs_from_60_to_140_bpm(distance, bpm):
    heard = conduct(f"0 /hunter 1 ear 0 {distance} 1", 20)
    assert np.diff(heard.times("heartbeat")) == pytest.approx(60 / bpm, abs=1e-4)
    assert heard.times("heartbeat-second")[3] - heard.times("heartbeat")[3] == pytest.approx(
        18 / bpm, abs=1e-4
    )
    gasps = len(heard.events("gasp"))
    assert 3 < gasps < 25 if distance < 3.5 else gasps == 0


def test_each_beat_is_52_then_48_hz_and_louder_when_faster():
    slow, fast = (render(f"0 /hunter 1 ear 0 {d} 1\n0 /bed drone 0", 0.5).stem("ambience") for d in (7, 4))
    assert (pitch_hz(slow, 0, 0.15), pitch_hz(slow, 0.3, 0.45)) == pytest.approx((52, 48), abs=1)
    assert peak(fast, 0, 0.1) > 1.3 * peak(slow, 0, 0.1)


@pytest.mark.parametrize("hunter", ["ear 0 7.1 1", "ear 0 1 0"])
def test_the_heart_rests_unless_an_alert_hunter_is_near(hunter):
    assert not conduct(f"0 /hunter 1 {hunter}", 5).events("heartbeat")


@pytest.mark.parametrize("kind", ["ear", "eye"])
def test_a_hunter_patrols_turns_alert_and_is_removed(kind):
    heard = conduct(f"0 /hunter a {kind} 9 0 0\n10 /hunter A {kind} 9 0 1\n20 /hunter/remove a", 27)
    assert 2 <= len(heard.times(f"{kind}-patrol")) <= 7 and max(heard.times(f"{kind}-patrol")) < 10
    assert heard.times(f"{kind}-alarm") == [10]
    assert len(heard.times(f"{kind}-alert")) > 8 and min(heard.times(f"{kind}-alert")) > 10
    assert max(event["frame"] for event in heard.log) <= 20 * RATE


def test_a_hunter_is_panned_by_its_offset_over_7_and_quieter_when_far():
    near, far = (render(f"0 /hunter 1 eye -3.5 {dy} 1", 0.4).stem("effects") for dy in (0, 10))
    assert (pan_of(near), pan_of(far)) == pytest.approx((-0.5, -0.5), abs=0.001)
    assert rms(far) < 0.4 * rms(near)


def test_a_still_hunter_sounds_the_same_however_often_it_is_sent():
    often = [f"{n / 240} /hunter 1 ear 2 1 1" for n in range(4 * 240)]
    assert np.array_equal(render(often, 4).master, render(often[:1], 4).master)


@pytest.mark.parametrize("other", ["/hunter 1 eye 2 0 0", "/hunter/remove 1"])
def test_a_flickering_hunter_shrieks_once_and_does_not_race_the_heart(other):
    flicker = [f"{n / 30} {other if n % 2 else '/hunter 1 eye 2 0 1'}" for n in range(300)]
    heard = conduct([*flicker, "15 /hunter 1 eye 2 0 1"], 15.1)
    assert heard.times("eye-alarm") == [0, 15]
    assert np.diff(heard.times("heartbeat")).min() > 60 / 140


def test_the_65th_hunter_is_refused(game):
    for id in range(64):
        assert game("/hunter", id, "eye", 9, 9, 0) == []
    assert "at most 64 hunters" in game.error("/hunter", 64, "eye", 0, 0, 1)
    assert game("/hunter", 63, "eye", 8, 8, 0) == []
    game("/hunter/remove")
    assert game.status()["hunters"] == 0


def test_a_death_takes_the_highs_within_0_3_seconds_and_the_next_run_brings_them_back():
    sheet = "0 /beat/start\n0 /hunter 1 eye 1 0 1\n1 /death\n1.5 /hunter 1 eye 1 0 1\n3 /ambience/start"
    heard = render(sheet, 4.2)
    before = band(heard.master, 4000, start=0, end=1)
    assert decibels(band(heard.master, 4000, start=1.3, end=3) / before) < -45
    assert decibels(band(heard.master, 4000, start=3.2) / before) > -6
    assert [event["name"] for event in heard.events(kind="sound") if event["frame"] >= RATE] == ["death"]


def test_a_new_run_is_fresh(game):
    for command in (
        ["/hunter", 1, 0, 1, 1, 1],
        ["/tension", 1],
        ["/flashlight", 0],
        ["/muffle", 300],
        ["/ambience/pause"],
    ):
        game(*command)
    game.step(2)
    game("/ambience/start")
    game.step(0.2)
    status = game.status()
    assert [status[key] for key in ("tension", "hunters", "flashlight", "muffle_hz")] == [0, 0, True, 20_000]
    assert status["beds"]["drone"] == 1
    assert "flashlight-on" not in [event["name"] for event in game.dispatcher.log]


def test_muffle_moves_in_the_time_given_and_takes_the_reverb_too(game):
    game("/muffle", 200, 2)
    game.step(1)
    assert game.status()["muffle_hz"] == pytest.approx(2000)
    plain, muffled = (render(f"0 /play drip\n0.2 /muffle {hz}", 1).master for hz in (20_000, 200))
    assert decibels(rms(muffled, 0.4) / rms(plain, 0.4)) < -30


def test_music_and_a_chase_play_together_and_leave_the_limiter_idle():
    heard = render("0 /beat/start 6\n0 /hunter 1 ear 1 1 1\n2 /ping 3 7.5 12\n4 /ping 2 5", 6)
    assert min(rms(heard.stem(bus)) for bus in ("music", "effects", "ambience")) > 0.02
    assert heard.limited_blocks == 0
