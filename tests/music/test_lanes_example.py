"""The four-lane game, and the manual's walk from a song to a judged hit."""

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

FRAME_SECONDS = 1 / 30


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    copy = tmp_path_factory.mktemp("example") / "lanes"
    shutil.copytree(DEFAULTS / "examples" / "lanes", copy, ignore=shutil.ignore_patterns("music"))
    subprocess.run([sys.executable, copy / "make_song.py"], check=True, capture_output=True)
    return copy


@pytest.fixture
def lanes(folder, serve):
    server = serve("--output", "stepped", "--no-http", "--project", folder)
    with SteppedClient(server.server_port) as client:
        yield runpy.run_path(folder / "game.py")["Game"](client)


def play(game, until):
    """Presses each note that the screen shows, when it reaches the line."""
    while not until(position := game.client.position()):
        game.update()
        soon = sorted((beats * 60 / position.bpm, lane) for beats, lane in game.coming())[:1]
        if soon and soon[0][0] < FRAME_SECONDS:
            game.client.step(soon[0][0] + 0.004)
            game.press(soon[0][1], age_seconds=0.004)
        else:
            game.client.step(FRAME_SECONDS)


def test_it_is_played_to_a_perfect_score_with_a_slow_loop_of_the_chorus(lanes):
    play(lanes, lambda position: position.beat > 24.1)
    assert "###" in lanes.picture()
    lanes.toggle_loop()
    lanes.next_speed()
    assert (lanes.loop, lanes.client.position().bpm) == ((24, 40), 90)
    play(lanes, lambda position: position.run == 2)
    lanes.toggle_loop()
    play(lanes, lambda position: position.state == State.STOPPED)
    chorus = [note for note in lanes.notes if 24 <= note.beat < 40]
    assert (len(lanes.notes), len(chorus)) == (38, 19)
    assert lanes.grades == {"perfect": 38 + 19}


def test_notes_that_go_by_are_missed(lanes):
    while lanes.client.beat() < 7:
        lanes.client.step(0.1)
        lanes.update()
    assert lanes.grades == {"miss": 4}


def test_the_walk_from_a_song_to_a_judged_hit(tmp_path, monkeypatch, serve, capsys):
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
