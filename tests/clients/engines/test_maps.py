"""track_map and hit_note, in the Python, Godot and C# clients."""

import pytest

from beatwell_client import Remote, TrackMap

SONG = """version: 1
tracks:
  suite:
    id: 100
    tempo: {0: 120, 6.5: 90}
    meter: {0: 3/4, 6: 6/8}
    sections: {intro: 0, verse: 6}
    bars: 4
    parts:
      tune: {sound: lead, step: 1, notes: c4 e4 g4}
"""


@pytest.fixture
def server(serve, tmp_path):
    """It is 1.02 s into the song: 20 ms after the g4 of beat 2, and 520 ms after the e4 of beat 1."""
    (tmp_path / "song/config").mkdir(parents=True)
    (tmp_path / "song/config/song.yaml").write_text(SONG)
    server = serve("--output", "stepped", "--no-http", "--project", tmp_path / "song")
    server.send("/beat/start", "suite")
    server.step(1.02)
    return server


def test_in_python(server):
    with Remote(server.server_port, timeout_seconds=20) as client:
        meters, sections = {0: (3, 4), 6: (6, 8)}, {"intro": 0, "verse": 6}
        assert client.track_map("suite") == TrackMap({0: 120, 6.5: 90}, meters, sections, 12)
        assert client.hit_note("tune").beat == 2
        late = client.hit_note("tune", 64, age_seconds=0.5)
        assert (late.beat, late.error_ms) == (1, pytest.approx(20, abs=0.1))


def test_in_the_engines(game, server):
    game.call("open", server.server_port, "127.0.0.1", 20)
    found = game.call("track_map", 100)
    assert {float(beat): bpm for beat, bpm in found["tempos"].items()} == {0: 120, 6.5: 90}
    meters = [list(each.values()) if isinstance(each, dict) else each for each in found["meters"].values()]
    assert meters == [[3, 4], [6, 8]]
    assert (found["sections"], found["end_beat"]) == ({"intro": 0, "verse": 6}, 12)
    assert [game.call("hit_note", "tune", *midi)["beat"] for midi in ([], [64])] == [2, 1]
