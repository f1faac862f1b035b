"""The lanes game, and the manual's walk from a song to a judged hit."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from beatwell import DEFAULTS
from beatwell.cli import main
from beatwell_client import State
from beatwell_client.stepped import SteppedClient
from support.charts import EACH_FORMAT, SM, write_song


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    copy = tmp_path_factory.mktemp("example") / "lanes"
    shutil.copytree(DEFAULTS / "examples" / "lanes", copy, ignore=shutil.ignore_patterns("songs"))
    subprocess.run([sys.executable, copy / "make_song.py"], check=True, capture_output=True)
    for name, (files, _) in EACH_FORMAT.items():
        write_song(copy / "songs" / "More" / name, files)
    write_song(copy / "songs" / "More" / "warped", {"a.sm": SM.replace("#STOPS", "#WARPS")})
    return copy


@pytest.fixture
def lanes(folder, serve):
    server = serve("--output", "stepped", "--no-http", "--project", folder)
    with SteppedClient(server.server_port) as client:
        yield runpy.run_path(folder / "game.py")["SongList"](client)


def play(game, until):
    """Presses each note that the screen shows when it reaches the line, and again at the end of a hold."""
    while not until(position := game.client.position()):
        game.update()
        held = game.held.values()
        due = [(beats + note.length_beats * (note in held), note.midi) for beats, note in game.coming()]
        beats = min([*(beats for beats, _ in due), 1])
        seconds = beats * 60 / position.bpm if position.bpm else 1
        if seconds > 0.06:
            game.client.step(0.05)
            continue
        game.client.step(seconds + 0.004)
        if game.client.beat() > position.beat + beats - 1e-6 or game.client.position().run != position.run:
            for lane in [lane for each, lane in due if each < beats + 1e-4]:
                game.press(game.keys[lane], age_seconds=0.004)


def has_ended(position):
    return position.state == State.STOPPED


def test_its_song_is_played_to_a_perfect_score_with_a_slow_loop_of_the_chorus(lanes):
    assert "Four Lanes, by Beatwell. 0:24, 100 bpm" in lanes.picture()
    assert lanes.client.beat() == pytest.approx(24)  # the preview
    game = lanes.press("\r")
    play(game, lambda position: position.beat > 24.1)
    assert "###" in game.picture()
    game.press("2").press("1")
    assert (game.loop, game.client.position().bpm) == ((24, 40), 90)
    run = game.client.position().run
    play(game, lambda position: position.run > run)
    game.press("2")
    play(game, has_ended)
    assert (len(game.notes), len(game.notes_between(24, 40))) == (38, 19)
    assert "57 perfect, 0 good, 0 ok, 0 miss\nholds kept: 4\nstreak 57" in game.picture()


def test_it_plays_a_song_of_each_format_and_says_why_one_is_bad(lanes):
    for _ in EACH_FORMAT:
        game = lanes.press("j").press("\r")
        play(game, has_ended)
        assert "5 perfect, 0 good, 0 ok, 0 miss\nholds kept: 1" in game.picture()
        assert game.press("q") is lanes
    assert "a.sm: it has a warp" in lanes.press("j").press("\r").picture()


def test_notes_that_go_by_are_missed(lanes):
    game = lanes.press("\r")
    game.client.step_beats(4 + 7)
    assert "0 ok, 4 miss" in game.picture()


def test_the_game_in_the_guide(folder, serve, capsys):
    guide = (DEFAULTS / "docs" / "rhythm-games.md").read_text(encoding="utf-8")
    server = serve("--output", "stepped", "--no-http", "--project", folder)
    exec(re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1].replace("9000", str(server.server_port)), {})
    listed, verdict, grades = capsys.readouterr().out.splitlines()
    assert listed == "Four Lanes, by Beatwell: 24 s, ['dance-single-easy']"
    assert (verdict[-13:], grades[:12]) == ("from beat 0.0", "{'perfect': ")


def test_the_walk_from_a_song_to_a_judged_hit(tmp_path, monkeypatch, serve, capsys):
    pytest.importorskip("matplotlib")
    monkeypatch.chdir(tmp_path)
    walk = (DEFAULTS / "docs" / "songs.md").read_text(encoding="utf-8")
    assert CliRunner().invoke(main, ["init", "mygame"]).exit_code == 0
    (tmp_path / "mygame" / "music").mkdir()
    soundfile.write("mygame/music/song.ogg", np.sin(np.arange(6 * 44_100) / 20) / 4, 44_100)
    content, path = re.search(r"```yaml\n(# (mygame/\S+)\n.*?)```", walk, re.DOTALL).groups()
    (tmp_path / path).write_text(content)
    (tmp_path / "song.cues").write_text(re.search(r"echo '(.*)' > song.cues", walk)[1])
    command = shlex.split(re.search(r"^beatwell (render .*)", walk, re.MULTILINE)[1].replace(".png", ".svg"))
    assert CliRunner().invoke(main, command).exit_code == 0
    picture = (tmp_path / "song.svg").read_text(encoding="utf-8")
    assert re.search(r'<g id="bars">.*?</g>', picture, re.DOTALL)[0].count("<path") == 3
    assert "verse" in picture

    server = serve("--output", "stepped", "--no-http", "--project", "mygame")
    exec(re.search(r"```python\n(.*?)```", walk, re.DOTALL)[1].replace("9000", str(server.server_port)), {})
    assert re.fullmatch(r"\w+: [-+]\d+ ms from beat 0.0\n", capsys.readouterr().out)
