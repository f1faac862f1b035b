"""The performer's switches: the metronome, the held tempo, Link and MIDI."""

from beatwell.server.dispatcher import Dispatcher
from beatwell.server.feed.merge_patch import State
from beatwell.server.feed.parts import part
from beatwell.server.status import live_status


@part("live")
def live(dispatcher: Dispatcher) -> State:
    return {
        **live_status(dispatcher),
        "link_missing": dispatcher.link.problem,
        "taps": dispatcher.conductor.tempo.taps,
    }
