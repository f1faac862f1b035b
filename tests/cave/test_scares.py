from collections import Counter

import numpy as np
import pytest

from support.listening import band, centre_hz, last_frame, onset_frames, peak, pitch_hz
from support.rendering import RATE, conduct, defaults, project_of, render


def dry(name):
    patch = defaults().sounds[name]
    return render(f"0 /play {name}", patch.seconds + 0.05).stem(patch.bus)


def seconds_of(audio):
    return last_frame(audio) / RATE


def test_over_ten_hours_every_gap_is_28_to_60_seconds_and_all_five_occur():
    scares = conduct("0 /ambience/start", 10 * 3600).log
    gaps = np.diff([0, *(event["frame"] / RATE for event in scares)])
    assert 28 <= gaps.min() < 28.5 and 59.5 < gaps.max() <= 60
    counts = Counter(event["name"] for event in scares)
    assert set(counts) == {"breath", "scratch", "drip", "rockfall", "moan"} and min(counts.values()) > 120
    assert {event["pan"] for event in scares if event["name"] == "breath"} == {-0.95, 0.95}
    pans = [event["pan"] for event in scares if event["name"] != "breath"]
    assert -0.9 <= min(pans) < -0.85 and 0.85 < max(pans) <= 0.9


def test_nothing_else_moves_the_next_scare():
    busy = conduct(
        "0 /ambience/start\n1 /ping 2 4\n2 /hunter 1 ear 1 1 1\n3 /play footstep\n50 /hunter/remove", 200
    )
    scares = conduct("0 /ambience/start", 200).log
    assert [event for event in busy.log if event["name"] in {scare["name"] for scare in scares}] == scares
    assert conduct("0 /ambience/start", 200, seed=1).log != scares


def test_a_death_stops_them():
    assert [event["name"] for event in conduct("0 /ambience/start\n5 /death", 200).log] == ["death"]


def test_another_game_has_its_own_hunters_scares_and_distances():
    project = project_of("""
        ambiences: {attic: {scares: [{sound: click}], scare_gap_seconds: [2, 2]}}
        hunters:
          rat:
            patrol: {sound: scratch, gap_seconds: [3, 3]}
            alert: {sound: drip, gap_seconds: [1, 1]}
            alarm: gasp
        cave: {distance: {pan_tiles: 100, silent_tiles: 200, curve: 1}}
    """)
    heard = conduct("0 /ambience/start attic\n0 /hunter 1 rat 50 0 0", 7, project=project)
    assert heard.times("click") == [2, 4, 6]
    assert [(e["frame"] / RATE, e["gain"], e["pan"]) for e in heard.events("scratch")] == [
        (3, 0.75, 0.5),
        (6, 0.75, 0.5),
    ]


@pytest.mark.parametrize(("name", "bursts"), [("scratch", 4), ("eye-patrol", 3), ("eye-alert", 5)])
def test_sounds_of_several_bursts(name, bursts):
    assert len(onset_frames(dry(name))) == bursts


def test_the_scares_are_what_they_are_named():
    drip = dry("drip")
    assert 1400 < pitch_hz(drip, 0, 0.02) < pitch_hz(drip, 0.06, 0.08) / 1.3
    assert centre_hz(dry("rockfall")) < 400
    assert seconds_of(dry("moan")) == pytest.approx(2.2, abs=0.01)


def test_the_ear_is_low_and_the_eye_is_high():
    patrol, alert, alarm = (dry(f"ear-{state}") for state in ("patrol", "alert", "alarm"))
    assert seconds_of(patrol) == pytest.approx(0.5, abs=0.01) and seconds_of(alert) < 0.3
    assert pitch_hz(patrol, 0, 0.2) == pytest.approx(62, abs=1)
    assert band(patrol, 300, start=0.28, end=0.38) > 3 * band(patrol, 300, start=0.02, end=0.12)
    assert pitch_hz(alarm, high=70) == pytest.approx(46, abs=1)
    assert pitch_hz(dry("eye-patrol")) == pytest.approx(2600, rel=0.04)
    shriek = dry("eye-alarm")
    assert pitch_hz(shriek, 0, 0.03) == pytest.approx(520, rel=0.06)
    assert pitch_hz(shriek, 0.45, 0.48) > 1200


def test_the_flashlight_and_the_death():
    on, off = dry("flashlight-on"), dry("flashlight-off")
    assert pitch_hz(on) == pytest.approx(70, abs=2)
    assert pitch_hz(off, 0.11) == pytest.approx(60, abs=1)
    assert seconds_of(off) > 2 * seconds_of(on)
    assert peak(on, 0, 0.003) > 0.05  # the click
    assert pitch_hz(dry("death"), 1, 1.7) == pytest.approx(38, abs=0.5)
