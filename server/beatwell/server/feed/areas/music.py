"""The transport, the commands that wait for a beat, the loops, and the shape of the song."""

import math

from beatwell.server.feed.merge_patch import State
from beatwell.server.feed.parts import each_edit, part
from beatwell.server.server import Server
from beatwell.time.ticks import TICKS_PER_BEAT

_MOST_TEMPOS = 512
"""Of a longer tempo map, this many evenly chosen changes are enough to draw it."""


@part("transport")
def transport(server: Server) -> State:
    """Only a poll can time a beat that is moving, so only a stepped server's is here."""
    conductor = server.conductor
    transport, transitions = conductor.transport, conductor.transitions
    track = transport.score.track
    return {
        "state": transport.state.name.lower(),
        "stepped_beat": None if server.output.is_live else transport.position / TICKS_PER_BEAT,
        "track": transport.track_name,
        "title": track and (track.title or transport.track_name),
        "section": transport.score.form.section_at(transport.now.sounding_tick),
        "last_track": transport.last_track_name,
        "destination": transitions.destination,
        "next_track": transitions.next_track,
        "fading_out": conductor.crossfade.outgoing,
        "target_bpm": conductor.tempo_ramp.target_bpm,
        "speed": transport.speed,
        "target_speed": transport.awaited_speed or transport.speed,
        "speeds": list(transport.score.speeds),
        "written_bpm": transport.score.form.tempo.bpm_at(transport.now.sounding_tick),
        "starts_when_ready": transport.resumes_when_ready,
        "will_loop": transport.segment.loop is not None,
        "preparing": transport.is_preparing,
        "loop": transport.loop and [tick / TICKS_PER_BEAT for tick in transport.loop],
        "waiting": [
            {"beat": launch.tick / TICKS_PER_BEAT, "command": launch.words}
            for launch in conductor.launches.waiting
        ],
    }


@part("loop_grid", stamp=each_edit)
def loop_grid(server: Server) -> State:
    """The project's loops by bus, in the order written. `bpm` is a loop's own tempo."""
    buses: dict[str, list[State]] = {}
    for name, loop in server.project.loops.items():
        song = loop.track.song
        row = {"name": name, "beats": song.form.end_tick / TICKS_PER_BEAT, "bpm": song.form.tempo.bpms[0]}
        buses.setdefault(loop.bus, []).append(row | {"is_playable": not song.problem})
    return {"buses": [{"bus": bus, "loops": loops} for bus, loops in buses.items()]}


@part("loops")
def loops(server: Server) -> State:
    """`playing` and `after_bar` give the loop on each bus: now, and once the next bar line has come."""
    loops = server.conductor.loops
    return {"playing": loops.sounding, "after_bar": loops.playing}


def _each_song(server: Server) -> object:
    transport = server.conductor.transport
    return transport.track_name, transport.score.form, each_edit(server)


@part("song", stamp=_each_song)
def song(server: Server) -> State:
    """`parts` gives the bus of each."""
    project, score = server.project, server.conductor.transport.score
    form, own_parts = score.form, score.track.song.parts if score.track else ()
    return {
        "end": form.end_tick / TICKS_PER_BEAT,
        "parts": {
            name: project.part_bus(score.track, name)
            for name in project.parts
            if name in own_parts or score.has_part(name)
        },
        "repeats": form.repeats,
        "sections": [[tick / TICKS_PER_BEAT, name] for tick, name in form.sections],
        "tempos": [
            [form.tempo.ticks[index] / TICKS_PER_BEAT, form.tempo.bpms[index]]
            for index in range(0, len(form.tempo.ticks), math.ceil(len(form.tempo.ticks) / _MOST_TEMPOS))
        ],
        "meters": [[tick / TICKS_PER_BEAT, bar, *signature] for tick, bar, signature in form.meter.changes],
    }
