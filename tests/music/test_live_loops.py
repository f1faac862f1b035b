"""Loops that are launched on the bar and fitted to the beat, and tempo ramps."""

import numpy as np
import pytest
from scipy import signal

from beatwell.errors import Refusal
from support.listening import cut, decibels, pitch_hz
from support.overlapping import overlapping, seconds_in_file, slope
from support.rendering import RATE, conduct, render
from support.songs import click_frames, click_track, frames_near, wav

FRAME = 1.01 / RATE
LOOPS = """
loops:
  clicks: {file: clicks.wav, beats: 4, bus: one}
  bent: {file: clicks.wav, beats: 4, bus: one, warp: turntable}
  hum: {file: hum.wav, beats: 2, bus: two}
  bent hum: {file: hum.wav, beats: 2, bus: two, warp: turntable}
  long: {file: slope.wav, beats: 8, bus: three, warp: turntable}
  ticks: {sound: tick, notes: x . x, step: 1/2, bus: four}
  drone: {sound: organ, notes: a4 - - -, bus: four}
tracks:
  song: {bpm: 120, bars: 1, loop: true, parts: {a: {sound: tick, notes: .}}}
  short: {bpm: 120, bars: 1, parts: {a: {sound: tick, notes: .}}}
"""
FILES = {
    "clicks.wav": click_track([0.15 * n for n in range(16)], 2.4, 44_100),
    "hum.wav": wav(0.3 * np.cos(2 * np.pi * 221 * np.arange(44_100) / 44_100), 44_100),
    "slope.wav": slope(4),
}


@pytest.fixture
def project(tmp_path):
    return overlapping(tmp_path, LOOPS, FILES)


def clicks(heard, bus="one"):
    return click_frames(heard.stem(bus), quiet_frames=600)


def test_the_first_loop_starts_the_clock_at_its_own_tempo_and_plays_as_it_is(tmp_path, game_of):
    noise = np.random.default_rng(0).uniform(-0.2, 0.2, (77_777, 2)).astype(np.float32)
    game = game_of(overlapping(tmp_path, "loops: {a: {file: a.wav, bus: one}}", {"a.wav": wav(noise, RATE)}))
    game("/loop/start", "a")
    game.step(5)
    bpm = 4 * 60 * RATE / 77_777
    assert game.poll()[:3] == pytest.approx((5 * bpm / 60, bpm, 1))
    assert (game.status()["loops"], game.status()["track"]) == (["a"], None)
    audio = np.concatenate(game.dispatcher.audio)
    assert np.allclose(audio, np.tile(noise, (4, 1))[: len(audio)], atol=1e-5)
    assert game("/hit")[0][0] == "/judged"


def test_an_attack_on_the_first_sample_is_as_sharp_on_every_lap(tmp_path):
    frames = np.arange(RATE)
    kick = (0.5 * np.cos(frames / 100) * np.exp(-frames / 4000)).astype(np.float32)
    project = overlapping(tmp_path, "loops: {a: {file: a.wav, bus: one}}", {"a.wav": wav(kick, RATE)})
    audio = render("0 /loop/start a", 2, project=project).stem("one")
    assert np.allclose(audio[RATE:], audio[:RATE], atol=1e-6)


@pytest.mark.parametrize("name", ["clicks", "bent"])
@pytest.mark.parametrize("bpm", [50, 73, 99.9, 100, 137, 200])
def test_each_sixteenth_sounds_once_on_its_tick(project, name, bpm):
    heard = render(f"0 /loop/start {name}\n0 /beat/bpm {bpm}", 32.5 * 15 / bpm, project=project)
    assert frames_near(clicks(heard), np.arange(33) * 15 / bpm, RATE, within=2)


@pytest.mark.parametrize("bpm", [60, 71, 90, 119, 121, 150, 187, 240])
def test_slices_keep_the_pitch_with_no_click_and_no_gap(project, bpm):
    audio = render(f"0 /loop/start hum\n0 /beat/bpm {bpm}", 2.5, project=project).stem("two")[:, 0]
    highs = signal.sosfilt(signal.butter(12, 3000, "highpass", fs=RATE, output="sos"), audio)
    assert decibels(np.abs(highs[2400:]).max() / np.abs(audio).max()) < -60
    levels = np.sqrt(np.convolve(audio**2, np.ones(480), "valid"))
    assert levels.min() > 0.65 * levels.max()
    periods = np.diff(np.flatnonzero((audio[:-1] < 0) & (audio[1:] >= 0)))
    assert np.median(periods) == pytest.approx(RATE / 221, abs=1)


