import numpy as np
import pytest
from scipy.signal import fftconvolve

from beatwell.mix.responses import impulse_response
from support.listening import decibels, last_frame, rms
from support.rendering import RATE, defaults, project_of, render
from support.stepping import Caller, stepped_dispatcher


def response(name):
    return impulse_response(defaults().reverbs[name], RATE)


def test_the_hall_decays_exponentially_for_1_8_seconds():
    hall = response("hall")
    levels = [decibels(rms(hall, t, t + 0.2)) for t in (0, 0.5, 1, 1.5)]
    assert len(hall) == 1.8 * RATE
    assert np.diff(levels) == pytest.approx([-60 / 3.6] * 3, abs=0.7)


def test_the_cave_has_its_shape_reflections_and_sides():
    cave = response("cave")
    assert len(cave) == round(2.8 * RATE)
    assert rms(cave, 2, 2.2) / rms(cave, 0.9, 1.1) == pytest.approx((0.25 / (1.8 / 2.8)) ** 2.6, rel=0.12)
    for start in np.arange(1, 6) * 0.071:
        assert rms(cave, start, start + 0.004) > 2 * rms(cave, start + 0.01, start + 0.06)
    assert 0.8 < rms(cave[:, 1]) / rms(cave[:, 0]) < 0.97
    assert abs(np.corrcoef(cave.T)[0, 1]) < 0.05


@pytest.mark.parametrize("rate", [22_050, 48_000, 96_000])
def test_the_return_is_the_send_convolved_at_a_gain_of_0_38_with_no_added_delay(rate):
    project = project_of("sounds: {click: {send: 0.5}}")
    heard = render("0.01 /play click", 3.2, project=project, rate=rate)
    cave = impulse_response(project.reverbs["cave"], rate)[:, 0]
    expected = 0.38 * 0.5 * np.convolve(heard.stem("effects")[: rate // 10, 0], cave)
    assert np.allclose(heard.stem("reverb")[: len(expected), 0], expected, atol=2e-5)
    assert last_frame(abs(heard.stem("reverb")) > 1e-7) < 2.9 * rate


def test_ping_and_scares_are_deep_and_footstep_and_click_nearly_dry():
    def wetness(name):
        heard = render(f"0 /play {name}", 3)
        return rms(heard.stem("reverb")) / rms(heard.stem(defaults().sounds[name].bus))

    assert max(map(wetness, ["footstep", "click"])) < 0.1
    assert min(map(wetness, ["ping", "breath", "scratch", "drip", "rockfall", "moan"])) > 0.5


@pytest.mark.parametrize("seconds", [0.1, 0.3, 0.39, 1, 6])
def test_a_reverb_of_any_length_is_exact_across_silences(seconds):
    project = project_of(f"reverbs: {{cave: {{seconds: {seconds}}}}}\nsounds: {{click: {{send: 0.5}}}}")
    times = [0.01, 0.33, 0.7, seconds + 1.5, 2 * seconds + 4.1]
    heard = render([f"{at} /play click" for at in times], 3 * seconds + 7, project=project)
    cave = impulse_response(project.reverbs["cave"], RATE)
    expected = 0.38 * 0.5 * fftconvolve(heard.stem("effects"), cave, axes=0)[: len(heard.master)]
    assert np.allclose(heard.stem("reverb"), expected, atol=2e-6)
    assert not heard.master[-RATE // 2 :].any()


def test_a_bed_is_sent_to_its_reverb():
    project = project_of("beds: {hum: {send: 0.5, layers: [{sources: [{noise: 1}], level: 0.1, pan: 0.5}]}}")
    heard = render("0.1 /bed hum 1\n1.3 /bed hum 0", 5, project=project)
    cave = response("cave")
    expected = 0.38 * 0.5 * fftconvolve(heard.stem("ambience"), cave, axes=0)[: len(heard.master)]
    assert rms(expected) > 1e-4
    assert np.allclose(heard.stem("reverb"), expected, atol=2e-6)


@pytest.mark.parametrize("seconds", [0.1, 0.3])
def test_at_a_gain_of_1_a_short_reverb_gives_back_what_it_is_sent_from_the_first_frame(seconds):
    project = project_of(f"""
        reverbs: {{booth: {{seconds: {seconds}, gain: 1, damping_hz: 24000}}}}
        sounds:
          hiss: {{reverb: booth, send: 1, layers: [{{noise: 5, seconds: 2, sustain: 1, attack: 0}}]}}
    """)
    heard = render("0.1 /play hiss", 2.5, project=project)
    assert decibels(rms(heard.stem("reverb")) / rms(heard.stem("effects"))) == pytest.approx(0, abs=0.3)
    built_up = np.mean(1 - 10 ** (-6 * np.linspace(0, 0.006) / seconds))  # it decays by 60 dB
    early = rms(heard.stem("reverb"), 0.1, 0.106) / rms(heard.stem("effects"), 0.1, 0.106)
    assert early == pytest.approx(np.sqrt(built_up), rel=0.2)


def test_the_tail_of_one_reverb_rings_on_through_an_edit_of_another():
    def tail(edit):
        game = Caller(stepped_dispatcher())
        game("/play", "drip")
        game.step(0.6)
        game.dispatcher.reload(project_of(edit))
        game.step(1)
        return np.concatenate(game.dispatcher.audio)[round(0.6 * RATE) :]

    edited = tail("reverbs: {hall: {seconds: 3}}")
    assert rms(edited, 0.5) > 1e-5
    assert np.array_equal(edited, tail(""))
