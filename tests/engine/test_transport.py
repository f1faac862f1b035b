"""Every step sounds once, on its frame, whatever is done to the transport."""

import random
from fractions import Fraction

import numpy as np
import pytest

from beatwell.engine.engine import Engine
from beatwell.takes.offline import play_cues
from support.listening import cut, onset_frames, rms
from support.rendering import RATE, conduct, cues_of, defaults, project_of, render, solo

KICK_STEPS = (0, 6, 8)


def test_every_kick_of_ten_minutes_starts_on_its_computed_frame():
    # The kick is moved to a sound that has died away before the next, and the rest are left out for speed.
    project = project_of("""
        sounds:
          tick: {layers: [{noise: 1, seconds: 0.01, attack: 0}]}
          none: {layers: [{noise: 1, seconds: 0.002, level: 0}]}
        music:
          parts: {kick: {sound: tick}, bass: {sound: none}, pad: {sound: none}, lead: {sound: none}}
        reverbs: {hall: {seconds: 0.1}}
    """)
    loud = []
    engine = Engine(project, RATE, 0, lambda audio: loud.append(np.abs(audio[:, 0]) > 1e-5))
    play_cues(engine, cues_of(f"{solo('kick')}0 /beat/start\n0 /terrain field", project), 600, pytest.fail)
    steps = [step for step in range(112 * 10 * 4) if step % 16 in KICK_STEPS]
    assert onset_frames(np.concatenate(loud)) == [round(Fraction(step * 15 * RATE, 112)) for step in steps]


def test_the_real_kick_starts_on_its_frame_at_any_rate():
    for rate in (22_050, 44_100, 96_000):
        audio = render(f"{solo('kick')}0.1234 /beat/start", 1, rate=rate).stem("music")
        start = round(0.1234 * rate)
        assert onset_frames(abs(audio) > 1e-6) == [start, start + round(1.5 * 60 / 112 * rate)]


def random_sheet(seed, seconds, commands):
    chance = random.Random(seed)
    lines = ["0 /beat/start 3"]
    for frame in range(1, seconds * 60):
        time = frame / 60 + chance.random() / 100
        lines.append(f"{time} /beat/speed {chance.uniform(0.25, 4)}")
        if chance.random() < 0.08:
            lines.append(f"{time} {chance.choice(commands).format(chance.randrange(64))}")
    return lines


MIX = [
    "/beat/pause",
    "/beat/resume",
    "/beat/resume",
    "/beat/seek {}",
    "/fever 1",
    "/fever 0",
    "/terrain sea",
    "/terrain 0",
]


@pytest.mark.parametrize("seed", range(6))
def test_each_step_sounds_once_and_on_its_frame(seed):
    heard = conduct(random_sheet(seed, 20, MIX), 20)
    hat_steps = [step for step, hit in enumerate(defaults().styles["synth"].hat) if hit != "."]
    leg, expected_step, hats = None, 0, 0
    for event in heard.log:
        if leg:
            moved = (event["frame"] - leg["frame"]) * leg["bpm"] / 60 / RATE if leg["state"] == 1 else 0
            a_frame = leg["bpm"] / 60 / RATE
        if event["kind"] == "transport":
            if event["name"] in ("start", "seek"):
                assert not leg or expected_step / 4 >= leg["beat"] + moved - 0.26
                expected_step = round(event["beat"] * 4)
            else:
                assert event["beat"] == pytest.approx(leg["beat"] + moved, abs=a_frame)
            leg = event
        elif event["kind"] == "note":
            assert leg["state"] == 1
            assert event["beat"] == pytest.approx(leg["beat"] + moved, abs=0.501 * a_frame)
        if event["name"] == "hat":
            expected_step += expected_step % 16 not in hat_steps
            assert event["beat"] * 4 == expected_step
            expected_step, hats = expected_step + 1, hats + 1
    assert hats > 100


def test_what_the_log_says_is_what_sounds_under_constant_change():
    project = project_of("sounds: {hat: {send: 0, layers: [{noise: 1, seconds: 0.003, attack: 0}]}}")
    lines = random_sheet(1, 6, ["/beat/pause", "/beat/resume", "/beat/resume", "/beat/seek {}", "/fever 1"])
    heard = render([solo("hat"), lines[0], "0 /zones", *lines[1:]], 6, project=project)
    assert onset_frames(abs(heard.stem("music")) > 1e-5, quiet_frames=100) == heard.frames("hat")


def test_a_speed_change_on_the_very_frame_of_a_step_neither_loses_nor_doubles_it():
    frame = round(2 * 60 / 112 * RATE)
    for offset in (-1, 0, 1):
        for speed in (0.25, 4):
            heard = conduct(f"0 /beat/start\n{(frame + offset) / RATE} /beat/speed {speed}", 2)
            assert [event["beat"] for event in heard.events("kick")].count(2) == 1