def test_a_turntable_bends_the_pitch_at_once_with_no_click(project):
    audio = render("0 /loop/start bent_hum\n1.01 /beat/bpm 150", 2.5, project=project).stem("two")
    assert pitch_hz(audio, 1.02) == pytest.approx(221 * 1.25, abs=0.5)
    assert (
        np.abs(np.diff(cut(audio, 0.1)[:, 0], 2)).max() < 1.5 * np.abs(np.diff(cut(audio, 2)[:, 0], 2)).max()
    )


def test_a_launch_waits_for_the_bar_and_takes_the_place_of_the_loop_on_its_bus(project):
    sheet = "0 /beat/start song\n0.3 /loop/start drone\n1.98 /loop/start clicks\n2.1 /loop/start ticks"
    heard = render(f"{sheet}\n4.2 /loop/stop clicks\n6.5 /loop/stop four", 9, project=project)
    assert frames_near(clicks(heard), 2 + np.arange(32) / 8, RATE, within=2)
    assert heard.times("drone") == [2]
    assert pitch_hz(heard.stem("four"), 2.1, 3.9) == pytest.approx(440, abs=1)
    assert heard.times("ticks") == [4 + 0.75 * lap + at for lap in range(6) for at in (0, 0.5)][:11]
    assert not cut(heard.master, 0, 2).any()
    assert not cut(heard.stem("one"), 6).any()


def test_status_has_the_loops_and_what_waits_and_a_stop_calls_a_launch_off(project, game_of):
    game = game_of(project)
    game("/loop/start", "hum")
    game.step(0.1)
    game("/loop/start", "clicks")
    game("/loop/start", "bent")
    game("/loop/stop", "hum")
    waiting = [{"beat": 4, "command": words} for words in (["/loop/start", "bent"], ["/loop/stop", "hum"])]
    assert (game.status()["loops"], game.status()["waiting"]) == (["hum"], waiting)
    assert game.dispatcher.conductor.loops.playing == {"one": "bent"}
    game("/loop/stop", "one")
    game.step(2)
    assert (game.status()["loops"], game.status()["waiting"], game.poll()[2]) == ([], [], 1)
    assert "did you mean hum" in game.error("/loop/stop", "humm")


@pytest.mark.parametrize(("sheet", "seconds"), [
    ("0 /beat/start song", 3), ("0 /beat/start short", 3),
    ("0 /beat/start song\n0.1 /next/bar/beat/start/song", 3),
    ("0 /beat/start song\n1 /beat/pause\n1.5 /beat/resume", 2.5),
    ("0 /beat/start song\n2.5 /beat/seek 0.5", 2.75),
    ("0 /beat/start song\n1 /beat/bpm 60", 2), ("0 /beat/start song\n1 /beat/nudge 0.1", 3.2),
    ("0 /beat/start song\n0.5 /bus/stop music", 3), ("0 /beat/start song\n0.5 /bus/pause music 1", 3),
    ("0 /beat/start song\n1 /bus/pause master 1\n2 /bus/pause master 0", 2),
    ("0 /beat/start song\n1 /bus/pause three 1\n2 /bus/pause three 0", 3),
])  # fmt: skip
def test_a_loop_is_locked_to_the_beat_and_plays_on_through_a_track_that_loops_or_ends(
    project, sheet, seconds
):
    first, *rest = sheet.splitlines()
    heard = render([first, "0 /loop/start long", *rest], 3.1, project=project)
    assert seconds_in_file(heard.stem("three"), 3 * RATE) == pytest.approx(seconds, abs=3 * FRAME)


def test_a_loop_follows_a_tempo_map(tmp_path):
    text = (
        LOOPS
        + "  mapped: {tempo: {0: 120, 1.1: 75, 2: 160}, bars: 2, "
        + "parts: {a: {sound: tick, notes: x, step: 1/4}}}"
    )
    project = overlapping(tmp_path, text, FILES)
    for name in ("clicks", "bent"):
        heard = render(f"0 /beat/start mapped\n0 /loop/start {name}", 2.5, project=project)
        assert frames_near(clicks(heard), heard.times("a"), RATE, within=2)


