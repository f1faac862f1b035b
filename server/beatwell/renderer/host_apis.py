"""What each of PortAudio's host APIs can be asked for, and which of its reports are true."""

from typing import NamedTuple

from beatwell.renderer.messages import DEFAULT_BUFFER_FRAMES, DeviceRequest

WASAPI = "Windows WASAPI"

_LATENCY_SECONDS = 0.02
"""What is asked of a device at the default buffer. It is in proportion for others."""


class HostApi(NamedTuple):
    least_latency_seconds: float = 0.0
    """With less it glitches."""
    gives_dac_time: bool = True
    flags_underflow: bool = True
    mixer_seconds: float = 0.0
    """What its DAC time leaves out."""
    has_realtime_thread: bool = True

    def latency_seconds(self, request: DeviceRequest) -> float:
        """What to ask of the device."""
        if request.latency_ms is not None:
            return request.latency_ms / 1000
        in_proportion = _LATENCY_SECONDS * request.buffer_frames / DEFAULT_BUFFER_FRAMES
        return max(self.least_latency_seconds, in_proportion)


_HOST_APIS = {
    "ALSA": HostApi(has_realtime_thread=False),
    # Windows' mixer takes 10 ms at a time, and plays that next. PortAudio polls for room.
    WASAPI: HostApi(0.025, flags_underflow=False, mixer_seconds=0.01),
    "MME": HostApi(0.09),
    # Its DAC time is only the present.
    "Windows DirectSound": HostApi(0.12, gives_dac_time=False),
    "Windows WDM-KS": HostApi(0.04, gives_dac_time=False),
}


def host_api(name: str) -> HostApi:
    """By PortAudio's name for it. JACK and Core Audio need no allowances."""
    return _HOST_APIS.get(name, HostApi())
