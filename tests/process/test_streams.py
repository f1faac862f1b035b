"""Closed pipes and hang-ups."""

import os
import signal
import socket
import subprocess
from contextlib import closing
from functools import partial

import pytest
import soundfile

from support.servers import BEATWELL, PATIENCE_SECONDS, Wire

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs pipes and signals as POSIX has them")


def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    return open(writer, "wb")


def answers(port):
    with closing(Wire(port)) as wire:
        wire.socket.settimeout(0.05)
        for _ in range(20 * PATIENCE_SECONDS):
            try:
                wire.send("/nope")  # which is logged
                return wire.ask("/synced", "/sync", 7) == [7]
            except TimeoutError:
                continue
    return False


@pytest.mark.parametrize("how", ["pipes with no reader", "no streams at all"])
def test_a_server_whose_output_is_closed_serves_on(tmp_path, how):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    words = ["serve", "--port", port, "--output", "stepped", "--journal", tmp_path / "a.cues"]
    prefix = ["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh"] if how == "no streams at all" else []
    with (
        closed_pipe() as pipe,
        subprocess.Popen([*prefix, *BEATWELL, *map(str, words)], stdout=pipe, stderr=pipe) as process,
    ):
        try:
            assert answers(port)
        finally:
            process.terminate()
    assert process.returncode == 0
    assert [line.split()[1] for line in (tmp_path / "a.cues").read_text().splitlines()] == ["beatwell", "end"]


def test_a_render_whose_warnings_nobody_reads_is_finished(tmp_path):
    (tmp_path / "a.cues").write_text(  # a journal that was cut short
        "# beatwell journal version=2 seed=0 sample-rate=48000 project=a\n0.000000 /beat/seek 4\n"
    )
    with closed_pipe() as pipe:
        words = ["render", "a.cues", "-o", "a.wav", "--seconds", "0.5"]
        assert subprocess.run([*BEATWELL, *words], cwd=tmp_path, stdout=pipe, stderr=pipe).returncode == 0
    assert soundfile.info(tmp_path / "a.wav").duration == 0.5


def test_a_hang_up_finishes_the_files(serve, tmp_path):
    server = serve("--output", "stepped", "--no-http", "--journal", tmp_path / "a.cues")
    server.step(1)
    server.process.send_signal(signal.SIGHUP)
    assert server.process.wait(PATIENCE_SECONDS) == 0
    assert (tmp_path / "a.cues").read_text().endswith("# end 1.000000\n")


def test_under_nohup_a_hang_up_is_ignored(serve):
    ignored = partial(signal.signal, signal.SIGHUP, signal.SIG_IGN)
    server = serve("--output", "stepped", "--no-http", preexec_fn=ignored)
    server.process.send_signal(signal.SIGHUP)
    server.step(1)
    assert server.status()["frame"] == 48_000
