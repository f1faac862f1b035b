"""Tracks, their maps and the judge, in the Python, Godot and C# clients."""

import json

import pytest

from beatwell_client import MissEvent, Part, Remote, TrackMap
from beatwell_client.stepped import SteppedClient
from support.charts import SM, write_song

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
    write_song(tmp_path / "song/songs/Up", {"up.sm": SM})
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


def test_a_chart_and_its_judge_in_python(server):
    with SteppedClient(server.server_port) as client:
        track, part = client.track("up"), "dance-single-hard"
        assert (track.title, track.artist, track.preview_beat) == ("Up Hill", "The Slopes", 2)
        assert (track.parts, client.track_map("up").stops) == (
            (Part(9, 4, 5, part),),
            {2: pytest.approx(0.3)},
        )
        client.start("up")
        client.judge(part)
        client.step(1)
        assert [client.hit_note(part, 1).grade for _ in range(2)] == ["perfect", "miss"]
        client.step_beats(1)  # through the stop
        assert client.now() == pytest.approx(1.8, abs=1e-4)
        assert client.hit_release(part, 1).error_ms == pytest.approx(-500, abs=0.1)
        assert MissEvent(0, 0, part) in client.events()
        assert client.score()["grades"] == {"perfect": 1, "good": 0, "ok": 0, "miss": 2}


def test_a_chart_and_its_judge_in_the_engines(game, server):
    game.call("open", server.server_port, "127.0.0.1", 20)
    track, part = game.call("track", "up"), "dance-single-hard"
    assert [track[key] for key in ("title", "artist", "seconds", "preview_beat")] == [
        "Up Hill",
        "The Slopes",
        4,
        2,
    ]
    assert track["parts"] == [{"level": 9, "lanes": 4, "notes": 5, "name": part}]
    assert list(game.call("track_map", "up")["stops"].values()) == [pytest.approx(0.3)]
    game.call("start", "up")
    game.call("judge", part)
    game.call("step", 1)
    assert game.wait("note_missed") == (0, 0, part)
    first, again = (game.call("hit_note", part, 1) for _ in range(2))
    # These clients add the network's real delay to a press, so the first one's exact grade is not known.
    assert (first["beat"], first["grade"] != "miss", again["grade"]) == (2, True, "miss")
    assert game.call("hit_release", part, 1)["beat"] == 4
    score = game.call("score")
    assert (json.loads(score) if isinstance(score, str) else score)["grades"]["miss"] == 2
