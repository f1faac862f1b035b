"""/bus/pause, /bus/stop and /panic."""

import time
from functools import cache

import numpy as np
import pytest
from pythonosc.osc_bundle_builder import OscBundleBuilder
from pythonosc.osc_message import OscMessage

from support.listening import cut, last_frame, peak
from support.mixing import amplitude, roughness, tone
from support.rendering import RATE, project_of, render
from support.servers import packet
from support.stepping import Caller, stepped_dispatcher

STOPPED, PLAYING, PAUSED = range(3)


@cache
def game():
    return project_of(f"""
        buses:
          world: {{}}
          steps: {{to: world}}
          ui: {{}}
          echoes: {{effects: {{echo: {{type: delay, seconds: 0.1, feedback: 0.9}}}}, sends: {{hall: 1}}}}
        sounds:
          sweep: {{bus: steps, layers: [{{tone: sine, hz: 200, to_hz: 4000, seconds: 1, sustain: 1}}]}}
          steps: {tone("steps", 1000)}
          ui: {tone("ui", 2000)}
          organ: {tone("effects", 440, "length: held")}
        beds:
          hum:
            bus: steps
            fade_seconds: 0.01
            layers: &hum [{{sources: [{{tone: sine, hz: 700, level: 0.1}}]}}]
          ringing: {{bus: echoes, send: 1, fade_seconds: 5, layers: *hum}}
        tracks:
          duet:
            id: 100
            bpm: 60
            parts:
              tune: {{sound: organ, step: 8, notes: a4}}
              low: {{sound: organ, step: 8, notes: a3, bus: world}}
          jingle: {{id: 101, bpm: 60, bus: ui, parts: {{tune: {{sound: organ, step: 8, notes: a4}}}}}}
        actions:
          everything off: [/panic, /play ui]
        """)


def played(cues, seconds):
    heard = render(cues.replace("; ", "\n"), seconds, project=game())
    assert heard.refusals == []
    return heard


def levels(heard, frequencies, start, end):
    return pytest.approx([amplitude(heard.master, hz, start, end) for hz in frequencies], abs=0.01)


def states(*commands):
    call, seen = Caller(stepped_dispatcher(game())), []
    for command in commands:
        address, *args = command.split()
        assert call(address, *(int(arg) if arg.isdigit() else arg for arg in args)) == []
        call.step(0.5)
        beat, _, state, _ = call.poll()
        seen.append((round(beat, 6), state))
    return seen


def test_a_paused_sound_goes_on_from_where_it_was_and_other_buses_play():
    plain = played("0 /play sweep", 1.1).stem("world")
    heard = played("0 /play sweep; 0 /play ui; 0.3 /bus/pause world 1; 0.8 /bus/pause world 0", 1.6)
    assert peak(heard.stem("world"), 0.31, 0.8) == 0 and levels(heard, [2000], 0.4, 0.7) == [1]
    assert np.allclose(cut(heard.stem("world"), 0.81), cut(plain, 0.31), atol=1e-6)


def test_a_child_stays_held_while_either_it_or_its_parent_is_paused():
    cues = (
        "0 /play steps; 0 /bed hum 1; 0.1 /bus/pause world 1; 0.1 /bus/pause steps 1; 0.2 /bus/pause world 0"
    )
    heard = played(f"{cues}; 0.4 /bus/pause steps 0", 0.6)
    assert peak(heard.master, 0.13, 0.4) == 0 and levels(heard, [1000, 700], 0.45, 0.6) == [1, 1]


def test_what_is_played_on_a_paused_bus_waits_for_it():
    heard = played(
        "0 /bus/pause world 1; 0.1 /play sweep; 0.1 /bed hum 1; 0.2 /bed hum 0; 0.4 /bus/pause world 0", 0.7
    )
    assert peak(heard.master, 0, 0.4) == 0
    assert np.allclose(cut(heard.master, 0.41), cut(played("0 /play sweep", 0.3).master, 0.01), atol=1e-6)


def test_the_beat_stands_still_while_all_of_its_track_is_held():
    assert states("/beat/start duet", "/bus/pause master 1", "/beat/resume", "/bus/pause master 0") == [
        (0.5, PLAYING), (0.5, PAUSED), (0.5, PAUSED), (1, PLAYING),
    ]  # fmt: skip
    assert states("/bus/pause music 1", "/beat/start 1", "/beat/start jingle") == [
        (0, STOPPED), (0, PAUSED), (0.5, PLAYING),
    ]  # fmt: skip


def test_a_bus_that_goes_on_does_not_undo_a_pause_of_the_beat():
    commands = ["/beat/start jingle", "/bus/pause ui 1", "/beat/pause", "/bus/pause ui 0", "/beat/resume"]
    assert states(*commands)[-2:] == [(0.5, PAUSED), (1, PLAYING)]


def test_a_part_that_is_held_alone_is_silent_and_keeps_time():
    heard = played("0 /beat/start duet; 0.2 /bus/pause world 1; 0.5 /bus/pause world 0", 0.8)
    assert levels(heard, [440, 220], 0.25, 0.5) == [1, 0]
    assert np.allclose(
        cut(heard.master, 0.55), cut(played("0 /beat/start duet", 0.8).master, 0.55), atol=1e-7
    )


