"""Long files start while they are being decoded, and on a player's machine only when they are needed."""

import json
import os
from contextlib import closing

import numpy as np
import pytest
import soundfile

from beatwell.packs import load_project
from beatwell.sources import importing
from beatwell.sources.decoding import Decoder
from beatwell.sources.file_layers import decodings
from beatwell.sources.recordings import Recordings
from support.rendering import RATE, render, write_project
from support.sound_files import chirp, imported, sine, wanted, write

YAML = """
sounds: {wind: {file: wind.wav, loop: true}, cello: {file: cello.wav}}
tracks:
  song: {file: wind.wav, bpm: 120}
  tune: {bpm: 120, parts: {a: {sound: cello, notes: c4}}}
"""


@pytest.fixture(autouse=True)
def cold_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BEATWELL_CACHE_DIR", str(tmp_path / "cache"))


@pytest.mark.parametrize("options", [{}, {"margins": True}, {"loop": True}], ids=str)
@pytest.mark.parametrize("frames", [248_001, 248_004, 248_007])
def test_each_report_has_the_final_length_and_the_final_samples_so_far(
    tmp_path, monkeypatch, options, frames
):
    path, reports = write(tmp_path / "a.wav", chirp(frames / 8000, 8000), 8000), []
    monkeypatch.setattr(importing, "report", lambda early: reports.append((early, np.array(early.samples()))))
    whole = imported(path, 11_025, **options)
    assert len(reports) > 3 and reports[0][0].missing_frames > whole.frames * 0.75
    for early, samples in reports:
        assert (early.frames, early.loop) == (whole.frames, whole.loop)
        written = early.frames - early.missing_frames
        assert np.array_equal(samples[:written], whole.samples()[:written]) and not samples[written:].any()
    monkeypatch.setattr(importing, "LONG_SECONDS", 3600)
    (tmp_path / "again").mkdir()
    unforced = imported(path.rename(tmp_path / "again/a.wav"), 11_025, **options)
    assert np.array_equal(unforced.samples(), whole.samples())


@pytest.mark.parametrize("rate", [44_100, 22_050])
def test_the_length_of_an_mp3_with_no_header_is_known_before_it_is_decoded(tmp_path, rate):
    data = write(tmp_path / "a.mp3", chirp(2, rate), rate).read_bytes()
    (tmp_path / "a.mp3").write_bytes(data[data.index(data[:2], 50) :] + b"TAG" + bytes(125))
    with (tmp_path / "a.mp3").open("rb") as stream:
        decoder = Decoder(stream)
        known, decoder.frames = decoder.frames, None
        assert known == sum(map(len, decoder.blocks()))


def test_a_package_makes_only_short_files_and_instruments_ready_and_keeps_512_mb(tmp_path, monkeypatch):
    for name in ("wind.wav", "cello.wav"):
        write(tmp_path / name, np.zeros(30 * RATE, np.float32))
    write(tmp_path / "samples/door.wav", sine(440, 1))
    project = load_project(write_project(tmp_path, YAML))
    assert {each.file.name for each in decodings(project, with_long=False)} == {
        "cello.wav",
        "samples/door.wav",
    }
    assert project.server.file_cache_bytes == 4_096_000_000
    monkeypatch.setenv("BEATWELL_PACKAGED", "1")
    assert project.server.file_cache_bytes == 512_000_000
    own = load_project(write_project(tmp_path, "server: {file_cache_megabytes: 2000}"))
    assert own.server.file_cache_bytes == 2_000_000_000


def test_songs_that_are_played_in_turn_stay_within_the_bound(tmp_path):
    with closing(Recordings(RATE, 32_000_000)) as recordings:  # each takes 6 MB
        for hz in range(100, 108):
            recordings.wait(wanted(write(tmp_path / f"{hz}.wav", sine(hz, 31))))
            recordings._spared_until.clear()  # as the seconds for which a song is spared pass
            assert sum(entry.stat().st_size for entry in os.scandir(tmp_path / "cache/decoded")) < 32_000_000


