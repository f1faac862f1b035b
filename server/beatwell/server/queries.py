"""The commands that the server answers itself, one function for each."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from beatwell import __version__
from beatwell.commands.requests import Request
from beatwell.commands.table import COMMANDS, MAX_CHART_BEATS
from beatwell.errors import Refusal
from beatwell.music.course import plan_zones
from beatwell.music.judgement import grade
from beatwell.music.tracks import track_named
from beatwell.server.osc.packets import encode
from beatwell.server.osc.peer import Peer
from beatwell.server.osc.replies import split_beat
from beatwell.time.timeline import TICKS_PER_BEAT, tick_of

if TYPE_CHECKING:
    from beatwell.server.dispatcher import Dispatcher

Reply = tuple[Any, ...]
"""An address and its arguments."""


def _poll(dispatcher: "Dispatcher", token: int) -> list[Reply]:
    beat, bpm, state, run = dispatcher.conductor.playhead.poll(dispatcher.latency.frame())
    return [("/beat", token, *split_beat(beat), bpm, int(state), run)]


def _list(dispatcher: "Dispatcher", kind: str) -> list[Reply]:
    titles = (
        {name: track.title or name for name, track in dispatcher.project.tracks.items()}
        if kind == "tracks"
        else {}
    )
    ids = dispatcher.project.ids(kind)
    items = [("/listed/item", -1 if id is None else id, titles.get(name, name)) for name, id in ids.items()]
    return [*items, ("/listed/end", len(items))]


def _track(dispatcher: "Dispatcher", name: str) -> list[Reply]:
    track = track_named(dispatcher.project, name)
    info = (
        "/track/info",
        track.id,
        track.bpm,
        track.bars,
        track.root,
        *track.difficulty,
        track.title or name,
    )
    zones = [
        ("/track/zone", *split_beat(tick / TICKS_PER_BEAT), terrain) for tick, terrain in plan_zones(track)
    ]
    return [info, *zones, ("/track/end", len(zones))]


def _chart(dispatcher: "Dispatcher", start: float, end: float, track: str | None) -> list[Reply]:
    if not 0 <= tick_of(end) - tick_of(start) <= MAX_CHART_BEATS * TICKS_PER_BEAT:
        raise Refusal(f"to: expected a span of 0 to {MAX_CHART_BEATS} beats after from, got {end - start:g}")
    notes = [
        (
            "/chart/note",
            *split_beat(note.tick / TICKS_PER_BEAT),
            note.midi,
            note.ticks / TICKS_PER_BEAT,
            note.part,
        )
        for note in dispatcher.conductor.transport.chart(tick_of(start), tick_of(end), track)
    ]
    return [*notes, ("/chart/end", len(notes))]


def _hit(dispatcher: "Dispatcher", token: int, age_seconds: float, grid: float) -> list[Reply]:
    tick, error_ms = dispatcher.conductor.transport.judge(
        dispatcher.latency.frame() - age_seconds * dispatcher.sample_rate, grid
    )
    verdict = grade(error_ms, dispatcher.project.server.grades_ms)
    return [("/judged", token, *split_beat(tick / TICKS_PER_BEAT), error_ms, verdict)]


def _latency(dispatcher: "Dispatcher", ms: float) -> list[Reply]:
    dispatcher.latency.latency_ms = ms
    return []


def _tap(dispatcher: "Dispatcher", age_seconds: float) -> list[Reply]:
    if not dispatcher.latency.is_last_tap(age_seconds):
        return []
    dispatcher.act(Request(COMMANDS["/calibrate/stop"], ()))
    return [("/calibrated", *dispatcher.latency.calibrate())]


def _step(dispatcher: "Dispatcher", seconds: float, token: int) -> list[Reply]:
    dispatcher.step(seconds)
    return [("/stepped", token)]


ANSWERS: dict[str, Callable[..., list[Reply]]] = {
    "/beat/poll": _poll,
    "/list": _list,
    "/status": lambda dispatcher: [("/status/json", json.dumps(dispatcher.status(), separators=(",", ":")))],
    "/identify": lambda dispatcher: [("/identity", dispatcher.instance, __version__)],
    "/sync": lambda _dispatcher, token: [("/synced", token)],
    "/step": _step,
    "/track": _track,
    "/chart": _chart,
    "/hit": _hit,
    "/latency": _latency,
    "/calibrate/tap": _tap,
}


def answer(dispatcher: "Dispatcher", sender: Peer, request: Request) -> None:
    command, args, listener = request.command, request.args, sender
    if command.args[-1].name == "port":
        args, listener = args[:-1], sender.at_port(args[-1]) if args[-1] else sender
    if command.address == "/subscribe":
        dispatcher.outbox.subscribe(sender, listener)
    elif command.address == "/unsubscribe":
        dispatcher.outbox.unsubscribe(listener)
    elif not command.replies or dispatcher.outbox.may_reply(sender):
        replies = ANSWERS[command.address](dispatcher, *args)
        for reply in replies:
            listener.send(encode(*reply))
        if len(replies) > 1:
            dispatcher.outbox.may_reply(sender, len(replies) - 1)
