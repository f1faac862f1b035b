"""Distance, direction, occlusion and Doppler, measured on rendered audio."""

import math
import random

import numpy as np
import pytest
from scipy import signal

from support.listening import cut, decibels, pan_of, pitch_hz, rms
from support.rendering import RATE
from support.tones import HZ, LEVEL, assert_no_click, hear, path

FULL_RMS = LEVEL / math.sqrt(2)
NEVER_FAR = "distance: {full: 1000, silent: 2000}"
MOVERS = ["/emitter/move a", "/listener"]


def cents(audio, starts, seconds):
    """From the pitch of `hum`, by the turning of its phase."""
    phase = np.unwrap(np.angle(signal.hilbert(audio.sum(axis=1))))
    first, frames = np.round(starts * RATE).astype(int), round(seconds * RATE)
    return 1200 * np.log2((phase[first + frames] - phase[first]) / (2 * np.pi * HZ * seconds))


def gain_of(audio, start, end):
    return rms(audio, start, end) / FULL_RMS


@pytest.mark.parametrize(
    ("falloff", "gains"),
    [
        ("{}", {0: 1, 1: 1, 2: 1 / 2, 10: 1 / 10, 24: 1 / 24, 27.1: 0.5 / 27.1, 30: 0, 500: 0}),
        ("{full: 4, silent: 104}", {3: 1, 8: 1 / 2, 80: 1 / 20, 99: 0.25 * 4 / 99}),
        ("{full: 2, silent: 12, curve: Linear}", {2: 1, 4.5: 0.75, 11: 0.1, 12: 0}),
        ("{full: 0, silent: 8, curve: linear}", {0: 1, 2: 0.75}),
    ],
)
def test_distance_follows_its_curve(falloff, gains):
    moves = [f"{n / 2} /emitter/move a {d * 2 / 7} {d * 3 / 7} {d * -6 / 7}" for n, d in enumerate(gains)]
    audio = hear([*moves, "0 /emitter/play a hum"], len(gains) / 2, f"distance: {falloff}").audio
    heard = [gain_of(audio, n / 2 + 0.1, n / 2 + 0.4) for n in range(len(gains))]
    assert heard == pytest.approx(list(gains.values()), rel=0.002, abs=1e-7)


@pytest.mark.parametrize(
    ("place", "listener", "pan"),
    [
        ("5 0", "0 0", 1),
        ("-5 0", "0 0", -1),
        ("0 5", "0 0", 0),
        ("0 -5", "0 0", 0),
        ("3 4", "0 0", 0.6),
        ("3 0 4", "0 0", 0.6),
        ("0.25 0", "0 0", 0.25),
        ("13 24 7", "10 20 7", 0.6),
        ("5 0", "0 0 0 90", 0),
        ("0 5", "0 0 0 90", -1),
        ("3 4", "0 0 0 180", -0.6),
        ("0 5", "0 0 0 -390", 0.5),
        ("3 4", "0 0 0 0 70", 0.6),
        ("0 0 -5", "0 0 0 0 0 90", 1),
        ("0 0 5", "0 0 0 0 0 30", -0.5),
        ("5 0", "0 0 0 0 0 180", -1),
        ("0 5", "0 0 0 0 90 90", 1),
        ("5 0", "0 0 0 90 30 90", 0.5),
    ],
)
def test_pan_is_the_sine_of_the_angle_from_straight_ahead(place, listener, pan):
    audio = hear(
        [f"0 /listener {listener}", f"0 /emitter/move a {place}", "0 /emitter/play a hum"], 0.1
    ).audio
    assert pan_of(audio) == pytest.approx(pan, abs=0.001)


def test_an_emitter_that_was_never_moved_plays_flat():
    heard = hear(["0 /listener 500 500", "0 /emitter/play a hum"], 0.5)
    assert np.array_equal(heard.audio, hear(["0 /play hum"], 0.5).audio)
    assert gain_of(heard.audio, 0, 0.5) == pytest.approx(1, rel=0.001)


def test_the_order_of_commands_on_one_frame_makes_no_difference():
    cues = ["0.1 /emitter/play a hum", "0.1 /emitter/move a 3 4", "0.1 /emitter/set a gain 0.5"]
    first, last = hear(cues, 0.3), hear(cues[::-1], 0.3)
    assert np.array_equal(first.audio, last.audio)
    assert first.log == last.log
    assert [(event["gain"], event["pan"]) for event in first.log] == [pytest.approx((0.1, 0.6))]


