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
    """In whole decibels, since the last reading.

    `buses` has each one's peak after its fader, and `ducks` the lowest gain of each ducker and compressor.
    """
    peaks, numbers = dispatcher.output.take_peaks(), dispatcher.conductor.faders.numbers.meters
    buses = dispatcher.project.buses
    ducks = [
        f"{name}.{key}"
        for name, bus in buses.items()
        for key, effect in bus.effects.items()
        if effect.has_gauge
    ]
    bus_peaks, taken = (peaks[[numbers[name] for name in names]] for names in (buses, ducks))
    return {
        "buses": dict(zip(buses, whole_decibels(bus_peaks), strict=True)),
        "ducks": dict(zip(ducks, whole_decibels(1 - taken), strict=True)),
    }
