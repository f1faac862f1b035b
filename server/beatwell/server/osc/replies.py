"""Events as they go on the wire."""

from beatwell.commands.queries import split_beat
from beatwell.engine.events import Event
from beatwell.server.osc.packets import encode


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
    if event.kind == "turn":
        return encode(address, *split_beat(details["beat"]), details["run"], delay_seconds)
    if event.kind == "line":
        return encode(address, delay_seconds, details["seconds"], event.name)
    if event.kind == "bar":
        return encode(address, details["bar"], details["beats"], delay_seconds)
    if event.kind in ("sound", "void"):
        return encode(address, delay_seconds, float(details["pan"]), float(details["gain"]), event.name)
    if event.name or event.kind == "track":  # a clock with only loops has a track with no name
        return encode(address, delay_seconds, event.name)
    return encode(address, delay_seconds)
