"""What a rhythm game asks about the music: tracks, their notes, and how well a press was timed."""

from itertools import chain
from typing import Annotated

from beatwell.commands.arguments import Age, Argument, Beat, Named, Port, Token, TrackName
from beatwell.commands.peer import Peer
from beatwell.commands.queries import Query, Reply, Server, split_beat
from beatwell.errors import Refusal
from beatwell.music.judgement import Targets, grade, grid_lines, lead_notes, notes_of
from beatwell.time.ticks import TICKS_PER_BEAT

MAX_CHART_BEATS = 16
CHANGES_IN_A_REPLY = 256

_JUDGED = "/judged token:i whole:i fraction:f error_ms:f grade:s"


def _beat(tick: float) -> tuple[int, float]:
    return split_beat(tick / TICKS_PER_BEAT)


def _packed(address: str, changes: list[tuple[float, ...]]) -> list[Reply]:
    """A message for each of 10,000 changes would overflow a client's socket."""
    starts = range(0, len(changes), CHANGES_IN_A_REPLY)
    return [(address, *chain.from_iterable(changes[at : at + CHANGES_IN_A_REPLY])) for at in starts]


def _judged(server: Server, token: int, age_seconds: float, targets: Targets) -> list[Reply]:
    frame = server.latency.frame() - age_seconds * server.sample_rate
    tick, error_ms = server.conductor.transport.judge(frame, targets)
    return [("/judged", token, *_beat(tick), error_ms, grade(error_ms, server.project.server.grades_ms))]


class Track(Query, address="/track"):
    """A track, with its first tempo, and its plan."""

    name: Annotated[str, TrackName()]
    port: Port = 0

    replies = (
        "/track/info id:i bpm:f bars:i root:i easiest:f hardest:f name:s, "
        "/track/zone whole:i fraction:f terrain:s for each, then /track/end count:i"
    )
    budget = "charts"

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        track = server.project.track(self.name)
        form, (root, plan), title = track.song.form, track.root_and_zones(), track.title or self.name
        id = -1 if track.id is None else track.id
        info = ("/track/info", id, form.tempo.bpms[0], form.bars, root, *track.difficulty, title)
        zones = [("/track/zone", *_beat(tick), name) for tick, name in plan]
        return [info, *zones, ("/track/end", len(zones))]


class TrackMap(Query, address="/track/map"):
    """A track's tempos, meters and sections, and the beat that it ends on. `count` is of all three."""

    name: Annotated[str, TrackName()]
    port: Port = 0

    replies = (
        "/map/tempos whole:i fraction:f bpm:f … and /map/meters whole:i fraction:f upper:i lower:i …, "
        f"each with up to {CHANGES_IN_A_REPLY} changes; /map/section whole:i fraction:f name:s for each; "
        "then /map/end count:i whole:i fraction:f"
    )
    budget = "charts"

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        form = server.project.track(self.name).song.form
        tempos, meters = zip(form.tempo.ticks, form.tempo.bpms, strict=True), form.meter.changes
        count = len(form.tempo.ticks) + len(meters) + len(form.sections)
        return [
            *_packed("/map/tempos", [(*_beat(tick), bpm) for tick, bpm in tempos]),
            *_packed("/map/meters", [(*_beat(tick), *signature) for tick, _, signature in meters]),
            *(("/map/section", *_beat(tick), name) for tick, name in form.sections),
            ("/map/end", count, *_beat(form.end_tick)),
        ]


class Chart(Query, address="/chart"):
    """The notes from `from` up to `to`, at most 16 beats. With no track, or 0, those about to be played."""

    from_: Beat
    to: Beat
    track: Annotated[str | None, TrackName()] = None
    port: Port = 0

    replies = "/chart/note whole:i fraction:f midi:i beats:f part:s for each, then /chart/end count:i"
    budget = "charts"

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        score = server.conductor.transport.score_of(self.track)
        start, end = score.form.tick_of(self.from_), score.form.tick_of(self.to)
        if not 0 <= end - start <= MAX_CHART_BEATS * TICKS_PER_BEAT:
            raise Refusal(
                f"to: expected a span of 0 to {MAX_CHART_BEATS} beats after from, "
                f"got {(end - start) / TICKS_PER_BEAT:g}"
            )
        notes = [
            ("/chart/note", *_beat(n.tick), n.midi, n.ticks / TICKS_PER_BEAT, n.part)
            for n in score.notes(start, end)
            if n.part
        ]
        return [*notes, ("/chart/end", len(notes))]


class Hit(Query, address="/hit"):
    """Judges a press made `age` seconds ago against the nearest multiple of `grid` beats (0: the nearest
    lead note), which the reply gives. Late is positive."""

    token: Token = 0
    age: Age = 0.0
    grid: Annotated[float, Argument(0, 1024)] = 1.0
    port: Port = 0

    replies = _JUDGED
    slow = True

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        return _judged(server, self.token, self.age, grid_lines(self.grid) if self.grid else lead_notes)


class HitNote(Query, address="/hit/note"):
    """As /hit, against the nearest note of that part and pitch (−1 for any)."""

    part: Annotated[str, Named(kind="parts")]
    midi: Annotated[int, Argument(-1, 127, tag="i")]
    token: Token = 0
    age: Age = 0.0
    port: Port = 0

    replies = _JUDGED
    slow = True

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        return _judged(server, self.token, self.age, notes_of(self.part, self.midi))
