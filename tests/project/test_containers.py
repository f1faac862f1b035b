"""The YAML of containers, moves, labels and patterns: its values, its limits and its refusals."""

import pickle
import textwrap

import jsonschema
import pytest
import yaml

from beatwell.errors import Refusal
from beatwell.packs import Project, load_project
from beatwell.project.schema import file_schema
from support.sound_files import sine, write

START = """\
version: 2
params: {rpm: {range: [0, 8000]}, surface: {labels: [stone, Wet Grass, metal]}}
sounds:
  beep: {layers: [{tone: sine, seconds: 1}]}
  hum: {layers: [{tone: sine, seconds: 1}], loop: true}
"""
EVERY_KIND = """\
step: {switch: surface, cases: {wet grass: beep, metal: {sound: hum, gain: 0.5}}, otherwise: click}
shot: {all: [beep, {sound: click, delay: 0.05, semitones: -2}], bus: ambience, send: 0.3}
bark: {random: [beep, {sound: shot, weight: 3}], loop: true}
gun/auto: {sequence: [beep, hum, click], cone: {inner: 60, outer: 180, db: -12}, size: 3}
birds: {scatter: [beep, shot], gap_seconds: [1, 3], radius: 5, distance: {air: 0.5}}
motor:
  all: [{sound: hum, moves: [{param: rpm, target: gain, points: {-1000: 1, 3000: 0}}]}]
  moves: [{param: emitter.speed, target: cutoff, points: {0: 200, 10: 3200}}]
"b*": {priority: 2}
"""


@pytest.fixture
def load(tmp_path):
    def loaded(sounds="", rest="", start=START):
        (tmp_path / "config").mkdir(exist_ok=True)
        (tmp_path / "config/a.yaml").write_text(f"{start}{textwrap.indent(sounds, '  ')}\n{rest}")
        return load_project(tmp_path)

    return loaded


def move(target="gain", points="{0: 1}", param="rpm"):
    return f"a: {{all: [beep], moves: [{{param: {param}, target: {target}, points: {points}}}]}}"


def nested(kind, depth, width):
    below = ["beep", *(f"level-{level}" for level in range(depth))]
    return "\n".join(f"level-{at}: {{{kind}: [{', '.join([below[at]] * width)}]}}" for at in range(depth))


def test_each_kind_has_its_children(load):
    project = pickle.loads(pickle.dumps(load(EVERY_KIND)))
    sounds = {name: project.sounds[name] for name in project.containers}
    assert {name: (each.kind, [child.sound for child in each.children]) for name, each in sounds.items()} == {
        "step": ("switch", ["beep", "hum", "click"]),
        "shot": ("all", ["beep", "click"]),
        "bark": ("random", ["beep", "shot"]),
        "gun/auto": ("sequence", ["beep", "hum", "click"]),
        "birds": ("scatter", ["beep", "shot"]),
        "motor": ("all", ["hum"]),
    }
    assert (list(sounds["step"].cases), sounds["birds"].radius) == (["wet-grass", "metal"], (5, 5))


def test_an_editor_takes_the_same_yaml():
    text = START + textwrap.indent(EVERY_KIND, "  ") + "buses: {voice: {queue: {wait_seconds: 2}}}"
    jsonschema.validate(yaml.load(text, yaml.SafeLoader), file_schema(Project))


def test_points_are_joined_by_lines_and_level_past_their_ends(load):
    motor = load(EVERY_KIND).sounds["motor"]
    assert [motor.all[0].moves[0].at(rpm) for rpm in (-5000, -1000, 0, 3000, 9000)] == [1, 1, 0.75, 0, 0]
    assert [motor.moves[0].at(speed) for speed in (-1, 2.5, 5, 11)] == pytest.approx([200, 400, 800, 3200])


def test_a_child_inherits_only_what_it_does_not_give(load):
    sounds = load(
        "top: {all: [middle], bus: ambience, send: 0.5, doppler: 1, priority: 3}\n"
        "middle: {all: [leaf], send: 0.25, reverb: hall}\n"
        "leaf: {layers: [{tone: sine, seconds: 1}], doppler: 0}"
    ).sounds
    leaf = sounds["leaf"].under(sounds["middle"].under(sounds["top"]))
    assert (leaf.bus, leaf.send, leaf.reverb, leaf.doppler, leaf.priority) == ("ambience", 0.25, "hall", 0, 0)


