"""Beats and events as they go on the wire."""

import math

from beatwell.engine.events import Event
from beatwell.server.osc.packets import encode

_BELOW_ONE = 1 - 2.0**-24
"""The largest float32 under 1."""


def split_beat(beat: float) -> tuple[int, float]:
    """A float32 beat would be 2 ms coarse after eight hours."""
    whole = math.floor(beat)
    return whole, min(beat - whole, _BELOW_ONE)


def event_packet(event: Event, delay_seconds: float) -> bytes:
    details, address = event.details, f"/event/{event.kind}"
    if event.kind == "beat":
        return encode(address, details["beat"], delay_seconds)
    if event.kind == "transport":
        return encode(
            address,
            *split_beat(details["beat"]),
            details["bpm"],
            details["state"],
            details["run"],
            delay_seconds,
        )
    if event.kind == "terrain":
        return encode(address, delay_seconds, event.name)
    if event.kind == "sound":
        return encode(address, delay_seconds, float(details["pan"]), float(details["gain"]), event.name)
    return encode(address, delay_seconds)
