"""Where the emitters and the listener are, what sounds, and what was left out."""

from beatwell.server.feed.merge_patch import State
from beatwell.server.feed.parts import part
from beatwell.server.server import Server

_MOST_EMITTERS = 512
_MOST_SOUNDS = 40


@part("emitters", seconds=0.15)
def emitters(server: Server) -> State:
    emitters = server.conductor.emitters
    nearest, listener = emitters.places(_MOST_EMITTERS), emitters.listener_place()
    return {
        "count": len(emitters),
        "is_partial": len(nearest) == _MOST_EMITTERS < len(emitters),
        "listener": [listener["x"], listener["y"], listener["z"]],
        "heading": listener["heading"],
        "places": nearest,
    }


@part("emitter_details", seconds=0.5)
def emitter_details(server: Server) -> State:
    """They change less often than the places, and take longer to read."""
    emitters = server.conductor.emitters
    return {id: emitters.details(id) for id in emitters.places(_MOST_EMITTERS)}


@part("sounds", seconds=0.3)
def sounds(server: Server) -> State:
    """Both lists have the newest first."""
    sounds, now = server.conductor.sounds, server.conductor.clock.frame
    return {
        "count": sounds.counts()["voices"],
        "sounding": sounds.sounding(_MOST_SOUNDS),
        "left_out": [
            {**each, "seconds_ago": (now - each["frame"]) // server.sample_rate}
            for each in reversed(sounds.left_out)
        ],
    }