def test_a_container_takes_the_place_of_a_built_in_sound(load):
    snare = load("snare: {random: [beep, click]}", "music: {parts: {snare: {sound: clap}}}").sounds["snare"]
    assert (snare.kind, snare.id, snare.send) == ("random", 41, 0)


def test_labels_stand_for_their_places(load):
    param = load(
        start="version: 2\nparams: {room: {labels: [hall, Wet Cave, yard], initial: WET_cave}}"
    ).params["room"]
    assert (param.range, param.initial, param.number("Yard"), param.label(1.2)) == ((0, 2), 1, 2, "wet-cave")
    with pytest.raises(Refusal, match="did you mean yard"):
        param.number("yrad")


@pytest.mark.parametrize(
    ("sounds", "message"),
    [
        ("a: {all: [b]}\nb: {random: [beep, a]}", r"[67]: sounds\..*a circle of containers: . plays . plays"),
        ("a: {all: [a]}", r"6: sounds.a.all\[0\]: a circle of containers: a plays a"),
        (
            "a:\n  all:\n    - beep\n    - bepe",
            r"9: sounds.a.all\[1\].*unknown sound 'bepe' \(did you mean beep",
        ),
        ("a: {all: [{sound: beep, gian: 1}]}", r"6: sounds.a.all\[0\].gian: unknown key \(did you mean gain"),
        ("a: {switch: surface, otherwise: {sond: beep}}", r"6: .*unknown key \(did you mean sound"),
        ("a: {all: beep}", "6: sounds.a.all: expected a list"),
        ("a: {all: []}", "6: sounds.a.all: expected at least 1"),
        ("a: {switch: surfce, otherwise: beep}", r"6: sounds.a.switch: unknown param .*did you mean surface"),
        ("a: {switch: rpm, otherwise: beep}", "6: sounds.a.switch: the parameter rpm has no `labels`"),
        (
            "a:\n  switch: surface\n  cases:\n    metl: beep",
            r"9: .*unknown label 'metl' \(did you mean metal",
        ),
        ("a: {switch: surface}", "6: sounds.a.cases: missing"),
        ("a: {cases: {metal: beep}}", "6: sounds.a.switch: missing"),
        ("a:\n  all: [beep]\n  random: [beep]", "8: sounds.a.random: should be in a sound of its own"),
        ("a:\n  file: a.wav\n  all: [beep]", "8: sounds.a.all: should be in a sound of its own"),
        ("a: {all: [beep], radius: 3}", "6: sounds.a.radius: should go with `scatter`"),
        ("a: {all: [beep], loop: true}", "6: sounds.a.loop: should be on a child"),
        ("a: {sequence: [{sound: beep, weight: 2}]}", "6: sounds.a.sequence: should have no `weight`"),
        (
            move(points="{3000: 0, 1000: 1}"),
            "6: .*points: should be in rising order, but 1000 comes after 3000",
        ),
        (move(points="{low: 0}"), "6: .*points.low: expected a number"),
        (move("speed", "{0: 0}"), "6: .*points: should give a speed of 0.0625 to 16"),
        (move("pitch"), "6: .*target: expected 'gain', 'speed'"),
        (move(param="rmp"), r"6: .*param: unknown param 'rmp' \(did you mean rpm"),
        (move(param="emitter.distanse"), "6: .*did you mean emitter.distance"),
        ("a: {scatter: [beep], gap_seconds: [0.001, 0.002]}", "6: sounds.a.gap_seconds: .*within 0.02 to"),
        ("a: {scatter: [b]}\nb: {all: [beep, hum]}", r"6: sounds.a.scatter\[0\]: hum never ends"),
        (
            nested("all", 2, 4) + "\na: {scatter: [level-1], gap_seconds: 0.02}",
            "8: .*800 sounds at once.*longer gap",
        ),
        (nested("all", 8, 8), "9: sounds.level-3.all: it would play 4,096 sounds at once"),
        (nested("sequence", 17, 1), "22: sounds.level-16: .*deeper than the limit of 16"),
        (nested("random", 1, 257), "6: sounds.level-0.random: expected at most 256"),
        (
            "a: {all: [beep], cone: {inner: 90, outer: 30}}",
            "6: sounds.a.cone.outer: should be at least inner",
        ),
        ('"b*": {file: a.wav}', r"6: sounds.b\*.file: should be left out, as a pattern"),
        ('"*": {bus: ambiance}', r"6: sounds.\*.bus: unknown bus 'ambiance' \(did you mean ambience[^\n]*$"),
        ('"*": {gain: loud}', r"6: sounds.\*.gain: expected a number[^\n]*$"),
    ],
)
def test_a_mistake_is_refused_with_its_line(load, sounds, message):
    with pytest.raises(Refusal, match=f"a.yaml:{message}") as refusal:
        load(sounds)
    assert str(refusal.value).count("\n") <= 2


