import json

import numpy as np
import pytest
from click.testing import CliRunner

from beatwell.cli import main
from beatwell.packs import load_project
from support.rendering import project_of, render, write_project
from support.stepping import Caller, stepped_dispatcher

PROJECT = """
snapshots: {dark: {fade_seconds: 5, set: {master.muffle.hz: 500}}}
params: {fuel: {}}
"""
MIX = ("settings", "snapshots", "volumes", "mutes", "solos", "beds", "params")


def test_a_saved_scene_brings_the_mix_back_from_any_other(serve, tmp_path):
    def scene(*words):
        return CliRunner().invoke(main, ["scene", "--port", str(server.server_port), *words])

    server = serve("--output", "stepped", "--project", write_project(tmp_path, PROJECT))
    assert "no changes" in scene("verse", "--changes").output
    for command in [
        ("/volume", "bass", 0.25),
        ("/set", "music.pan", -0.5),
        ("/mute", "hat", 1),
        ("/snapshot", "dark"),
    ]:
        server.send(*command)
    server.step(0.1)  # the snapshot has only begun to fade
    assert scene("Verse 2", "--changes", "--seconds", "2").output.splitlines() == [
        "version: 2",
        "actions:",
        "  Verse 2:",
        "  - /set music.pan -0.5 2",
        "  - /snapshot dark 1 2",
        "  - /volume bass 0.25 2",
        "  - /mute hat 1",
    ]
    assert scene("a: b").exit_code == 2
    (tmp_path / "patches" / "scene.yaml").write_text(scene("Verse 2").output)
    server.step(6)
    wanted = server.status()

    game = Caller(stepped_dispatcher(load_project(tmp_path)))
    for command in [
        ("/solo", "lead", 1),
        ("/volume", "kick", 2),
        ("/set", "effects.gain", 0),
        ("/param", "fuel", 1),
        ("/set", "parts.lead.gain", 0),
    ]:
        assert game(*command) == []
    assert game("/action", "verse 2") == []
    game.step(6)
    status = game.status()
    game.dispatcher.finish()
    assert {key: status[key] for key in MIX} == {key: wanted[key] for key in MIX}


def with_scene(commands, project=""):
    """That project, with the mix that these commands leave as the action `saved`."""
    game = Caller(stepped_dispatcher(project_of(project)))
    for command in commands:
        assert game(*command) == []
    game.step(1)
    lines = [args[1] for address, args in game("/scene") if address == "/scene/command"]
    game.dispatcher.finish()
    return project_of(f"{project}\nactions: {{saved: {json.dumps(lines)}}}")


def test_a_scene_of_silence_starts_no_ambience():
    assert not render("0 /action saved", 2, project=with_scene([])).master.any()


def test_a_scene_with_no_music_leaves_the_terrain_and_each_track_its_own_sound():
    project = with_scene([])
    songs = ["0 /beat/start 2", "0 /terrain sea", "1 /beat/start 3"]
    recalled = ["0 /set parts.hat.gain 0", *songs[:2], "0 /action saved", songs[2]]
    assert np.allclose(*(render(sheet, 2, project=project).master for sheet in (recalled, songs)), atol=1e-6)


@pytest.mark.parametrize(("saved", "other"), [((0.7, 1), (0.2, 0)), ((0, 0), (0.9, 1))])
def test_a_scene_holds_the_terrain_the_fever_and_the_tension(saved, other):
    def zone(terrain, tension, fever):
        return [("/beat/start", 1), ("/terrain", terrain), ("/tension", tension), ("/fever", fever)]

    game = Caller(stepped_dispatcher(with_scene(zone("burrow", *saved))))
    for command in (*zone("sea", *other), ("/next/bar/action/saved",)):
        assert game(*command) == []
    game.step(8)
    status = game.status()
    game.dispatcher.finish()
    assert (status["terrain"], status["fever"]) == ("burrow", bool(saved[1]))
    assert status["tension"] == pytest.approx(saved[0], abs=0.01)


def loops_on(count):
    loops = (f"l{n}{x}: {{sound: kick, notes: x, bus: b{n}}}" for n in range(count) for x in "ab")
    return f"buses: {{{', '.join(f'b{n}: {{}}' for n in range(count))}}}\nloops: {{{', '.join(loops)}}}"


@pytest.mark.parametrize("wait", ["", "/next/bar", "/next/bars/1"])
def test_a_scene_brings_back_just_its_loops_on_the_next_bar_line(wait):
    project = with_scene([("/loop/start", "l0a"), ("/loop/start", "l1a")], loops_on(3))
    game = Caller(stepped_dispatcher(project))
    for command in (("/loop/start", "l1b"), ("/loop/start", "l2b")):
        assert game(*command) == []
    game.step(0.5)
    assert game(f"{wait}/action/saved") == []
    game.step(1.4)
    before = game.status()["loops"]
    game.step(0.2)  # a bar at 120 bpm is 2 s
    assert (before, sorted(game.status()["loops"])) == (["l1b", "l2b"], ["l0a", "l1a"])
    game.dispatcher.finish()


def test_a_scene_starts_64_loops_from_silence():
    names = [f"l{n}a" for n in range(64)]
    game = Caller(stepped_dispatcher(with_scene([("/loop/start", name) for name in names], loops_on(64))))
    assert game("/action", "saved") == []
    game.step(0.1)
    assert sorted(game.status()["loops"]) == sorted(names)
    game.dispatcher.finish()


def test_a_scene_of_many_buses_loads_and_brings_back_just_its_solos():
    buses = "buses: {" + ", ".join(f"b{n}: {{}}" for n in range(64)) + "}"
    game = Caller(stepped_dispatcher(with_scene([("/solo", "b7", 1)], buses)))
    assert game("/solo", "b8", 1) == game("/action", "saved") == []
    assert [name for name, on in game.status()["solos"].items() if on] == ["b7"]
    game.dispatcher.finish()
