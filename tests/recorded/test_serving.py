"""Sound files in real servers."""

import json
import os
import subprocess
import urllib.error
import urllib.request
from contextlib import closing

import numpy as np
import psutil
import pytest
import soundfile
from click.testing import CliRunner

from beatwell.cli import main
from beatwell.packs import load_project
from beatwell.sources import file_cache
from support.listening import pitch_hz
from support.rendering import RATE, write_project
from support.servers import BEATWELL, Wire
from support.sound_files import chirp, lag_frames, sine, write
from support.stepping import Caller, stepped_dispatcher


@pytest.fixture
def game(tmp_path):
    (tmp_path / "game/samples").mkdir(parents=True)
    return tmp_path / "game"


@pytest.fixture(autouse=True)
def cold_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BEATWELL_CACHE_DIR", str(tmp_path / "cache"))


def settled(server, **wanted):
    return server.until(lambda now: not now["files_to_decode"] and now.items() >= wanted.items())


def listed(server):
    server.inbox.clear()
    server.ask("/listed/end", "/list", "sounds")
    return [args[1] for address, args in server.inbox if address == "/listed/item"]


def errors(server):
    server.sync()
    return [args[0] for address, args in server.inbox if address == "/error"]


def replay(journal, game):
    out = journal.with_name("replay.wav")
    result = CliRunner().invoke(main, ["render", str(journal), "-o", str(out), "--project", str(game)])
    assert result.exit_code == 0, result.output
    return soundfile.read(out)[0], result.stderr