@pytest.mark.parametrize(
    ("param", "message"),
    [
        ("{labels: [a, A]}", "labels: should be different names"),
        ("{labels: [1, 2]}", "labels: should be different names"),
        ("{labels: [a, b], range: [0, 5]}", "range: should be left out"),
        ("{labels: [stone, grass], initial: gras}", r"initial: should be a label.*did you mean grass"),
        ("{lables: [a]}", r"lables: unknown key \(did you mean labels"),
    ],
)
def test_a_mistake_in_labels_is_refused_with_its_line(load, param, message):
    with pytest.raises(Refusal, match=f"a.yaml:2: params.p.{message}"):
        load(start=f"version: 2\nparams: {{p: {param}}}")


@pytest.mark.parametrize(
    "rest",
    [
        "tracks: {t: {bpm: 90, parts: {lead: {sound: pair, notes: c4}}}}",
        "tracks: {t: {bpm: 90, parts: {pair: {notes: x}}}}",
        "controls: {keys: {keys: [48, 72], sound: pair}}",
    ],
)
def test_a_container_is_no_instrument(load, rest):
    with pytest.raises(Refusal, match=r"a.yaml:7: .*pair is a container"):
        load("pair: {all: [beep, click]}", rest)


def test_the_limits_are_above_real_use(load):
    assert len(load(nested("random", 16, 256)).containers) == 16
    params = "".join(f"  p{number}: {{}}\n" for number in range(1024))
    assert len(load(start=f"version: 2\nparams:\n{params}").params) == 1024


def test_patterns_give_defaults_to_samples_and_to_entries(load, tmp_path):
    for name in ("VO/guard/halt", "VO/guard/who", "VO/hero/ok", "door", "voice", "gun/bang"):
        write(tmp_path / f"samples/{name}.wav", sine(440, 0.01))
    sounds = load(
        '"vo/*": {bus: ambience, gain: 0.7, distance: {silent: 80}}\n'
        '"vo/guard/*": {gain: 0.5, distance: {full: 20}}\n'
        "vo/guard/who: {gain: 1, distance: {full: 2}}\n"
        "vo/both: {all: [vo/hero/ok, door]}\n"
        '"gun/*": {gain: 2}\n'
        "gun: {all: [gun/bang]}"
    ).sounds
    found = {
        name: (each.bus, each.gain, each.distance.full, each.distance.silent, "bus" in each.given)
        for name, each in sounds.items()
        if each.recorded or each.kind
    }
    assert found == {
        **dict.fromkeys(["vo/guard", "vo/guard/halt"], ("ambience", 0.5, 20, 80, True)),
        "vo/guard/who": ("ambience", 1, 2, 80, True),
        **dict.fromkeys(["vo/hero", "vo/hero/ok", "vo/both"], ("ambience", 0.7, 1, 80, True)),
        **dict.fromkeys(["door", "voice", "gun"], ("effects", 1, 1, 30, False)),
        "gun/bang": ("effects", 2, 1, 30, False),
    }


def test_a_sample_is_the_same_with_no_yaml_as_with_an_entry(load, tmp_path):
    write(tmp_path / "samples/door.wav", sine(440, 0.01))
    assert load().sounds["door"] == load("door: {file: samples/door.wav}").sounds["door"]


@pytest.mark.parametrize("child", ["[beep, hum]", "{random: [beep, hum]}"])
def test_a_container_that_is_written_inside_another_is_told_to_take_a_name(load, child):
    with pytest.raises(Refusal, match=r"a.yaml:6: sounds.a.cases.metal: .* a name of its own"):
        load(f"a: {{switch: surface, cases: {{metal: {child}}}}}")
