"""Recorded songs: memory, the time to a start or a seek, polls under a long tempo map, and the heard beat."""

import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import pytest
import soundfile

from benchmarks.device import PORT, play_to_sound_ms, playback_latency_seconds
from benchmarks.live import processes
from benchmarks.recorder import recording
from benchmarks.report import show
from support.rendering import RATE, write_project
from support.servers import Served, packet
from support.songs import click_frames, click_track, seconds_at, song_project
from support.sound_servers import Jack
from support.stepping import Caller, stepped_dispatcher

TEMPO = {beat: (150, 190, 133)[beat // 8 % 3] for beat in range(0, 96, 8)}
CLICKS = f"""
    sounds: {{blip: {{layers: [{{tone: saw, seconds: 0.005, attack: 0}}]}}}}
    tracks:
      clicks: {{id: 100, file: clicks.wav, tempo: {TEMPO}, loop: [16, 40]}}
      one: {{id: 101, file: one.wav, bpm: 60}}
"""


def ready(server):
    server.until(lambda status: not (status["files_to_decode"] or status["preparing"]))


def private_megabytes(folder, voices):
    """Anonymous memory: the mapped pages of the cache's files can be dropped at any time."""
    with Served("--output", "null", "--project", folder) as server:
        while server.status()["files_to_decode"]:
            time.sleep(0.2)
    with Served("--output", "null", "--project", folder) as server:
        server.send("/beat/start", 100)
        for beat in range(0, 1200, 100):
            server.send("/beat/seek", beat)
            time.sleep(0.25)
        status = server.status()
        assert server.beat() > 1100 and status["voices"] == voices, status
        return (
            sum(region.anonymous for process in processes(server) for region in process.memory_maps()) / 1e6
        )


def memory_row(folder):
    plain = private_megabytes(write_project(folder, "tracks: {a: {id: 100, bpm: 120, bars: 300}}"), 0)
    for number in range(8):
        with soundfile.SoundFile(folder / f"{number}.wav", "w", RATE, 2, "PCM_U8") as file:
            minute = np.random.default_rng(number).uniform(-0.05, 0.05, (60 * RATE, 2))
            for _ in range(10):
                file.write(minute)
    stems = {f"stem{number}": f"{number}.wav" for number in range(8)}
    added = (
        private_megabytes(write_project(folder, f"tracks: {{a: {{id: 100, bpm: 120, stems: {stems}}}}}"), 8)
        - plain
    )
    return ("Private memory that eight stereo stems of ten minutes add", f"{added:.1f} MB", "30 MB")


def poll_row(folder):
    def playing(changes):
        tempo = {beat: 100 + beat % 2 for beat in range(changes)}
        game = Caller(stepped_dispatcher(song_project(folder, f"tempo: {tempo}, bars: 2500")))
        game("/beat/start", "song", 7000)
        game.send = lambda _: None
        return game

    def microseconds(game):
        return 1000 * timeit.timeit(
            lambda: game.dispatcher.receive(poll, game), timer=time.thread_time, number=1000
        )

    poll, games = packet("/beat/poll"), (playing(10_000), playing(1))
    many, one = np.min([[microseconds(game) for game in games] for _ in range(30)], axis=0)
    for game in games:
        game.dispatcher.finish()
    return ("A poll with 10,000 tempo changes; with one", f"{many:.1f} µs; {one:.1f} µs", "the same")


def beat_error(server, env, seconds=20):
    server.send("/beat/start", "clicks")
    polls = []
    with recording(env, PORT) as take:
        while len(polls) < 100 * seconds:
            start = time.perf_counter()
            beat = server.beat()
            polls.append(((start + time.perf_counter()) / 2, start, beat))
            time.sleep(0.01)
    # By their edges, since a resampled click rings faintly before it.
    clicks = take.times[click_frames(take.audio[:, None])][1:-1] + playback_latency_seconds(env)
    clean = [at for at in clicks if not any(-0.1 < at - xrun < 0.5 for xrun in take.xruns)]
    errors_ms = []
    for at in clean:  # by the quickest poll near it, since the beat may turn between two
        when, _, beat = min(
            (poll for poll in polls if abs(poll[0] - at) < 0.05), key=lambda p: p[0] - p[1], default=(0, 0, 0)
        )
        errors_ms.append(
            1000 * abs(float(seconds_at(beat, TEMPO) - seconds_at(round(beat), TEMPO)) - (when - at))
        )
    return f"{np.percentile(errors_ms, 95):.2f} ms at p95 ({len(clean)} of {len(clicks)} outside dropouts)"


def device_rows(folder):
    times = [seconds_at(beat, TEMPO) for beat in range(96)]
    (folder / "clicks.wav").write_bytes(click_track(times, 40, 44_100, 2))
    (folder / "one.wav").write_bytes(click_track([0, 30], 60, RATE, 2))
    project = write_project(folder, CLICKS)
    with (
        Jack(folder).start() as jack,
        Served("--output", "device", "--project", project, env=jack.env) as server,
    ):
        ready(server)
        commands = (("/play", "blip"), ("/beat/start", "one"), ("/beat/seek", 30))
        play, start, seek = (
            play_to_sound_ms(jack.env, PORT, lambda words=words: server.send(*words), 150, 0.025)
            for words in commands
        )
        error = beat_error(server, jack.env)
    return [
        (
            "A cached song's start; seek, to sound",
            f"{start:.1f} ms; {seek:.1f} ms",
            f"as /play: {play:.1f} ms",
        ),
        ("Polled beat against a recorded song's clicks", error, "1 ms"),
    ]


def measure():
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        patch.setenv("BEATWELL_CACHE_DIR", str(Path(name, "cache")))
        yield poll_row(Path(name))
        yield from device_rows(Path(name))
        yield memory_row(Path(name))


if __name__ == "__main__":
    show(measure())
