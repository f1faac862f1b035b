"""Cones, air, size and rooms, measured on rendered audio."""

import math

import numpy as np
import pytest
import soundfile

from beatwell.packs import load_project
from support.listening import cut, decibels, pan_of, rms
from support.rendering import RATE, render, write_project
from support.stepping import Caller, stepped_dispatcher
from support.tones import HZ, LEVEL, assert_no_click, hear, path, sine, tones

FULL_RMS = LEVEL / math.sqrt(2)
NEVER_FAR = "distance: {full: 1000, silent: 2000}"
CONE = f"{NEVER_FAR}, cone: {{inner: 60, outer: 180, db: -12}}"
ROOMS = "reverbs: {hall: {seconds: 1}, cell: {seconds: 0.2}}\n"


def db_of(audio, start=0.1, end=None):
    return decibels(rms(audio, start, end) / FULL_RMS)


def low_pass_db(occlusion, hz):
    share = math.tan(math.pi * hz / RATE) / math.tan(math.pi * 20_000 * 0.03**occlusion / RATE)
    return -10 * math.log10(1 + share**4)


@pytest.mark.parametrize(
    ("place", "face", "db"),
    [
        ("0 -5", None, 0),
        ("0 5", None, -12),
        ("0 5", "180", 0),
        ("0 5", "209", 0),
        ("0 5", "-120", -6),
        ("0 5", "105", -9),
        ("0 5", "90", -12),
        ("-5 0", "90", 0),
        ("0 5", "180 60", -6),
        ("0 0 5", "33 -90", 0),
        ("0 0 5", "33 90", -12),
        ("0 0", "77", 0),
    ],
)
def test_a_cone_turns_a_sound_down_evenly_in_decibels_between_its_angles(place, face, db):
    cues = [
        f"0 /emitter/move a {place}",
        "0 /emitter/play a hum",
        *[f"0 /emitter/face a {face}"] * bool(face),
    ]
    audio = hear(cues, 0.1, CONE).audio
    assert db_of(audio, 0) == pytest.approx(db, abs=0.02)


def test_a_cone_adds_its_occlusion_outside_it():
    cues = ["0 /emitter/move a 0 5", "0 /emitter/play a hum 1 36", "0.2 /emitter/face a 180"]
    audio = hear(cues, 0.4, f"{NEVER_FAR}, cone: {{inner: 60, outer: 180, db: -12, occlusion: 0.4}}").audio
    assert db_of(audio, 0.1, 0.2) == pytest.approx(-12 - 9 * 0.4 + low_pass_db(0.4, 8 * HZ), abs=0.1)
    assert db_of(audio, 0.3) == pytest.approx(0, abs=0.02)


def test_a_containers_children_take_its_cone_and_a_sound_with_no_place_has_none():
    more = f"  horn: {{all: [hum], {CONE}}}\n"
    assert db_of(
        hear(["0 /emitter/move a 0 5", "0 /emitter/play a horn"], 0.2, "", more).audio
    ) == pytest.approx(-12, abs=0.02)
    flat = hear(["0 /listener 0 -9", "0 /emitter/play a horn"], 0.2, "", more).audio
    assert db_of(flat) == pytest.approx(0, abs=0.02)


def test_a_siren_that_spins_does_not_click():
    cues = [
        "0 /emitter/move a 0 5",
        "0 /emitter/play a hum",
        *path("/emitter/face a", lambda t: [720 * t], 1),
    ]
    assert_no_click(
        hear(cues, 1, f"{NEVER_FAR}, cone: {{inner: 90, outer: 90, db: -20, occlusion: 1}}").audio
    )


@pytest.mark.parametrize(("distance", "occlusion"), [(2, 0), (42, 0.4), (78, 0.76)])
def test_air_closes_the_low_pass_with_distance_and_leaves_the_level(distance, occlusion):
    cues = [f"0 /emitter/move a 0 {distance}", "0 /emitter/play a hum 1 36"]
    audio = hear(cues, 0.2, "distance: {full: 2, silent: 82, curve: linear, air: 0.8}").audio
    expected = decibels((82 - distance) / 80) + (low_pass_db(occlusion, 8 * HZ) if occlusion else 0)
    assert db_of(audio) == pytest.approx(expected, abs=0.1)


@pytest.fixture(scope="module")
def stereo(tmp_path_factory):
    """`left` is a loop with a tone on its left side only."""
    folder = tmp_path_factory.mktemp("stereo")
    (folder / "samples").mkdir()
    soundfile.write(folder / "samples/left.wav", np.outer(sine(HZ, 0.1), [1, 0]), RATE, "FLOAT")
    loop = f"file: samples/left.wav, loop: true, {NEVER_FAR}"
    return load_project(write_project(folder, f"sounds: {{left: {{{loop}}}, big: {{{loop}, size: 8}}}}"))


@pytest.mark.parametrize(
    ("cues", "pan"),
    [
        ("0 /emitter/move a 5 0; 0 /emitter/play a left", 1),
        ("0 /emitter/move a 3 4; 0 /emitter/play a left", 0.6),
        ("0 /emitter/move a 8 0; 0 /emitter/play a big", 1),
        ("0 /oneshot left 5 0", 1),
        ("0 /place left 7 0", 1),
    ],
)
def test_beyond_its_size_a_stereo_file_is_a_mono_point(stereo, cues, pan):
    audio = render(cues.split("; "), 0.1, project=stereo).stem("effects")
    assert pan_of(audio) == pytest.approx(pan, abs=0.001) and rms(audio) > 0.25 * FULL_RMS


