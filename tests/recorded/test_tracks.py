"""The files of tracks: a bad one costs only its track, and a file's own loop is the track's."""

import numpy as np
import pytest
from click.testing import CliRunner

from beatwell.cli import main
from beatwell.errors import Refusal
from beatwell.packs import load_project
from support.listening import pitch_hz
from support.rendering import RATE, render, write_project
from support.sound_files import sine, with_loop_tags, write
from support.stepping import Caller, stepped_dispatcher

TRACKS = """
tracks:
  good: {file: good.wav, bpm: 120}
  itunes: {stems: {band: good.wav, voice: voice.m4a}, bpm: 120, sections: {verse: 400}}
  lost: {file: music/lost.ogg, bpm: 120}
  notes: {midi: lost.mid, parts: {keys: {sound: lead}}}
actions:
  go: [/beat/start itunes verse]
snapshots:
  calm: {set: {parts.voice.gain: 0, parts.keys.gain: 0}}
"""


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "good.wav", sine(440, 4))
    (tmp_path / "voice.m4a").write_bytes(b"\0\0\0\x1cftypM4A " + bytes(100))
    return write_project(tmp_path, TRACKS)


def test_a_track_with_a_bad_file_is_listed_and_refused_and_the_others_play(folder):
    game = Caller(stepped_dispatcher(load_project(folder)))
    game("/beat/start", "good")
    assert game.error("/beat/start", "lost") == (
        "/beat/start: the track 'lost' cannot be played: music/lost.ogg: there is no such file"
    )
    assert "voice.m4a: M4A and MP4 are not read" in game.error("/beat/start", "itunes")
    game.step(0.5)
    status = game.status()
    game.dispatcher.finish()
    assert [error.partition(":")[0] for error in status["file_errors"]] == [
        "voice.m4a",
        "music/lost.ogg",
        "lost.mid",
    ]
    assert pitch_hz(np.concatenate(game.dispatcher.audio)) == pytest.approx(440, abs=1)
    result = CliRunner().invoke(main, ["check", str(folder)])
    assert result.exit_code == 1 and "lost.mid: there is no such file" in result.stderr


def test_a_part_of_a_midi_file_that_was_not_read_is_refused_with_the_true_cause_first(tmp_path):
    text = "tracks: {a: {midi: lost.mid}}\nsnapshots: {calm: {set: {parts.keys.gain: 0}}}"
    with pytest.raises(Refusal, match=r"^\S+ tracks\.a: lost\.mid: there is no such file"):
        load_project(write_project(tmp_path, text))


@pytest.mark.realtime
def test_a_song_plays_on_while_its_file_is_exported_again(serve, folder, tmp_path):
    server = serve("--output", "stepped", "--no-http", "--project", folder)
    server.send("/beat/start", "good")
    server.step(0.1)
    whole = write(tmp_path / ".new", sine(660, 4)).read_bytes()
    (folder / "good.wav").write_bytes(whole[:9999])
    assert server.until(lambda now: now["project_error"])["track"] == "good"
    (folder / "good.wav").write_bytes(whole)
    assert server.until(lambda now: now["reloads"])["track"] == "good"


@pytest.mark.parametrize(
    ("loop", "heard"), [("true", [300, 600, 600, 600]), ("[0, end]", [300, 600, 900, 900])]
)
def test_loop_true_uses_a_tracks_loop_tags(tmp_path, loop, heard):
    audio = np.concatenate([np.zeros(RATE // 4), sine(300, 0.5), sine(600, 0.5), sine(900, 1)])
    with_loop_tags(write(tmp_path / "a.flac", audio), {"LOOPSTART": 36_000, "LOOPLENGTH": 24_000})
    text = f"tracks: {{song: {{file: a.flac, bpm: 120, offset_seconds: 0.25, loop: {loop}}}}}"
    played = render("0 /beat/start song", 2, project=load_project(write_project(tmp_path, text))).master
    assert [round(pitch_hz(played, at + 0.1, at + 0.4)) for at in (0, 0.5, 1, 1.5)] == heard