@pytest.mark.parametrize("command", ["/beat/stop", "/beat/pause"])
def test_after_a_stop_or_pause_only_the_reverb_is_left(command):
    heard = render(f"0 /beat/start\n0 /fever 1\n0 /zones 4 sea\n1.3 {command}", 5)
    assert rms(heard.stem("music"), 1.312) < 1e-6
    assert rms(heard.stem("reverb"), 1.35, 1.5) > 0.005
    assert not cut(heard.stem("music"), 1.4).any(), "a filter is left with denormal numbers, which are slow"
    assert not cut(heard.master, 3.5).any()


def test_a_pause_fades_without_a_click():
    audio = render(f"{solo('pad')}0 /beat/start\n1.5 /beat/pause", 2).stem("music")[:, 0]
    assert np.abs(np.diff(cut(audio, 1.499))).max() <= np.abs(np.diff(cut(audio, 1.4, 1.499))).max()


def test_resume_and_seek_join_a_held_chord_where_it_was():
    whole = render(f"{solo('pad')}0 /beat/start", 2.1).stem("music")
    paused = render(f"{solo('pad')}0 /beat/start\n1.5 /beat/pause\n2.5 /beat/resume", 3.1).stem("music")
    assert np.allclose(cut(paused, 2.52, 3.05), cut(whole, 1.52, 2.05), atol=1e-5)
    sought = render(f"{solo('pad')}0 /beat/start 1 12\n1.5 /beat/seek 3.5", 1.7).stem("music")
    assert np.allclose(cut(sought, 1.52, 1.7), cut(whole, 1.895, 2.075), atol=1e-5)


def test_a_held_chord_lasts_its_bar_when_the_music_slows():
    audio = render(f"{solo('pad')}0 /beat/start\n1.5 /beat/speed 0.25", 4).stem("music")
    assert min(rms(audio, t, t + 0.1) for t in np.arange(1.5, 3.9, 0.1)) > 0.015


def test_the_count_in_is_clicks_on_negative_beats():
    heard = render("0 /beat/start 1 -4", 2.3)
    beats = [round(n * 60 / 112 * RATE) for n in range(5)]
    assert onset_frames(abs(heard.stem("music")) > 1e-6) == beats
    assert heard.frames("click") == beats[:4]
    assert min(note["frame"] for note in heard.events(kind="note")) == beats[4]


def test_bpm_is_an_absolute_speed():
    assert (
        conduct("0 /beat/start\n1 /beat/bpm 168", 3).log == conduct("0 /beat/start\n1 /beat/speed 1.5", 3).log
    )


def test_at_follows_the_tempo_and_next_takes_the_first_line():
    sheet = "0 /beat/start\n0 /at 4 /play drip\n1 /beat/speed 2\n1 /next/beat/play/click\n2 /next/bar/ping"
    heard = conduct(sheet, 4)
    frames = {event["beat"]: event["frame"] for event in heard.events(kind="note")}
    assert (heard.frames("click"), heard.frames("drip"), heard.frames("ping")) == (
        [frames[2]],
        [frames[4]],
        [frames[8]],
    )


def test_at_a_passed_beat_and_next_without_music_run_now():
    heard = conduct("1 /next/bar/play/click\n1 /beat/start\n3 /at 1 /play drip", 4)
    assert (heard.times("click"), heard.times("drip")) == ([1], [3])


@pytest.mark.parametrize("command", ["/beat/start", "/beat/seek 0", "/beat/stop"])
def test_a_jump_drops_what_was_waiting(command):
    heard = conduct(f"0 /beat/start\n0 /at 4 /ping\n0 /at 4 /terrain sea\n0 /at 4 /fever 1\n1 {command}", 6)
    assert not [event for event in heard.log if event["name"] in ("ping", "sea", "arp")]


def test_start_ends_fever_and_seek_keeps_it():
    assert conduct("0 /beat/start\n0 /fever 1\n1 /beat/start", 2).times("arp")[-1] < 1
    assert conduct("0 /beat/start\n0 /fever 1\n1 /beat/seek 8", 2).times("arp")[-1] > 1.8


def test_a_track_can_be_launched_on_the_bar():
    heard = conduct("0 /beat/start\n1 /button/next/bar/beat/start/2 1", 3)
    bar = round(4 * 60 / 112 * RATE)
    assert heard.frames("start") == [0, bar]
    assert [note["beat"] for note in heard.events("kick") if note["frame"] == bar] == [0]


def test_pending_commands_have_a_limit():
    heard = conduct(["0 /beat/start", *["0 /at 900 /ping"] * 200, *["0 /at 900 /fever 1"] * 57], 1)
    assert heard.refusals == ["/at: at most 256 commands may be waiting for a beat"]
