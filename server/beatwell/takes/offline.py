"""Plays a cue sheet through the engine, as fast as it will go."""

import math
from collections.abc import Callable, Iterable
from functools import partial

from beatwell.commands.command import Context
from beatwell.engine.engine import Engine
from beatwell.gc_tuning import few_collections
from beatwell.project.song_reading import MAX_HOURS
from beatwell.takes.cues import Cue
from beatwell.time.playhead import State

MAX_TRACK_SECONDS = 3600 * MAX_HOURS
"""How long a sheet may run on after its last cue, to reach a pending /at or a last bar."""
MAX_ECHO_SECONDS = 60
_FILTER_RING_SECONDS = 0.25
"""Too little to make a file longer than its reverb."""


@few_collections()
def play_cues(
    engine: Engine, cues: Iterable[Cue], seconds: float | None, refuse: Callable[[int, str], None]
) -> None:
    """Without `seconds`: to the last cue, then to the end of the track or loop, and until all has rung out.

    `refuse` hears of commands that a live server would answer with an /error, with their line.
    """
    conductor = engine.conductor
    clock = conductor.clock
    end = math.inf if seconds is None else clock.frames(seconds)
    was_move = False
    for cue in cues:
        if (frame := clock.frames(cue.seconds)) > end:
            break
        is_move = cue.command.ordering == "move"
        if not (was_move and is_move and frame == clock.frame):  # a frame's moves are worked out together
            engine.advance(frame)
        was_move = is_move
        cue.command.perform(Context(conductor, partial(refuse, cue.line)))
    if seconds is not None:
        engine.advance(int(end))
    else:
        _play_out(engine)
    engine.finish()


def _play_out(engine: Engine) -> None:
    conductor = engine.conductor
    clock = conductor.clock
    limit = clock.frame + clock.frames(MAX_TRACK_SECONDS)
    while (due := conductor.launches.next_frame) <= limit:
        engine.advance(int(due))
    while (due := min(conductor.mixer.music_stop.frame, conductor.tempo_ramp.next_frame)) <= limit:
        engine.advance(int(due))
    _play_tracks(engine, limit)
    engine.advance(int(max((tail.end for tail in conductor.scheduler.lead.stems.tails(True)), default=0)))
    while clock.frame < (last_frame := conductor.sounds.last_frame()) <= limit:
        engine.advance(last_frame)
    tail_seconds = max(reverb.seconds for reverb in conductor.project.reverbs.values())
    if (echo_seconds := conductor.faders.tail_seconds()) > tail_seconds + _FILTER_RING_SECONDS:
        tail_seconds = min(echo_seconds, MAX_ECHO_SECONDS)
    engine.advance(clock.frame + clock.frames(tail_seconds))


def _play_tracks(engine: Engine, limit: int) -> None:
    """Each track that follows another plays once, and then any loops to the end of their laps."""
    conductor, transport = engine.conductor, engine.conductor.transport
    played: set[str | None] = set()
    while transport.state == State.PLAYING and (name := transport.track_name) not in played:
        played.add(name)
        last_tick = transport.last_tick() if name else conductor.loops.last_tick()
        if (last_frame := transport.segment.timeline.frame_at(last_tick)) > limit:
            return engine.advance(limit)
        engine.advance(last_frame)
    if transport.state == State.PLAYING:
        transport.stop()
