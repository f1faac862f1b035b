"""`songs/`: a player's library."""

import os
import sys

import pytest
import soundfile
from click.testing import CliRunner
from pytest import approx

from beatwell.cli import main
from beatwell.packaging.building import copy_project
from beatwell.packs import load_project
from beatwell.project import library as library_module
from beatwell_client import Remote, ServerError
from support import songs
from support.charts import EACH_FORMAT, OSU, SILENCE, SM, library, write_song
from support.midi_ports import wait_for
from support.rendering import write_project
from support.stepping import sent

UP = {"up.sm": SM}
BAD = {"bad.sm": SM.replace("#STOPS", "#WARPS")}


def test_each_folder_with_a_chart_is_a_track_of_its_name(tmp_path, game_of):
    folders = [
        "Goin' Up (2024) [v2]",
        "Pack A/Twin",
        "Pack B/Twin",
        "Pack B/deep/猫鍋",
        "1941",
        "Sunrise Hop",
    ]
    write_song(tmp_path / "songs/only audio", {})
    game = game_of(library(tmp_path, **dict.fromkeys([*folders, ".hidden"], UP)))
    titles = [title for id, title in sent(game("/list", "tracks"), "/listed/item") if id < 0]
    assert titles == ["1941", "Goin' Up (2024) [v2]", "songs/Sunrise Hop", "Twin", "Pack B/Twin", "猫鍋"]
    for title in titles:
        assert game("/beat/start", title.upper()) == []
        assert sent(game("/chart", 0, 1), "/chart/note") == [[0, 0, 0, 0, "dance-single-hard"]]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such a name")
def test_a_folder_whose_name_is_not_text(tmp_path):
    project = library(tmp_path, **{os.fsdecode(b"caf\xe9\n1"): UP})
    assert project.track("caf-1").song.listing.title == "Up Hill"


def test_track_gives_what_a_song_list_needs(tmp_path, game_of):
    game = game_of(library(tmp_path, Up=UP))
    assert game("/track", "up") == [
        ("/track/info", [-1, 120, 3, 60, 0, 1, "Up"]),
        ("/track/song", [4, 0.25, 1.25, 2, "Up Hill"]),
        ("/track/artist", ["The Slopes"]),
        ("/track/part", [9, 4, 5, "dance-single-hard"]),
        ("/track/end", [3]),
    ]


def test_stems_have_faders_and_sections_can_be_named(tmp_path, game_of):
    game = game_of(library(tmp_path, up=EACH_FORMAT["mid"][0] | {"guitar.wav": SILENCE}))
    assert game("/volume", "guitar", 0) == game("/beat/start", "up", "Big Chorus") == []
    assert game.poll()[0] == 4
    assert "unknown section 'verse'" in game.error("/beat/seek", "verse")
    assert "no note in the part 'expert'" in game.error("/hit/note", "expert", 0)


def test_loading_opens_no_song_and_the_limit_is_stated(tmp_path, monkeypatch):
    monkeypatch.setattr(library_module, "MAX_SONGS", 300)
    project = library(tmp_path, **{f"{n}": {"a.sm": "junk", "song.wav": None} for n in range(301)})
    assert len(project.library.folders) == 300
    assert project.origin.problems == ("songs: only the first 300 songs are listed, which is the limit",)


def test_check_lists_each_bad_song_with_its_cause(tmp_path):
    library(tmp_path, up={"a.osu": OSU, "b.osu": ""}, bad=BAD, mute={"a.sm": SM, "song.wav": None})
    result = CliRunner().invoke(main, ["check", str(tmp_path)])
    assert result.exit_code == 1
    for line in ("bad/bad.sm: it has a warp", "mute/a.sm: its audio", "'up' is left out: b.osu: it has no"):
        assert line in result.output


def test_a_song_renders_from_its_offset_on_the_chart_s_times(tmp_path):
    library(tmp_path / "game", up=UP | {"song.wav": songs.click_track([1.25, 2.05], 4, 48_000)})
    (tmp_path / "a.cues").write_text("0 /beat/start up\n0 /judge dance-single-hard 1\n")
    flags = ["--project", str(tmp_path / "game"), "-o", str(tmp_path / "a.wav")]
    assert CliRunner().invoke(main, ["render", str(tmp_path / "a.cues"), *flags]).exit_code == 0
    assert songs.frames_near(songs.click_frames(soundfile.read(tmp_path / "a.wav")[0]), [1, 1.8], 48_000, 1)


def test_a_package_has_the_songs(tmp_path):
    project = library(tmp_path / "a", up=UP | {"banner.png": b""})
    copy_project(project, tmp_path / "a", tmp_path / "b")
    assert sorted(os.listdir(tmp_path / "b/songs/up")) == ["song.wav", "up.sm"]


def test_a_track_in_yaml_keeps_its_name(tmp_path):
    write_song(tmp_path / "songs/up", UP)
    project = load_project(
        write_project(tmp_path, "tracks: {up: {id: 100, chart: songs/up/up.sm, gain: 0.5}}")
    )
    assert (project.track("up").gain, project.track("songs/up").gain) == (0.5, 1)


def test_a_server_lists_bad_songs_decodes_on_demand_and_follows_the_folder(tmp_path, serve, monkeypatch):
    monkeypatch.setenv("BEATWELL_CACHE_DIR", str(tmp_path / "cache"))
    library(tmp_path / "game", up=UP, bad=BAD)
    server = serve("--output", "stepped", "--no-http", "--project", tmp_path / "game")
    with Remote(server.server_port, timeout_seconds=20) as client:
        wait_for(lambda: not client.status()["songs_to_read"])
        assert client.status()["file_errors"] == [
            "songs/bad/bad.sm: it has a warp at beat 2, which is not supported"
        ]
        with pytest.raises(ServerError, match="a warp"):
            client.track("bad")
        up = client.track("up")
        assert (up.title, up.artist, up.seconds, up.preview_beat) == ("Up Hill", "The Slopes", 4, approx(2))
        assert not [file for file in (tmp_path / "cache").rglob("*") if file.is_file()]
        client.start("up")
        client.step(0.5)

        write_song(tmp_path / "game/songs/new pack/New", UP)
        (tmp_path / "game/songs/bad/bad.sm").write_text(SM.replace("Up Hill", "Mended"))
        wait_for(lambda: "New" in client.names("tracks") and not client.status()["bad_files"])
        assert (client.track("bad").title, client.poll().beat) == ("Mended", 1)


@pytest.mark.skipif(sys.platform == "win32", reason="a link needs rights there")
def test_a_linked_library_is_followed(tmp_path, serve):
    write_song(tmp_path / "elsewhere/pack/up", UP)
    (tmp_path / "game").mkdir()
    (tmp_path / "game/songs").symlink_to(tmp_path / "elsewhere")
    assert load_project(tmp_path / "game").origin.watched.trees == {str((tmp_path / "elsewhere").resolve())}
    server = serve("--output", "stepped", "--no-http", "--project", tmp_path / "game")
    with Remote(server.server_port, timeout_seconds=20) as client:
        write_song(tmp_path / "elsewhere/pack/down", UP)
        wait_for(lambda: "down" in client.names("tracks"))