def test_nearer_than_its_size_it_widens_to_its_own_stereo(stereo):
    moves = path("/emitter/move a", lambda t: (0, 8 * min(1, max(0, 1.2 - t))), 1.5)
    audio = render([moves[0], "0 /emitter/play a big", *moves[1:]], 1.5, project=stereo).stem("effects")
    shares = [rms(audio[:, 1], at, at + 0.01) / rms(audio[:, 0], at, at + 0.01) for at in (0.1, 0.715, 1.4)]
    assert shares == pytest.approx([1, 0.25 / 0.75, 0], abs=0.01)
    assert np.allclose(cut(audio, 1.3, 1.4), np.outer(sine(HZ, 0.1), [1, 0]), atol=1e-6)
    assert_no_click(audio)


@pytest.mark.parametrize("seconds", [0.1, 31])
def test_a_file_whose_sides_are_out_of_phase_does_not_cancel_as_a_point(tmp_path, seconds):
    (tmp_path / "samples").mkdir()
    soundfile.write(tmp_path / "samples/wide.wav", np.outer(sine(HZ, seconds), [1, -1]), RATE, "FLOAT")
    project = load_project(write_project(tmp_path, f"sounds: {{wide: {{loop: true, {NEVER_FAR}}}}}"))
    moves = path("/emitter/move a", lambda t: (0, max(0, 3 - 6 * t)), 0.7)
    cues = ["0 /emitter/set a occlusion 0.01", moves[0], "0 /emitter/play a wide", *moves[1:]]
    audio = render(cues, 0.7, project=project).stem("effects") / 10 ** (-0.09 / 20)
    assert [rms(side, 0.1, 0.3) for side in audio.T] == pytest.approx([FULL_RMS, FULL_RMS], rel=0.002)
    assert rms(audio[:, 0] - audio[:, 1], 0.1, 0.3) == 0 and rms(audio.sum(axis=1), 0.6) < 1e-6
    assert_no_click(audio)


def reverb_of(cues, keys="", seconds=1.5):
    return hear(cues, seconds, keys, ROOMS).stem("reverb")


@pytest.mark.parametrize(
    ("room", "own", "same_as"),
    [
        ("hall 0.5", "", "reverb: hall, send: 0.5"),
        ("hall", "reverb: cell, send: 0.3", "reverb: hall, send: 0.3"),
        ("cell 0", "send: 1", ""),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_an_emitters_sounds_are_sent_to_its_room(room, own, same_as, order):
    cues = [f"0 /emitter/reverb a {room}", "0 /emitter/play a hum"][::order]
    expected = reverb_of(["0 /emitter/play a hum"], same_as, 0.4)
    assert np.array_equal(reverb_of(cues, own, 0.4), expected) and bool(expected.any()) == bool(same_as)


def test_a_change_of_room_leaves_the_dry_sound_as_it_was_and_the_old_room_ringing():
    cues = ["0 /emitter/move a 1 2", "0 /emitter/play a hum", "0 /emitter/reverb a hall 1"]
    heard = hear([*cues, "0.3001 /emitter/reverb a cell 1", "0.4 /emitter/stop a"], 1.5, "", ROOMS)
    assert np.allclose(heard.audio, hear([*cues, "0.4 /emitter/stop a"], 1.5, "", ROOMS).audio, atol=1e-6)
    assert rms(heard.stem("reverb"), 0.7, 1.2) > 1e-5 > 1e3 * rms(heard.stem("reverb"), 1.33)
    assert heard.times("hum") == [0]
    assert_no_click(heard.master)


def test_with_no_name_each_sound_has_its_own_reverb_again():
    cues = ["0 /emitter/reverb a hall 1", "0 /emitter/play a hum"]
    own = "reverb: cell, send: 0.3"
    back, always = reverb_of([*cues, "0.1 /emitter/reverb a"], own), reverb_of(cues[1:], own)
    assert np.allclose(cut(back, 1.2), cut(always, 1.2), atol=1e-6) and cut(always, 1.2).any()


def test_other_emitters_keep_their_reverb_and_scattered_sounds_share_the_room():
    more = "  rain: {scatter: [beep], gap_seconds: 0.1, radius: 1}\n" + ROOMS
    cues = ["0 /emitter/reverb a hall 1", "0 /emitter/move a 0 2", "0 /emitter/move b 0 2"]
    assert hear([*cues, "0 /emitter/play a rain"], 0.4, "", more).stem("reverb").any()
    assert not hear([*cues, "0 /emitter/play b rain"], 0.4, "", more).stem("reverb").any()


def test_saved_edits_change_a_loops_cone_and_take_its_room_away():
    game = Caller(stepped_dispatcher(tones(NEVER_FAR, ROOMS)))
    game("/emitter/move", "a", 0, 5)
    game("/emitter/reverb", "a", "cell", 1)
    game("/emitter/play", "a", "hum")
    game.step(0.1)
    game.dispatcher.conductor.reload(tones(CONE))
    game.step(0.3)
    assert decibels(game.status()["sounding"][0]["gain"]) == pytest.approx(-12, abs=0.01)
    (sound,) = game.dispatcher.conductor.emitters.sounds_of("a")
    assert sound.route is sound.definition.route_on(None) and game.status()["faults"] == 0
