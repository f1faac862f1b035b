"""The rules that every kind of container keeps. Each plays the tone `long` for at least 1.5 s."""

import random

import numpy as np
import pytest

from beatwell.packs import load_project
from beatwell.takes.cues import read_sheet
from beatwell.takes.recorder import TakeFiles
from support.containers import hear, level, project, write
from support.listening import cut, pan_of, peak, pitch_hz
from support.rendering import RATE, render
from support.stepping import Caller, sent, stepped_dispatcher
from support.tones import LEVEL

KINDS = {
    "all": "all: [long, {sound: a, delay: 2}]",
    "sequence": "sequence: [long, a]",
    "random": "random: [long]",
    "switch": "switch: surface, cases: {stone: long}",
    "scatter": "scatter: [long], gap_seconds: [2.5, 2.5], radius: [0, 0]",
    "nested": "sequence: [inner, a]",
}
INNER = "inner: {all: [innermost]}\ninnermost: {random: [long]}\n"

every_kind = pytest.mark.parametrize("kind", KINDS)


def sounds_of(kind, keys=""):
    return f"{INNER}x: {{{KINDS[kind]}, {keys}}}"


def play(kind, cues, seconds, keys="", first="/emitter/play e x"):
    """Times count from when `long` begins."""
    lead = 2.5 if kind == "scatter" else 0
    later = [
        f"{float(time) + lead} {rest}"
        for time, rest in (cue.split(None, 1) for cue in cues.split(";") if cue)
    ]
    heard = hear(sounds_of(kind, keys), [f"0 {first}", *later], seconds + lead)
    heard.left, heard.audio = cut(heard.left, lead), cut(heard.master, lead)
    heard.ends = [event["frame"] / RATE - lead for event in heard.events(kind="emitter")]
    return heard


@pytest.mark.parametrize(
    "stop", ["/emitter/stop e", "/stop x", "/bus/stop effects 0", "/emitter/remove e", "/panic", "/reset"]
)
@every_kind
def test_a_stop_ends_it_and_all_that_it_had_yet_to_play(kind, stop):
    heard = play(kind, f"0.5 {stop}", 4)
    assert level(heard.left, 2000, 0.4, 0.5) == pytest.approx(1, abs=0.01) and peak(heard.left, 0.511) == 0
    assert heard.ends == [pytest.approx(0.505, abs=0.0051)]


@every_kind
def test_children_that_start_during_a_fade_share_it(kind):
    heard = play(kind, "1.05 /emitter/stop e 2", 4)
    assert level(heard.left, 2000, 1.53, 1.57) == pytest.approx(0.5 + 0.5 * np.cos(np.pi / 4), abs=0.01)
    if heard.events("a"):
        assert level(heard.left, 500, 2.03, 2.07) == pytest.approx(0.5, abs=0.01)
    assert bool(heard.events("a")) == ("a" in KINDS[kind].replace("]", " ").replace(",", " ").split())
    assert peak(heard.left, 3.051) == 0


@pytest.mark.parametrize("pause", ["/emitter/pause e", "/bus/pause effects", "/bus/pause master"])
@every_kind
def test_a_pause_holds_its_children_delays_and_gaps(kind, pause):
    steady, heard = play(kind, "", 3), play(kind, f"0.5 {pause} 1; 7.5 {pause} 0", 10)
    assert peak(heard.left, 0.511, 7.5) == 0
    assert np.allclose(cut(heard.left, 7.511), cut(steady.left, 0.511), atol=1e-5)
    assert heard.ends == pytest.approx([end + 7 for end in steady.ends])


@every_kind
def test_it_follows_its_emitter(kind):
    heard = play(
        kind,
        "0.2 /emitter/move e 2 0; 0.6 /emitter/move e 99 0; 1 /emitter/move e 0 1;"
        "1 /emitter/set e semitones -12",
        1.5,
    )
    assert (pan_of(heard.audio, 0.3, 0.5), peak(heard.audio, 0.3, 0.5)) == pytest.approx(
        (1, LEVEL / 2), abs=0.005
    )
    assert peak(heard.audio, 0.7, 1) == 0 and pitch_hz(heard.audio, 1.1) == pytest.approx(1000, abs=1)