def test_taps_set_the_tempo_of_the_first_loop_and_of_those_that_play(project):
    taps = [f"{0.4 * n} /beat/tap" for n in range(4)]
    heard = render([*taps, "2 /loop/start clicks"], 2.95, project=project)
    assert frames_near(clicks(heard), 2 + np.arange(10) / 10, RATE, within=2)
    heard = render(["0 /loop/start clicks", *taps], 1.95, project=project)
    assert frames_near(clicks(heard)[8:], 1.2 + np.arange(8) / 10, RATE, within=2)


def test_a_ramp_moves_evenly_with_the_beats_and_the_slices_follow(project):
    heard = render("0 /loop/start clicks\n0 /beat/bpm 180 8", 5, project=project)
    beats = np.arange(len(frames := clicks(heard))) / 4
    ramped = 6 * np.log(1 + np.minimum(beats, 8) / 10)  # the integral of 60 / (100 + 10 × beat)
    assert frames_near(frames, ramped + np.maximum(0, beats - 8) / 3, RATE, within=8)
    assert heard.events(kind="transport")[-1]["bpm"] == pytest.approx(180)


@pytest.mark.parametrize(("more", "bpm"), [
    ("", 60), ("1 /beat/pause\n9 /beat/resume", 60), ("1 /beat/seek 0", 60), ("1 /beat/nudge 0.01", 60.6),
    ("1 /beat/bpm 133", 133), ("1 /beat/speed 1.5", 180), ("1 /beat/start song", 120),
    ("1 /beat/bpm 90 1", 90),
])  # fmt: skip
def test_a_ramp_goes_round_a_loop_and_ends_at_another_tempo_or_track(project, more, bpm):
    heard = conduct(f"0 /beat/start song\n0.3 /beat/bpm 60 9.5\n{more}", 20, project=project)
    assert heard.events(kind="transport")[-1]["bpm"] == pytest.approx(bpm)


@pytest.mark.parametrize("name", ["clicks", "bent"])
def test_under_a_knob_each_sixteenth_sounds_once_near_its_tick(tmp_path, name):
    project = overlapping(tmp_path, LOOPS.replace("x . x, step: 1/2", "x, step: 1/4"), FILES)
    knob = [f"{n / 40} /beat/bpm {100 + 45 * np.sin(n / 30)}" for n in range(200)]
    heard = render([f"0 /loop/start {name}", "0 /loop/start ticks", *knob], 5, project=project)
    assert frames_near(clicks(heard), heard.times("ticks"), RATE, within=0.0005 * RATE)


@pytest.mark.parametrize("ending", ["/beat/stop", "/panic", "/reset", "/bus/stop master"])
def test_an_ending_stops_every_loop_and_the_clock(project, ending):
    starts = [f"0 /loop/start {name}" for name in ("hum", "drone")]
    sheet = [*starts, "0.1 /loop/start clicks", f"0.5 {ending}", "3 /loop/start long"]
    heard = render(sheet, 3.5, project=project)
    assert not any(cut(heard.stem(bus), 0.55, 3).any() for bus in ("one", "two", "four"))
    assert seconds_in_file(heard.stem("three"), 3 * RATE + 10) == pytest.approx(10 / RATE, abs=FRAME)


def test_a_bus_stop_fades_its_loop_alone_and_the_bus_can_be_launched_again(project):
    sheet = "0 /loop/start hum\n0 /loop/start long\n0.5 /bus/stop two 1\n1.7 /loop/start hum"
    heard = render(sheet, 3, project=project)
    hum = np.abs(heard.stem("two")[:, 0])
    assert cut(hum, 0.99, 1.01).max() == pytest.approx(0.5 * hum.max(), rel=0.03)
    assert not cut(hum, 1.51, 2).any()
    assert cut(hum, 2, 2.005).max() == pytest.approx(hum.max(), rel=0.01)
    assert seconds_in_file(heard.stem("three"), round(2.5 * RATE)) == pytest.approx(2.5, abs=FRAME)


