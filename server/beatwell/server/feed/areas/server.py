"""The server itself: which one it is, its health, and the listener's latency."""

from beatwell import __version__
from beatwell.server.feed.hearing import Hearing
from beatwell.server.feed.merge_patch import State
from beatwell.server.feed.parts import part
from beatwell.server.server import Server
from beatwell.time.calibration import LEAST_LATENCY_MS, MOST_LATENCY_MS, TAPS

_ERROR_CHARACTERS = 4000


@part("server")
def identity(server: Server) -> State:
    error = server.project_error
    return {
        "instance": server.instance,
        "version": __version__,
        "sample_rate": server.sample_rate,
        "digest": server.project.origin.digest,
        "project_error": error and error[:_ERROR_CHARACTERS],
    }


@part("health", seconds=0.25)
def health(server: Server) -> State:
    output = server.output
    return {"output": output.kind, "device": output.device, **output.status()}


@part("latency")
def latency(server: Server) -> State:
    return {
        "ms": round(server.latency.latency_ms, 1),
        "range": [LEAST_LATENCY_MS, MOST_LATENCY_MS],
        "taps": server.latency.taps,
        "taps_needed": TAPS,
        "clicks_unheard": Hearing(server.conductor).sound_unheard(server.project.server.calibration_click),
        "is_kept": server.output.device is not None,
    }
