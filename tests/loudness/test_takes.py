"""A take's figures, and the assertions on them and on what is sounding."""

import math
import re

import numpy as np
import pytest

pytestmark = pytest.mark.beatwell(project="tests/loudness/calibrated")


def fails(message):
    return pytest.raises(AssertionError, match=re.compile(message, re.DOTALL))


def test_the_figures_of_a_take_and_of_its_buses(beatwell):
    beatwell.set_volume("world", 0.5)
    beatwell.play("tone")
    take = beatwell.advance(2)
    for each, db in ((take, -26.02), (take.bus("world"), -26.02), (take.bus("side"), -20)):
        assert (each.lufs, each.true_peak_db, each.limited_db) == pytest.approx((db, db, 0), abs=0.05)
        each.assert_loudness(db, within=0.1)
        each.assert_not_limited()
    with fails(r"expected -23 LUFS within 1 LU, but it is -26.0 LUFS, 3.0 LU too quiet.*tone \(sound\)"):
        take.assert_loudness(-23)
    with fails(r"3.0 LU too loud"):
        take.bus("side").assert_loudness(-23)


def test_silence_and_a_short_take_have_plain_figures(beatwell):
    for silence in (beatwell.advance(0), beatwell.advance(0.001), beatwell.advance(1)):
        assert (silence.lufs, silence.true_peak_db, silence.limited_db) == (-math.inf, -math.inf, 0)
    with fails("but it is silent, or under the meter's gate"):
        silence.assert_loudness(-23)
    beatwell.play("tone")
    beatwell.advance(0.1)
    assert beatwell.advance(0.1).lufs == pytest.approx(-20, abs=0.1)


def test_a_mix_that_is_over_does_not_hide_behind_the_limiter(beatwell):
    before = beatwell.advance(0.1001)
    beatwell.play("over")
    take = beatwell.advance(0.5)
    assert take.peak_db <= 0 and take.limited_db == pytest.approx(6.02, abs=0.05)
    assert take.bus("side").limited_db == take.limited_db and take.bus("quiet").limited_db == 0
    before.assert_not_limited()
    with fails(r"turned it down by 6.0\d dB, most at .*highest peaks were \+6.0 dB on \w+.*over \(sound\)"):
        take.assert_not_limited()


@pytest.mark.parametrize("again", range(2))
def test_a_new_test_has_none_of_the_counts_of_the_last(beatwell, again):
    status = beatwell.status()
    assert [status[key] for key in ("limited", "dropped", "rejected", "late", "faults")] == [0] * 5
    assert not status["unheard"] and not status["left_out"]
    beatwell.play("tone")
    beatwell.advance(0.001).assert_not_limited()
    beatwell.mute("quiet", True)
    beatwell.play("blip")
    for _ in range(200):
        beatwell.play("over", 0.1)
    with beatwell.expect_error():
        beatwell.play("nothing")
    beatwell.advance(0.0501)
    assert all(beatwell.status()[key] for key in ("limited", "dropped", "rejected", "unheard"))


@pytest.mark.parametrize("seconds", [0.0002, 0.005, 1 / 60])
def test_a_take_holds_every_one_of_its_frames(beatwell, seconds):
    beatwell.play("tone")
    take = beatwell.advance(seconds)
    with fails("expected a peak below -80 dB"):
        take.assert_silent()
    early, early_bus = take.audio, take.bus("side").audio
    beatwell.advance(0.1)
    assert len(early) == round(seconds * 48_000) and early[-1].all()
    assert np.array_equal(early, take.audio) and np.array_equal(early_bus, take.bus("side").audio)


@pytest.mark.parametrize(
    "check", ["assert_silent", "assert_not_limited", "assert_not_sounding", "assert_matches"]
)
def test_a_take_of_no_frames_shows_nothing(beatwell, check):
    with fails("this take has no frames"):
        getattr(beatwell.advance(0), check)(*["tone"] * (check in ("assert_not_sounding", "assert_matches")))


