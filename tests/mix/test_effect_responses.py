"""Each effect against its formula, which is worked out here from what went into it."""

import numpy as np
import pytest
from scipy import signal

from support.listening import cut, decibels, onset_frames, peak, rms
from support.mixing import gain_at, through
from support.rendering import RATE, render
from support.stepping import Caller, stepped_dispatcher


def dry_and_wet(effect, sheet="0 /play noise", seconds=0.5, rate=RATE):
    heard = render(sheet, seconds, project=through(effect), rate=rate)
    return heard.stem("dry").astype(float), heard.stem("wet").astype(float)


def error_db(wet, expected):
    return decibels(rms(wet - expected) / rms(expected))


def filtered(dry, top, bottom, hz, rate=RATE):
    """Through an analog filter in s, where 1 is `hz`, made digital by the bilinear transform."""
    return signal.lfilter(*signal.bilinear(top, bottom, 0.5 / np.tan(np.pi * hz / rate)), dry, axis=0)


@pytest.mark.parametrize(("hz", "q", "rate"), [(200, 0.707, RATE), (3000, 8, 44_100), (9000, 0.3, 96_000)])
@pytest.mark.parametrize("kind", ["lowpass", "highpass", "bandpass"])
def test_a_filter_has_two_poles(kind, hz, q, rate):
    dry, wet = dry_and_wet(f"{{type: {kind}, hz: {hz}, q: {q}}}", rate=rate)
    top = {"lowpass": [1], "highpass": [1, 0, 0], "bandpass": [1 / q, 0]}[kind]
    assert error_db(wet, filtered(dry, top, [1, 1 / q, 1], hz, rate)) < -60


def test_a_lowpass_that_is_not_resonant_is_a_butterworth():
    dry, wet = dry_and_wet("{type: lowpass, hz: 700, resonant: false}")
    assert error_db(wet, signal.lfilter(*signal.butter(2, 700, fs=RATE), dry, axis=0)) < -60


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("rate", [22_050, RATE])
def test_an_open_lowpass_changes_no_sample(count, rate):
    heard = render("0 /play noise", 0.2, project=through(*["{type: lowpass, hz: 20000}"] * count), rate=rate)
    assert peak(heard.stem("dry")) > 0.1 and np.array_equal(heard.master, heard.stem("dry"))


@pytest.mark.parametrize(("hz", "q", "db"), [(400, 0.707, 12), (5000, 2, -18)])
@pytest.mark.parametrize("shape", ["peak", "low", "high"])
def test_an_eq_is_the_usual_bell_or_shelf(shape, hz, q, db):
    dry, wet = dry_and_wet(f"{{type: eq, shape: {shape}, hz: {hz}, q: {q}, db: {db}}}")
    a = 10 ** (db / 40)
    falling, rising = [1, np.sqrt(a) / q, a], [a, np.sqrt(a) / q, 1]
    top, bottom = {
        "peak": ([1, a / q, 1], [1, 1 / (a * q), 1]),
        "low": (np.multiply(a, falling), rising),
        "high": (np.multiply(a, rising), falling),
    }[shape]
    assert error_db(wet, filtered(dry, top, bottom, hz)) < -60


def test_a_compressor_follows_the_louder_side_and_divides_what_is_over_by_its_ratio():
    effect = "{type: compressor, threshold_db: -30, ratio: 5, attack_seconds: 0.004, release_seconds: 0.05}"
    dry, wet = dry_and_wet(
        effect, "0 /play tone 0.1\n0.1 /play tone 3 0.5\n0.1 /play blip\n0.3 /set dry.gain 0.1"
    )
    level, levels = 0.0, []
    for sample in np.abs(dry).max(axis=1):
        level = sample + (level - sample) * np.exp(-1 / (RATE * (0.004 if sample > level else 0.05)))
        levels.append(level)
    over_db = np.maximum(0, decibels(np.array(levels)) + 30)
    assert np.array_equal(cut(wet, 0, 0.1), cut(dry, 0, 0.1)) and over_db.max() > 15
    assert error_db(wet, dry * 10 ** (-over_db * (1 - 1 / 5) / 20)[:, None]) < -60


def test_a_duck_goes_down_in_its_attack_and_comes_back_in_its_release():
    heard = render(
        "0 /play tone\n0.2 /play speech", 1.3, project=through("{type: duck, key: key, gain: 0.2}")
    )
    dry, wet = heard.stem("dry"), heard.stem("wet")
    let_go = np.flatnonzero(np.abs(heard.stem("key")[:, 0]) > 10 ** (-45 / 20))[-1] / RATE + 0.025
    for seconds in (0.19, 0.21, 0.225, 0.252, 0.5, 0.71, 0.825, 0.925, 1.13, 1.25):
        expected = np.interp(seconds, [0.2, 0.25, let_go, let_go + 0.4], [1, 0.2, 0.2, 1])
        assert gain_at(wet, dry, seconds) == pytest.approx(expected, abs=0.01), seconds


