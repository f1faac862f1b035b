"""Real processes, and what really happens to them. How soon they recover is a benchmark."""

import os
import signal
import socket
import sys

import numpy as np
import psutil
import pytest
import soundfile

from support.listening import onset_frames, pitch_hz
from support.rendering import RATE, defaults, write_project
from support.servers import PATIENCE_SECONDS, Wire, packet

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


def renderer_of(server):
    children = psutil.Process(server.process.pid).children()
    (child,) = (each for each in children if "beatwell.renderer" in each.cmdline())
    return child


def play_on(server, seconds):
    end = server.status()["frame"] + seconds * RATE
    return server.until(lambda status: status["frame"] > end)


@pytest.mark.realtime
def test_polled_flat_out_the_live_beat_moves_between_blocks_and_never_back(serve):
    server = serve("--output", "null", "--no-http")
    server.send("/beat/start")
    beats = np.array([server.beat() for _ in range(3000)])
    assert np.diff(beats).min() >= 0
    assert len(set(beats)) > 2700


@pytest.mark.realtime
@pytest.mark.parametrize("blow", ["kill", "suspend"])
def test_a_dead_or_frozen_renderer_is_replaced_and_the_sound_comes_back_in_step(serve, tmp_path, blow):
    server = serve(
        "--output", "null", "--no-http", "--record", tmp_path / "take.wav", "--events", tmp_path / "log"
    )
    for name in defaults().names("volumes")[5:]:
        server.send("/volume", name, 0)
    server.send("/beat/start", 5)
    server.send("/terrain", "field")
    play_on(server, 0.3)
    old, beats = renderer_of(server), []
    getattr(old, blow)()

    def polling(condition):
        return lambda status: beats.append(server.beat()) or condition(status)

    server.until(polling(lambda status: status["restarts"] and not status["output_ok"]))
    back = server.until(polling(lambda status: status["output_ok"]))["frame"]
    play_on(server, 1.5)
    assert server.stop() == 0
    assert not old.is_running()
    assert np.diff(beats).min() >= 0 and beats[-1] > beats[0]
    audio = soundfile.read(tmp_path / "take.wav")[0]
    kicks = [frame for frame in onset_frames(abs(audio) > 1e-5) if frame > back]
    start = int((tmp_path / "log").read_text().split('"frame": ')[1].split(",")[0])
    assert len(kicks) >= 2
    assert {start + round(beat * 60 * RATE / 136) for beat in range(200)} >= set(kicks[-2:])


@pytest.mark.realtime
def test_a_new_renderer_is_still_binaural(serve, tmp_path):
    """On speakers, a sound that is straight to the right has nothing on the left."""
    write_project(
        tmp_path,
        "sounds: {hum: {loop: true, send: 0, layers: [{tone: sine, hz: 300, seconds: 1, sustain: 1}]}}",
    )
    server = serve("--output", "null", "--no-http", "--project", tmp_path, "--record", tmp_path / "take.wav")
    server.send("/headphones", 1)
    server.send("/emitter/move", "fan", 2, 0)
    server.send("/emitter/play", "fan", "hum")
    server.until(lambda status: status["voices"])
    renderer_of(server).kill()
    assert server.until(lambda status: status["restarts"] and status["output_ok"])["headphones"]
    play_on(server, 0.5)
    server.stop()
    left, right = soundfile.read(tmp_path / "take.wav")[0][-RATE // 4 :].std(axis=0)
    assert right / 2 < left < right


@pytest.mark.realtime
def test_a_new_renderer_is_handed_the_beds_and_their_parameters(serve, tmp_path):
    server = serve("--output", "null", "--no-http", "--record", tmp_path / "take.wav")
    server.send("/tension", 1)
    server.until(lambda status: status["tension"] > 0.9)
    renderer_of(server).kill()
    server.until(lambda status: status["restarts"] and status["output_ok"])
    play_on(server, 1.2)
    server.stop()
    assert pitch_hz(soundfile.read(tmp_path / "take.wav")[0][-RATE:]) == pytest.approx(36.6, abs=0.3)


@pytest.mark.realtime
@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGKILL", 9)])
def test_no_process_or_port_is_left_behind(serve, number, frozen):
    server = serve("--output", "null", process_group=0)
    renderer = renderer_of(server)
    if frozen:
        renderer.suspend()
    os.killpg(server.process.pid, number)  # as a terminal does
    assert server.process.wait(PATIENCE_SECONDS) == (-number if number == signal.SIGKILL else 0)
    psutil.wait_procs([renderer], timeout=5)
    assert not renderer.is_running() or renderer.status() == psutil.STATUS_ZOMBIE
    assert "Traceback" not in server.stderr()
    for kind in (socket.SOCK_DGRAM, socket.SOCK_STREAM):
        with socket.socket(type=kind) as again:
            again.bind(("127.0.0.1", server.server_port))


@pytest.mark.realtime
def test_under_a_flood_no_poll_is_lost_and_the_newest_tension_wins(serve):
    server = serve("--output", "null", "--no-http")
    server.send("/beat/start")
    flooder = Wire(server.server_port)
    junk = [
        packet("/tension", 1.0),
        packet("/beat/speed", 1.01),
        packet("/ping", 3),
        packet("/nope"),
        b"junk",
    ] * 20
    beats = []
    for _ in range(200):
        for data in junk:
            flooder.socket.sendto(data, flooder.target)
        beats.append(server.beat())
    flooder.send("/tension", 0.25)
    status = server.until(lambda status: abs(status["tension"] - 0.25) < 0.02)
    assert play_on(server, 1)["tension"] == pytest.approx(0.25, abs=0.02)
    assert np.diff(beats).min() >= 0
    assert status["rejected"] + status["unanswered"] > 8000
    assert len(server.stderr().splitlines()) < 500


@pytest.mark.realtime
def test_a_dead_subscriber_and_a_reply_aimed_at_the_server_do_no_harm(serve):
    server = serve("--output", "null", "--no-http")
    dead = Wire(server.server_port)
    dead.send("/subscribe")
    dead.sync()
    dead.close()
    server.send("/subscribe")
    server.send("/beat/poll", 0, server.server_port)
    server.send("/beat/start")
    assert [server.wait("/event/beat")[0] for _ in range(2)] == [0, 1]
    assert server.status()["rejected"] == 1


def test_localhost_works_as_ipv4_and_ipv6_and_a_step_waits_for_both(serve):
    server = serve("--output", "stepped", "--no-http")
    try:
        six = Wire(server.server_port, "::1")
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    assert {c.laddr.ip for c in psutil.Process(server.process.pid).net_connections()} == {"127.0.0.1", "::1"}
    process = psutil.Process(server.process.pid)
    process.suspend()  # so that it finds both waiting, with IPv4's first
    server.send("/sync")
    six.send("/beat/start")
    server.send("/step", 1.0)
    process.resume()
    server.wait("/stepped")
    assert six.beat() == server.beat() == pytest.approx(112 / 60)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux answers on all of 127.0.0.0/8")
def test_a_host_that_is_not_allowed_gets_no_reply_and_changes_nothing(serve):
    server = serve("--output", "stepped", "--no-http", "--allow", "127.0.0.1/32")
    stranger = Wire(server.server_port, "127.0.0.2")
    stranger.target = server.target
    for address in ("/beat/start", "/nope", "/status"):
        stranger.send(address)
    assert (server.status()["track"], server.status()["rejected"]) == (None, 0)
    stranger.socket.setblocking(False)
    with pytest.raises(BlockingIOError):
        stranger.socket.recv(100)