@every_kind
def test_a_freed_emitter_rings_out_and_is_then_forgotten(kind):
    game = Caller(stepped_dispatcher(project(sounds_of(kind))))
    game("/subscribe")
    game("/emitter/play", "e", "x")
    game.step(2.6 if kind == "scatter" else 0.1)
    game("/emitter/free", "e")
    assert sent(game.step(1.85), "/event/emitter") == [] and game.status()["emitters"] == 1
    assert [id for _, id in sent(game.step(0.2), "/event/emitter")] == ["e"]
    status = game.status()
    assert (status["emitters"], status["sounds"]) == (0, {"playing": 0, "voices": 0})


@every_kind
def test_a_oneshot_plays_it_at_a_place(kind):
    heard = play(kind, "", 1, first="/oneshot x -4 0 0 0.5")
    assert (pan_of(heard.audio, 0.1), peak(heard.audio, 0.1)) == pytest.approx((-1, LEVEL / 8), abs=0.005)


@every_kind
def test_it_counts_as_one_against_its_voices(kind):
    sounds = sounds_of(kind, "voices: 2").replace("long]", "long, long]" if kind == "all" else "long]")
    cues = [f"0 /emitter/play {id} x {gain}" for id, gain in (("a", 0.4), ("b", 0.1), ("c", 0.2))]
    audio = hear(sounds, cues, 3.5).left
    assert level(audio, 2000, *((2.7, 3.4) if kind == "scatter" else (0.2, 1))) == pytest.approx(
        0.6, abs=0.01
    )


@every_kind
def test_its_priority_keeps_its_voice_and_is_that_of_all_its_children(kind):
    lead = 2.5 * (kind == "scatter")
    cues = f"0 /play x 0.1; {lead + 0.2} /play low"
    audio = hear(sounds_of(kind, "priority: 1"), cues, lead + 1, "server: {voices: 1}").left
    assert [level(audio, hz, lead + 0.3, lead + 1) for hz in (2000, 300)] == pytest.approx(
        [0.1, 0], abs=0.005
    )


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"scatter"}))
def test_its_cooldown_leaves_out_a_whole_play(kind):
    heard = hear(sounds_of(kind, "cooldown_seconds: 0.5"), "0 /play x; 0.4 /play x; 0.6 /play x", 1)
    assert heard.times("x") == heard.times("long") == [0, 0.6]


@every_kind
def test_the_log_and_the_status_name_the_child(kind):
    game = Caller(stepped_dispatcher(project(sounds_of(kind))))
    game("/emitter/play", "e", "x", 0.5)
    game.step(2.6 if kind == "scatter" else 0.1)
    assert game.status()["sounding"] == [
        {"name": "x", "emitter": "e", "bus": "effects", "gain": 0.5, "children": {"long": 0.5}}
    ]
    names = ["x", "inner", "innermost", "long"] if kind == "nested" else ["x", "long"]
    log = [(event["name"], event.get("parent"), event.get("child")) for event in game.dispatcher.log]
    assert log == list(zip(names, [None, *names], [*names[1:], None], strict=False))


@pytest.mark.parametrize(
    ("sound", "command", "left_out"),
    [
        ("switch: surface, cases: {grass: a}", ("/play", "x"), {"name": "x", "reason": "no case"}),
        ("all: [a]", ("/oneshot", "x", 99, 0), {"name": "a", "parent": "x", "reason": "too far"}),
        (
            "all: [b, {sound: a, gain: 0}]",
            ("/play", "x"),
            {"name": "a", "parent": "x", "reason": "turned down"},
        ),
    ],
)
def test_the_status_and_the_log_say_why_a_child_was_left_out(sound, command, left_out):
    game = Caller(stepped_dispatcher(project(f"x: {{{sound}}}")))
    game(*command)
    assert game.status()["left_out"] == [{"frame": 0, "emitter": None} | left_out]
    game.step(0.1)
    logged = [event for event in game.dispatcher.log if event["kind"] == "left out"]
    assert logged == [{"frame": 0, "kind": "left out"} | left_out]


