"""Audio devices, through PortAudio. It is loaded only here, and only when a device is wanted."""

import sys
from typing import Any

from beatwell.errors import Refusal, quoted
from beatwell.renderer.core import lib
from beatwell.renderer.host_apis import WASAPI, host_api
from beatwell.renderer.messages import DeviceRequest
from beatwell.renderer.system_default import SystemDefault

NO_DEVICE = "no audio device was found. To get sound, connect one or start your sound server"

VIA = " via "
"""Joins the name of a sound server's sink to the label of the device that leads to it."""

_SOUND_SERVERS = ("default, ALSA", "pulse, ALSA", "pipewire, ALSA")


class LastingProblem(Refusal):
    """Not mended by waiting."""


class OtherRate(Refusal):
    """The device may open at its own sample rate."""

    def __init__(self, text: str, sample_rate: int) -> None:
        super().__init__(text)
        self.sample_rate = sample_rate


def _portaudio() -> Any:
    try:
        import sounddevice
    except OSError:
        how = (
            "`sudo apt install libportaudio2`"
            if sys.platform == "linux"
            else "reinstall the sounddevice package"
        )
        raise LastingProblem(f"PortAudio is not installed. To get sound: {how}") from None
    return sounddevice


def list_outputs() -> list[dict[str, Any]]:
    """PortAudio's entries, each with its `host` and `label`, and whether it is the `default`."""
    audio = _portaudio()
    hosts = audio.query_hostapis()
    defaults = [host["default_output_device"] for host in hosts if host["name"] == WASAPI]
    default = next((index for index in defaults if index >= 0), audio.default.device[1])
    return [
        {**device, "host": host, "label": f"{device['name']}, {host}", "default": device["index"] == default}
        for device in audio.query_devices()
        for host in [hosts[device["hostapi"]]["name"]]
        if device["max_output_channels"] > 0
    ]


def _choose(wanted: str | None) -> dict[str, Any]:
    outputs = sorted(list_outputs(), key=lambda device: device["host"] != WASAPI)
    if wanted is None:
        if not outputs:
            raise Refusal(NO_DEVICE)
        return next((device for device in outputs if device["default"]), outputs[0])
    text = wanted.casefold()
    exact = [d for d in outputs if text in (d["name"].casefold(), d["label"].casefold(), str(d["index"]))]
    if matches := exact or [device for device in outputs if text in device["label"].casefold()]:
        return matches[0]
    known = "; ".join(device["label"] for device in outputs) or "none"
    raise Refusal(f"unknown audio device {quoted(wanted)}. The outputs are: {known}")


def look_again() -> None:
    """PortAudio lists devices only when it starts."""
    audio = _portaudio()
    audio._terminate()
    audio._initialize()


def let_go() -> None:
    """Leaves the audio server in good order: JACK can stall its other clients for one that just vanishes."""
    if audio := sys.modules.get("sounddevice"):
        audio._terminate()


class Device:
    """Opened, but not started.

    The core is its callback. Without a `stream` of the core's, it only shows that the device would open.
    """

    def __init__(
        self, request: DeviceRequest, stream: Any = None, default: SystemDefault | None = None
    ) -> None:
        audio = _portaudio()
        device = _choose(request.name)
        self.label: str = device["label"]
        self.sink = default.identity() if default and self.label in _SOUND_SERVERS else None
        """The sink of PulseAudio or PipeWire that it leads to. Those move the sound to a new default."""
        # ALSA's way to a sound server takes any number of channels, which the server then mixes down.
        most_channels = default.channels if default and self.sink else device["max_output_channels"]
        self._host = host_api(device["host"])
        # Without this, WASAPI takes only the rate and the channels of Windows' own mixer.
        settings = audio.WasapiSettings(auto_convert=True) if device["host"] == WASAPI else None
        self._channels = min(request.channels, device["max_output_channels"])
        if request.channels > max(2, most_channels):  # stereo is mixed down for a mono device
            raise LastingProblem(
                f"the audio device {self.sink or self.label} has {most_channels} output channels,"
                f" and --channels asks for {request.channels}"
            )
        self._core_stream = stream
        try:
            # sounddevice has no public way to take a C callback.
            self._stream = audio._StreamBase(
                "output",
                request.sample_rate,
                request.buffer_frames,
                device["index"],
                self._channels,
                "float32",
                self._host.latency_seconds(request),
                settings,
                callback=lib.bw_device_callback,
                userdata=stream,
            )
        except audio.PortAudioError as error:
            text = f"the audio device {self.label} would not open ({error})"
            if (own_rate := round(device["default_samplerate"])) != request.sample_rate:
                raise OtherRate(
                    f"{text}; try its own rate, with --sample-rate {own_rate}", own_rate
                ) from None
            raise Refusal(text) from None

    def start(self) -> None:
        stream = self._core_stream
        stream.device_channels, stream.latency_seconds = self._channels, self._stream.latency
        stream.trusts_dac_time = self._host.gives_dac_time
        stream.infers_underflow = not self._host.flags_underflow
        stream.asks_for_priority = not self._host.has_realtime_thread
        stream.mixer_seconds, stream.is_new = self._host.mixer_seconds, True
        self._stream.start()

    def close(self) -> None:
        """It can hang if the device has gone. The supervisor then replaces this process."""
        self._stream.close()
