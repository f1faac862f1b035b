"""The commands that the server answers itself, one function for each."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from beatwell import __version__
from beatwell.clock.timeline import TICKS_PER_BEAT, tick_of
from beatwell.errors import Refusal
from beatwell.music.course import plan_zones
from beatwell.music.judgement import grade
from beatwell.music.tracks import track_named
from beatwell.osc.packets import encode
from beatwell.osc.peer import Peer
from beatwell.osc.replies import split_beat
from beatwell.osc.requests import Request
from beatwell.osc.table import COMMANDS, MAX_CHART_BEATS

if TYPE_CHECKING:
    from beatwell.service.desk import Desk

Reply = tuple[Any, ...]
"""An address and its arguments."""


def _poll(desk: "Desk", token: int) -> list[Reply]:
    beat, bpm, state, run = desk.conductor.playhead.poll(desk.ear.frame())
    return [("/beat", token, *split_beat(beat), bpm, int(state), run)]


def _list(desk: "Desk", kind: str) -> list[Reply]:
    titles = (
        {name: track.title or name for name, track in desk.project.tracks.items()} if kind == "tracks" else {}
    )
    ids = desk.project.ids(kind)
    items = [("/listed/item", -1 if id is None else id, titles.get(name, name)) for name, id in ids.items()]
    return [*items, ("/listed/end", len(items))]


def _track(desk: "Desk", name: str) -> list[Reply]:
    track = track_named(desk.project, name)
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


def _chart(desk: "Desk", start: float, end: float, track: str | None) -> list[Reply]:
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
        for note in desk.conductor.transport.chart(tick_of(start), tick_of(end), track)
    ]
    return [*notes, ("/chart/end", len(notes))]


def _hit(desk: "Desk", token: int, age_seconds: float, grid: float) -> list[Reply]:
    tick, error_ms = desk.conductor.transport.judge(desk.ear.frame() - age_seconds * desk.sample_rate, grid)
    verdict = grade(error_ms, desk.project.server.grades_ms)
    return [("/judged", token, *split_beat(tick / TICKS_PER_BEAT), error_ms, verdict)]


def _latency(desk: "Desk", ms: float) -> list[Reply]:
    desk.ear.latency_ms = ms
    return []


def _tap(desk: "Desk", age_seconds: float) -> list[Reply]:
    if not desk.ear.is_last_tap(age_seconds):
        return []
    desk.act(Request(COMMANDS["/calibrate/stop"], ()))
    return [("/calibrated", *desk.ear.calibrate())]


def _step(desk: "Desk", seconds: float, token: int) -> list[Reply]:
    desk.step(seconds)
    return [("/stepped", token)]


ANSWERS: dict[str, Callable[..., list[Reply]]] = {
    "/beat/poll": _poll,
    "/list": _list,
    "/status": lambda desk: [("/status/json", json.dumps(desk.status(), separators=(",", ":")))],
    "/identify": lambda desk: [("/identity", desk.instance, __version__)],
    "/sync": lambda _desk, token: [("/synced", token)],
    "/step": _step,
    "/track": _track,
    "/chart": _chart,
    "/hit": _hit,
    "/latency": _latency,
    "/calibrate/tap": _tap,
}


def answer(desk: "Desk", sender: Peer, request: Request) -> None:
    command, args, listener = request.command, request.args, sender
    if command.args[-1].name == "port":
        args, listener = args[:-1], sender.at_port(args[-1]) if args[-1] else sender
    if command.address == "/subscribe":
        desk.outbox.subscribe(sender, listener)
    elif command.address == "/unsubscribe":
        desk.outbox.unsubscribe(listener)
    elif not command.replies or desk.outbox.may_reply(sender):
        replies = ANSWERS[command.address](desk, *args)
        for reply in replies:
            listener.send(encode(*reply))
        if len(replies) > 1:
            desk.outbox.may_reply(sender, len(replies) - 1)
