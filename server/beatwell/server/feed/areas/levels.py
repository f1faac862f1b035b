"""How loud the output and each bus are."""

from beatwell.server.dispatcher import Dispatcher
from beatwell.server.feed.merge_patch import State
from beatwell.server.feed.parts import part
from beatwell.server.levels import measure_levels, whole_decibels, window_frames


def _device_frame(dispatcher: Dispatcher) -> float:
    """While a stepped server stands still, so do its meters."""
    return dispatcher.output.device_frame()


@part("levels", stamp=_device_frame)
def levels(dispatcher: Dispatcher) -> State:
    rate = dispatcher.sample_rate
    return measure_levels(dispatcher.recent_audio(window_frames(rate)), rate)


@part("meters", stamp=_device_frame)
def meters(dispatcher: Dispatcher) -> State:
    """Each bus's peak after its fader since the last reading, in whole dBFS."""
    peaks, numbers = dispatcher.output.take_peaks(), dispatcher.conductor.faders.numbers.meters
    buses = dispatcher.project.buses
    return dict(zip(buses, whole_decibels(peaks[[numbers[bus] for bus in buses]]), strict=True))