@pytest.mark.parametrize("occlusion", [0.25, 0.5, 1])
def test_occlusion_closes_a_low_pass_and_lowers_the_level(occlusion):
    cutoff_hz = 20_000 * (600 / 20_000) ** occlusion
    share = math.tan(math.pi * 4 * HZ / 48_000) / math.tan(math.pi * cutoff_hz / 48_000)
    audio = hear([f"0 /emitter/set a occlusion {occlusion}", "0 /emitter/play a hum 1 24"], 0.3).audio
    expected = -9 * occlusion - 10 * math.log10(1 + share**4)
    assert decibels(gain_of(audio, 0.1, 0.3)) == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize(
    ("source_speed", "listener_speed", "doppler", "ratio"),
    [
        (-30, 0, 1, 343 / (343 - 30)),
        (30, 0, 1, 343 / (343 + 30)),
        (0, 30, 1, (343 + 30) / 343),
        (-20, -50, 1, (343 - 50) / (343 - 20)),
        (40, 40, 1, 1),
        (-30, 0, 0.5, 343 / (343 - 15)),
        (-30, 0, 0, 1),
        (-250, 0, 1, 2),
    ],
)
@pytest.mark.parametrize("moves_a_second", [20, 60])
def test_doppler_follows_its_formula(source_speed, listener_speed, doppler, ratio, moves_a_second):
    source = path("/emitter/move a", lambda t: (0, 400 + source_speed * t), 1, moves_a_second)
    listener = path("/listener", lambda t: (0, listener_speed * t), 1, moves_a_second)
    audio = hear([*source, *listener, "0 /emitter/play a hum"], 1, f"{NEVER_FAR}, doppler: {doppler}").audio
    assert pitch_hz(audio, 0.3, 1) == pytest.approx(HZ * ratio, rel=0.001)


@pytest.mark.parametrize("moves_a_second", [10, 60])
@pytest.mark.parametrize(("mover", "other"), [MOVERS, MOVERS[::-1]])
def test_a_circle_has_no_doppler(mover, other, moves_a_second):
    moves = path(mover, lambda t: (20 * math.sin(math.pi * t), 20 * math.cos(math.pi * t)), 1, moves_a_second)
    audio = hear([f"0 {other} 0 0", *moves, "0 /emitter/play a hum"], 1, f"{NEVER_FAR}, doppler: 1").audio
    assert np.abs(cents(audio, np.arange(0.1, 0.9, 0.1), 0.1)).max() < 1


@pytest.mark.parametrize("offset", [(0, 0), (2, 0), (0, 5)])
def test_a_sound_that_travels_with_the_listener_has_no_doppler_though_they_move_at_different_rates(offset):
    source = path("/emitter/move a", lambda t: (offset[0], offset[1] + 40 * t), 1, 30)
    cues = [*source, *path("/listener", lambda t: (0, 40 * t), 1, 60), "0 /emitter/play a hum"]
    audio = hear(cues, 1, f"{NEVER_FAR}, doppler: 1").audio
    assert np.abs(cents(audio, np.arange(0.3, 0.85, 0.1), 0.1)).max() < 1


def test_the_pitch_of_a_close_pass_is_within_two_moves_of_the_truth():
    moves = path("/emitter/move a", lambda t: (30 * t - 30, 5), 2)
    audio = hear([*moves, "0 /emitter/play a hum"], 2, f"{NEVER_FAR}, doppler: 1").audio
    starts = np.arange(0.5, 1.5, 0.05)
    x = 30 * (starts + 0.015 - 2 / 60) - 30
    expected = 1200 * np.log2(343 / (343 + 30 * x / np.hypot(x, 5)))
    assert cents(audio, starts, 0.03) == pytest.approx(expected, abs=6)


def test_moves_that_arrive_unevenly_do_not_make_the_pitch_waver():
    jitter = random.Random(1)
    moves = [f"{n / 60 + jitter.uniform(0, 0.006)} /emitter/move a 0 {400 - 30 * n / 60}" for n in range(120)]
    audio = hear([*moves, "0 /emitter/play a hum"], 2, f"{NEVER_FAR}, doppler: 1").audio
    pitches = [pitch_hz(audio, start, start + 0.03) for start in np.arange(0.5, 1.9, 0.03)]
    assert np.abs(1200 * np.log2(np.array(pitches) / (HZ * 343 / 313))).max() < 8


@pytest.mark.parametrize("mover", ["/emitter/move a", "/listener"])
def test_the_shift_ends_when_the_moves_do(mover):
    moves = path(mover, lambda t: (0, 100 + 40 * t), 0.5)
    audio = hear(
        ["0 /emitter/move a 0 0", *moves, "0 /emitter/play a hum"], 1.2, f"{NEVER_FAR}, doppler: 1"
    ).audio
    assert pitch_hz(audio, 0.2, 0.5) < 0.9 * HZ
    assert pitch_hz(audio, 0.8, 1.2) == pytest.approx(HZ, rel=0.001)


