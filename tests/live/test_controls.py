"""`controls`, from a MIDI or OSC message to its command."""

import re

import pytest

from beatwell import DEFAULTS
from beatwell.cli.logs import logging_to_stderr
from beatwell.errors import Refusal
from beatwell.packs import load_project
from beatwell.server.midi.controller import Controller
from support.controls import CC, OFF, ON, PROGRAM, controls
from support.listening import hz_of, peak, pitch_hz
from support.rendering import project_of
from support.servers import bundle, packet
from support.stepping import Caller, stepped_dispatcher


@pytest.mark.parametrize(
    ("control", "value", "command"),
    [
        ("command: /muffle, range: [200, 20000], curve: octaves", 0, ("/muffle", 200, 0.05)),
        ("command: /muffle, range: [200, 20000], curve: Octaves", 127, ("/muffle", 20_000, 0.05)),
        (
            "command: /muffle, range: [200, 20000], curve: octaves, from: [0, 100]",
            50,
            ("/muffle", 2000, 0.05),
        ),
        ("command: /muffle $ 2, range: [1000, 200], from: [0, 100]", 25, ("/muffle", 800, 2)),
        ("command: /volume music", 127, ("/volume", "music", 1)),
        ("command: /volume/music, curve: squared, from: [0, 100]", 50, ("/volume", "music", 0.25)),
        ("command: /volume music, from: [0, 100]", 127, ("/volume", "music", 1)),
        ("command: /set master.muffle.hz", 127, ("/set", "master.muffle.hz", 20_000)),
        ("command: /set music.gain", 127, ("/set", "music.gain", 1)),
        ("command: /set music.pan", 0, ("/set", "music.pan", -1)),
        ("command: /fever", 64, ("/fever", 1)),
        ("command: /fever", 63, ("/fever", 0)),
        ("command: /terrain, range: [0, 3]", 85, ("/terrain", "sea")),
        ("command: /next/bar /volume music", 0, ("/next/bar", "/volume", "music", 0)),
        ("command: /at/8/volume/music", 127, ("/at", 8, "/volume", "music", 1)),
        ("command: /at $ /beat/stop, range: [0, 16]", 127, ("/at", 16, "/beat/stop")),
        ("command: /beat/stop", 127, ("/beat/stop",)),
    ],
)
def test_a_knob_sends_its_value_in_its_range_and_curve(player, control, value, command):
    assert player(controls(f"knob: {{cc: 74, {control}}}")).midi((CC + 3, 74, value)) == [command]


def test_a_parameter_is_moved_over_its_own_range(player):
    game = player(
        controls("knob: {cc: 1, command: /param rpm}")
        + "    params: {rpm: {range: [800, 7000], initial: 800}}"
    )
    assert game.midi((CC, 1, 0), (CC, 1, 127)) == [("/param", "rpm", 800), ("/param", "rpm", 7000)]


def test_a_pad_acts_on_its_press_and_its_channel_alone(player):
    game = player(controls("sea pad: {note: 36, channel: 10, command: /next/bar/terrain/sea}"))
    assert game.midi((ON, 36, 100), (OFF, 36, 0)) == []
    assert game.midi((ON + 9, 36, 1), (ON + 9, 36, 0)) == [("/next/bar", "/terrain", "sea")]


def test_a_button_presses_once_however_it_is_sent(player):
    game = player(controls("button: {cc: 20, command: /play drip}"))
    for values, presses in [((127, 0), 1), ((127, 127, 0), 2), ((1, 0), 1), ((*range(128), 0), 1)]:
        assert len(game.midi(*((CC, 20, value) for value in values))) == presses


def test_a_pad_holds_a_switch_or_a_level_until_it_is_let_go_or_unplugged(player):
    game = player(
        controls(
            "fever: {note: 1, command: /fever}",
            "dip: {note: 2, command: /volume music, range: [1, 0]}",
            "hit: {note: 3, command: /play drip, range: [0, 1]}",
        )
    )
    assert game.midi((ON, 1, 5), (OFF, 1, 64)) == [("/fever", 1), ("/fever", 0)]
    assert game.midi((ON, 3, 127), (OFF, 3, 64)) == [("/play", "drip", 1, 0, 0)]
    assert game.midi((ON, 2, 127)) == [("/volume", "music", 0)]
    game.controller.unplug()
    assert game.status()["volumes"]["music"] == 1


def test_a_toggle_goes_by_the_state_of_the_server(player):
    game = player(controls("mute: {note: 1, command: /mute lead, toggle: true}"))
    press = (ON, 1, 127), (OFF, 1, 0)
    assert game.midi(*press, *press, *press) == [("/mute", "lead", on) for on in (1, 0, 1)]
    game("/mute", "lead", 0)
    assert game.midi(*press) == [("/mute", "lead", 1)]