@pytest.mark.parametrize(
    ("cues", "gain"),
    [
        ("0 /play speech 0.085", 0.3),  # 0.1 × 0.085 × 0.707 on each side is −44.4 dB
        ("0 /play speech 0.075", 1),  # and this is −45.5 dB
        ("0 /play speech 0.06 1", 0.3),
        ("0 /volume key 0\n0 /play speech", 1),
        ("0 /mute key 1\n0 /play speech", 1),
    ],
)
def test_a_duck_acts_on_either_side_of_its_key_as_heard_above_minus_45_db(cues, gain):
    dry, wet = dry_and_wet("{type: duck, key: key}", f"{cues}\n0.2 /play tone", 0.3)
    assert gain_at(wet, dry, 0.203) == pytest.approx(gain, abs=1e-4)


def test_a_duck_goes_on_releasing_while_its_bus_is_silent():
    effect = "{type: duck, key: key, gain: 0, release_seconds: 2}"
    dry, wet = dry_and_wet(effect, "0 /play speech\n1.5 /play tone", 1.6)
    assert gain_at(wet, dry, 1.525) == pytest.approx(0.5, abs=0.01)


def test_the_gauge_of_a_duck_shows_what_it_takes_away():
    dispatcher = stepped_dispatcher(through("{type: duck, key: key, gain: 0.25}"))
    call, meter = Caller(dispatcher), dispatcher.conductor.faders.numbers.meters["wet.fx0"]
    readings = []
    for command in (("/play", "speech"), ("/panic",)):
        call(*command)
        call.step(0.2)
        readings.append(dispatcher.output.meters()[meter])
    assert readings == [0.75, 0]


def test_a_delay_repeats_and_each_echo_is_feedback_times_the_last():
    dry, wet = dry_and_wet("{type: delay, seconds: 0.125, feedback: 0.6, mix: 0.4}", seconds=2)
    echoes = sum(0.6 ** (n - 1) * np.pad(dry, ((6000 * n, 0), (0, 0)))[: len(dry)] for n in range(1, 17))
    assert error_db(wet, 0.6 * dry + 0.4 * echoes) < -60


def test_a_delay_keeps_an_echo_through_its_longest_silence():
    _, wet = dry_and_wet("{type: delay, seconds: 4, feedback: 0.5, mix: 1}", "0 /play blip", 8.1)
    assert peak(wet, 8) == pytest.approx(peak(wet, 4, 4.1) / 2, rel=0.01) and peak(wet, 8) > 0.05


@pytest.mark.parametrize(
    ("cues", "bpm"),
    [
        ("", 120),
        ("0 /beat/start\n0 /beat/bpm 90", 90),
        ("0 /beat/start\n0.1 /beat/bpm 150", 150),
        ("0 /beat/start\n0 /beat/bpm 75\n0.1 /beat/stop", 75),
    ],
)
def test_a_delay_in_beats_follows_the_tempo(cues, bpm):
    dry, wet = dry_and_wet("{type: delay, beats: 0.75, feedback: 0, mix: 1}", f"{cues}\n0.3 /play blip", 1)
    assert onset_frames(wet)[0] - onset_frames(dry)[0] == pytest.approx(0.75 * 60 / bpm * RATE, abs=1)


def test_a_render_lasts_until_the_echoes_have_gone():
    project = through("{type: delay, seconds: 0.5, feedback: 0, mix: 1}")
    master = render("0 /set wet.fx0.feedback 0.6\n0 /play blip", project=project, stems=False).master
    assert peak(master, 6, 6.1) > 5e-4 and peak(master, len(master) / RATE - 0.5) < 1e-4


@pytest.mark.parametrize(("amount", "mix"), [(0, 1), (0.5, 1), (0.9, 0.4)])
def test_drive_bends_each_sample(amount, mix):
    dry, wet = dry_and_wet(f"{{type: drive, amount: {amount}, mix: {mix}}}", "0 /play noise 4")
    k = 2 * amount / (1 - amount)
    assert error_db(wet, (1 - mix) * dry + mix * (1 + k) * dry / (1 + k * np.abs(dry))) < -90


def test_a_chorus_adds_a_copy_whose_delay_swings():
    dry, wet = dry_and_wet("{type: chorus, amount: 0.8, rate_hz: 2, mix: 0.4}", "0 /play tone", 1)
    frames = np.arange(len(dry))
    for side, phase in enumerate((0, np.pi / 2)):
        seconds = 0.015 + 0.8 * 0.005 * np.sin(2 * np.pi * 2 * frames / RATE + phase)
        copy = np.interp(frames - seconds * RATE, frames, dry[:, side], left=0)
        assert error_db(wet[:, side], 0.6 * dry[:, side] + 0.4 * copy) < -40


def test_effects_come_in_the_order_written():
    drive, low = "{type: drive, amount: 0.9}", "{type: lowpass, hz: 500}"
    heard = render("0 /play noise", 0.3, project=through(drive, low))
    dry = heard.stem("dry").astype(float)
    expected = filtered(19 * dry / (1 + 18 * np.abs(dry)), [1], [1, 1 / 0.707, 1], 500)
    assert error_db(heard.stem("wet"), expected) < -60
