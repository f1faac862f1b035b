"""Parameters that move a sound, and what children inherit."""

import numpy as np
import pytest

from support.containers import FILES, hear, laid, level
from support.listening import cut, decibels, peak, pitch_hz, rms
from support.tones import LEVEL, assert_no_click, path

ENGINE = """
    engine:
      all:
        - sound: low
          moves:
            - {param: rpm, target: gain, points: {1000: 1, 3000: 0}}
            - {param: rpm, target: speed, points: {1000: 1, 3000: 3}}
        - sound: high
          moves:
            - {param: rpm, target: gain, points: {1000: 0, 3000: 1}}
"""


def moved(target, points, param="rpm", keys="file: samples/low.wav, loop: true"):
    return f"x: {{{keys}, moves: [{{param: {param}, target: {target}, points: {points}}}]}}"


@pytest.mark.parametrize(
    ("rpm", "low_hz", "low", "high"), [(0, 300, 1, 0), (1500, 450, 0.75, 0.25), (8000, 900, 0, 1)]
)
@pytest.mark.parametrize(
    "cues",
    ["0 /param rpm {}; 0 /emitter/play e engine", "0 /emitter/play e engine; 0 /emitter/param e rpm {}"],
)
def test_a_play_starts_at_the_values_of_its_frame(cues, rpm, low_hz, low, high):
    heard = hear(ENGINE, cues.format(rpm), 0.2)
    assert [level(heard.left, hz, 0, 0.05) for hz in (low_hz, 700)] == pytest.approx([low, high], abs=0.005)
    kind = {True: "sound", False: "left out"}
    logged = {event["name"]: event["kind"] for event in heard.log}
    assert logged == {"engine": "sound", "low": kind[bool(low)], "high": kind[bool(high)]}
    assert len(heard.log) == 3


def test_a_new_value_is_followed_at_the_parameters_rate():
    audio = hear(moved("gain", "{0: 0.2, 8000: 1}"), "0 /play x; 0.5 /param rpm 8000", 2).left
    for seconds in (0.08, 0.12, 0.2, 0.4, 1.2):
        expected = 1 - 0.8 * np.exp(-10 * seconds)
        assert level(audio, 300, 0.49 + seconds, 0.51 + seconds) == pytest.approx(expected, abs=0.012)


@pytest.mark.parametrize(
    ("target", "points", "hz"), [("speed", "{0: 1, 8000: 3}", 600), ("semitones", "{0: 0, 8000: -24}", 150)]
)
def test_pitch_follows_straight_lines(target, points, hz):
    audio = hear(moved(target, points), "0 /play x; 0.1 /param rpm 4000", 2).left
    assert pitch_hz(audio, 1.2) == pytest.approx(hz, abs=0.1)


def test_a_cutoff_is_joined_in_octaves():
    """Half way from 175 to 2,800 Hz is 700 Hz, where a low-pass is 3 dB down."""
    sound = moved("cutoff", "{0: 175, 8000: 2800}", keys="file: samples/high.wav, loop: true")
    assert decibels(level(hear(sound, "0 /param rpm 4000; 0 /play x", 1).left, 700, 0.5, 1)) == pytest.approx(
        -3, abs=0.1
    )


def test_a_send_follows_a_parameter():
    fixed = hear("x: {file: samples/noise.wav, loop: true, send: 0.5}", "0 /play x", 6)
    sound = moved("send", "{0: 0, 1: 1}", "quick", "file: samples/noise.wav, loop: true")
    heard = hear(sound, "0 /play x; 1 /param quick 0.5", 6)
    assert peak(heard.stem("reverb"), 0, 1) == 0
    assert np.allclose(cut(heard.stem("reverb"), 5), cut(fixed.stem("reverb"), 5), atol=1e-4)
    assert rms(fixed.stem("reverb"), 5) > 0.005


def test_moves_multiply_down_the_tree():
    half = "moves: [{param: quick, target: gain, points: {0: 0.5}},"
    half += " {param: quick, target: semitones, points: {0: 4}}]"
    sounds = f"x: {{all: [{{sound: y, {half}}}], {half}}}\ny: {{file: samples/low.wav, loop: true, {half}}}"
    assert level(hear(sounds, "0 /play x", 0.5).left, 600, 0.1, 0.5) == pytest.approx(0.125, abs=0.001)


def test_a_child_at_gain_0_has_no_voice_and_stays_in_step():
    sound = moved("gain", "{0: 1, 1: 0}", "quick", "file: samples/noise.wav")
    audio = hear(sound, "0 /play x; 0.2 /param quick 1; 0.5 /param quick 0", 1).left
    assert peak(audio, 0.25, 0.5) == 0 and np.allclose(cut(audio, 0.55), cut(FILES["noise"], 0.55), atol=1e-5)


@pytest.mark.parametrize("moves_a_second", [20, 60, 144])
@pytest.mark.parametrize("address", ["/param rpm", "/emitter/param e rpm"])
def test_a_parameter_that_moves_at_frame_rate_gives_no_zipper_noise(address, moves_a_second):
    cues = path(address, lambda seconds: [2000 + 1500 * np.sin(5 * seconds)], 2, moves_a_second)
    moves = path("/emitter/move e", lambda seconds: (np.sin(seconds), 1), 2, 30)
    audio = hear(ENGINE, [*cues, *moves, "0 /emitter/play e engine"], 2).master
    assert_no_click(audio)
    assert rms(audio) > LEVEL / 4