def test_a_toggle_goes_by_where_a_fade_is_bound(player):
    game = player(controls("dip: {note: 1, command: /muffle $ 4, range: [20000, 200], toggle: true}"))
    assert game.midi((ON, 1, 127)) == [("/muffle", 200, 4)]
    game.step(0.1)
    assert game.midi((ON, 1, 127)) == [("/muffle", 20_000, 4)]


@pytest.mark.parametrize("wait", ["/next/bar", "/next/beat/next/bar"])
def test_a_toggle_that_waits_goes_by_what_waits_and_then_by_the_server(player, wait):
    game = player(controls(f"mute: {{note: 1, command: {wait}/mute/kick, toggle: true}}"))
    game("/beat/start", 1)
    game.step(0.1)
    assert [command[-1] for command in game.midi(*[(ON, 1, 127)] * 3)] == [1, 0, 1]
    game.step(3)
    assert game.status()["mutes"]["kick"]
    game("/mute", "kick", 0)
    assert game.midi((ON, 1, 127))[0][-1] == 1


@pytest.mark.parametrize(
    "control",
    [
        "note: 60, command: /note organ 60",
        "note: 60, command: /note organ 60 100",
        "keys: [48, 72], command: /note organ $ 100",
        "note: 60, command: /next/beat/note/organ/60",
    ],
)
def test_a_note_that_is_sent_as_a_command_is_let_go_with_its_key(player, control):
    game = player(controls(f"key: {{{control}}}"))
    game.midi((ON, 60, 100))
    assert pitch_hz(game.heard(0.3)) == pytest.approx(hz_of(60), rel=0.002)
    game.midi((OFF, 60, 0))
    assert peak(game.heard(0.2)) == 0


def test_a_note_that_two_players_hold_lasts_until_both_let_go(player):
    game = player(controls("keyboard: {keys: [48, 72], sound: organ}"))
    other = Controller(game.dispatcher)
    other.receive((ON, 60, 100))
    game.midi((ON, 60, 100), (ON + 1, 60, 100), (OFF, 60, 0), (OFF + 1, 60, 0))
    assert peak(game.heard(0.3)) > 0.1
    other.unplug()
    assert peak(game.heard(0.2)) == 0


def test_a_range_of_keys_can_choose_a_value(player):
    game = player(controls("zones: {keys: [36, 39], command: /terrain, range: [0, 3]}"))
    assert game.midi((ON, 38, 9), (OFF, 38, 0), (ON, 40, 9)) == [("/terrain", "sea")]


def test_an_osc_address_is_a_control_in_a_bundle_and_in_any_case(player):
    game = player(controls("fader: {osc: /1/fader1, from: [0, 127], command: /volume music, range: [0, 1]}"))
    assert game("/1/Fader1", 63.5) == []
    assert game.status()["volumes"]["music"] == 0.5
    game.raw(bundle(packet("/1/fader1", 500), in_seconds=1))
    assert game.status()["volumes"]["music"] == 0.5
    game.step(1.1)
    assert game.status()["volumes"]["music"] == 1
    assert "/1/fader1: expected a finite number" in game.error("/1/fader1", "loud")


def test_each_argument_of_an_osc_message_can_be_a_control(player):
    game = player(
        controls(
            "y: {osc: /1/xy, argument: 2, command: /volume effects}",
            "x: {osc: /1/xy, command: /volume music}",
        )
    )
    assert game("/1/xy", 0.25, 0.75, "more") == []
    assert game.commands == [("/volume", "effects", 0.75), ("/volume", "music", 0.25)]
    assert "/1/xy: expected a number as argument 2, got 1 in all" in game.error("/1/xy", 0.5)
    assert "expected a number as argument" in game.error("/1/xy")
    assert "expected a finite number, got 'up'" in game.error("/1/xy", 0.5, "up")
    assert len(game.commands) == 2


def test_a_program_change_is_a_press_each_time(player):
    game = player(
        controls(
            "sea: {program: 3, command: /next/bar/terrain/sea}",
            "click: {program: 0, channel: 2, command: /metronome, toggle: true}",
        )
    )
    assert game.midi((PROGRAM, 3), (PROGRAM + 9, 3), (PROGRAM, 0)) == [("/next/bar", "/terrain", "sea")] * 2
    assert game.midi((PROGRAM + 1, 0), (PROGRAM + 1, 0)) == [("/metronome", 1), ("/metronome", 0)]


