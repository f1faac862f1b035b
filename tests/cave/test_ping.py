import pytest

from support.listening import band, last_frame, onset_frames, pan_of, peak, pitch_hz
from support.rendering import RATE, conduct, project_of, render


def echo_distances(heard):
    return [pytest.approx(seconds * 14, abs=0.001) for seconds in heard.times("echo")]


def test_the_ping_sweeps_from_1250_to_500_hz_in_0_4_seconds():
    audio = render("0 /ping", 1).stem("effects")
    assert pitch_hz(audio, 0, 0.01) == pytest.approx(1250, rel=0.02)
    assert pitch_hz(audio, 0.385, 0.395) == pytest.approx(500, rel=0.03)
    assert last_frame(audio) == pytest.approx(0.4 * RATE, abs=2)


@pytest.mark.parametrize("distance", [0.5, 3, 7.5, 14, 20])
def test_an_echo_has_the_delay_pitch_and_level_of_its_distance(distance):
    project = project_of("sounds: {ping: {layers: [{tone: sine, seconds: 0.01, level: 0}]}}")
    heard = render(f"0 /ping {distance}", 2, project=project)
    audio, start, hz = heard.stem("effects"), distance / 14, max(220, 900 - 45 * distance)
    level = min(0.14, 0.22 / (1 + 0.35 * distance))
    assert onset_frames(audio) == [round(start * RATE)]
    assert last_frame(audio) / RATE - start == pytest.approx(0.1, abs=0.001)
    assert pitch_hz(audio, start, start + 0.1) == pytest.approx(hz, rel=0.003)
    third = band(audio, 2.7 * hz, 3.3 * hz, start, start + 0.1) / band(
        audio, 0.7 * hz, 1.3 * hz, start, start + 0.1
    )
    assert third == pytest.approx(1 / 9, rel=0.05)  # a triangle
    assert peak(audio) == pytest.approx(level, rel=0.05)
    assert heard.events("echo")[0]["gain"] == pytest.approx(level)
    assert project.sounds["echo"].send == 1.8


def test_the_four_nearest_walls_that_lie_apart_answer():
    assert echo_distances(conduct("0 /ping 9 2 2.5 3.2 30 4.3 6 12", 4)) == [2, 3.2, 6, 9]


def test_echoes_are_panned_at_random_within_a_half():
    pans = [event["pan"] for event in conduct([f"{n} /ping 1 3 5 7" for n in range(50)], 51).events("echo")]
    assert -0.5 <= min(pans) < -0.45 and 0.45 < max(pans) <= 0.5


def test_an_echo_comes_from_its_walls_side():
    audio = render("0 /ping/walls -7 0  0 -10  12 9", 2).stem("effects")
    pans = [pan_of(audio, distance / 14, distance / 14 + 0.1) for distance in (7, 10, 15)]
    assert pans == pytest.approx([-1, 0, 0.8], abs=0.001)


def test_what_is_far_past_the_range_is_silent():
    heard = conduct(
        "0 /ping 1e30\n0 /ping/walls 1e308 1.7e308\n0 /place drip 1e308 -1.7e308\n0 /hunter 1 0 1e30 0 1", 9
    )
    assert [event["name"] for event in heard.log] == ["ping", "ping"]
    assert not heard.refusals


def test_the_ping_after_a_refused_one_sounds_as_it_should(game):
    assert "distance" in game.error("/ping", 3, float("nan"))
    game("/ping", 3)
    game.step(1)
    assert game.dispatcher.log == conduct("0 /ping 3", 1).log


def test_place_pans_and_attenuates():
    near, far = (
        render(f"0 /place footstep {dx} {dy}", 0.2).stem("effects") for dx, dy in [(3.5, 0), (-9, 6)]
    )
    assert (pan_of(near), pan_of(far)) == pytest.approx((0.5, -1), abs=0.001)
    assert peak(far) < 0.3 * peak(near)
