"""What ALSA's way to PulseAudio hides: the sink's true channels, and the audio thread's priority."""

import os
import subprocess

import numpy as np
import psutil
import pytest

from support.programs import need
from support.rendering import write_project
from support.servers import BEATWELL, PATIENCE_SECONDS
from support.sound_servers import Pulse

pytestmark = pytest.mark.realtime

PROJECT = """
    buses: {cue: {channels: [3, 4]}}
    beds:
      cue tone: {bus: cue, send: 0, layers: [{level: 0.3, sources: [{tone: sine, hz: 900}]}]}
"""


@pytest.fixture
def pulse(tmp_path):
    with Pulse(tmp_path).start() as server:
        server.ask = lambda *args: subprocess.check_output([need("pactl"), *args], env=server.env, text=True)
        yield server


def add_sink(pulse, name, channel_map):
    options = [
        f"sink_name={name}",
        f"sink_properties=device.description={name}",
        f"channel_map={channel_map}",
    ]
    pulse.ask("load-module", "module-null-sink", "norewinds=1", *options)
    pulse.ask("set-default-sink", name)


def peaks(pulse, sink, channel_map):
    """Of each channel of the sink, over a quarter of a second."""
    channels = len(channel_map.split(","))
    flags = [f"--channels={channels}", f"--channel-map={channel_map}", "--format=float32le", "--rate=48000"]
    command = [need("parec"), "--latency-msec=20", "-d", f"{sink}.monitor", *flags]
    with subprocess.Popen(command, env=pulse.env, stdout=subprocess.PIPE) as recorder:
        audio = np.frombuffer(recorder.stdout.read(4 * channels * 12_000), np.float32)
        recorder.terminate()
    return abs(audio.reshape(-1, channels)).max(axis=0)


@pytest.mark.parametrize("channel_map", ["front-left,front-right", "front-left,front-right,aux0,aux1"])
def test_four_channels_are_refused_on_a_sink_that_would_mix_them_down(pulse, channel_map):
    add_sink(pulse, "hall", channel_map)
    command = [*BEATWELL, "serve", "--port", "0", "--no-http", "--output", "device", "--channels", "4"]
    result = subprocess.run(command, env=pulse.env, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    assert result.returncode == 1 and "has 2 output channels, and --channels asks for 4" in result.stderr


def test_the_cue_plays_on_a_sink_with_its_pair_and_never_follows_to_a_stereo_one(pulse, serve, tmp_path):
    quad = "front-left,front-right,rear-left,rear-right"
    add_sink(pulse, "quad", quad)
    server = serve("--no-http", "--channels", 4, "--project", write_project(tmp_path, PROJECT), env=pulse.env)
    server.send("/bed", "cue tone", 1.0)
    server.until(lambda _: peaks(pulse, "quad", quad)[2:].min() > 0.02)
    assert peaks(pulse, "quad", quad)[:2].max() == 0
    before = server.status()["device"]
    pulse.ask("set-default-sink", "null")
    server.until(lambda status: status["device"] != before)
    server.until(lambda _: peaks(pulse, "null", "front-left,front-right").max() == 0)


def test_the_audio_thread_has_realtime_priority_where_that_is_allowed(pulse, serve):
    is_allowed = not subprocess.run([need("chrt"), "--fifo", "1", "true"], capture_output=True).returncode
    server = serve("--no-http", "--output", "device", env=pulse.env)
    processes = psutil.Process(server.process.pid).children()
    policies = [os.sched_getscheduler(thread.id) for each in processes for thread in each.threads()]
    assert policies.count(os.SCHED_FIFO) == is_allowed
