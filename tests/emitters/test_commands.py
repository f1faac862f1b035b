"""Playing, setting, pausing and stopping on an emitter, and the event of its last sound's end."""

import math
import re

import numpy as np
import pytest

from beatwell import DEFAULTS
from support.listening import cut, last_frame, onset_frames, pan_of, pitch_hz, rms
from support.rendering import RATE, project_of, render
from support.stepping import Caller, sent, stepped_dispatcher
from support.tones import HZ, LEVEL, assert_no_click, hear, path, tones

FULL_RMS = LEVEL / math.sqrt(2)


def seconds_into_ramp(audio, at):
    return float(np.hypot(*audio[round(at * RATE)])) / LEVEL


def test_a_sound_starts_on_its_frame_with_its_gain_and_pitch():
    audio = hear([f"{1001 / RATE} /emitter/play a beep 0.5 7"], 0.3).audio
    assert onset_frames(audio) == [1001]
    assert pitch_hz(audio, 0.05) == pytest.approx(HZ * 2 ** (7 / 12), rel=0.001)
    assert rms(audio, 0.05) == pytest.approx(0.5 * FULL_RMS, rel=0.005)


def test_a_loop_that_it_already_plays_goes_on():
    once = hear(["0 /emitter/play a ramp"], 1.5)
    again = hear(["0 /emitter/play a ramp", "0.3 /emitter/play A ramp 2"], 1.5)
    assert np.array_equal(once.audio, again.audio) and again.times("ramp") == [0]


def test_a_loop_that_is_fading_out_can_be_played_anew():
    heard = hear(["0 /emitter/play a ramp", "0.2 /emitter/stop a 0.3", "0.3 /emitter/play a ramp"], 1)
    assert seconds_into_ramp(heard.audio, 0.9) == pytest.approx(0.6, abs=1e-5)


def test_settings_fade_in_a_straight_line_while_it_moves():
    moves = path("/emitter/move a", lambda t: (0, t / 2), 1.5, 23)
    audio = hear([*moves, "0 /emitter/play a hum", "0.2 /emitter/set a gain 0.2 0.8"], 1.5).audio
    gains = [rms(audio, at - 0.005, at + 0.005) / FULL_RMS for at in (0.1, 0.3, 0.61, 0.99, 1.01, 1.4)]
    assert gains == pytest.approx([1, 0.9, 0.59, 0.21, 0.2, 0.2], abs=0.002)
    assert_no_click(audio)


def test_pitch_and_pan_fade_each_in_their_own_time():
    cues = ["0 /emitter/play a hum", "0 /emitter/set a semitones 12 1", "0.2 /emitter/set a PAN -3 0.4"]
    audio = hear(cues, 1.3).audio
    assert pitch_hz(audio, 0.48, 0.52) == pytest.approx(HZ * math.sqrt(2), rel=0.003)
    assert pitch_hz(audio, 1, 1.3) == pytest.approx(2 * HZ, rel=0.001)
    assert [pan_of(audio, at - 0.005, at + 0.005) for at in (0.4, 0.61)] == pytest.approx(
        [-0.5, -1], abs=0.01
    )


def test_a_sound_can_fade_in_from_silence():
    cues = ["0 /emitter/set a gain 0", "0 /emitter/play a hum", "0 /emitter/set a gain 1 1"]
    audio = hear(cues, 1).audio
    assert [rms(audio, at - 0.005, at + 0.005) / FULL_RMS for at in (0.1, 0.5)] == pytest.approx(
        [0.1, 0.5], abs=0.002
    )


@pytest.mark.parametrize(
    "commands",
    [
        ["/emitter/stop a"],
        ["/emitter/stop a 0.1"],
        ["/emitter/stop a 5", "/emitter/stop a"],
        ["/emitter/remove a"],
        ["/emitter/remove"],
        ["/emitter/pause a 1", "/emitter/pause a 0"],
        ["/emitter/set a gain 0", "/emitter/set a gain 1"],
        ["/emitter/set a pan 1", "/emitter/set a pan -1"],
        ["/emitter/set a semitones 12", "/emitter/set a semitones -12"],
        ["/emitter/set a occlusion 1", "/emitter/set a occlusion 0"],
        ["/emitter/move a 900 0", "/emitter/move a -1 0"],
        ["/emitter/jump a 5 0", "/listener/jump 7 0"],
    ],
    ids=", ".join,
)
@pytest.mark.parametrize("gap_seconds", [0.0033, 0.1003])
def test_no_change_clicks(commands, gap_seconds):
    cues = [f"{0.1005 + n * gap_seconds} {command}" for n, command in enumerate(commands)]
    audio = hear(["0 /emitter/play a hum", *cues], 0.4).audio
    assert not np.array_equal(audio, hear(["0 /emitter/play a hum"], 0.4).audio)
    assert_no_click(audio)


