"""Audio devices, through PortAudio. It is loaded only here, and only when a device is wanted."""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from beatwell.errors import Refusal, quoted
from beatwell.renderer.samples import BLOCK, Samples

NO_DEVICE = "no audio device was found. To get sound, connect one or start your sound server"

_LATENCY_SECONDS = 0.02
_SANE_DAC_SECONDS = 2.0

Play = Callable[[Samples, float, float, bool, bool], None]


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
    """PortAudio's entries, each with its `label`, and whether it is the `default`."""
    audio = _portaudio()
    return [
        {**device, "label": f"{device['name']}, {audio.query_hostapis(device['hostapi'])['name']}",
         "default": device["index"] == audio.default.device[1]}
        for device in audio.query_devices()
        if device["max_output_channels"] > 0
    ]  # fmt: skip


def _choose(wanted: str | None) -> dict[str, Any]:
    outputs = list_outputs()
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
    """Opened, but not started. It plays until the process ends, since closing one can hang."""

    def __init__(self, wanted: str | None, sample_rate: int, play: Play) -> None:
        audio = _portaudio()
        device = _choose(wanted)
        self.label: str = device["label"]
        self._play = play
        self._mono = np.empty((BLOCK, 2), np.float32) if device["max_output_channels"] == 1 else None
        try:
            channels = 2 if self._mono is None else 1
            self._stream = audio.RawOutputStream(
                sample_rate,
                BLOCK,
                device["index"],
                channels,
                "float32",
                _LATENCY_SECONDS,
                callback=self._callback,
            )
        except audio.PortAudioError as error:
            text = f"the audio device {self.label} would not open ({error})"
            if (own_rate := round(device["default_samplerate"])) != sample_rate:
                raise OtherRate(
                    f"{text}; try its own rate, with --sample-rate {own_rate}", own_rate
                ) from None
            raise Refusal(text) from None
        self._latency_seconds = float(self._stream.latency)

    def start(self) -> None:
        self._stream.start()

    def _callback(self, buffer: Any, _frames: int, times: Any, status: Any) -> None:
        now = time.perf_counter()
        # Only this difference can be used: the DAC time's origin varies by host, and some report none.
        ahead = times.outputBufferDacTime - times.currentTime
        from_dac = 0 < ahead < _SANE_DAC_SECONDS and times.currentTime > 0
        samples = np.frombuffer(buffer, np.float32)
        out = samples.reshape(BLOCK, 2) if self._mono is None else self._mono
        self._play(
            out, now, now + (ahead if from_dac else self._latency_seconds), from_dac, status.output_underflow
        )
        if self._mono is not None:
            out.mean(axis=1, out=samples)
