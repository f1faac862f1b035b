"""The transport, the commands that wait for a beat, and the shape of the song."""

from beatwell.server.dispatcher import Dispatcher
from beatwell.server.feed.merge_patch import State
from beatwell.server.feed.parts import part
from beatwell.time.ticks import TICKS_PER_BEAT


@part("transport")
def transport(dispatcher: Dispatcher) -> State:
    """The beat is not here, as only a poll can time it."""
    transport = dispatcher.conductor.transport
    track = transport.score.track
    return {
        "state": transport.state.name.lower(),
        "track": transport.track_name,
        "title": track and (track.title or transport.track_name),
        "section": transport.score.form.section_at(transport.now.sounding_tick),
        "speed": transport.speed,
        "loop": transport.loop and [tick / TICKS_PER_BEAT for tick in transport.loop],
        "waiting": [
            {"beat": launch.tick / TICKS_PER_BEAT, "command": launch.words} for launch in transport.waiting
        ],
    }


@part("song", stamp=lambda dispatcher: dispatcher.conductor.transport.score.form)
def song(dispatcher: Dispatcher) -> State:
    form = dispatcher.conductor.transport.score.form
    return {
        "end": form.end_tick / TICKS_PER_BEAT,
        "repeats": form.repeats,
        "sections": [[tick / TICKS_PER_BEAT, name] for tick, name in form.sections],
        "tempos": [
            [tick / TICKS_PER_BEAT, bpm] for tick, bpm in zip(form.tempo.ticks, form.tempo.bpms, strict=True)
        ],
        "meters": [[tick / TICKS_PER_BEAT, bar, *signature] for tick, bar, signature in form.meter.changes],
    }
