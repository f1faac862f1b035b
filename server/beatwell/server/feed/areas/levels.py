"""How loud the output and each bus are."""

import numpy as np

from beatwell.server.feed.merge_patch import State
from beatwell.server.feed.parts import part
from beatwell.server.levels import measure_levels, whole_decibels, window_frames
from beatwell.server.server import Server


def _device_frame(server: Server) -> float:
    """While a stepped server stands still, so do its meters."""
    return server.output.device_frame()


@part("levels", stamp=_device_frame)
def levels(server: Server) -> State:
    rate = server.sample_rate
    return measure_levels(server.output.recent_audio(window_frames(rate)), rate)


@part("meters", stamp=_device_frame)
def meters(server: Server) -> State:
    """In whole decibels.

    `buses` has each one's peak after its fader since the last reading, and `ducks` the present gain of each
    ducker, compressor and pump.
    """
    buses, faders = server.project.buses, server.conductor.faders
    meters, numbers = server.output.meters(), faders.numbers.meters
    bus_numbers = [numbers[name] for name in buses]
    peaks, meters[bus_numbers] = meters[bus_numbers], 0
    gains = {pump: faders.heard(f"{pump}.dip") for pumps in faders.routing.pumps.values() for pump in pumps}
    for name, bus in buses.items():
        for key, effect in bus.effects.items():
            if effect.has_gauge:
                gains[f"{name}.{key}"] = 1 - meters[numbers[f"{name}.{key}"]]
    return {
        "buses": dict(zip(buses, whole_decibels(peaks), strict=True)),
        "ducks": dict(zip(gains, whole_decibels(np.array(list(gains.values()))), strict=True)),
    }