def test_a_stop_fades_sounds_beds_and_parts_for_good():
    cues = "0 /play steps; 0 /play ui; 0 /bed hum 1; 0 /beat/start duet; 0.1 /bus/stop world 0.4"
    heard = played(f"{cues}; 0.7 /play steps; 0.9 /beat/start duet", 1.2)
    assert levels(heard, [1000, 700, 220, 440, 2000], 0.25, 0.35) == [0.5, 0.5, 0.5, 1, 1]
    assert peak(heard.stem("world"), 0.501, 0.7) == 0
    assert levels(heard, [1000, 700, 220], 0.75, 0.9) == [1, 0, 0] and levels(heard, [220], 1, 1.2) == [1]


def test_a_stop_of_all_the_music_ends_the_track_after_its_fade_unless_another_starts():
    heard = played("0 /beat/start jingle; 0.1 /bus/stop ui 0.4", 1)
    assert heard.times("stop") == [0.5] and last_frame(heard.master) <= 0.5 * RATE
    assert roughness(cut(heard.master, 0.05), 440) < 0.01
    heard = played("0 /beat/start jingle; 0.1 /bus/stop ui 0.4; 0.3 /beat/start jingle", 1)
    assert heard.times("stop") == [] and levels(heard, [440], 0.4, 1) == [1]


def test_a_stop_ends_what_a_pause_holds():
    cues = "0 /play steps; 0 /bed hum 1; 0 /beat/start duet; 0.1 /bus/pause master 1; 0.2 /bus/stop master 2"
    assert peak(played(f"{cues}; 0.3 /bus/pause master 0", 0.6).master, 0.13) == 0


@pytest.mark.parametrize("at", [1, 1.0007])
def test_a_panic_is_silent_within_50_ms_and_nothing_comes_back(at):
    cues = (
        "0 /beat/start; 0 /ambience/start; 0 /hunter 1 eye 1 1 1; 0 /bed ringing 1; 0 /calibrate/start; "
        "0.5 /emitter/play 1 steps; 0.9 /ping 20; 0.9 /at 4 /play ui; 0.9 /bed ringing 0"
    )
    heard = played(f"{cues}; {at} /panic", 25)
    assert peak(heard.master, 0.99, 1) > 0.01 and last_frame(heard.channels[:, :2]) < (at + 0.05) * RATE
    assert [event for event in heard.log if event["frame"] > at * RATE + 1 and "gain" in event] == []


def test_a_panic_makes_no_click_keeps_the_mix_and_lets_the_next_sound_play():
    heard = played("0 /set ui.gain 0.5; 0 /volume ui 0.5; 0 /play steps; 0.20025 /action everything-off", 0.5)
    assert levels(heard, [1000, 2000], 0.21, 0.5) == [0, 0.25]
    assert roughness(cut(heard.stem("steps"), 0.1), 1000) < 0.02


@pytest.mark.parametrize("command", [("/panic",), ("/action", "everything off")])
def test_a_panic_drops_what_waits_for_a_timetag(command):
    call = Caller(dispatcher := stepped_dispatcher(game()))
    bundle = OscBundleBuilder(time.time() + 30)
    bundle.add_content(OscMessage(packet("/play", "steps")))
    assert call.raw(bundle.build().dgram) == []
    call(*command)
    call.step(31)
    assert "steps" not in [event["name"] for event in dispatcher.log]


def test_a_cooldown_holds_for_plays_on_a_paused_bus():
    project = project_of(f"sounds: {{cool: {tone('effects', 1000, 'cooldown_seconds: 0.5')}}}")
    sheet = ["0 /bus/pause effects 1", *(f"0.{n} /play cool" for n in (1, 2, 3)), "1 /bus/pause effects 0"]
    heard = render(sheet, 1.5, project=project)
    assert heard.times("cool") == [1] and amplitude(heard.master, 1000, 1.1, 1.4) == pytest.approx(
        1, abs=0.01
    )


@pytest.mark.parametrize(("bus", "level"), [("first", 0.05), ("second", 0.1)])
def test_a_paused_sound_goes_on_from_its_place_after_an_edit(bus, level):
    def version(bus, level):
        layer = f"{{tone: sine, hz: 1000, level: {level}, seconds: 1, sustain: 1}}"
        return project_of(f"buses: {{{bus}: {{}}}}\nsounds: {{one: {{bus: {bus}, layers: [{layer}]}}}}")

    call = Caller(dispatcher := stepped_dispatcher(version("first", 0.1)))
    call("/play", "one")
    call.step(0.4)
    call("/bus/pause", "first", 1)
    call.step(0.6)
    dispatcher.reload(version(bus, level))
    call("/bus/pause", bus, 0)
    call.step(1)
    dispatcher.finish()
    audio = np.concatenate(dispatcher.audio)
    assert peak(audio, 1.1, 1.4) == pytest.approx(level / 0.1 * peak(audio, 0.1, 0.3), rel=0.01)
    assert last_frame(audio) / RATE == pytest.approx(1.6, abs=0.005)


def test_a_start_after_a_stop_of_one_bus_begins_as_the_first_did():
    heard = render(["0 /beat/start duet", "0.7 /bus/stop world", "2.4 /beat/start duet"], 3, project=game())
    world = heard.stem("world")
    assert peak(world, 1, 2.4) == 0 and peak(world, 0, 0.01) > 0.01
    assert np.allclose(cut(world, 2.4, 2.9)[1:], cut(world, 0, 0.5)[1:], atol=1e-6), "it opens in one frame"
