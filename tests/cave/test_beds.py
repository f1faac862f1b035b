import numpy as np
import pytest

from support.listening import band, centre_hz, cut, decibels, pitch_hz, rms
from support.rendering import RATE, conduct, project_of, render


def ambience(sheet, seconds):
    return render(sheet, seconds).stem("ambience")


def test_at_rest_there_is_only_the_drone():
    audio = ambience("0 /ambience/start", 6)
    assert [pitch_hz(audio, 1, low=hz - 5, high=hz + 5) for hz in (28, 41, 83)] == pytest.approx(
        [27.5, 41, 82.6], abs=0.05
    )
    assert decibels(band(audio, 1500, start=1) / band(audio, 0, start=1)) < -80


def test_with_tension_the_drone_falls_opens_and_swells():
    rest, tense = (ambience(f"0 /tension {tension}\n0 /bed whisper 0", 9) for tension in (0, 1))
    fall = 36.5 / 41
    assert pitch_hz(tense, 6) == pytest.approx(36.5, abs=0.05)
    assert pitch_hz(tense, 6, low=60) == pytest.approx(82.6 * fall, abs=0.1)
    assert band(tense, 33, 40, 6) / band(rest, 37, 45, 6) == pytest.approx((0.1 + 0.12) / 0.1, rel=0.02)
    for audio, hz, cutoff in ((rest, 82.6, 160), (tense, 82.6 * fall, 580)):
        seventh = band(audio, 7 * hz - 4, 7 * hz + 4, 6) / band(audio, hz - 4, hz + 4, 6) * 49
        assert seventh == pytest.approx(
            np.hypot(1, (hz / cutoff) ** 2) / np.hypot(1, (7 * hz / cutoff) ** 2), rel=0.04
        )


def test_the_drone_breathes_at_0_11_hz():
    audio = ambience("0 /ambience/start", 13)
    levels = {t: band(audio, 35, 47, t - 0.5, t + 0.5) for t in np.arange(1.5, 12.5, 0.1)}
    crests = [max((t for t in levels if start < t < start + 7), key=levels.get) for start in (0, 8)]
    assert crests[1] - crests[0] == pytest.approx(1 / 0.11, abs=0.15)
    assert max(levels.values()) / min(levels.values()) == pytest.approx(1.2 / 0.8, rel=0.03)


def test_the_whisper_follows_tension_to_the_power_1_6():
    levels = {
        t: band(ambience(f"0 /bed whisper 1\n0 /tension {t}", 8), 1000, 4000, 5) for t in (0.25, 0.5, 1)
    }
    for tension in (0.25, 0.5):
        assert levels[tension] / levels[1] == pytest.approx(tension**1.6, rel=0.03)


def test_the_whisper_swings_600_hz_about_1900():
    audio = ambience("0 /tension 1", 7)
    centres = [centre_hz(audio, t / 0.37 - 0.15, t / 0.37 + 0.15, 600, 3200) for t in (1.25, 1.5, 1.75, 2.25)]
    assert centres == pytest.approx([2500, 1900, 1300, 2500], abs=150)


def test_the_hiss_is_there_only_while_the_flashlight_is_off():
    heard = render(
        "0 /ambience/start\n1 /flashlight 0\n1.5 /flashlight 0\n3 /flashlight 1\n4 /flashlight 1", 5
    )
    audio = heard.stem("ambience")
    white = 0.022 / np.sqrt(3) / np.sqrt(2)  # uniform noise, on one side of a centred pan
    assert band(audio, 12_000, start=1.5, end=3) == pytest.approx(white * np.sqrt(0.5), rel=0.03)
    assert band(audio, 1000, 2000, 1.5, 3) < 0.1 * band(audio, 10_000, 11_000, 1.5, 3)
    assert band(audio, 5200, end=1) < 1e-6 > band(audio, 5200, start=3.6)
    assert [(event["name"], event["frame"]) for event in heard.log] == [
        ("flashlight-off", RATE),
        ("flashlight-on", 3 * RATE),
    ]


def test_tension_closes_on_its_target_at_1_5_a_second(game):
    game("/tension", 0.8)
    game.step(1)
    assert game.status()["tension"] == pytest.approx(0.8 * (1 - np.exp(-1.5)), abs=1e-4)


def test_tension_moves_with_no_zipper_noise():
    jumps = [f"{n / 60} /tension {n % 2}" for n in range(180)]
    audio = render(["0 /ambience/start", "0 /bed whisper 0", *jumps], 3).stem("ambience")
    assert decibels(band(audio, 5000, start=1) / band(audio, 0, start=1)) < -90


def test_a_pause_fades_the_beds_and_freezes_the_timers():
    heard = render("0 /hunter 1 ear 1 0 1\n1 /ambience/pause\n1.5 /play drip\n3 /ambience/resume", 4)
    assert rms(heard.stem("ambience"), 1.2, 1.5) == 0 < rms(heard.stem("ambience"), 1.5, 1.6)
    assert rms(heard.stem("ambience"), 3.2) > 0.05
    plain = conduct("0 /hunter 1 ear 1 0 1", 100).log
    paused = conduct("0 /hunter 1 ear 1 0 1\n1 /ambience/pause\n21 /ambience/resume", 120).log
    assert paused == [e | {"frame": e["frame"] + 20 * RATE * (e["frame"] > RATE)} for e in plain]


def test_after_a_stop_neither_tension_nor_a_hunter_starts_it_again():
    heard = render("0 /ambience/start\n1 /ambience/stop\n2 /tension 1\n2 /hunter 1 eye 0 1 1", 5)
    assert not cut(heard.stem("ambience"), 1.7).any() and not heard.log


def test_any_parameter_can_move_any_bed():
    project = project_of("""
        params: {rpm: {range: [1000, 5000], follow: 50}}
        beds:
          engine:
            fade_seconds: 0.2
            layers:
              - sources: [{tone: saw, hz: 100}]
                pan: -1
                moves: [{param: rpm, target: hz, to: 500, curve: 2}]
    """)
    sheet = "0 /bed engine 1\n1 /param rpm 3000\n2 /param rpm 99999\n3 /bed engine 0.5\n4 /bed engine 0"
    audio = render(sheet, 5, project=project).stem("ambience")
    assert [pitch_hz(audio, t + 0.4, t + 1) for t in range(3)] == pytest.approx([100, 200, 500], rel=0.002)
    assert rms(audio, 3.3, 4) / rms(audio, 2.3, 3) == pytest.approx(0.5, abs=0.005)
    assert not audio[:, 1].any() and not cut(audio, 4.21).any()