@pytest.mark.realtime
def test_a_file_dropped_into_a_live_server_plays_whole_on_the_frame_that_is_logged(serve, game, tmp_path):
    files = {kind: tmp_path / f"take.{kind}" for kind in ("record", "events", "journal")}
    server = serve(
        "--output", "null", "--no-http", "--project", game, *(f"--{k}={v}" for k, v in files.items())
    )
    write(tmp_path / "new", chirp(0.2, 44_100), 44_100).rename(game / "samples/Écho Door.WAV")
    server.until(lambda now: now["reloads"])
    server.send("/play", "e\u0301cho door")
    assert errors(server) == [] and "écho-door" in listed(server)
    begun = server.status()["frame"]
    late = server.until(lambda now: now["frame"] > begun + RATE // 2)["late"]
    assert server.stop() == 0
    (event,) = map(json.loads, files["events"].read_text().splitlines())
    recorded = soundfile.read(files["record"])[0]
    if not late:  # a machine that is overloaded says so
        assert lag_frames(recorded[event["frame"] :, 0], chirp(0.2)) == 0
        assert np.array_equal(replay(files["journal"], game)[0], recorded)
    assert np.square(recorded).sum() == pytest.approx(np.square(chirp(0.2)).sum(), rel=0.2)


def test_a_file_that_is_still_being_copied_is_picked_up_when_it_is_whole(serve, game, tmp_path):
    whole = write(tmp_path / "whole.wav", sine(440, 1)).read_bytes()
    server = serve("--output", "stepped", "--no-http", "--project", game, "--record", tmp_path / "take.wav")
    with (game / "samples/door.wav").open("wb", buffering=0) as copy:
        copy.write(whole[: len(whole) // 2])
        cut_off = ["samples/door.wav: it is cut off, or still being copied"]
        settled(server, file_errors=cut_off)
        copy.write(whole[len(whole) // 2 :])
    settled(server, bad_files=0)
    server.send("/play", "door")
    server.step(2)
    server.stop()
    loud = np.flatnonzero(np.abs(soundfile.read(tmp_path / "take.wav")[0][:, 0]) > 0.01)
    assert (loud[0], loud[-1]) == pytest.approx((0, RATE), abs=10)


@pytest.mark.realtime
def test_bad_files_are_named_with_no_path_of_the_machine_and_the_rest_plays_on(serve, game, tmp_path):
    write(game / "samples/good.wav", sine(440, 0.1))
    write(game / "samples/surround.wav", np.zeros((100, 6)))
    (game / "samples/empty.ogg").touch()
    (game / "samples/voice.m4a").write_bytes(b"\0\0\0\x1cftypM4A " + bytes(100))
    (game / "samples/.DS_Store").write_bytes(b"\0\0\0\1Bud1")
    (game / "samples/notes.txt").write_text("to do")
    write_project(game, "sounds: {gone: {file: lost/gone.wav}}")
    server = serve("--output", "null", "--project", game, "--events", tmp_path / "events")
    status = settled(server, bad_files=4)
    assert [error.split(";")[0] for error in status["file_errors"]] == [
        "lost/gone.wav: there is no such file",
        "samples/empty.ogg: it is empty",
        "samples/surround.wav: it has 6 channels",
        "samples/voice.m4a: M4A and MP4 are not read",
    ]
    for name in ("empty", "good", "samples/good.wav"):
        server.send("/play", name)
    refusals = errors(server)
    assert len(refusals) == 2 and refusals[0] == "/play: samples/empty.ogg: it is empty"
    assert "unknown sound" in refusals[1]
    assert tmp_path.name not in json.dumps([status, refusals])
    for path in ("samples/good.wav", "patches/own.yaml", "game/samples/good.wav"):
        with pytest.raises(urllib.error.HTTPError, match="404"):
            urllib.request.urlopen(f"http://127.0.0.1:{server.server_port}/{path}")
    begun = server.status()["frame"]
    server.until(lambda now: now["frame"] > begun + RATE // 10)
    server.stop()
    assert [json.loads(line)["name"] for line in (tmp_path / "events").read_text().splitlines()] == ["good"]
    assert server.stderr().count("samples/voice.m4a") == 1


def test_a_stepped_server_refuses_each_play_of_a_bad_file_and_tells_of_it_at_no_other_time(game):
    (game / "samples/empty.wav").touch()
    caller = Caller(stepped_dispatcher(load_project(game)))
    caller("/subscribe")
    for _ in range(2):
        assert caller.error("/play", "empty") == "/play: samples/empty.wav: it is empty"
        assert caller.step(0.1) == []
    caller.dispatcher.finish()


def test_a_loop_plays_its_old_file_until_the_new_one_is_whole(game, tmp_path):
    whole = write(tmp_path / "whole.wav", sine(400, 0.5)).read_bytes()
    file = write(game / "samples/hum.wav", sine(200, 0.5))
    caller = Caller(stepped_dispatcher(load_project(write_project(game, "sounds: {hum: {loop: true}}"))))
    caller("/play", "hum")
    for content in (whole[:5000], whole):
        caller.step(0.5)
        file.write_bytes(content)
        caller.dispatcher.reload(load_project(game))
    caller.step(0.5)
    assert caller.status()["dropped"] == 0
    caller.dispatcher.finish()
    audio = np.concatenate(caller.dispatcher.audio)
    assert [pitch_hz(audio, at + 0.1, at + 0.4) for at in (0, 0.5, 1)] == pytest.approx(
        [200, 200, 400], rel=0.01
    )


def test_a_replay_warns_of_each_played_file_that_has_changed(serve, game, tmp_path):
    folders = {name: game / f"samples/Zoë's {name}" for name in ("same", "edited", "removed", "unplayed")}
    for folder in folders.values():
        write(folder / "1.wav", sine(440, 0.1))
    write(game / "room.wav", chirp(0.2))
    write_project(game, "reverbs: {room: {file: room.wav}}")
    journal, take = tmp_path / "take.cues", tmp_path / "take.wav"
    server = serve(
        "--output", "stepped", "--no-http", "--project", game, "--journal", journal, "--record", take
    )
    for name in ("same", "edited", "removed"):
        server.send("/play", folders[name].name)
    server.step(0.2)
    server.stop()
    os.utime(folders["same"] / "1.wav", (0, 0))
    write(folders["unplayed"] / "1.wav", sine(100, 0.1))
    audio, warnings = replay(journal, game)
    assert warnings == "" and np.array_equal(audio, soundfile.read(take)[0]) and audio.any()

    write(folders["edited"] / "1.wav", sine(441, 0.1))
    write(game / "room.wav", chirp(0.3))
    (folders["removed"] / "1.wav").rename(folders["removed"] / "2.wav")
    endings = [
        "edited/1.wav, and may sound different now: it has changed",
        "removed/1.wav, and may sound different now: it is no longer in the project",
        "room.wav, and may sound different now: it has changed",
        "removed/2.wav, which the journal's own take did not",
    ]
    warnings = replay(journal, game)[1].splitlines()
    assert len(warnings) == 4 and all(any(line.endswith(end) for line in warnings) for end in endings)


def test_two_servers_share_a_cold_cache(serve, game, tmp_path):
    for n in range(10):
        write(game / f"samples/s{n}.wav", sine(200 + n, 0.1, 44_100), 44_100)
    takes = [tmp_path / "a.wav", tmp_path / "b.wav"]
    servers = [
        serve("--output", "stepped", "--no-http", "--project", game, "--record", take) for take in takes
    ]
    for n in range(10):
        for server in servers:
            server.send("/play", f"s{n}", 0.1)
    for server in servers:
        server.step(0.2)
        assert settled(server)["file_errors"] == [] and server.stop() == 0
    assert takes[0].read_bytes() == takes[1].read_bytes() and soundfile.read(takes[0])[0].any()
    assert len(list(tmp_path.glob("cache/decoded/*.json"))) == 10


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_cold_cache_shows_a_progress_bar_and_a_warm_one_does_not(game):
    for n in range(3):
        write(game / f"samples/s{n}.wav", sine(200 + n, 0.1))

    def shown():
        ours, theirs = os.openpty()
        words = ["serve", "--port", "0", "--output", "stepped", "--no-http", "--project", str(game)]
        with subprocess.Popen([*BEATWELL, *words], stdout=subprocess.PIPE, stderr=theirs) as process:
            with closing(Wire(int(process.stdout.readline().split()[2].removeprefix(b"port=")))) as wire:
                settled(wire)
            process.terminate()
        with open(ours, "rb", 0) as screen, open(theirs, "wb", 0) as terminal:
            terminal.write(b".")
            return screen.read(4096).decode()

    assert f"Decoding [{'#' * 30}] 3 of 3 files" in shown()
    assert "Decoding" not in shown()


@pytest.mark.realtime
def test_a_new_renderer_goes_on_with_a_looping_file(serve, game, tmp_path):
    write(game / "samples/hum.wav", sine(200, 0.5))
    write_project(game, "sounds: {hum: {loop: true}}")
    server = serve("--output", "null", "--no-http", "--project", game, "--record", tmp_path / "take.wav")
    server.send("/emitter/play", "fridge", "hum")
    server.until(lambda now: now["voices"])
    children = psutil.Process(server.process.pid).children()
    next(child for child in children if "beatwell.renderer" in child.cmdline()).kill()
    back = server.until(lambda now: now["restarts"] and now["output_ok"])["frame"]
    server.until(lambda now: now["frame"] > back + RATE)
    server.stop()
    left = soundfile.read(tmp_path / "take.wav")[0][back:, 0]
    assert np.abs(left).max() == pytest.approx(0.25 * 0.5**0.5, rel=0.02)


def test_the_cache_is_not_trimmed_of_what_is_mapped(game):
    write(game / "samples/a.wav", sine(200, 0.1))
    caller = Caller(stepped_dispatcher(load_project(game)))
    caller("/play", "a")
    (entry,) = file_cache.default_folder().glob("*.f32")
    assert file_cache.FileCache(str(entry.parent), RATE).trim(0) >= entry.stat().st_size
    caller.dispatcher.finish()
    assert entry.exists()


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on open files")
def test_more_files_play_than_a_shell_lets_a_program_open(serve, game):
    first = write(game / "first.wav", sine(200, 0.01))
    for n in range(100):
        os.link(first, game / f"samples/s{n}.wav")
    few_files = ("sh", "-c", 'ulimit -S -n 64 && exec "$@"', "sh")
    server = serve("--output", "stepped", "--no-http", "--project", game, prefix=few_files)
    for n in range(100):
        server.send("/play", f"s{n}")
    server.step(0.001)
    assert server.status()["dropped"] == 0 and server.stderr() == ""
