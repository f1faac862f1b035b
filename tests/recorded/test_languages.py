"""The files of `localized/`, /language, and what `check` says of them."""

import shutil

import numpy as np
import pytest
from click.testing import CliRunner

from beatwell.cli import main
from beatwell.packaging.building import copy_project
from beatwell.packs import load_project
from beatwell.server.checking import check_edit
from beatwell.sources.recordings import Recordings
from support.listening import pitch_hz
from support.rendering import render
from support.sound_files import sine, write
from support.stepping import Caller, sent, stepped_dispatcher

FILES = {
    "samples/vo/Hello There.wav": 300,
    "samples/vo/bye.wav": 350,
    "samples/door.wav": 1000,
    "Localized/fr/VO/hello_there.flac": 500,
    "Localized/fr/VO/bye.wav": 550,
    "Localized/pt_BR/vo/hello there.wav": 700,
}


@pytest.fixture
def folder(tmp_path):
    for name, hz in FILES.items():
        write(tmp_path / "game" / name, sine(hz, 0.4), kind="a.flac" if name.endswith("flac") else None)
    return tmp_path / "game"


def pitches(audio, count):
    return [round(pitch_hz(audio, half / 2 + 0.05, half / 2 + 0.35), -1) for half in range(count)]


def test_the_next_play_has_the_language_and_a_missing_line_has_the_original(folder):
    sheet = """
        0 /play vo/hello-there
        0.1 /language FR
        0.5 /play vo/hello-there
        1 /play door
        1.5 /language pt-br
        1.5 /emitter/play guard vo/hello-there
        2 /play vo/bye
        2.5 /language
        2.5 /play vo/hello-there
        3 /language fr
        3 /reset
        3 /play vo/bye
    """
    heard = render(sheet, 3.5, project=load_project(folder))
    assert (pitches(heard.master, 7), heard.refusals) == ([300, 500, 1000, 700, 350, 300, 350], [])


def test_a_folder_draws_its_variations_in_the_language(folder):
    heard = render("0 /language fr\n0 /play vo\n0.5 /play vo", 1, project=load_project(folder))
    assert sorted(pitches(heard.master, 2)) == [500, 550]


def test_a_server_decodes_only_the_language_in_use(folder, monkeypatch):
    asked = []
    warm = Recordings.warm

    def noted(self, every, *rest):
        every = list(every)
        asked.append({wanted.file.name.rsplit("/", 2)[0] for wanted in every})
        return warm(self, every, *rest)

    monkeypatch.setattr(Recordings, "warm", noted)
    game = Caller(stepped_dispatcher(load_project(folder)))
    game.dispatcher.sound_files.follow_project()
    assert asked[-1] == {"samples"}
    game("/language", "fr")
    game.step(0.1)
    assert asked[-1] == {"samples", "Localized/fr"}


def test_languages_are_listed_and_follow_edits(folder):
    game = Caller(stepped_dispatcher(load_project(folder)))
    assert sent(game("/list", "languages"), "/listed/item") == [[-1, "fr"], [-1, "pt-br"]]
    assert "unknown language 'pt'" in game.error("/language", "pt")
    game("/language", "fr")
    game("/play", "vo/bye", 0.0)
    digest = check_edit(folder, "").project.origin.digest
    assert check_edit(folder, digest).project is None
    assert str((folder / "Localized/fr/VO/bye.wav").resolve()) in check_edit(folder, digest).watched.files
    write(folder / "Localized/fr/VO/bye.wav", sine(900, 0.5))
    game.dispatcher.reload(check_edit(folder, digest).project)
    game("/play", "vo/bye")
    game.step(0.5)
    assert (game.status()["language"], pitches(np.concatenate(game.dispatcher.audio), 1)) == ("fr", [900])
    shutil.rmtree(folder / "Localized/fr")
    game.dispatcher.reload(load_project(folder))
    assert game.status()["language"] is None


def test_a_package_has_every_language(folder, tmp_path):
    (folder / "Localized/en").mkdir()
    copy_project(load_project(folder), folder, tmp_path / "copy")
    languages = load_project(tmp_path / "copy").languages
    assert {name: len(each.stand_ins) for name, each in languages.items()} == {"en": 0, "fr": 2, "pt-br": 1}


def test_check_names_missing_lines_and_unused_files(folder):
    for name in ("samples/vo/new.wav", "Localized/fr/VO/old.wav", "foley/spare.wav", "foley/slam.wav"):
        write(folder / name, sine(440, 0.01))
    (folder / "config").mkdir()
    (folder / "config/a.yaml").write_text(
        'version: 2\nsounds: {door: {file: foley/slam.wav}, "voice/*": {gain: 2}, both: {all: [door, vo]}}'
    )
    result = CliRunner().invoke(main, ["check", str(folder)])
    assert (result.exit_code, result.stdout.endswith("1 container, 7 sound files, 2 translations)\n")) == (
        0,
        True,
    )
    assert [line.removeprefix("warning: ").split(",")[0] for line in result.stderr.splitlines()] == [
        "the pattern 'voice/*' matches no sound",
        "samples/vo/bye.wav is missing from Localized/pt_BR",
        "samples/vo/new.wav is missing from Localized/fr and Localized/pt_BR",
        "foley/spare.wav is not used",
        "Localized/fr/VO/old.wav is not used",
        "samples/door.wav is not used",
    ]


def test_check_refuses_a_bad_file_in_any_language(folder):
    (folder / "Localized/fr/VO/bye.wav").write_bytes(b"not audio")
    result = CliRunner().invoke(main, ["check", str(folder)])
    assert (result.exit_code, "Localized/fr/VO/bye.wav: " in result.stderr) == (1, True)