def test_a_stop_takes_its_time_and_leaves_other_emitters_alone():
    cues = ["0 /emitter/set a pan -1", "0 /emitter/set b pan 1", "0.2 /emitter/stop a 0.4"]
    audio = hear(["0 /emitter/play a hum", "0 /emitter/play b hum", *cues], 1).audio
    assert last_frame(audio[:, 0].round(6)) == pytest.approx(0.6 * RATE, abs=100)
    assert rms(audio[:, 1], 0.6) == pytest.approx(FULL_RMS, rel=0.001)


def test_a_pause_holds_its_sounds_and_those_played_meanwhile():
    cues = ["0 /emitter/play a ramp", "0.25 /emitter/pause a on", "0.75 /emitter/pause a off"]
    audio = hear(cues, 1.2).audio
    assert not cut(audio, 0.28, 0.75).any()
    assert seconds_into_ramp(audio, 1) == pytest.approx(0.5, abs=1e-5)
    late = hear(["0 /emitter/pause a 1", "0.1 /emitter/play a beep", "0.4 /emitter/pause a 0"], 1)
    assert np.array_equal(late.audio, hear(["0.4 /emitter/play a beep"], 1).audio)
    assert late.times("beep") == [0.4] and late.times("a") == [0.9]


def test_removing_it_forgets_its_place_and_settings():
    cues = [
        "0 /emitter/move a 9 0",
        "0 /emitter/set a gain 0.1",
        "0 /emitter/pause a 1",
        "0 /emitter/remove a",
    ]
    audio = hear([*cues, "0 /emitter/play a hum"], 0.1).audio
    assert np.array_equal(audio, hear(["0 /play hum"], 0.1).audio)


@pytest.mark.parametrize(
    ("cues", "times"),
    [
        (["0 /emitter/play a beep"], [0.5]),
        (
            ["0 /emitter/play a beep", "0.2 /emitter/play a beep", "0.8 /emitter/play a beep 1 12"],
            [0.7, 1.05],
        ),
        (["0 /emitter/play a beep", "0 /emitter/set a semitones -12"], [1]),
        (["0 /emitter/play a beep", "0.1 /emitter/set a semitones 12"], [0.305]),
        (["0 /emitter/play a beep", "0.1 /emitter/pause a 1", "0.7 /emitter/pause a 0"], [1.1]),
        (["0 /emitter/move a 0 99", "0 /emitter/play a beep"], [0.5]),
        (["0 /emitter/play a beep", "0 /emitter/play a hum"], []),
        (["0 /emitter/play a hum", "0.2 /emitter/stop a 0.3", "0.9 /emitter/stop a"], [0.5]),
        (["0 /emitter/play a hum", "0.2 /emitter/remove", "0.3 /emitter/remove"], [0.2]),
        (["0 /emitter/play a hum", "0.2 /reset"], [0.2]),
        (["0.1 /emitter/play a beep 0"], [0.1]),
        (["0 /emitter/move a 1 1", "0 /emitter/set a gain 0 0.2", "0.3 /emitter/stop a"], []),
    ],
)
def test_its_event_comes_once_when_its_last_sound_ends(cues, times):
    heard = hear(cues, 1.2)
    assert [event["frame"] / RATE for event in heard.events("a", "emitter")] == pytest.approx(times, abs=1e-4)


def test_subscribers_get_the_event():
    game = Caller(stepped_dispatcher(tones()))
    game("/subscribe")
    game("/emitter/play", 7, "beep")
    assert [id for _, id in sent(game.step(1), "/event/emitter")] == ["7"]