@pytest.mark.realtime
def test_a_seek_ahead_of_the_decoder_waits_for_it_and_loses_nothing(serve, tmp_path):
    """The file is silent but for a quarter of a second at the place of the seek."""
    song = np.zeros(8000 * 1800, np.float32)
    song[8000 * 1790 :][:2000] = 0.25
    write(tmp_path / "game/song.wav", song, 8000)
    game = write_project(tmp_path / "game", "tracks: {song: {file: song.wav}}")
    takes = ("--record", tmp_path / "take.wav", "--journal", tmp_path / "take.cues")
    env = os.environ | {"BEATWELL_PACKAGED": "1"}
    server = serve("--output", "null", "--no-http", "--project", game, *takes, env=env)
    server.send("/beat/start", "song")
    server.until(lambda now: now["voices"])
    server.send("/beat/seek", 1790)
    server.until(lambda _: server.beat() > 1790.5)
    assert server.stop() == 0
    take = soundfile.read(tmp_path / "take.wav", dtype="float32")[0]
    assert (take[:, 0] > 0.1).sum() == pytest.approx(RATE / 4, abs=RATE / 100)


@pytest.mark.realtime
def test_a_track_waits_for_an_instrument_whose_first_note_comes_later(serve, tmp_path):
    write(tmp_path / "game/cello.wav", np.tile(chirp(1, 8000), 29), 8000)
    parts = "{a: {sound: cello, step: 0.25, notes: . c4 . .}}"
    yaml = f"sounds: {{cello: {{file: cello.wav}}}}\ntracks: {{tune: {{bpm: 200, parts: {parts}}}}}"
    game, log = write_project(tmp_path / "game", yaml), tmp_path / "log.jsonl"
    server = serve("--output", "null", "--no-http", "--project", game, "--events", log)
    server.send("/beat/start", "tune")
    status = server.until(lambda _: server.beat() > 1)
    assert server.stop() == 0 and status["dropped"] == 0
    notes = [event for event in map(json.loads, log.read_text().splitlines()) if event["kind"] == "note"]
    assert notes[0]["beat"] == 0.25


@pytest.mark.realtime
def test_a_packaged_server_starts_a_song_before_it_is_decoded_and_its_journal_replays(serve, tmp_path):
    beats = np.tile(np.pad(chirp(0.1, 8000), (0, 3200)), 2400)  # 20 minutes, with an attack on each beat
    write(tmp_path / "game/song.wav", beats, 8000)
    game = write_project(tmp_path / "game", "tracks: {song: {file: song.wav, bpm: 120, loop: [0, 2000]}}")
    takes = ("--record", tmp_path / "take.wav", "--journal", tmp_path / "take.cues", "--bits", 32)
    env = os.environ | {"BEATWELL_PACKAGED": "1"}
    # With few callbacks, a busy machine seldom makes a command miss one.
    server = serve("--output", "null", "--no-http", "--buffer", 4096, "--project", game, *takes, env=env)
    server.until(lambda now: not now["files_to_decode"])
    assert not list(tmp_path.glob("cache/*/*"))
    server.send("/beat/start", "song", 4)
    server.until(lambda now: now["voices"])
    assert not list(tmp_path.glob("cache/*/*.json"))
    server.until(lambda _: list(tmp_path.glob("cache/*/*.json")))
    end = server.status()["frame"] + RATE // 2
    server.send("/beat/seek", 1999.5)
    status = server.until(lambda now: now["frame"] > end)
    assert server.stop() == 0 and status["dropped"] == 0
    journal, take = (
        (tmp_path / "take.cues").read_text(),
        soundfile.read(tmp_path / "take.wav", dtype="float32")[0],
    )
    replay = render(journal, len(take) / RATE, project=load_project(game), stems=False).master
    assert take.max() > 0.1
    assert "# inexact" not in journal and np.array_equal(take, replay)
