"""A project has the packs that its files name, and version 1 files are migrated."""

import pickle

import numpy as np
import pytest

from beatwell.errors import Refusal
from beatwell.packs import load_project
from support.rendering import defaults, render
from support.stepping import Caller, sent, stepped_dispatcher

SONG = "tracks: {Slow Waltz: {bpm: 90, meter: 3/4, parts: {lead: {notes: c4 e4 g4}}}}"
TUNE = "{bpm: 120, root: 60, mode: major, prog: [0], style: pop, bars: 4, plan: [field]}"


@pytest.fixture
def load(tmp_path):
    def loaded(*texts):
        (tmp_path / "config").mkdir(exist_ok=True)
        for number, text in enumerate(texts):
            (tmp_path / f"config/{number}.yaml").write_text(text)
        return load_project(tmp_path)

    return loaded


@pytest.mark.parametrize(
    ("texts", "packs"),
    [
        ([], ["runner", "cave"]),
        (["# nothing yet"], ["runner", "cave"]),
        (["version: 2"], []),
        (["version: 2\npacks: []"], []),
        (["version: 2\npacks: Cave"], ["cave"]),
        (["version: 2\npacks: [cave]", "version: 2\npacks: [runner, cave]"], ["runner", "cave"]),
        (["version: 2", "version: 1"], ["runner", "cave"]),
    ],
)
def test_a_project_has_the_packs_that_any_file_names(load, texts, packs):
    project = load(*texts)
    assert [pack.name for pack in project.packs] == packs
    assert ("ping" in project.sounds, "tension" in project.params) == ("cave" in packs,) * 2
    assert ("riser" in project.sounds, bool(project.tracks)) == ("runner" in packs,) * 2
    assert {"kick", "lead", "click"} <= project.sounds.keys()
    assert project.buses.keys() == defaults().buses.keys()
    assert "neutral" in project.reverbs
    assert pickle.loads(pickle.dumps(project)) == project


def test_a_sound_named_as_one_of_an_absent_pack_takes_nothing_from_it(load):
    project = load("version: 2\nsounds: {death: {layers: [{tone: sine, seconds: 0.1}]}}")
    assert (project.sounds["death"].send, project.sounds["death"].reverb) == (0, "neutral")
    assert not np.any(render("0 /play death", 0.5, project=project).master[6000:])


@pytest.mark.parametrize(
    ("message", "pack"),
    [
        (["/ping"], "cave"),
        (["/place", "click", 1.0, 1.0], "cave"),
        (["/next/bar/terrain/sea"], "runner"),
        (["/play", "drip"], "cave"),
        (["/beat/start", 1], "runner"),
    ],
)
def test_what_belongs_to_an_absent_pack_is_refused_with_the_line_to_add(load, message, pack):
    assert f"`packs: [{pack}]`" in Caller(stepped_dispatcher(load("version: 2"))).error(*message)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version: 2\nterrains: {ice: {}}", r"0.yaml:2: terrains: .*`packs: \[runner\]`"),
        (
            "version: 2\ntracks: {a: {bpm: 90, mode: major}}",
            r"0.yaml:2: tracks.a.mode: .*`packs: \[runner\]`",
        ),
        ("version: 2\nactions: {a: [/death]}", r"0.yaml:2: actions.a\[0\]: /death: .*`packs: \[cave\]`"),
        ("version: 2\npacks: [caev]", r"0.yaml:2: packs: unknown pack 'caev' \(did you mean cave\?\)"),
        ("version: 1\npacks: [cave]", "0.yaml:2: packs: needs `version: 2`"),
        ("version: 2\nmusic: {duck: {level: 0.5}}", "0.yaml:2: music.duck: .* buses.ducked.effects.kick"),
        ("version: 1\nmusic: {duck: {level: 3}}", "0.yaml:2: .*expected at most 1"),
    ],
)
def test_yaml_is_refused_with_its_line(load, text, message):
    with pytest.raises(Refusal, match=message):
        load(text)


def test_a_track_needs_no_id_and_no_pack(load):
    game = Caller(stepped_dispatcher(load(f"version: 2\n{SONG}")))
    assert sent(game("/track", "slow waltz"), "/track/info") == [[-1, 90, 1, 60, 0, 1, "Slow Waltz"]]
    game("/beat/start", "slow waltz")
    game.step(2)
    assert [event["midi"] for event in game.dispatcher.log if "midi" in event] == [60, 64, 67]
    assert "terrain" not in game.status()


def test_generated_tracks_with_no_id_have_tunes_of_their_own(load):
    project = load(f"version: 2\npacks: [runner]\ntracks: {{one: {TUNE}, two: {TUNE}}}")
    one, again, two = (
        [event["midi"] for event in render(f"0 /beat/start {name}", 4, project=project).events("lead")]
        for name in ("one", "one", "two")
    )
    assert one == again != two


def test_version_1_ducking_moves_to_each_pump_on_the_ducked_bus(load):
    project = load(
        "version: 1\nmusic: {duck: {level: 0.2, seconds: 0.5, attack_seconds: null}}",
        "version: 1\nbuses: {ducked: {effects: {snap: {type: pump, part: snare, gain: 0.9}}}}",
    )
    pumps = project.buses["ducked"].effects.values()
    assert [(pump.gain, pump.attack_seconds, pump.seconds) for pump in pumps] == [(0.2, 0.003, 0.5)] * 2


def test_a_version_1_reverb_takes_nothing_from_the_neutral_one(load):
    with pytest.raises(Refusal, match=r"reverbs\.neutral\.seconds: missing"):
        load("version: 1\nreverbs: {neutral: {gain: 1}}")


def test_an_edit_may_add_and_remove_packs(load):
    game = Caller(stepped_dispatcher(load(f"version: 2\n{SONG}")))
    game("/beat/start", "slow waltz")
    game.dispatcher.reload(load("version: 2\npacks: [runner, cave]"))
    assert game("/ambience/start") + game("/beat/start", 1) + game("/terrain", "sea") == []
    game.step(0.5)
    assert game.status()["terrain"] == "sea"
    game.dispatcher.reload(load(f"version: 2\n{SONG}"))
    assert "packs: [cave]" in game.error("/ping")
    game("/beat/start", "slow waltz")
    game.step(1)
    assert game.poll()[0] == pytest.approx(1.5)