def test_an_edit_changes_notes_at_once_and_a_file_on_the_bar_and_stops_a_loop_that_is_gone(tmp_path, game_of):
    game = game_of(overlapping(tmp_path, LOOPS, FILES))
    for name in ("hum", "ticks", "long"):
        game("/loop/start", name)
    game.step(0.9)
    edited = LOOPS.replace("x . x", "x").replace("  hum:", "  other:").replace("beats: 8", "beats: 4")
    game.dispatcher.reload(overlapping(tmp_path, edited, {}))
    assert game.status()["loops"] == ["ticks", "long"]
    game.step(1.5)
    log = game.dispatcher.log
    assert [event["frame"] / RATE for event in log if event["name"] == "ticks"][:5] == [0, 0.5, 0.75, 1, 1.25]
    assert seconds_in_file(np.concatenate(game.dispatcher.audio), round(2.1 * RATE)) == pytest.approx(
        0.2, abs=1e-3
    )


def test_a_render_with_no_length_plays_each_loop_to_the_end_of_its_lap(project):
    assert render("0 /loop/start long\n0 /loop/start hum", project=project).times("stop") == [4]


def test_sixty_four_loops_play_at_once_from_a_project_of_1024(tmp_path):
    loops = "".join(
        f"  l{n}: {{file: a.wav, beats: 2, gain: 0.015625, bus: b{n % 64}}}\n" for n in range(1024)
    )
    files = {"a.wav": wav(np.full((RATE, 2), 0.5), RATE)}
    project = overlapping(tmp_path, f"loops:\n{loops}", files, " ".join(f"b{n}" for n in range(64)))
    sheet = [*(f"0 /loop/start l{n}" for n in range(960, 1024)), "0.1 /beat/bpm 90"]
    assert np.allclose(render(sheet, 0.5, project=project, stems=False).master, 0.5, atol=1e-4)


@pytest.mark.parametrize(("keys", "where", "text"), [
    ("file: hum.wav, beats: 1/4", "beats", "would be 15 bpm; expected 20 to 999"),
    ("file: hum.wav, beats: 17", "beats", "would be 1,020 bpm"),
    ("file: hum.wav, beats: 0", "beats", "from 1/4"),
    ("file: hum.wav, notes: x", "notes", "left out"),
    ("beats: 4", "file", "a file, or notes"),
    ("notes: c4 h4", "notes", "unknown note"),
    ("notes: x, step: 0", "step", "from 1/96"),
    ("notes: x, sound: tock", "sound", "did you mean tick"),
    ("notes: x, bus: five", "bus", "unknown bus"),
    ("file: hum.wav, warp: slice", "warp", "did you mean slices"),
])  # fmt: skip
def test_a_bad_loop_is_refused_with_its_file_and_line(tmp_path, keys, where, text):
    with pytest.raises(Refusal) as refusal:
        overlapping(tmp_path, f"loops:\n  a: {{{keys}}}", FILES)
    assert f"own.yaml:5: loops.a.{where}: " in str(refusal.value)
    assert text in str(refusal.value)


def test_a_bad_file_costs_only_its_loop(tmp_path):
    project = overlapping(tmp_path, LOOPS.replace("slope.wav", "gone.wav"), FILES)
    assert project.origin.problems == ("gone.wav: there is no such file",)
    heard = render("0 /loop/start long\n0.5 /loop/start hum", 1, project=project)
    assert ["cannot be played: gone.wav" in text for text in heard.refusals] == [True]
    assert heard.times("start") == [0.5]


@pytest.mark.parametrize(
    ("cues", "seconds"),
    [
        (["0 /loop/start drone", "0.1 /next/bars 4 /play tick"], 8),
        (["0 /loop/start drone", "8 /next/bars 4 /play tick"], 8),
        (["0 /loop/start drone", "8.1 /next/bars 3 /play tick"], 12),
        (["0 /loop/start drone", "0.1 /next/bars 4 /play tick", "4 /beat/bpm 240"], 6),
        (["0 /loop/start drone", "0 /beat/loop 0 8", "0.1 /next/bars 4 /play tick"], 4),
        (["1 /next/bars 4 /play tick"], 1),
    ],
)
def test_a_command_waits_for_a_bar_whose_number_is_a_multiple(project, cues, seconds):
    assert conduct(cues, 13, project=project).times("tick") == [seconds]
