from itertools import pairwise

import pytest

from support.listening import band, centre_hz, last_frame, onset_frames, pitch_hz, rms
from support.rendering import RATE, conduct, project_of, render, solo


def frame_of(beat, speed=1):
    return round(beat * 60 / (112 * speed) * RATE)


def beats(heard, name):
    return [event["beat"] for event in heard.events(name)]


def terrains(heard):
    return [(event["name"], event["frame"]) for event in heard.events(kind="terrain")]


@pytest.fixture(scope="module")
def no_impact():
    return project_of("sounds: {impact: {layers: [{tone: sine, seconds: 0.01, level: 0}]}}")


@pytest.mark.parametrize("speed", [0.25, 1, 1.37, 2])
def test_the_riser_climbs_from_four_beats_before_to_the_boundary(speed, no_impact):
    sheet = f"{solo()}0 /beat/start 1 0 {speed}\n0 /zones 6 mountain"
    audio = render(sheet, frame_of(6, speed) / RATE + 0.2, project=no_impact).stem("music")
    start, end = frame_of(2, speed) / RATE, frame_of(6, speed) / RATE
    assert onset_frames(audio)[0] == frame_of(2, speed)
    assert rms(audio, end - 0.04, end - 0.02) > 2 * rms(audio, start, start + 0.1)
    assert rms(audio, end + 0.001) < 1e-5
    assert centre_hz(audio, end - 0.1, end) > 8 * centre_hz(audio, start, start + 0.1)


@pytest.mark.parametrize("speed", [0.5, 2])
def test_a_riser_still_ends_on_the_boundary_when_the_speed_changes(speed, no_impact):
    heard = render(f"{solo()}0 /beat/start\n0 /zones 6 mountain\n2 /beat/speed {speed}", 5, project=no_impact)
    end = heard.times("impact")[0]
    assert rms(heard.stem("music"), end - 0.04, end - 0.02) > 0.02
    assert rms(heard.stem("music"), end + 0.001) < 1e-5


def test_toms_fall_on_the_last_four_eighths(no_impact):
    heard = render(f"{solo('tom')}0 /beat/start\n0.5 /zones 4 mountain", 3, project=no_impact)
    assert heard.frames("tom") == [frame_of(beat) for beat in (2, 2.5, 3, 3.5)]
    pitches = [pitch_hz(heard.stem("music"), t + 0.04, t + 0.2) for t in heard.times("tom")]
    assert all(lower < 0.9 * higher for higher, lower in pairwise(pitches))


def test_the_impact_is_a_low_drop_and_a_crash():
    audio = render("0 /play impact", 1).stem("effects")
    assert 105 > pitch_hz(audio, 0.05, 0.25) > 1.4 * pitch_hz(audio, 0.5, 0.8, high=200)
    assert band(audio, 3000, end=0.3) > 0.01


def test_a_boundary_between_sixteenths_is_exact():
    heard = conduct("0 /beat/start\n0 /zones 8.33333 sea", 6)
    assert heard.frames("impact") == [frame_of(25 / 3)]
    assert heard.frames("riser") == [frame_of(13 / 3)]
    assert terrains(heard) == [("field", 0), ("sea", frame_of(25 / 3))]


@pytest.mark.parametrize("command", ["/zones 8 sea", "/at 8 /terrain sea", "/next/bar/terrain/sea"])
def test_with_short_notice_the_parts_that_fit_are_played(command):
    heard = conduct(f"0 /beat/start\n{6.7 * 60 / 112} {command}", 6)
    assert (beats(heard, "riser"), beats(heard, "tom"), beats(heard, "impact")) == ([], [7, 7.5], [8])
    assert terrains(heard)[-1] == ("sea", frame_of(8))


def test_zones_may_come_in_any_order():
    logs = [conduct(f"0 /beat/start\n0 /zones {zones}", 10).log for zones in ("8 sea 16 burrow", "16 1 8 2")]
    assert logs[0] == logs[1]


def test_the_plan_is_spread_over_the_bars_and_goes_round():
    heard = conduct("0 /beat/start", 62)
    expected = [("field", 0), ("burrow", 80 / 3), ("field", 160 / 3), ("burrow", 80 + 80 / 3)]
    assert terrains(heard) == [(name, frame_of(beat)) for name, beat in expected]
    first, second = (
        [(n["beat"] % 80, n["midi"]) for n in heard.events("lead") if a <= n["beat"] < a + 16]
        for a in (0, 80)
    )
    assert first == second


def test_terrain_drops_the_plan_but_not_zones_that_a_client_set():
    assert terrains(conduct("0 /beat/start\n1 /terrain sea", 40)) == [("field", 0), ("sea", RATE)]
    heard = conduct("0 /beat/start\n0 /zones 2 burrow 16 mountain\n2 /terrain sea", 10)
    assert [name for name, _ in terrains(heard)] == ["field", "burrow", "sea", "mountain"]
    assert beats(heard, "impact") == [2, 16]


def test_a_terrain_set_for_a_beat_drops_the_plan_from_there():
    heard = conduct("0 /beat/start\n0 /at 32 /terrain sea\n20 /fever 1", 60)
    assert [name for name, _ in terrains(heard)] == ["field", "burrow", "sea"]


def test_clearing_the_zones_cuts_a_riser_that_has_begun():
    heard = render(f"{solo()}0 /beat/start\n0 /zones 4 sea\n1 /zones", 3)
    assert last_frame(abs(heard.stem("music")) > 1e-6) < 1.015 * RATE
    assert not heard.events("impact") and not heard.events("tom")


def test_a_seek_lands_in_the_terrain_of_that_beat():
    heard = conduct(
        "0 /beat/start\n0 /zones 16 sea 32 burrow\n1 /beat/seek 40\n2 /beat/seek 20\n3 /beat/seek 0", 4
    )
    assert terrains(heard) == [("field", 0), ("burrow", RATE), ("sea", 2 * RATE), ("field", 3 * RATE)]
    assert not heard.events("impact")
