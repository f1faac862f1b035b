"""The server itself: which one it is, its health, and the listener's latency."""

from beatwell import __version__
from beatwell.server.dispatcher import Dispatcher
from beatwell.server.feed.merge_patch import State
from beatwell.server.feed.parts import part
from beatwell.time.calibration import LEAST_LATENCY_MS, MOST_LATENCY_MS, TAPS

_ERROR_CHARACTERS = 4000


@part("server")
def server(dispatcher: Dispatcher) -> State:
    error = dispatcher.project_error
    return {
        "instance": dispatcher.instance,
        "version": __version__,
        "sample_rate": dispatcher.sample_rate,
        "digest": dispatcher.project.origin.digest,
        "project_error": error and error[:_ERROR_CHARACTERS],
    }


@part("health", seconds=0.25)
def health(dispatcher: Dispatcher) -> State:
    output = dispatcher.output
    return {"output": output.kind, "device": output.device, **output.status()}


@part("latency")
def latency(dispatcher: Dispatcher) -> State:
    return {
        "ms": round(dispatcher.latency.latency_ms, 1),
        "range": [LEAST_LATENCY_MS, MOST_LATENCY_MS],
        "taps": dispatcher.latency.taps,
        "taps_needed": TAPS,
    }
