"""The core's ears: against a measured head, and through every kind of motion."""

from pathlib import Path

import numpy as np
import pytest
from scipy import signal

from beatwell.loudness import integrated_lufs
from support import core
from support.binaural import direction, ear_differences
from support.listening import decibels
from support.rendering import RATE

KEMAR = np.loadtxt(Path(__file__).with_name("kemar.txt"))
DIRECTIONS = [direction(azimuth, elevation) for azimuth, elevation in KEMAR[:, :2]]
ALL_ROUND = [*DIRECTIONS, direction(90, -60), (0, 0, -1)]
NOISE = np.random.default_rng(0).uniform(-0.5, 0.5, RATE // 2).astype(np.float32)
LOOP = (0, RATE)


def at(place):
    """As the conductor gives a point: with the pan that speakers use."""
    return {"width": 0, "direction": place, "pan": place[0] / max(np.linalg.norm(place), 1)}


def in_turn(clip, places, step, rate=RATE, has_head=True):
    """[places, step, 2]: the clip from each place, one after another."""
    sent = b"".join(core.start(clip, id, id * step, **at(place)) for id, place in enumerate(places))
    return core.play(clip, sent, step * len(places), rate=rate, has_head=has_head).reshape(-1, step, 2)


def impulses(places, rate=RATE):
    return in_turn(np.ones(1), places, 1000, rate)


def sine(hz, rate=RATE):
    return np.sin(2 * np.pi * hz * np.arange(rate) / rate)


def along(path, hz, rate=RATE, moves_a_second=60):
    """A second of a tone that follows a path."""
    step, clip = rate // moves_a_second, sine(hz, rate)
    moves = (core.move(frame, step, **at(path((frame + step) / rate))) for frame in range(0, rate, step))
    sent = core.start(clip, loop=(0, rate), **at(path(0))) + b"".join(moves)
    return core.play(clip, sent, rate, rate=rate, has_head=True)


def click_db(audio, rate=RATE):
    """The peak above 3 kHz against a full-scale tone's, after the tone's own start."""
    highs = signal.sosfilt(signal.butter(12, 3000, "highpass", fs=rate, output="sos"), audio, axis=0)
    return decibels(abs(highs[rate // 20 :]).max())


@pytest.mark.parametrize("rate", [22_050, 32_000, 44_100, 48_000, 88_200, 96_000, 192_000])
def test_the_ears_differ_as_those_of_the_measured_head_do(rate):
    assert len(KEMAR) > 50
    for response, (*angles, delay_us), levels_db in zip(
        impulses(DIRECTIONS, rate), KEMAR[:, :3], KEMAR[:, 3:], strict=True
    ):
        heard_us, heard_db = ear_differences(response, rate)
        assert abs(heard_us - delay_us) < 30, angles
        assert abs(heard_db - levels_db[: len(heard_db)]).max() < 2, angles


@pytest.mark.parametrize("rate", [8000, 22_050, 44_100, 48_000, 96_000, 192_000])
def test_a_sound_begins_within_a_millisecond_of_its_frame(rate):
    responses = abs(impulses(ALL_ROUND, rate)).max(axis=2)
    onsets = (responses > responses.max(axis=1, keepdims=True) / 2).argmax(axis=1)
    assert onsets.max() < rate / 1000


def test_ahead_behind_and_above_have_their_own_notches():
    spectra = abs(np.fft.rfft(impulses([direction(0, 0), direction(180, 0), direction(0, 40)]), 4800, axis=1))
    notches_hz = 7000 + 10 * spectra[:, 700:1200, 0].argmin(axis=1)
    assert notches_hz == pytest.approx([8200, 9300, 10_700], rel=0.06)


@pytest.mark.parametrize("tilt_db_an_octave", [-3, -6])
def test_from_every_side_it_is_within_2_db_of_the_speakers_loudness(tilt_db_an_octave):
    hz = np.fft.rfftfreq(len(NOISE), 1 / RATE)
    clip = np.fft.irfft(np.fft.rfft(NOISE) * (np.maximum(hz, 100) / 100) ** (tilt_db_an_octave / 6))
    ears, speakers = (
        np.array([integrated_lufs(each, RATE) for each in in_turn(clip, ALL_ROUND, len(clip), has_head=on)])
        for on in (True, False)
    )
    assert abs(ears - speakers).max() < 2


@pytest.mark.parametrize(
    "place", [(0, 0, 0), (0, 0, 3), (0, 0, -3), (0, 1e-30, 0), (1e-30, 0, 1), (0, 0, 1e14)]
)
def test_at_the_listener_or_straight_above_it_is_finite_and_centred(place):
    (audio,) = in_turn(NOISE, [place], len(NOISE))
    assert np.allclose(audio[:, 0], audio[:, 1], atol=1e-6)
    assert 0.3 < audio.std() / NOISE.std() < 1


PATHS = {
    "past": lambda seconds: (60 * seconds - 30, 1, 0),
    "overhead": lambda seconds: (0.01, 60 * seconds - 30, 1),
    "through the head": lambda seconds: (20 * seconds - 10, 0, 0),
    "a slow turn": lambda seconds: direction(40 * seconds, 0),
    "a spin": lambda seconds: direction(720 * seconds, 20),
    "jumps": lambda seconds: direction(170 * int(7 * seconds), 0),
}


@pytest.mark.parametrize("rate", [44_100, 96_000])
@pytest.mark.parametrize("path", PATHS)
def test_no_motion_clicks(path, rate):
    assert click_db(along(PATHS[path], 440, rate), rate) < -70


@pytest.mark.parametrize("hz", [700, 2000, 5000])
@pytest.mark.parametrize("path", ["a slow turn", "a spin"])
def test_a_moving_tone_is_as_loud_in_each_ear_as_a_still_one_there(path, hz):
    """Two delays that were crossfaded would cancel some tones on the way."""
    levels = abs(signal.hilbert(along(PATHS[path], hz), axis=0))
    frames = np.arange(RATE // 10, RATE - RATE // 10, 331)
    responses = impulses([PATHS[path](frame / RATE) for frame in frames])
    still = abs(np.exp(-2j * np.pi * hz / RATE * np.arange(1000)) @ responses)
    assert (abs(levels[frames] - still) < 0.1 * np.maximum(still, 0.5)).all()


@pytest.mark.parametrize("channels", [1, 2])
def test_the_switch_is_a_short_crossfade_to_the_very_samples_of_each_side(channels):
    clip = sine(440) if channels == 1 else np.stack([sine(440), sine(300)], axis=1)
    start = core.start(clip, loop=LOOP, **at((-3, -1, 1)))
    speakers, ears = (core.play(clip, start, RATE, has_head=on) for on in (False, True))
    switches = core.headphones(0, 0) + core.headphones(10_001, 1) + core.headphones(30_003, 0)
    audio = core.play(clip, switches + start, RATE, has_head=True)
    assert click_db(audio) < -70
    assert np.array_equal(audio[:9900], speakers[:9900]) and np.array_equal(audio[34_000:], speakers[34_000:])
    assert np.allclose(audio[14_000:29_900], ears[14_000:29_900], atol=1e-5)


@pytest.mark.parametrize("own", [{}, {"pan": 0.5}, {"width": 0}, {"direction": (1, 0, 0)}])
def test_a_sound_with_no_place_or_all_round_the_listener_is_untouched(own):
    heard = [core.play(NOISE, core.start(NOISE, **own), 5000, has_head=on) for on in (False, True)]
    assert np.array_equal(*heard)


def test_moves_that_cut_its_blocks_change_nothing_in_a_still_sound():
    own = at((2, -1, 0.5)) | {"cutoff_hz": 3000}
    moves = b"".join(core.move(frame, 50, **own) for frame in range(7, 5000, 23))
    whole, cut = (
        core.play(NOISE, core.start(NOISE, **own) + each, 5000, has_head=True) for each in (b"", moves)
    )
    assert np.allclose(whole, cut, atol=1e-6)