def test_each_emitter_has_its_own_value_and_the_rest_follow_the_global_one():
    cues = "0 /emitter/param e rpm 2000; 0 /emitter/play e x; 0 /emitter/play f x; 0.1 /param rpm 4000"
    audio = hear(moved("speed", "{0: 1, 8000: 5}"), cues, 2).left
    assert [level(audio, hz, 1.5, 2) for hz in (300, 600, 900)] == pytest.approx([0, 1, 1], abs=0.01)


def test_a_sound_follows_its_emitters_distance_and_speed():
    keys = "file: samples/low.wav, loop: true, distance: {full: 100, silent: 200}"
    cues = ["0 /emitter/play e x", *path("/emitter/move e", lambda seconds: (0, 10 + 20 * seconds), 2)]
    audio = hear(moved("gain", "{10: 1, 50: 0}", "emitter.distance", keys), cues, 2).left
    assert level(audio, 300, 1, 1.04) == pytest.approx(0.5, abs=0.01)
    audio = hear(moved("speed", "{0: 1, 40: 3}", "emitter.speed", keys), cues, 3).left
    assert (pitch_hz(audio, 1, 2), pitch_hz(audio, 2.4)) == pytest.approx((600, 300), abs=0.5)


def test_slow_moves_of_an_emitter_stay_a_straight_line_while_a_parameter_moves():
    keys = "file: samples/high.wav, loop: true, distance: {full: 0, silent: 10, curve: linear}"
    cues = ["0 /emitter/play e x", *path("/emitter/move e", lambda seconds: (0, 4 * seconds), 2, 5)]
    cues += path("/param rpm", lambda seconds: [1000 * seconds], 2)
    audio = hear(moved("cutoff", "{0: 24000}", keys=keys), cues, 2).left
    for at in np.arange(0.5, 1.9, 0.05):
        assert level(audio, 700, at - 0.005, at + 0.005) == pytest.approx(1 - 0.4 * (at - 0.2), abs=0.004)


INHERITED = {
    "bus": "bus: ambience",
    "send": "send: 0.7",
    "reverb": "reverb: small, send: 0.7",
    "distance": "distance: {full: 3, silent: 20, curve: linear}",
    "doppler": "doppler: 2",
}
OWN = {
    "bus": "bus: effects",
    "send": "send: 0",
    "reverb": "reverb: large, send: 0.1",
    "distance": "distance: {full: 2}",
    "doppler": "doppler: 0",
}
REVERBS = "reverbs: {small: {seconds: 0.2}, large: {seconds: 0.5}}"


@pytest.mark.parametrize("source", ["file: samples/long.wav", "layers: [{tone: saw, seconds: 1}]"])
@pytest.mark.parametrize("key", INHERITED)
def test_a_child_inherits_what_it_does_not_give(key, source):
    def heard(sounds):
        cues = [*path("/emitter/move e", lambda seconds: (3, 9 - 8 * seconds), 1), "0.1 /emitter/play e x"]
        return hear(sounds, cues, 1, REVERBS).channels

    above = f"x: {{all: [y], {INHERITED[key]}}}\ny: {{random: [z]}}\n"
    inherited, own = heard(above + f"z: {{{source}}}"), heard(above + f"z: {{{source}, {OWN[key]}}}")
    assert np.allclose(inherited, heard(f"x: {{{source}, {INHERITED[key]}}}"), atol=1e-6)
    assert np.allclose(own, heard(f"x: {{{source}, {OWN[key]}}}"), atol=1e-6)
    assert np.abs(inherited - own).max() > 1e-4


def test_a_layers_own_send_is_kept_under_a_container():
    sounds = "x: {all: [y], send: 1}\ny: {layers: [{file: samples/a.wav, send: 0}]}"
    assert np.allclose(hear(sounds, "0 /play x", 0.5).left, laid(0.5, (0, "a")), atol=1e-6)


def test_a_sounds_gain_scales_its_notes_in_the_music_too():
    track = "tracks: {song: {bpm: 120, bars: 1, parts: {tune: {sound: x, notes: a4}}}}"
    whole, half = (
        hear(f"x: {{file: samples/c.wav, gain: {gain}}}", "0 /beat/start song", 0.3, track)
        for gain in (1, 0.5)
    )
    assert whole.left.any() and np.allclose(half.left, whole.left / 2, atol=1e-6)
    assert half.events("tune")[0]["gain"] == whole.events("tune")[0]["gain"] / 2


@pytest.mark.parametrize("values_a_second", [30, 60, 144])
def test_a_stream_of_values_is_followed_closely_and_up_to_its_last(values_a_second):
    """A value that rises by 1 a second is heard 0.1 s late at a `follow` of 10, and half a gap later."""
    stream = path("/param rpm", lambda t: [8000 * t], 1, values_a_second)
    audio = hear(moved("gain", "{0: 0, 8000: 1}"), [stream[0], "0 /play x", *stream[1:]], 2.2).left
    for seconds in (0.6, 0.75, 0.9):
        expected = seconds - 0.1 - 0.5 / values_a_second
        assert level(audio, 300, seconds - 0.01, seconds + 0.01) == pytest.approx(expected, abs=0.02)
    assert level(audio, 300, 2.1, 2.2) == pytest.approx(1, abs=1e-3)
    assert_no_click(audio)