KINDS = {
    "tone": ("sound", ["/play", "tone"], ["/stop", "tone"]),
    "siren": ("sound", ["/emitter/play", "e", "siren"], ["/emitter/stop", "e"]),
    "rain": ("bed", ["/bed", "rain", 1], ["/bus/stop", "world", 0]),
    "calm": ("track", ["/beat/start", "calm"], ["/beat/stop"]),
    "drone": ("part", ["/beat/start", "calm"], ["/beat/stop"]),
    "riff": ("loop", ["/loop/start", "riff"], ["/beat/stop"]),
}


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_is_sounding_just_while_it_is_heard(beatwell, name):
    kind, start, stop = KINDS[name]
    before = beatwell.advance(0.1)
    beatwell.send(*start)
    beatwell.advance(0.3)
    during = beatwell.advance(0.1)
    beatwell.mute("world", True)
    muted = beatwell.advance(0.1)
    beatwell.mute("world", False)
    back = beatwell.advance(0.1)
    beatwell.send(*stop)
    after = beatwell.advance(0.1)
    for take in (during, back, during.bus("world"), beatwell.heard):
        take.assert_sounding(name.upper())
    for take in (before, muted, after, during.bus("quiet")):
        take.assert_not_sounding(name)
    with fails(rf"not to be sounding, but in 0.1 s nothing began.*these were sounding:.*{name} \({kind}\)"):
        during.assert_not_sounding(name)
    with fails(rf"expected a peak below.*{name} \({kind}\)"):
        during.assert_silent()
    with fails(rf"expected '{name}' to be sounding, but it was muted by the bus world"):
        muted.assert_sounding(name)
    with fails("it is the tail of what has ended"):
        after.assert_silent()


def test_a_change_between_two_timers_at_the_very_end_of_a_take_is_in_that_take(beatwell):
    beatwell.mute("side", True)
    beatwell.play("tone")
    beatwell.start("calm")
    beatwell.at(1).set_volume("quiet", 0.5)
    beatwell.at(1 + 1 / 96).mute("side", False)
    beatwell.advance(0.499).assert_not_sounding("tone")
    beatwell.advance(0.01).assert_sounding("tone")


def test_both_tracks_of_a_crossfade_are_sounding(beatwell):
    beatwell.send("/music", "calm")
    beatwell.advance(1.5)
    beatwell.send("/music", "tense", 1)
    beatwell.advance(0.6)
    assert beatwell.advance(0.1).sounding == {"calm", "drone", "tense", "shrill", "organ"}
    beatwell.advance(0.4)
    assert beatwell.advance(0.1).sounding == {"tense", "shrill", "organ"}


@pytest.mark.parametrize(
    ("commands", "name", "message"),
    [
        ("/bus/pause world 1; /play tone", "tone", "it was paused by the bus world"),
        ("/bus/pause world 1; /play siren", "siren", "it was paused by the bus world"),
        ("/bus/pause master 1; /beat/start calm", "drone", "the bus master was paused"),
        ("/volume side 0; /play tone", "tone", "it was turned down by the bus side"),
        ("/mute drone 1; /beat/start calm", "drone", "it was muted by the part drone"),
        ("/solo quiet 1; /play tone", "tone", "the bus quiet was soloed"),
        ("/emitter/move e 9999 0; /emitter/play e tone", "tone", r"it was left out \(too far\)"),
        ("/play blip; /play blip", "blip", r"it was left out \(cooldown\)"),
        ("/play twice", "twice", r"its child tone was left out \(turned down\)"),
    ],
)
def test_a_failure_says_why_it_was_not_heard(beatwell, commands, name, message):
    for command in commands.split("; "):
        beatwell.send(*(int(word) if word.isdigit() else word for word in command.split()))
    with fails(message):
        beatwell.advance(0.2).assert_sounded(name, times=2)


def test_a_sound_whose_bus_fades_in_has_sounded(beatwell):
    beatwell.set_volume("side", 0)
    beatwell.play("tone")
    beatwell.advance(0.5).assert_not_sounding("tone")
    beatwell.set_volume("side", 1, 0.2)
    with fails("expected no 'tone'"):
        beatwell.advance(0.5).assert_not_sounded("tone")


def test_a_name_that_cannot_be_heard_never_passes(beatwell):
    take = beatwell.advance(0.1)
    for check in (take.assert_sounding, take.assert_not_sounding):
        with fails(r"'rian' could never be sounding.*did you mean rain"):
            check("rian")
    with fails("'rain' has no onsets of its own, so use assert_not_sounding"):
        take.assert_not_sounded("rain")


def test_an_onset_has_its_emitter_and_its_container(beatwell):
    beatwell.play_emitter("car", "siren")
    onsets = beatwell.advance(0.1).onsets
    assert [(each.name, each.emitter, each.parent, each.child) for each in onsets] == [
        ("siren", "car", None, "tone"),
        ("tone", "car", "siren", None),
    ]
