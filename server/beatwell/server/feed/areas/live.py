"""The performer's switches: the metronome, the held tempo, Link and MIDI."""

from beatwell.server.feed.merge_patch import State
from beatwell.server.feed.parts import part
from beatwell.server.server import Server


@part("live")
def live(server: Server) -> State:
    return {
        **server.live_status(),
        "link_missing": server.link.problem,
        "taps": server.conductor.tempo.taps,
    }