def test_a_child_whose_file_is_bad_costs_only_itself(tmp_path):
    write(tmp_path, "x: {sequence: [a, b, c]}")
    (tmp_path / "samples" / "b.wav").write_bytes(b"not audio")
    game = Caller(stepped_dispatcher(load_project(tmp_path)))
    assert game("/play", "x") == []
    game.step(1)
    assert [event["name"] for event in game.dispatcher.log if event.get("reason") == "no clip"] == ["b"]
    assert [(event["name"], event["frame"]) for event in game.dispatcher.log] == [
        ("x", 0),
        ("a", 0),
        ("b", 4800),
        ("c", 4800),
    ]


@pytest.mark.parametrize("first", ["/play", "/emitter/play e"])
@pytest.mark.parametrize(
    ("before", "after", "levels"),
    [
        ("x: {all: [low]}", "x: {all: [{sound: high, gain: 0.5}]}", [0, 0.5]),
        ("x: {all: [low]}", "x: {all: [low]}\nlow: {loop: true, gain: 0.5}", [0.5, 0]),
        ("x: {all: [low]}", "x: {file: samples/high.wav, loop: true}", [0, 1]),
        ("x: {file: samples/high.wav, loop: true}", "x: {all: [low]}", [1, 0]),
        ("x: {all: [low]}", "y: {all: [low]}", [0, 0]),
        ("x: {all: [low]}", "x: {all: [low]}\ny: {all: [high]}", [1, 0]),
        (
            "x: {all: [low]}",
            "x: {all: [low]}\nlow: {loop: true, moves: [{param: rpm, target: gain, points: {0: 0.25}}]}",
            [0.25, 0],
        ),
    ],
)
def test_a_saved_edit_of_what_repeats_is_heard_at_once(tmp_path, first, before, after, levels):
    game = Caller(stepped_dispatcher(load_project(write(tmp_path, before))))
    game(*first.split(), "x")
    game.step(0.25)
    game.dispatcher.reload(load_project(write(tmp_path, after)))
    game.step(0.75)
    if any(levels):
        game(*first.split(), "x")
        assert game.status()["sounds"]["playing"] == 1
    game.dispatcher.finish()
    audio = np.concatenate(game.dispatcher.audio)[:, 0] * 2**0.5
    assert [level(audio, hz, 0.5, 0.9) for hz in (300, 700)] == pytest.approx(levels, abs=0.005)


def test_a_parameter_keeps_its_label_when_an_edit_adds_one_before_it(tmp_path):
    game = Caller(
        stepped_dispatcher(
            load_project(write(tmp_path, "x: {switch: surface, cases: {grass: low, metal: high}}"))
        )
    )
    for command in [("/param", "surface", "grass"), ("/emitter/param", "e", "surface", "metal")]:
        game(*command)
    game("/play", "x")
    game("/emitter/play", "e", "x")
    game.step(0.25)
    yaml = tmp_path / "patches/own.yaml"
    yaml.write_text(yaml.read_text().replace("[stone,", "[snow, ice, stone,"))
    game.dispatcher.reload(load_project(tmp_path))
    game.step(0.5)
    game("/emitter/play", "f", "x")
    game.step(0.1)
    assert [event["name"] for event in game.dispatcher.log if "parent" in event] == ["low", "high", "low"]
    assert [list(each["children"]) for each in game.status()["sounding"]] == [["low"], ["high"], ["low"]]


