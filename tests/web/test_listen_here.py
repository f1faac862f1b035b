"""Listen here: the server's output over a WebSocket, and as Chromium plays it."""

import json
import socket
from contextlib import closing

import numpy as np
import pytest
import websocket

from support.rendering import write_project
from support.servers import PATIENCE_SECONDS, Served
from web.calls import UPGRADE, get
from web.consoles import Console

HZ, LEVEL, RATE = 1000, 0.25, 48_000
PROJECT = f"""
sounds:
  tone: {{loop: true, send: 0, layers: [{{tone: sine, hz: {HZ}, seconds: 1, sustain: 1, level: {LEVEL}}}]}}
"""

TAP_THE_SPEAKERS = """
    const connect = AudioNode.prototype.connect;
    AudioNode.prototype.connect = function (target, ...rest) {
      if (target instanceof AudioDestinationNode) {
        window.context = target.context;
        if (!context.sides) {
          context.splitter = new ChannelSplitterNode(context, { numberOfOutputs: 2 });
          context.sides = [0, 1].map(() => new AnalyserNode(context, { fftSize: 8192 }));
          context.sides.forEach((analyser, side) => connect.call(context.splitter, analyser, side));
        }
        connect.call(this, context.splitter);
      }
      return connect.call(this, target, ...rest);
    };
"""
PLAYED = """
    return window.context?.sides.map((side) => {
      const samples = new Float32Array(side.fftSize);
      side.getFloatTimeDomainData(samples);
      return [...samples];
    });
"""


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    project = write_project(tmp_path_factory.mktemp("tone"), PROJECT)
    with Served("--output", "null", "--project", project) as server:
        yield server


def audio_socket(server, **options):
    url = f"ws://127.0.0.1:{server.server_port}/web/audio"
    return closing(websocket.create_connection(url, PATIENCE_SECONDS, suppress_origin=True, **options))


def is_the_tone(samples):
    """At its level, and with all else 60 dB down, which one lost or repeated frame would spoil."""
    phase = 2 * np.pi * HZ * np.arange(len(samples)) / RATE
    waves = np.column_stack([np.sin(phase), np.cos(phase)])
    weights = np.linalg.lstsq(waves, samples)[0]
    return (
        np.hypot(*weights) == pytest.approx(LEVEL, rel=0.02)
        and np.abs(samples - waves @ weights).max() < LEVEL / 1000
    )


def test_the_browser_plays_a_tone_on_its_side_and_catches_up_after_a_stall(page, live):
    def plays_the_tone_on(side):
        sides = np.array(console.run(PLAYED) or np.zeros((2, 8192)))
        return is_the_tone(sides[side]) and not sides[1 - side].any()

    console = Console(page, live)
    console.run(TAP_THE_SPEAKERS)
    live.send("/emitter/set", "speaker", "pan", -1.0)
    live.send("/emitter/play", "speaker", "tone")
    console.until_text("#log", "tone")
    assert (console.run(PLAYED), console.text("#listening")) == (None, "")
    console.click("#listen")
    assert "late" in console.text("#listening")
    console.until(lambda: plays_the_tone_on(0))

    console.run("for (const end = Date.now() + 1500; Date.now() < end; );")
    live.send("/emitter/set", "speaker", "pan", 1.0)
    console.run("await new Promise((resolve) => setTimeout(resolve, 1000))")
    assert not np.any(console.run(PLAYED)[0])  # with its backlog, it would still be on the left
    console.until(lambda: plays_the_tone_on(1))
    console.until_text("#listening", "runs about 0.")

    console.click("#listen")
    console.until(lambda: console.run("return context.state") == "closed")
    assert console.text("#listening") == ""


def test_the_stream_has_every_frame_once_and_ignores_what_it_is_sent(shared):
    server = shared(PROJECT)
    server.send("/emitter/set", "speaker", "pan", -1.0)
    server.send("/emitter/play", "speaker", "tone")
    server.step(0.2)
    with audio_socket(server) as stream:
        assert json.loads(stream.recv()) == {"sample_rate": RATE, "channels": 2, "format": "s16le"}
        stream.send("<b>text</b>")
        stream.send_binary(b"\xff" * 100)
        pieces = []
        for _ in range(4):
            server.step(0.04)
            pieces.append(np.frombuffer(stream.recv(), "<i2").reshape(-1, 2))
    audio = np.concatenate(pieces) / 32767
    assert len(audio) == pytest.approx(0.16 * RATE, abs=64)
    assert is_the_tone(audio[:, 0]) and not audio[:, 1].any()


def test_a_reader_that_has_stopped_holds_nothing_up_and_then_gets_the_newest_audio(shared):
    server = shared(PROJECT)
    small_buffer = [(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)]
    with audio_socket(server, sockopt=small_buffer) as stalled, audio_socket(server) as steady:
        stalled.recv(), steady.recv()
        for _ in range(turns := 25):
            server.step(0.15)
            steady.recv()
        server.send("/emitter/play", "speaker", "tone")
        server.step(0.15)
        silent_pieces = 0
        while not np.frombuffer(stalled.recv(), "<i2").any():
            silent_pieces += 1
    assert silent_pieces < turns - 5


@pytest.mark.parametrize("path", ["/web/audio", "/web/turn"])
def test_the_rules_of_access_hold(shared, path):
    server = shared(PROJECT)
    assert get(server, path, UPGRADE).status == 101
    assert get(server, path, {"Origin": "http://localhost:5174", **UPGRADE}).status == 403
    assert get(server, path).status == 400
