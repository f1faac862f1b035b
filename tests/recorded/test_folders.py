"""The names that folders of any depth give to the files in `samples/`."""

import pytest

from beatwell.packs import load_project
from support.listening import pitch_hz
from support.rendering import render, write_project
from support.sound_files import sine, write


def files_of(project):
    own = {name: patch for name, patch in project.sounds.items() if patch.recorded}
    return {name: [file.name.removeprefix("samples/") for file in own[name].layers[0].file] for name in own}


@pytest.fixture
def folder(tmp_path):
    for hz, name in (
        (300, "Steps/Wet Grass/1"),
        (400, "Steps/Wet Grass/2"),
        (500, "Steps/any"),
        (9, ".old/a"),
    ):
        write(tmp_path / f"samples/{name}.wav", sine(hz, 0.2))
    return tmp_path


def test_each_file_is_a_sound_and_a_variation_of_its_own_folder(folder):
    project = load_project(folder)
    assert files_of(project) == {
        "steps": ["Steps/any.wav"],
        "steps/any": ["Steps/any.wav"],
        "steps/wet-grass": ["Steps/Wet Grass/1.wav", "Steps/Wet Grass/2.wav"],
        "steps/wet-grass/1": ["Steps/Wet Grass/1.wav"],
        "steps/wet-grass/2": ["Steps/Wet Grass/2.wav"],
    }
    played = render('0 /play "Steps/Wet Grass/2"', 0.2, project=project).master
    assert pitch_hz(played) == pytest.approx(400, abs=1) and not project.origin.problems


def test_yaml_gives_keys_to_a_sound_in_a_folder(folder):
    project = load_project(
        write_project(folder, "sounds: {steps/wet grass: {send: 1}, steps/any: {send: 2}}")
    )
    assert [project.sounds[name].send for name in ("steps/wet-grass", "steps/any", "steps")] == [1, 2, 0]
    assert len(files_of(project)["steps/wet-grass"]) == 2


def test_a_link_back_up_the_tree_and_two_variations_of_one_name_are_no_problem(folder):
    (folder / "samples/Steps/again").symlink_to(folder / "samples/Steps")
    write(folder / "samples/Steps/any.flac", sine(600, 0.1))
    project = load_project(folder)
    assert (
        len(files_of(project)) == 5 and len(files_of(project)["steps"]) == 2 and not project.origin.problems
    )