def test_a_deep_tree_of_shared_children_is_walked_once():
    levels = [f"r{n + 1}: {{random: [{', '.join(64 * [f'r{n}'])}]}}" for n in range(15)]
    game = Caller(stepped_dispatcher(project("\n".join(["r0: {all: [a]}", *levels]))))
    assert game("/play", "r15") + game("/restore", 1.0, "/play", "r15") == []
    assert [each["children"] for each in game.status()["sounding"]] == [{"a": 1}]


GAME = """
    gun: {sequence: [a, fire, {sound: c, delay: 0.02}], vary: {semitones: 1}, doppler: 1, voices: 3}
    fire: {random: [a, b], loop: true}
    floor: {switch: surface, cases: {stone: low, grass: motor}, otherwise: b}
    motor: {all: [{sound: high, moves: [{param: rpm, target: gain, points: {1000: 0, 3000: 1}}]}, whine]}
    whine:
      {file: samples/long.wav, loop: [0.1, 0.2], moves: [{param: rpm, target: speed, points: {0: 1, 800: 3}}]}
    birds: {scatter: [a, talk, pair], gap_seconds: [0.05, 0.2], radius: [1, 40]}
    pair: {all: [b, {sound: a, delay: 0.1}], priority: 1}
    talk: {random: [b, c], bus: voice}
"""
MORE = "server: {voices: 6}\nbuses: {voice: {queue: {wait_seconds: 0.3}}}"


def random_command(dice):
    id, name = dice.choice("abcd"), dice.choice(["gun", "floor", "motor", "birds", "pair", "talk"])
    return dice.choice(
        [
            *[("/emitter/play", id, name, 0.1, 0, dice.choice([0, 0, dice.random()]))] * 4,
            *[("/emitter/move", id, dice.uniform(-3, 3), dice.choice([2, 2.5, 40]))] * 2,
            *[("/emitter/param", id, "rpm", dice.uniform(0, 4000))] * 2,
            ("/play", name, 0.1),
            ("/oneshot", name, 1, 2, 0, 0.1),
            ("/param", "surface", dice.randrange(3)),
            ("/param", "rpm", dice.uniform(0, 4000)),
            ("/listener", dice.random(), 0),
            ("/emitter/set", id, "gain", dice.random(), dice.choice([0, 0.1])),
            ("/emitter/pause", id, int(dice.random() < 0.3)),
            ("/bus/pause", dice.choice(["effects", "voice"]), int(dice.random() < 0.3)),
            ("/emitter/stop", id, dice.choice([0, 0.2])),
            ("/stop", dice.choice([name, "a", "low"]), dice.choice([0, 0.1])),
            (dice.choice(["/emitter/release", "/emitter/free", "/emitter/remove"]), id),
        ]
    )


@pytest.mark.parametrize("seed", range(6))
def test_whatever_was_done_the_journal_replays_and_a_stop_leaves_nothing(tmp_path, seed):
    dice, files = random.Random(seed), TakeFiles(journal=tmp_path / "take.cues")
    game = Caller(stepped_dispatcher(project(GAME, MORE), files=files))
    for _ in range(500):
        assert game(*random_command(dice)) == []
        game.step(dice.choice([0, 0, 0.001, 0.01, 0.03]))
        assert game.status()["sounds"]["voices"] <= 6
    for command in [("/bus/stop", "master", 0.1), *(("/emitter/free", id) for id in "abcd")]:
        game(*command)
    game.step(0.2)
    status, conductor = game.status(), game.dispatcher.conductor
    assert (status["emitters"], status["voices"], status["faults"], list(conductor.instances)) == (
        0,
        0,
        0,
        [],
    )
    assert conductor.emitters.count_in_reach() == 0
    game.dispatcher.finish()
    audio = np.concatenate(game.dispatcher.audio)
    lines = [line for line in files.journal.read_text("utf-8").splitlines() if not line.startswith("#")]
    assert len(read_sheet(files.journal, project(GAME, MORE)).cues) > 500
    replay = render(lines, len(audio) / RATE, project=project(GAME, MORE), stems=False)
    assert np.array_equal(replay.master, audio) and peak(audio) > 0.02
    assert replay.log == game.dispatcher.log
