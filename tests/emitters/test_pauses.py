"""A pause holds all of a thing's time: fades, ramps and timers too."""

import math

import numpy as np
import pytest

from support.listening import cut, last_frame, pitch_hz, rms
from support.rendering import RATE, conduct, project_of
from support.stepping import Caller, stepped_dispatcher
from support.tones import HZ, LEVEL, hear

PAUSES = ["/emitter/pause e", "/bus/pause effects", "/bus/pause master"]


def gain_at(audio, seconds):
    return rms(audio, seconds - 0.005, seconds + 0.005) / (LEVEL / math.sqrt(2))


@pytest.mark.parametrize("pause", PAUSES)
def test_a_stop_goes_on_fading_after_it(pause):
    cues = ["0 /emitter/play e hum", "0.1 /emitter/stop e 1"]
    heard = hear([*cues, f"0.35 {pause} 1", f"1.35 {pause} 0"], 2.2)
    assert np.allclose(cut(heard.audio, 1.37), cut(hear(cues, 1.2).audio, 0.37), atol=1e-4)
    assert heard.times("e") == [2.1] and last_frame(heard.audio) > 2.09 * RATE


@pytest.mark.parametrize("pause", PAUSES)
@pytest.mark.parametrize("sound", ["hum", "both"])
def test_the_fades_of_settings_wait(pause, sound):
    cues = [f"0 /emitter/play e {sound}", "0 /emitter/set e gain 0 1", "0 /emitter/set e semitones 12 1"]
    audio = hear([*cues, f"0.25 {pause} 1", f"1.25 {pause} 0"], 2.1, "", "  both: {all: [hum]}\n").audio
    assert [gain_at(audio, at) for at in (1.27, 1.5, 2.05)] == pytest.approx([0.73, 0.5, 0], abs=0.01)
    assert pitch_hz(audio, 1.48, 1.52) == pytest.approx(HZ * math.sqrt(2), rel=0.004)


@pytest.mark.parametrize("pause", PAUSES)
def test_a_fade_that_is_asked_for_during_it_begins_after_it(pause):
    cues = ["0 /emitter/play e hum", f"0.1 {pause} 1", "0.2 /emitter/set e gain 0 0.4", f"1 {pause} 0"]
    audio = hear(cues, 1.5).audio
    assert [gain_at(audio, at) for at in (1.1, 1.3, 1.45)] == pytest.approx([0.75, 0.25, 0], abs=0.01)


def test_a_fade_goes_on_for_a_sound_whose_bus_is_not_paused():
    cues = ["0 /emitter/play e hum", "0 /emitter/play e wind", "0 /bus/pause ambience 1"]
    more = "  wind: {file: samples/hum.wav, loop: true, bus: ambience}\n"
    audio = hear([*cues, "0 /emitter/set e gain 0 0.4"], 0.3, "", more).audio
    assert gain_at(audio, 0.2) == pytest.approx(0.5, abs=0.01)


TIMED = project_of("""
    ambiences: {cave: {scare_gap_seconds: [1, 2]}}
    sounds:
      birds: {scatter: [drip, moan], gap_seconds: [1, 2]}
      mixed: {scatter: [drip, footstep], gap_seconds: [0.5, 1]}
""")


def starts(cues, seconds):
    return [
        (each["frame"], each["name"]) for each in conduct(cues, seconds, project=TIMED).events(kind="sound")
    ]


@pytest.mark.parametrize(
    ("cue", "bus"),
    [
        ("/ambience/start", "master"),
        ("/ambience/start", "ambience"),
        ("/hunter 1 ear 1 1 1", "master"),
        ("/play birds", "ambience"),
        ("/emitter/play e birds", "master"),
    ],
)
def test_scares_calls_heartbeats_and_scatters_wait(cue, bus):
    pause = [f"2.5 /bus/pause {bus} 1", f"12.5 /bus/pause {bus} 0"]
    expected = [(frame + 10 * RATE * (frame > 2.5 * RATE), name) for frame, name in starts([f"0 {cue}"], 8)]
    assert starts([f"0 {cue}", *pause], 18) == expected and len(expected) > 3


def test_hunters_go_on_calling_while_only_the_bus_of_the_scares_is_paused():
    cues = ["0 /hunter 1 ear 9 9 0", "0 /bus/pause ambience 1"]
    assert {name for _, name in starts(cues, 8)} == {"ear-patrol"}


@pytest.mark.parametrize(
    ("cues", "bus"),
    [(["0 /play mixed"], "ambience"), (["0 /beat/start", "0 /metronome 1"], "cue")],
)
def test_what_keeps_its_time_does_not_pile_up_on_a_paused_bus(cues, bus):
    heard = starts([*cues, f"0.2 /bus/pause {bus} 1", f"10.2 /bus/pause {bus} 0"], 12)
    assert sum(abs(frame / RATE - 10.2) < 0.001 for frame, _ in heard) <= 1 < len(heard)


def test_an_edit_may_rename_a_scare_while_its_bus_is_paused():
    def cave_with(name):
        sounds = f"sounds: {{{name}: {{layers: [{{tone: sine, seconds: 0.1}}]}}}}"
        return project_of(
            f"{sounds}\nambiences: {{cave: {{scares: [{{sound: {name}}}], scare_gap_seconds: [1, 1]}}}}"
        )

    game = Caller(stepped_dispatcher(cave_with("boo")))
    game("/ambience/start")
    game("/bus/pause", "effects", 1)
    game.dispatcher.conductor.reload(cave_with("bah"))
    game.step(3)
    game("/bus/pause", "effects", 0)
    game.step(1.5)
    assert [(event["frame"], event["name"]) for event in game.dispatcher.log] == [(4 * RATE, "bah")]
