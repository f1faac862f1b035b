import json
import re
from pathlib import Path
from urllib.request import urlopen

import pytest

import beatwell
from clients.engines.takes import SOUNDS, Take
from clients.engines.vectors import CLIENTS
from support.listening import pan_of, peak, pitch_hz, rms
from support.rendering import write_project

PACKAGE = CLIENTS / "unity"


def test_the_package_is_whole():
    """Unity ignores a file with no .meta in a package that comes from git."""
    manifest = json.loads((PACKAGE / "package.json").read_text())
    assert manifest["version"] == beatwell.__version__
    assert [list((PACKAGE / sample["path"]).glob("*.cs")) != [] for sample in manifest["samples"]] == [True]
    metas = set(PACKAGE.rglob("*.meta"))
    assets = {
        path for path in PACKAGE.rglob("*") if "~" not in path.name + path.parent.name or path.is_file()
    }
    assert {meta.with_suffix("") for meta in metas} == assets - metas
    assert len({re.search(r"guid: ([0-9a-f]{32})\n", meta.read_text())[1] for meta in metas}) == len(metas)


@pytest.fixture(params=[(), ("-define:ENABLE_IL2CPP",)], ids=["mono", "il2cpp"])
def backend(request):
    return request.param


@pytest.fixture
def start(build, launch, unpackaged, tmp_path):
    """Starts a game of Games.cs, on a small stand-in for Unity."""
    write_project(tmp_path / "sound", SOUNDS)
    sources = [Path(__file__).parent / "unity/UnityEngine.cs", *sorted(PACKAGE.glob("Runtime/*.cs"))]
    sources.append(PACKAGE / "Samples~/BeatLight/BeatLight.cs")
    return lambda name, *flags, server=unpackaged.name: launch(
        *build("Games", *sources, *flags), name, server
    )


@pytest.fixture
def run(start, tmp_path):
    def run(*args, **options):
        game = start(*args, **options)
        take = Take(tmp_path, list(game.lines()))
        assert game.process.wait() == 0, take.printed
        return take

    return run


def test_the_sample_launches_its_server_and_counts(run, backend):
    assert run("Sample", *backend).printed == ["beat 0", "beat 1"]


def test_with_no_server_the_game_is_told_why_and_every_play_ends(run, backend):
    take = run("NoServer", *backend, server="nowhere")
    assert take.printed[0].startswith("Beatwell: the server did not start: ") and "nowhere" in take.printed[0]
    assert take.said == ["finished"] * 2


def test_a_spawned_sound_starts_where_it_is_put_and_rings_out_when_it_is_destroyed(run):
    audio = run("Spawning").audio
    assert pan_of(audio, 0.1, 0.12) > 0.95
    assert pitch_hz(audio, 1.1, 1.5) == pytest.approx(600, abs=3)
    for start in (0.1, 0.5):  # four units away, and at half the volume
        assert peak(audio, start, start + 0.05) == pytest.approx(peak(audio, 1.1, 1.4) / 8, rel=0.02)
    assert peak(audio, 2.5) == 0


def test_a_sound_of_the_first_scene_waits_for_the_launch_unless_it_is_stopped(run):
    audio = run("Jingle").audio
    assert [peak(audio, at, at + 0.05) for at in (0.01, 0.5, 0.7)] == pytest.approx([0.2, 0.2, 0], rel=0.02)


def test_one_server_outlasts_the_scenes_and_pauses_with_the_game(run):
    take = run("ScenesAndPauses")
    heard = [peak(take.audio, at + 0.05, at + 0.1) > 0 for at in (0, 0.2, 0.4, 0.6, 0.8, 0.9)]
    assert heard == [True, True, False, True, False, False]
    assert take.said == ["finished", "connected False"]


def test_an_area_gives_its_room_and_snapshot_and_the_listener_sends_its_orientation(run):
    take = run("ListenerAndArea")
    assert rms(take.audio, 0.7, 0.9) > 1e-4 > 100 * rms(take.audio, 4.7, 4.9)
    assert [float(args[1]) for args in take.sent("/snapshot")] == [1, 0]
    assert take.listener == pytest.approx([1, 3, 2, 90, 0, 30], abs=1e-3)


def test_the_editor_plays_the_projects_own_folder_with_a_console(start):
    lines = start("InTheEditor").lines()
    assert next(lines) == "> True"
    with urlopen(next(lines)) as console:
        assert b"Beatwell" in console.read()
