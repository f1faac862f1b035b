"""`beatwell calibrate` in a pseudo-terminal, against a stepped server so that each tap is exact."""

import os
import select
import socket
import subprocess
import time

import pytest

from support.servers import BEATWELL, PATIENCE_SECONDS

termios = pytest.importorskip("termios")
CLICK_SECONDS = 1.4


class Terminal:
    def __init__(self, port):
        self.master, self.slave = os.openpty()
        self.screen = ""
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self.slave)
        self.process = subprocess.Popen([*BEATWELL, "calibrate", "--port", str(port)], **streams)

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while select.select([self.master], [], [], 0.005)[0] or not condition():
            assert time.monotonic() < deadline, self.screen
            if select.select([self.master], [], [], 0)[0]:
                self.screen += os.read(self.master, 4096).decode()

    def wants_key(self):
        return not termios.tcgetattr(self.slave)[3] & termios.ICANON

    def press(self, key):
        self.wait(self.wants_key)
        os.write(self.master, key)

    def finish(self):
        self.wait(lambda: self.process.poll() is not None)
        self.wait(lambda: True)
        assert "Traceback" not in self.screen
        assert not self.wants_key()
        return self.process.returncode


@pytest.fixture
def terminal():
    opened = []
    yield lambda port: opened.append(Terminal(port)) or opened[-1]
    for each in opened:
        each.process.kill()
        each.process.wait()
        os.close(each.master)
        os.close(each.slave)


def tap_along(beatwell, screen, late_seconds):
    screen.wait(screen.wants_key)
    first_click = beatwell.advance(CLICK_SECONDS + 0.01).assert_sounded("click").seconds
    for count, late in enumerate(late_seconds, 1):
        beatwell.advance(first_click + (count + 1) * CLICK_SECONDS + late - beatwell.now())
        screen.press(b" ")
        screen.wait(lambda count=count: f"Taps: {count} " in screen.screen)
        beatwell.advance(0)


def test_steady_taps_set_the_latency(beatwell, terminal):
    screen = terminal(beatwell.port)
    tap_along(beatwell, screen, [0.29, 0.3, 0.31] * 4)
    assert screen.finish() == 0
    latency_ms = beatwell.status()["latency_ms"]
    assert latency_ms == pytest.approx(300, abs=15)
    assert f"Latency: {latency_ms:.0f} ms" in screen.screen


def test_erratic_taps_are_refused(beatwell, terminal):
    screen = terminal(beatwell.port)
    with beatwell.expect_error("/calibrate"):
        tap_along(beatwell, screen, [count * 0.37 % 1 for count in range(12)])
        assert screen.finish() == 1
    assert "The latency is unchanged" in screen.screen
    assert beatwell.status()["latency_ms"] == 0


@pytest.mark.parametrize("key", [b"q", b"\x03"], ids=["q", "ctrl-c"])
def test_quitting_stops_the_clicks(beatwell, terminal, key):
    screen = terminal(beatwell.port)
    screen.press(key)
    assert screen.finish() == 1
    beatwell.advance(3).assert_not_sounded("click")


def test_no_server_and_no_terminal_are_clear_messages(terminal):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as silent:
        silent.bind(("127.0.0.1", 0))
        port = silent.getsockname()[1]
        screen = terminal(port)
        command = [*BEATWELL, "calibrate", "--port", str(port)]
        piped = subprocess.run(command, input="", capture_output=True, text=True, timeout=PATIENCE_SECONDS)
        assert screen.finish() == piped.returncode == 1
    assert f"no answer from a Beatwell server at 127.0.0.1 port {port}" in screen.screen
    assert "run it in a terminal" in piped.stderr
