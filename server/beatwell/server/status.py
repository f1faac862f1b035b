"""The conductor's state, as /status gives it."""

from typing import Any

from beatwell.commands.queries import Server
from beatwell.engine.conductor import Conductor
from beatwell.engine.stage import RECENT
from beatwell.mix.routing import HEADPHONES
from beatwell.mix.snapshots import amount_control
from beatwell.project.buses import MUFFLE
from beatwell.time.ticks import TICKS_PER_BEAT

_MOST_WAITING, _MOST_WORDS = 64, 8
"""So that /status fits one datagram."""


def bound_status(server: Server) -> dict[str, Any]:
    """The status with each fader at the end of its fade, and not where the fade has got to."""
    status, faders = server.status(), server.conductor.faders
    status["params"] = {
        name: round(param.value(faders.target(f"param/{name}")), 5)
        for name, param in server.project.params.items()
    }
    status |= {name: status["params"][name] for pack in server.conductor.packs for name in pack.params}
    status["snapshots"] = {name: faders.target(amount_control(name)) for name in status["snapshots"]}
    status["muffle_hz"] = faders.target(MUFFLE)
    return status


def conductor_status(conductor: Conductor) -> dict[str, Any]:
    clock, transport, faders = conductor.clock, conductor.transport, conductor.faders
    project, score = conductor.project, transport.score
    params: dict[str, dict[str, Any]] = {}
    for name, param in project.params.items():
        low, high = param.range
        params[name] = {
            "value": round(param.value(faders.value(f"param/{name}")), 5),
            "low": low,
            "high": high,
        }
        if param.labels:
            params[name] |= {
                "label": param.label(param.value(faders.target(f"param/{name}"))),
                "labels": param.labels,
            }
    return {
        "sample_rate": clock.sample_rate,
        "channels": faders.channels,
        "frame": clock.frame,
        "dropped": conductor.voices.dropped,
        "emitters": len(conductor.emitters),
        "sounds": conductor.sounds.counts(),
        "sounding": conductor.sounds.sounding(RECENT),
        "left_out": list(conductor.sounds.left_out),
        "language": conductor.language,
        "queues": conductor.sounds.queues(),
        "unheard": conductor.events.muted,
        "track": score.track and (score.track.title or transport.track_name),
        "section": score.form.section_at(transport.now.sounding_tick),
        "loop": transport.loop and [tick / TICKS_PER_BEAT for tick in transport.loop],
        "loops": list(conductor.loops.sounding.values()),
        "waiting": [
            {"beat": launch.tick / TICKS_PER_BEAT, "command": launch.words[:_MOST_WORDS]}
            for launch in conductor.launches.waiting[:_MOST_WAITING]
        ],
        "speed": transport.speed,
        "preparing": transport.is_preparing,
        **{key: value for pack in conductor.packs for key, value in pack.status().items()},
        "muffle_hz": round(faders.value(MUFFLE), 1),
        "headphones": bool(faders.target(HEADPHONES)),
        "volumes": {name: faders.target(f"volume/{name}") for name in project.names("volumes")},
        **conductor.mixer.status(),
        "params": params,
        "beds": {name: conductor.beds.gain(name) for name in project.beds},
    }
