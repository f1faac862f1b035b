"""Under /headphones, each way of placing a sound gives it its direction."""

import numpy as np
import pytest

from support.listening import cut, ear_lag_seconds, rms
from support.rendering import project_of, render
from support.tones import assert_no_click, hear, path

SIDE_SECONDS = 700e-6
"""The delay between the ears of the measured head, for a sound at its side."""
PROJECT = project_of("""
    sounds:
      hiss: {layers: [{noise: 1, seconds: 0.2, sustain: 1}]}
      round: {scatter: [hiss], gap_seconds: 0.25, radius: 3}
    hunters:
      ear: {alarm: hiss}
""")


def on_headphones(cues, seconds=0.2):
    heard = render(["0 /headphones 1", *cues.split("; ")], seconds, project=PROJECT)
    assert heard.refusals == []
    return heard.stem("effects")


def at(place, listener="0 0"):
    return on_headphones(f"0 /listener {listener}; 0 /emitter/move a {place}; 0 /emitter/play a hiss")


def shape(audio):
    return audio / rms(audio)


@pytest.mark.parametrize(
    "cues",
    [
        "0 /emitter/move a {} {}; 0 /emitter/play a hiss",
        "0 /emitter/play a hiss; 0 /emitter/jump a {} {}",
        "0 /oneshot hiss {} {}",
        "0 /place hiss {} {}",
        "0 /hunter 1 ear {} {} 1",
    ],
)
def test_right_left_ahead_and_behind_are_the_same_for_every_command(cues):
    places = [(8, 0), (-8, 0), (0, 8), (0, -8)]
    heard = [on_headphones(cues.format(*place)) for place in places]
    lags = [ear_lag_seconds(audio) for audio in heard]
    assert lags == pytest.approx([SIDE_SECONDS, -SIDE_SECONDS, 0, 0], abs=45e-6)
    assert rms(shape(heard[2]) - shape(heard[3])) > 0.2
    for audio, (x, y) in zip(heard, places, strict=True):
        assert np.allclose(shape(audio), shape(at(f"{x} {y}")), atol=1e-3)


def test_an_echo_comes_from_its_wall():
    right, ahead, behind = (
        cut(on_headphones(f"0 /ping/walls {wall}", 0.6), 0.5) for wall in ("7 0", "0 7", "0 -7")
    )
    assert ear_lag_seconds(right) == pytest.approx(SIDE_SECONDS, abs=120e-6)
    assert ear_lag_seconds(ahead) == 0 and not np.allclose(ahead, behind, atol=1e-4)


def test_scattered_sounds_come_from_all_round():
    audio = on_headphones("0 /play round", 4)
    lags = [ear_lag_seconds(audio, start, start + 0.2) / SIDE_SECONDS for start in np.arange(0.25, 4, 0.25)]
    assert min(lags) < -0.6 and max(lags) > 0.6


@pytest.mark.parametrize(
    ("listener", "place", "as_from"),
    [
        ("0 0 0 90", "4 0", "0 4"),
        ("0 0 0 0 90", "0 0 4", "0 4"),
        ("0 0 0 0 90", "0 -4", "0 0 4"),
        ("0 0 0 0 -36.8699", "0 5", "0 4 3"),
        ("0 0 0 0 0 90", "4 0", "0 0 4"),
        ("1 1 1 180 0 -90", "1 1 5", "4 0"),
    ],
)
def test_the_head_turns_with_the_listener(listener, place, as_from):
    assert np.allclose(at(place, listener), at(as_from), atol=1e-5)


@pytest.mark.parametrize("place", ["0 0", "0 0 3", "0 0 -3", "1e-30 0"])
def test_a_sound_at_the_listener_or_straight_above_is_finite_and_centred(place):
    audio = at(place)
    assert rms(audio) > 0.01 and np.allclose(audio[:, 0], audio[:, 1], atol=1e-6)


def test_sounds_with_no_place_are_untouched():
    cues = ["0 /play hiss 1 0.5", "0 /emitter/play a hiss", "0 /ping 1"]
    assert np.array_equal(on_headphones("; ".join(cues)), render(cues, 0.2, project=PROJECT).stem("effects"))


@pytest.mark.parametrize(
    "moves",
    [
        path("/emitter/move a", lambda t: (20 * t - 10, 0, 0), 1),
        path("/emitter/move a", lambda t: (0, 20 * t - 10, 1), 1),
        path("/listener", lambda t: (0, -2, 0, 720 * t, 300 * t, 200 * t), 1),
        ["0 /listener 2 0", "0.3 /listener/jump -2 0", "0.6 /emitter/reverb a cave 1"],
    ],
    ids=["through the head", "overhead", "tumbling", "a jump and a room"],
)
def test_no_motion_clicks(moves):
    cues = ["0 /headphones 1", "0 /emitter/move a 0 0", *moves, "0 /emitter/play a hum"]
    assert_no_click(hear(cues, 1, "doppler: 1").audio)
