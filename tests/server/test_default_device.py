"""Which device is played on, what is asked of it, and what happens when the system's default changes."""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from beatwell.renderer.core import ffi
from beatwell.renderer.device import Device, LastingProblem
from beatwell.renderer.messages import DeviceRequest
from support.programs import need
from support.servers import BEATWELL
from support.sound_servers import Pulse

HOSTS = ["MME", "Windows DirectSound", "Windows WASAPI", "Windows WDM-KS"]


@pytest.fixture
def opened(monkeypatch):
    """Opens a device of a mock of PortAudio on Windows, which lists two devices under each host API."""
    devices = [
        {"index": 2 * host + number, "name": name, "hostapi": host, "max_output_channels": 2}
        for host in range(len(HOSTS))
        for number, name in enumerate(["Speakers", "Headphones"])
    ]
    asked = {}

    def open_stream(_kind, _rate, _frames, _device, _channels, _format, latency, settings, **_):
        asked.update(latency_ms=round(1000 * latency), settings=settings)
        return SimpleNamespace(latency=latency, start=lambda: None)

    audio = SimpleNamespace(
        query_devices=lambda: devices,
        query_hostapis=lambda: [{"name": h, "default_output_device": 2 * i + 1} for i, h in enumerate(HOSTS)],
        default=SimpleNamespace(device=(-1, 1)),
        WasapiSettings=dict,
        _StreamBase=open_stream,
    )
    monkeypatch.setitem(sys.modules, "sounddevice", audio)

    def start(name, **request):
        stream = ffi.new("BwStream *")
        device = Device(DeviceRequest(name, 48_000, **request), stream)
        device.start()
        return SimpleNamespace(label=device.label, stream=stream, **asked)

    return start


def test_wasapi_comes_first_and_converts(opened):
    assert opened(None).label == "Headphones, Windows WASAPI"
    assert opened("speak").label == opened("Speakers").label == "Speakers, Windows WASAPI"
    assert (opened(None).settings, opened("mme").settings) == ({"auto_convert": True}, None)
    assert (opened(None).stream.mixer_seconds, opened("mme").stream.mixer_seconds) == (0.01, 0)
    assert opened("0").label == opened("speakers, mme").label == "Speakers, MME"


@pytest.mark.parametrize(
    ("host", "latency_ms", "trusts_dac_time", "infers_underflow"),
    [("wasapi", 25, 1, 1), ("mme", 90, 1, 0), ("directsound", 120, 0, 0), ("wdm-ks", 40, 0, 0)],
)
def test_each_host_api_is_asked_for_what_it_can_give(
    opened, host, latency_ms, trusts_dac_time, infers_underflow
):
    device = opened(host)
    assert (device.stream.trusts_dac_time, device.stream.infers_underflow) == (
        trusts_dac_time,
        infers_underflow,
    )
    assert device.latency_ms == opened(host, buffer_frames=64).latency_ms == latency_ms
    assert opened(host, buffer_frames=4096).latency_ms == 320
    assert opened(host, latency_ms=7).latency_ms == 7


def test_more_channels_than_the_device_has_are_refused(opened):
    with pytest.raises(LastingProblem, match="has 2 output channels, and --channels asks for 4"):
        opened(None, channels=4)


@pytest.mark.realtime
def test_on_pulseaudio_each_sink_has_its_own_calibration_and_the_beat_goes_on(serve, tmp_path):
    stored = {"default, ALSA": 30, "Headphones via default, ALSA": 180}
    Path(os.environ["BEATWELL_STATE_DIR"], "latency.json").write_text(json.dumps(stored))
    with Pulse(tmp_path).start() as pulse:

        def pactl(*args):
            return subprocess.check_output([need("pactl"), *args], env=pulse.env, text=True)

        properties = "sink_properties=device.description=Headphones"
        pactl("load-module", "module-null-sink", "sink_name=headphones", "norewinds=1", properties)
        pactl("set-default-sink", "null")
        server = serve("--no-http", "--device-latency", 100, env=pulse.env)
        server.send("/beat/start")
        beats = []
        for sink, name, latency_ms in [("null", "Null Output", 30), ("headphones", "Headphones", 180)]:
            pactl("set-default-sink", sink)
            wanted = (f"{name} via default, ALSA", latency_ms, True)
            server.until(
                lambda s, wanted=wanted: (
                    beats.append(server.beat())
                    or (
                        (s["device"], s["latency_ms"], s["output_ok"]) == wanted
                        and s["output_latency_ms"] > 60
                    )
                )
            )
        number_of = {
            line.split()[1]: line.split()[0] for line in pactl("list", "short", "sinks").splitlines()
        }
        assert pactl("list", "short", "sink-inputs").split()[1] == number_of["headphones"]
        assert server.stop() == 0
        listing = subprocess.check_output([*BEATWELL, "devices"], env=pulse.env, text=True)
    assert "Headphones (calibrated to 180 ms)" in listing
    assert np.diff(beats).min() > -0.5, "it goes back only by the 150 ms that the headphones add"
