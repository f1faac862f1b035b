"""Where the emitters and the listener are, what sounds, and what was left out."""

import time

import numpy as np

from beatwell.engine.beds import BedInstance
from beatwell.engine.emitters import Emitters
from beatwell.engine.instance import Instance
from beatwell.engine.sound_instance import SoundInstance
from beatwell.server.feed.hearing import Hearing
from beatwell.server.feed.merge_patch import State
from beatwell.server.feed.parts import part
from beatwell.server.server import Server

_MOST_EMITTERS = 512
_CROWD = 64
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
        "tilt": [listener["pitch"], listener["roll"]],
        "places": dict(zip(nearest, np.round(list(nearest.values()), 4).tolist(), strict=True)),
    }


def _each_reading_or_second(server: Server) -> object:
    """A crowd takes long to read, so it is read half as often."""
    return int(time.monotonic()) if len(server.conductor.emitters) > _CROWD else object()


@part("emitter_details", seconds=0.5, stamp=_each_reading_or_second)
def emitter_details(server: Server) -> State:
    """They change less often than the places, and take longer to read."""
    emitters, hearing = server.conductor.emitters, Hearing(server.conductor)
    return {id: _details(emitters, id, hearing) for id in emitters.places(_MOST_EMITTERS)}


def _details(emitters: Emitters, id: str, hearing: Hearing) -> State:
    return {**emitters.details(id), "unheard": hearing.plays_unheard(emitters.sounds_of(id))}


@part("emitter", of="id")
def emitter(server: Server, id: str) -> State:
    """`follows` are the parameters that its sounds follow. An unknown emitter has no `details`."""
    emitters = server.conductor.emitters
    try:
        follows = {name for play in emitters.sounds_of(id) for name in play.definition.params}
    except KeyError:
        return {"id": id, "follows": []}
    return {
        "id": id,
        "follows": sorted(follows),
        "details": _details(emitters, id, Hearing(server.conductor)),
    }


@part("sounds", seconds=0.3)
def sounds(server: Server) -> State:
    """All that plays is `heard` or `unheard`: the track, the loops, the beds, and the newest sounds."""
    conductor, hearing = server.conductor, Hearing(server.conductor)
    transport, sounds, now = conductor.transport, conductor.sounds, conductor.clock.frame
    rows: list[State] = []
    if track := transport.score.track:
        name = track.title or transport.track_name
        rows.append({"kind": "track", "name": name, "unheard": hearing.track_unheard()})
    for bus, name in conductor.loops.sounding.items():
        rows.append({"kind": "loop", "name": name, "bus": bus, "unheard": hearing.loop_unheard(bus)})
    heard: list[SoundInstance] = []
    unheard: list[SoundInstance] = []
    for each in conductor.instances:
        if isinstance(each, SoundInstance):
            (unheard if hearing.unheard(each) else heard).append(each)
        elif isinstance(each, BedInstance):
            gain = conductor.faders.value(f"bed/{each.name}") * conductor.faders.heard_gain(each.route)
            rows.append({"kind": "bed", **_row(each, gain, hearing)})
    for sound in heard[::-1][:_MOST_SOUNDS] + unheard[::-1][:_MOST_SOUNDS]:
        rows.append(
            {"kind": "sound", "emitter": sound.context.spot.id, **_row(sound, sound.heard_gain(), hearing)}
        )
    return {
        "heard": [row for row in rows if not row["unheard"]],
        "unheard": [row for row in rows if row["unheard"]],
        "more_heard": max(0, len(heard) - _MOST_SOUNDS),
        "more_unheard": max(0, len(unheard) - _MOST_SOUNDS),
        "left_out": [
            {**each, "seconds_ago": (now - each["frame"]) // server.sample_rate}
            for each in reversed(sounds.left_out)
        ],
    }


def _row(instance: Instance, gain: float, hearing: Hearing) -> State:
    unheard = hearing.unheard(instance)
    return {"name": instance.name, "bus": instance.route.bus, "gain": round(gain, 5), "unheard": unheard}
