"""The tracks as they sound."""

from itertools import pairwise

import numpy as np
import pyloudnorm
import pytest
from scipy.signal import butter, lfilter

from support.listening import band, decibels, hz_of, peak, pitch_hz, rms
from support.rendering import RATE, defaults, project_of, render, solo

TRACKS = [*defaults().tracks, "daily-2027-01-01", "daily-2027-01-02"]
BEAT = 60 / 112


def in_terrain(terrain, *parts, seconds=4.3, more=""):
    return render(f"{solo(*parts) if parts else ''}0 /beat/start\n0 /terrain {terrain}\n{more}", seconds)


@pytest.mark.parametrize("track", TRACKS)
def test_in_the_field_it_is_loud_wide_and_has_bass_for_small_speakers(track):
    heard = render(f"0 /beat/start {track}\n0 /terrain field", 10, stems=False).master
    assert pyloudnorm.Meter(RATE).integrated_loudness(heard) == pytest.approx(-16, abs=2)
    assert -16 < decibels(rms(heard[:, 0] - heard[:, 1]) / rms(heard[:, 0] + heard[:, 1])) < -5
    bass = render(f"{solo('bass')}0 /beat/start {track}", 4).stem("music")
    assert decibels(band(bass, 200) / band(bass, 0)) > -14


@pytest.mark.parametrize("track", defaults().tracks)
@pytest.mark.parametrize("fever", [0, 1])
def test_no_terrain_leans_on_the_limiter(track, fever):
    zones = "8 burrow 24 sea 40 mountain 56 field"
    sheet = f"0 /beat/start {track}\n0 /zones {zones}\n0 /fever {fever}\n0 /at 48 /beat/speed 2"
    heard = render(sheet, 54 * 60 / defaults().tracks[track].bpm, stems=False)
    assert [event["name"] for event in heard.events(kind="terrain")][-1] == "field"
    assert heard.limited_blocks == 0


def test_burrow_is_muffled_and_its_kick_is_stronger():
    field, burrow = (in_terrain(terrain, "kick").stem("music") for terrain in ("field", "burrow"))
    assert band(burrow, 20, 150) / band(field, 20, 150) == pytest.approx(1.3, abs=0.01)
    assert decibels(band(in_terrain("burrow").master, 3000) / band(in_terrain("field").master, 3000)) < -30


def test_sea_has_less_highs_more_pad_and_more_reverb():
    field, sea = in_terrain("field", "pad"), in_terrain("sea", "pad")
    assert band(sea.stem("music"), 100, 800) / band(field.stem("music"), 100, 800) == pytest.approx(
        1.3, abs=0.02
    )
    assert rms(sea.stem("reverb")) / rms(sea.stem("music")) > 1.5 * rms(field.stem("reverb")) / rms(
        field.stem("music")
    )
    assert decibels(band(in_terrain("sea").master, 8000) / band(in_terrain("field").master, 8000)) < -20


def test_the_sea_lead_is_legato_with_a_slower_attack():
    field, sea = in_terrain("field", "lead"), in_terrain("sea", "lead")
    notes = sea.events("lead")
    assert all(a["beat"] + a["beats"] == b["beat"] for a, b in pairwise(notes))
    start = field.times("lead")[0]
    rise = [
        peak(h.stem("music"), start, start + 0.01) / peak(h.stem("music"), start, start + 0.12)
        for h in (field, sea)
    ]
    assert rise[0] > 0.7 > 0.25 > rise[1]


@pytest.mark.parametrize(("terrain", "semitones"), [("field", 0), ("mountain", 12)])
@pytest.mark.parametrize("speed", [1, 2])
def test_the_lead_is_in_tune_and_an_octave_up_on_the_mountain(terrain, semitones, speed):
    tune = in_terrain("field", "lead").events("lead")
    heard = in_terrain(terrain, "lead", more=f"0 /beat/speed {speed}")
    long_notes = [note for note in tune if note["beats"] > 0.4 and note["beat"] < 7.5]
    assert len(long_notes) > 5
    for note in long_notes:
        start = note["beat"] * BEAT / speed
        sounded = pitch_hz(heard.stem("music"), start + 0.04, start + 0.12)
        assert sounded == pytest.approx(hz_of(note["midi"] + semitones), rel=0.005)


def test_pad_and_bass_follow_the_progression():
    heard = in_terrain("field", seconds=8.5)
    for bar, chord in enumerate([(0, 4, 7), (7, 11, 2), (9, 0, 4), (5, 9, 0)]):  # C G Am F
        assert {note["midi"] % 12 for note in heard.events("pad") if note["beat"] == 4 * bar} == set(chord)
        assert next(note["midi"] % 12 for note in heard.events("bass") if note["beat"] == 4 * bar) == chord[0]