def test_emitters_wait_for_a_beat_like_any_command():
    cues = [
        "0 /volume music 0",
        "0 /beat/start 1",
        "0.1 /next/beat/emitter/play/a/hum",
        "0.1 /at 2 /emitter/remove",
    ]
    heard = hear(cues, 1.2)
    assert heard.frames("hum") + heard.frames("a") == [round(beat * RATE * 60 / 112) for beat in (1, 2)]


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (
            ("/emitter/set", "a", "oclusion", 1),
            "key: expected one of gain, semitones, pan, occlusion, .*mean occlusion",
        ),
        (("/emitter/move", "a", math.nan, 0), "x: expected a finite number"),
        (("/emitter/move", "a", 0, 3e38), "y: expected a finite number from"),
        (("/listener", 0, 0, 0, math.inf), "heading: expected a finite number"),
        (("/listener", 0, 0, 0, 0, math.nan), "pitch: expected a finite number"),
        (("/listener", 0, 0, 0, 0, 0, -math.inf), "roll: expected a finite number"),
        (("/listener/jump", math.nan, 0), "x: expected a finite number"),
        (("/emitter/jump", "a", 0, 0, math.inf), "z: expected a finite number"),
        (("/emitter/face", "a", math.nan), "heading: expected a finite number"),
        (("/emitter/reverb", "a", "caev"), "unknown reverb 'caev'.*mean cave"),
        (("/emitter/reverb", "a", "cave", math.nan), "send: expected a finite number"),
        (("/emitter/play", "a", "humm"), "unknown sound 'humm'"),
        (("/emitter/stop", "a", -1), "seconds: expected"),
    ],
)
def test_bad_values_are_refused_and_make_no_emitter(message, cause):
    game = Caller(stepped_dispatcher(tones()))
    assert re.search(cause, game.error(*message))
    assert game.status()["emitters"] == 0


def test_past_the_limits_more_is_refused():
    game = Caller(stepped_dispatcher(tones()))
    for id in range(4096):
        game("/emitter/move", id, 99, 0)
    assert "at most 4,096 emitters" in game.error("/emitter/play", "new", "hum")
    assert (
        game("/emitter/stop", "new")
        == game("/emitter/remove", 5)
        == game("/emitter/play", "new", "hum")
        == []
    )
    for _ in range(128):
        game("/emitter/play", 0, "beep")
    assert "at most 128 sounds" in game.error("/emitter/play", 0, "beep")
    game.step(0.5)
    assert game("/emitter/play", 0, "beep") == []


def test_the_wildest_values_give_finite_sound():
    moves = path("/emitter/move a", lambda t: (0, 300 * abs(t - 0.2)), 0.4)
    cues = ["0 /emitter/play a hum 4 48", "0 /emitter/play b hum 4 -48", "0.1 /emitter/set b semitones -99"]
    keys = "doppler: 10, vary: {semitones: 24}, distance: {full: 1e-9, silent: 1e9, air: 1}, size: 0, "
    keys += "cone: {inner: 0, outer: 0, db: -96, occlusion: 1}"
    heard = hear(
        [*moves, *cues, "0.1 /emitter/set a semitones 99", "0.2 /listener -1e9 1e9 1e9 1e30 -1e30 1e38"],
        0.4,
        keys,
    )
    assert np.isfinite(heard.master).all() and 0 < np.abs(heard.master).max() < 1


def example_of_the_manual(index):
    page = (DEFAULTS / "docs/emitters.md").read_text("utf-8")
    project, cues = (re.findall(rf"```{kind}\n(.*?)```", page, re.DOTALL)[index] for kind in ("yaml", "text"))
    return render(cues, 4, project=project_of(project.removeprefix("version: 2")))


def test_the_horn_of_the_manual_turns_round_and_enters_a_hall():
    heard = example_of_the_manual(1)
    audio, room = heard.stem("effects"), heard.stem("reverb")
    assert rms(audio, 1.1, 2) / rms(audio, 0.1, 1) == pytest.approx(10 ** ((12 + 0.4 * 9) / 20), rel=0.03)
    assert rms(room, 0, 2) == 0 < rms(room, 3.1)


def test_the_car_of_the_manual_drives_up_from_the_left_and_stops():
    audio = example_of_the_manual(0).stem("effects")
    assert pan_of(audio) < -0.9 and last_frame(audio) == pytest.approx(3.5 * RATE, abs=2)
    assert pitch_hz(audio, 2.3, 3) == pytest.approx(90 * 2 ** (7 / 12), rel=0.002)


@pytest.mark.parametrize(("semitones", "seconds"), [(12, 1), (-12, 4)])
def test_its_end_follows_a_pitch_that_is_set_on_the_frame_of_the_play(semitones, seconds):
    project = project_of("sounds: {two: {layers: [{tone: sine, seconds: 2}]}}")
    heard = render(["0 /emitter/play a two", f"0 /emitter/set a semitones {semitones}"], 4.5, project=project)
    assert heard.times("a") == [seconds]