@pytest.mark.parametrize(
    "cues",
    [
        ["0 /emitter/move a 0 10", "0.1 /emitter/move a 0 5", "0.1 /emitter/play a hum"],
        ["0 /emitter/move a 0 500", "0 /emitter/play a hum", "0.1 /emitter/move a 0 5"],
        ["0 /emitter/move a 0 9", "0 /emitter/play a hum", "0.1 /emitter/jump a 0 5"],
        ["0 /emitter/move a 0 9", "0 /listener 0 0", "0 /emitter/play a hum", "0.1 /listener/jump 0 5"],
    ],
    ids=["with nothing sounding", "faster than sound", "asked for", "of the listener"],
)
def test_a_jump_has_no_doppler(cues):
    audio = hear(cues, 0.3, f"{NEVER_FAR}, doppler: 1").audio
    assert pitch_hz(audio, 0.1, 0.3) == pytest.approx(HZ, rel=0.001)


@pytest.mark.parametrize(("mover", "jump"), [(MOVERS[0], "/emitter/jump a"), (MOVERS[1], "/listener/jump")])
def test_a_jump_is_heard_in_20_ms_however_slowly_moves_came_and_ends_their_doppler(mover, jump):
    cues = ["0 /emitter/move a 0 0", *path(mover, lambda t: (0, 12 + 10 * t), 0.4, 5), f"0.5 {jump} 0 2"]
    audio = hear([*cues, "0 /emitter/play a hum"], 0.8, "doppler: 1").audio
    assert gain_of(audio, 0.52, 0.54) == pytest.approx(0.5, rel=0.002)
    assert pitch_hz(audio, 0.52, 0.7) == pytest.approx(HZ, rel=0.001)
    assert_no_click(audio)


def test_the_listener_faces_as_it_did_after_a_jump():
    cues = ["0 /listener 0 0 0 90", "0 /listener/jump 7 7", "0 /emitter/move a 7 2", "0 /emitter/play a hum"]
    assert pan_of(hear(cues, 0.1).audio, 0.05) == pytest.approx(1, abs=0.001)


def test_a_thing_that_was_moving_in_silence_has_its_shift_at_once():
    moves = path("/emitter/move a", lambda t: (0, 100 - 30 * t), 0.6)
    audio = hear([*moves, "0.5 /emitter/play a hum"], 0.6, f"{NEVER_FAR}, doppler: 1").audio
    assert pitch_hz(audio, 0.5, 0.52) == pytest.approx(HZ * 343 / 313, rel=0.003)


@pytest.mark.parametrize("moves_a_second", [10, 60, 240])
@pytest.mark.parametrize("mover", ["/emitter/move a", "/listener"])
def test_a_pass_through_the_listener_and_out_of_earshot_adds_no_click(mover, moves_a_second):
    moves = path(mover, lambda t: (20 * t - 12, 0), 1.4, moves_a_second)
    cues = ["0 /emitter/move a 0 0", *moves, "0 /emitter/play a hum"]
    audio = hear(cues, 1.5, "doppler: 1, distance: {silent: 10}").audio
    assert rms(audio) > 0.1 * FULL_RMS and not cut(audio, 1.35).any()
    assert_no_click(audio)


def test_steady_moves_join_into_one_straight_line():
    moves = path("/emitter/move a", lambda t: (0, 10 * t), 1, 20)
    audio = hear([*moves, "0 /emitter/play a hum"], 1, "distance: {full: 0, silent: 20, curve: linear}").audio
    starts = np.arange(0.2, 0.9, 0.01)
    late_seconds = 1 / 20
    expected = 1 - (starts + 0.005 - late_seconds) / 2
    assert [gain_of(audio, start, start + 0.01) for start in starts] == pytest.approx(expected, abs=0.001)


def test_the_last_of_a_burst_of_listener_moves_is_heard():
    cues = ["0 /emitter/move a 0 0", "0 /emitter/play a hum", "0.3 /listener 0 8", "0.3 /listener 0 2"]
    assert gain_of(hear(cues, 0.5).audio, 0.35, 0.5) == pytest.approx(0.5, rel=0.001)


def test_a_listener_that_walks_up_to_a_far_loop_hears_it_from_its_edge():
    walk = path("/listener", lambda t: (0, 100 * t), 1.2)
    heard = hear(["0 /emitter/move a 0 121", "0 /emitter/play a hum", *walk], 1.2)
    assert heard.times("hum") == [pytest.approx(55 / 60)]


@pytest.mark.parametrize("count", [5, 40])
def test_among_many_far_loops_a_listener_hears_just_those_that_it_walks_up_to(count):
    places = [f"0 /emitter/move {n} 0 {121 if n < count else -99}" for n in range(60)]
    plays = [f"0 /emitter/play {n} hum 0.01" for n in range(60)]
    walk = path("/listener", lambda t: (0, min(119, 100 * t)), 1.4)
    heard = hear([*places, *plays, *walk, "1.5 /listener/jump 0 50"], 1.6, "voices: 99")
    assert heard.times("hum") == [pytest.approx(55 / 60)] * count
    assert gain_of(heard.audio, 1.3, 1.4) == pytest.approx(count * 0.01 / 2, rel=0.002)
    assert not cut(heard.audio, 1.53).any()