def test_keys_sound_at_their_pitch_and_velocity_until_they_are_let_go(player):
    game = player(controls("keyboard: {keys: [48, 72], sound: organ, transpose: 12}"))
    game.midi((ON, 48, 127))
    loud = game.heard(20)
    assert pitch_hz(loud) == pytest.approx(hz_of(60), rel=0.002)
    game.midi((ON, 48, 0), (ON, 49, 32))
    assert peak(game.heard(0.3)) / peak(loud) == pytest.approx(32 / 127, rel=0.01)
    game.midi((OFF, 49, 64), (ON, 73, 100))
    assert peak(game.heard(0.2)) == 0


def test_the_pedal_holds_the_notes_of_its_channel(player):
    game = player(controls("keyboard: {keys: [48, 72], sound: organ}"))
    game.midi((CC, 64, 127), (ON, 60, 100), (OFF, 60, 0), (ON, 64, 100), (ON + 1, 67, 100))
    assert game.midi((OFF + 1, 67, 0)) == [("/note", "organ", 67, 0)]
    assert game.midi((CC, 64, 0)) == [("/note", "organ", 60, 0)]
    assert pitch_hz(game.heard(0.3)) == pytest.approx(hz_of(64), rel=0.002)


@pytest.mark.parametrize("number", range(123, 128))
def test_all_notes_off_and_changes_of_mode_lift_the_keys_but_not_the_pedal(player, number):
    game = player(controls("keyboard: {keys: [48, 72], sound: organ}"))
    game.midi((ON, 60, 100), (ON + 1, 67, 100), (CC + 1, 64, 127))
    assert game.midi((CC, number, 0), (CC + 1, number, 0)) == [("/note", "organ", 60, 0)]
    assert pitch_hz(game.heard(0.3)) == pytest.approx(hz_of(67), rel=0.002)
    assert game.midi((CC + 1, 64, 0)) == [("/note", "organ", 67, 0)]


@pytest.mark.parametrize("ending", ["unplugged", "all sound off", "unmapped", "removed", "/panic", "/reset"])
def test_no_note_is_left_stuck(player, ending):
    game = player(controls("keyboard: {keys: [48, 72], sound: organ}"))
    game.midi((ON, 60, 100), (CC, 64, 127), (ON, 64, 100), (OFF, 64, 0))
    assert peak(game.heard(0.2)) > 0.1
    if ending == "unplugged":
        game.controller.unplug()
    elif ending == "all sound off":
        game.midi((CC, 120, 0))
    elif ending.startswith("/"):
        game(ending)
    else:
        game.dispatcher.reload(player().dispatcher.project if ending == "unmapped" else project_of(""))
        game.midi((OFF, 60, 0), (CC, 64, 0))
    assert peak(game.heard(0.2)) == 0
    assert game.status()["rejected"] == 0


def test_an_edit_of_the_controls_applies_at_once(player):
    game = player(controls("knob: {cc: 7, command: /volume music}"))
    game.dispatcher.reload(project_of(controls("knob: {cc: 7, command: /volume effects}")))
    assert game.midi((CC, 7, 0)) == [("/volume", "effects", 0)]


def test_what_is_not_mapped_is_shown_once_and_works_when_pasted(player, capfd):
    game = player()
    with logging_to_stderr():
        for value in (1, 2, 3):
            game.midi((CC + 1, 74, value), (ON + 9, 36, value), (OFF + 9, 36, 0))
            game("/page #1/knob: x", value / 4)
            game("/xy", 0.5, 0.5)
            game.midi((PROGRAM, 5))
    lines = re.findall(r"^  (.*)", capfd.readouterr().err, re.MULTILINE)
    assert len(lines) == 6
    pasted = player(controls("first: {cc: 1, command: /ping}", *lines))
    pasted.midi((CC + 1, 74, 0), (ON + 9, 36, 100))
    pasted("/page #1/knob: x", 0.5)
    pasted("/xy", 0.25, 0.75)
    pasted.midi((PROGRAM, 5))
    assert [command[:3] for command in pasted.commands] == [
        ("/volume", "music", 0),
        ("/play", "click", 1),
        ("/volume", "music", 0.5),
        ("/volume", "music", 0.25),
        ("/volume", "music", 0.75),
        ("/play", "click", 1),
    ]


@pytest.mark.parametrize(
    "message", [(), (0x90,), (0x90, 60), (0x90, 200, 1), (0xE0, 0, 64), (0xF2, 1, 1), (0xC0,)]
)
def test_other_midi_messages_do_nothing(player, message):
    assert player(controls("keyboard: {keys: [0, 127], sound: organ}")).midi(message) == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("cc: 74", "cc: 74"),
        ("cc: 74", "cc: 74, channel: 3"),
        ("keys: [48, 72]", "note: 60, channel: 10"),
        ("osc: /1/fader", "osc: /1/FADER/"),
        ("osc: /xy", "osc: /xy, argument: 1"),
        ("program: 3", "program: 3, channel: 2"),
    ],
)
def test_two_controls_on_one_source_are_refused_with_both_lines(first, second):
    with pytest.raises(Refusal) as refusal:
        project_of(controls(f"a: {{{first}, command: /ping}}", f"b: {{{second}, command: /ping}}"))
    assert re.findall(r"own.yaml:(\d): controls.(\w).*also the source of (\w)", str(refusal.value)) == [
        ("4", "a", "b"),
        ("5", "b", "a"),
    ]


