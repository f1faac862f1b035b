"""The files of `localized/`, /language, and what `check` says of them."""

import json
import os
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
from support.rendering import RATE, render
from support.servers import Served, bundle, packet
from support.sound_files import sine, write
from support.stepping import Caller, sent, stepped_dispatcher
from support.tones import in_order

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


def with_containers(folder):
    (folder / "config").mkdir()
    (folder / "config/a.yaml").write_text(
        "version: 2\nbuses: {voice: {queue: {}}}\nsounds:\n"
        '  "vo/*": {bus: voice}\n'
        "  talk: {sequence: [{sound: door, gain: 0}, {sound: vo/bye, delay: 0.1}]}\n"
        "  radio: {random: [{sound: vo/bye, delay: 0.1}], loop: true}\n"
        "  crowd: {scatter: [vo/bye], gap_seconds: 0.5}\n"
    )
    return load_project(folder)


@pytest.mark.parametrize(
    ("sheet", "hz"),
    [
        ("0 /emitter/play e vo/bye; 0.01 /emitter/pause e 1; 0.5 /emitter/pause e 0", 350),
        ("0 /emitter/move e 99 0; 0.1 /emitter/play e vo/bye 1 -12; 0.5 /emitter/jump e 0 0", 175),
        ("0.1 /play vo/hello-there; 0.1 /play vo/bye", 350),
        ("0 /play talk", 350),
        ("0 /play radio", 550),
        ("0 /play crowd", 550),
    ],
    ids=["paused", "far", "queued", "sequence", "next turn", "scatter"],
)
def test_a_play_keeps_its_language_and_what_repeats_takes_the_new_one(folder, sheet, hz):
    cues = in_order([*(line.strip() for line in sheet.split(";")), "0.2 /language fr"])
    heard = render(cues, 1, project=with_containers(folder))
    assert pitch_hz(heard.master, 0.65, 0.85) == pytest.approx(hz, abs=1)


@pytest.mark.realtime
def test_live_with_a_cold_cache_no_line_is_lost_to_a_change_and_the_journal_replays(folder, tmp_path):
    project, env = with_containers(folder), os.environ | {"BEATWELL_CACHE_DIR": str(tmp_path / "cache")}
    files = ["--journal", tmp_path / "sent.cues", "--events", tmp_path / "log"]
    with Served("--output", "null", "--no-http", "--project", folder, *files, env=env) as server:
        server.socket.sendto(
            bundle(packet("/language", "pt-br"), packet("/play", "vo/hello-there")), server.target
        )
        server.until(lambda status: status["queues"]["voice"]["playing"])
        server.send("/play", "radio")
        server.until(lambda status: status["queues"]["voice"]["playing"] == "radio")
        server.send("/language", "fr")
        changed = server.until(lambda status: status["language"] == "fr")["frame"]
        status = server.until(lambda status: status["frame"] > changed + RATE)
        assert status["left_out"] == []
    live = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    replay = render((tmp_path / "sent.cues").read_text(), status["frame"] / RATE, project=project)
    assert replay.log == [event for event in live if event["frame"] < status["frame"]]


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