def test_fever_opens_the_filter_and_adds_a_fifth_and_an_arpeggio():
    calm, fever = in_terrain("burrow"), in_terrain("burrow", more="0 /fever 1")
    assert decibels(band(fever.master, 12_000) / band(calm.master, 12_000)) > 50
    assert not calm.events("harmony") and not calm.events("arp")
    fifths = [(note["frame"], note["midi"] + 7) for note in fever.events("lead")]
    assert [(note["frame"], note["midi"]) for note in fever.events("harmony")] == fifths
    assert {note["midi"] % 12 for note in fever.events("arp") if note["beat"] < 4} == {0, 4, 7}
    note = next(note for note in fever.events("harmony") if note["beats"] > 0.4)
    alone = in_terrain("burrow", "harmony", more="0 /fever 1").stem("music")
    start = note["frame"] / RATE
    assert pitch_hz(alone, start + 0.05, start + 0.2) == pytest.approx(hz_of(note["midi"]), rel=0.005)


STEADY = """
    sounds:
      steady: {length: held, layers: [{tone: sine, hz: 4000, seconds: 1, sustain: 1, ducked: %s}]}
      inaudible: {layers: [{tone: sine, hz: 50, seconds: 0.01, level: 0.000001}]}
    music: {parts: {pad: {sound: steady}, kick: {sound: inaudible}}}
"""


def steady_pad(ducked, more=""):
    project = project_of(STEADY % ducked)
    return render(f"{solo('pad', 'kick')}0 /beat/start\n{more}", 2, project=project)


def test_the_ducked_bus_falls_at_the_kick_and_is_back_in_time():
    heard = steady_pad("true")
    ducked, plain = heard.stem("music"), steady_pad("false").stem("music")
    kick = heard.frames("kick")[2]

    def gain(frame):
        return rms(ducked[frame - 6 : frame + 6]) / rms(plain[frame - 6 : frame + 6])

    assert gain(kick - 8) == pytest.approx(
        0.4 + 0.6 * min(1, (kick - heard.frames("kick")[1]) / 12_480), abs=0.01
    )
    gains = np.array([gain(frame) for frame in range(kick, kick + 13_000, 12)])
    assert gains.min() == pytest.approx(0.4, abs=0.01)
    assert gains.argmin() * 12 < 0.004 * RATE
    assert np.abs(np.diff(gains)).max() < 0.1  # no click
    assert gain(kick + round(0.24 * RATE)) < 0.97
    assert gain(kick + round(0.261 * RATE)) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("muted", ["/volume kick 0", "/mute kick 1"])
def test_a_kick_that_is_not_heard_ducks_nothing(muted):
    ducked, plain = (steady_pad(flag, f"0 {muted}").stem("music") for flag in ("true", "false"))
    assert rms(plain) > 0.01
    assert np.allclose(ducked, plain, atol=1e-6)


def test_fever_opens_the_low_pass_to_20_khz_and_does_not_take_it_out():
    project = project_of(STEADY % "true")
    heard = render(f"{solo('pad')}0 /beat/start\n0 /fever 1", 0.5, project=project)
    expected = lfilter(*butter(2, 20_000, fs=RATE), heard.stem("ducked"), axis=0)
    assert rms(heard.stem("music") - expected) < 1e-4 * rms(expected)


def test_the_filter_glides_in_a_quarter_of_a_second():
    audio = steady_pad("false", "1 /terrain burrow").stem("music")
    before, early, late, settled = (rms(audio, t, t + 0.02) for t in (0.97, 1.03, 1.18, 1.26))
    assert early > 0.9 * before
    assert 2 * settled < late < 0.5 * before
    assert settled == pytest.approx(rms(audio, 1.6, 1.62), rel=0.3)


@pytest.mark.parametrize(
    ("name", "command", "stem"),
    [
        ("music", "/beat/start", "music"),
        ("effects", "/ping", "effects"),
        ("ambience", "/tension 1", "ambience"),
    ],
)
def test_a_bus_volume_scales_the_bus_and_its_reverb(name, command, stem):
    full, half = (render(f"0 /volume {name} {gain}\n0 {command}", 1) for gain in (1, 0.5))
    for part in (stem, "reverb"):
        assert rms(half.stem(part)) / rms(full.stem(part)) == pytest.approx(0.5, abs=0.001)


def test_a_part_or_the_master_fades_mid_note():
    for name in ("pad", "master"):
        audio = steady_pad("false", f"1 /volume {name} 0").master
        assert rms(audio, 0.9, 1) > rms(audio, 1.005, 1.015) > 0.1 * rms(audio, 0.9, 1)
        assert rms(audio, 1.03) < 1e-6


def test_a_new_track_style_and_terrain_are_yaml_only():
    project = project_of("""
        terrains: {Ice Field: {cutoff_hz: 900, parts: {bass: {transpose: 12}}}}
        styles:
          bare: {kick: x...............,  snare: ................, hat: ................,
                 open_hat: ................, bass: x-------........}
        tracks:
          Own: {id: 77, bpm: 120, root: 57, mode: Minor, prog: [0], style: bare, bars: 2, plan: [ice field]}
    """)
    heard = render("0 /beat/start 77", project=project)
    assert heard.times("kick") == [0, 2]
    assert [(note["midi"], note["beats"]) for note in heard.events("bass")] == [
        (45, pytest.approx(2, abs=0.05))
    ] * 2
    assert heard.times("ice-field") == [0]