@pytest.mark.parametrize(
    ("control", "cause"),
    [
        ("cc: 1, command: /mufle", "unknown address (did you mean /muffle?)"),
        ("cc: 1, command: /next/bar/terrain/see", "unknown terrain 'see'"),
        ("cc: 1, command: muffle", "such as /play door"),
        ("cc: 1, command: /next/bar", "expected a command's address"),
        ("cc: 1, command: /terrain", "name: missing"),
        ("cc: 1, command: /beat/stop, range: [0, 1]", "no argument left"),
        ("cc: 1, command: /latency, range: [0, 9000]", "ms: expected"),
        ("cc: 1, command: /step", "moves time"),
        ("cc: 1, command: /volume music, curve: octaves", "above 0"),
        ("cc: 1, command: /muffle, from: [1, 1]", "two different numbers"),
        ("cc: 1, command: /muffle, form: [0, 1]", "did you mean from?"),
        ("cc: 128, command: /muffle", "at most 127"),
        ("cc: 1, channel: 0, command: /muffle", "at least 1"),
        ("cc: 1, note: 2, command: /ping", "a control of its own"),
        ("cc: 1", "missing; expected a command"),
        ("command: /ping", "missing; expected a source"),
        ("keys: [72, 48], sound: lead", "[least, most], in that order"),
        ("keys: [48, 72], sound: led", "unknown sound 'led'"),
        ("cc: 1, sound: lead", "go with a `note` or `keys`"),
        ("note: 1, relative: true, command: /muffle", "relative: should go with `cc` or `osc`"),
        ("cc: 1, relative: true, toggle: true, command: /muffle", "no `toggle`"),
        ("cc: 1, relative: twos, command: /muffle", "expected true, false, offset or signed"),
        ("cc: 1, relative: true, command: /beat/stop", "this command is whole"),
        ("osc: /jog, relative: offset, command: /muffle", "should be true with `osc`"),
        ("cc: 1, steps: 10, command: /muffle", "steps: should go with `relative`"),
        ("cc: 1, argument: 2, command: /muffle", "argument: should go with `osc`"),
        ("osc: /xy, argument: 0, command: /muffle", "at least 1"),
        ("program: 128, command: /ping", "at most 127"),
        ("program: 1, command: /volume music", "write the whole command"),
        ("program: 1, sound: lead", "go with a `note` or `keys`"),
        ("note: 1, command: /ping, lights: [0, 128]", "127"),
        ("osc: /a, command: /ping, lights: [0, 1]", "lights: should go with"),
        ("osc: fader, command: /muffle", "an address such as"),
        ("osc: /volume/music, command: /muffle", "one of Beatwell's own"),
    ],
)
def test_a_control_that_cannot_work_is_refused_with_its_line(control, cause):
    with pytest.raises(Refusal, match=r"own.yaml:4: controls.bad") as refusal:
        project_of(controls(f"bad: {{{control}}}"))
    assert cause in str(refusal.value)


def test_every_key_is_ready_before_it_is_struck_and_takes_no_other_sound_s_room(player):
    game = player(controls("keyboard: {keys: [36, 84], sound: lead, transpose: 1}"))
    conductor = game.dispatcher.conductor
    conductor.warm()
    before = conductor.sound_clips.synthesized_seconds
    for note in range(36, 85):
        game.midi((ON, note, 100))
    game("/play", "drip")
    assert (
        conductor.sound_clips.synthesized_seconds == before
        and game.status()["left_out"][0]["reason"] == "voice limit"
    )


def test_the_manual_s_project_loads_and_its_pad_works(tmp_path):
    page = (DEFAULTS / "docs" / "live.md").read_text(encoding="utf-8")
    (tmp_path / "config").mkdir()
    for content, path in re.findall(r"```yaml\n(# myset/(\S+)\n.*?)```", page, re.DOTALL):
        (tmp_path / path).write_text(content)
    game = Caller(stepped_dispatcher(load_project(tmp_path)))
    Controller(game.dispatcher).receive((ON + 9, 37, 100))
    assert game.status()["mutes"]["lead"] and game.dispatcher.project.buses["cue"].channels == (3, 4)
    game.dispatcher.finish()
