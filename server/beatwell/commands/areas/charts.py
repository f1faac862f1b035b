"""What a rhythm game asks about the music: tracks, their notes, and how well a press was timed."""

from typing import Annotated

from beatwell.commands.arguments import Age, Argument, Beat, Port, Token, TrackName
from beatwell.commands.peer import Peer
from beatwell.commands.queries import Query, Reply, Server, split_beat
from beatwell.errors import Refusal
from beatwell.music.course import plan_zones
from beatwell.music.judgement import grade
from beatwell.music.tracks import track_named
from beatwell.time.timeline import TICKS_PER_BEAT, tick_of

MAX_CHART_BEATS = 16


class Track(Query, address="/track"):
    """A track and its plan."""

    name: Annotated[str, TrackName()]
    port: Port = 0

    replies = (
        "/track/info id:i bpm:f bars:i root:i easiest:f hardest:f name:s, "
        "/track/zone whole:i fraction:f terrain:s for each, then /track/end count:i"
    )
    budget = "charts"

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        track = track_named(server.project, self.name)
        title = track.title or self.name
        info = ("/track/info", track.id, track.bpm, track.bars, track.root, *track.difficulty, title)
        zones = [
            ("/track/zone", *split_beat(tick / TICKS_PER_BEAT), terrain)
            for tick, terrain in plan_zones(track)
        ]
        return [info, *zones, ("/track/end", len(zones))]


class Chart(Query, address="/chart"):
    """The notes from `from` up to `to`, at most 16 beats. With no track, or 0, those about to be played."""

    from_: Beat
    to: Beat
    track: Annotated[str | None, TrackName()] = None
    port: Port = 0

    replies = "/chart/note whole:i fraction:f midi:i beats:f part:s for each, then /chart/end count:i"
    budget = "charts"

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        start, end = tick_of(self.from_), tick_of(self.to)
        if not 0 <= end - start <= MAX_CHART_BEATS * TICKS_PER_BEAT:
            raise Refusal(
                f"to: expected a span of 0 to {MAX_CHART_BEATS} beats after from, "
                f"got {self.to - self.from_:g}"
            )
        notes = [
            ("/chart/note", *split_beat(n.tick / TICKS_PER_BEAT), n.midi, n.ticks / TICKS_PER_BEAT, n.part)
            for n in server.conductor.transport.chart(start, end, self.track)
        ]
        return [*notes, ("/chart/end", len(notes))]


class Hit(Query, address="/hit"):
    """Judges a press made `age` seconds ago against the nearest multiple of `grid` beats (0: the nearest
    lead note), which the reply gives. Late is positive."""

    token: Token = 0
    age: Age = 0.0
    grid: Annotated[float, Argument(0, 1024)] = 1.0
    port: Port = 0

    replies = "/judged token:i whole:i fraction:f error_ms:f grade:s"
    slow = True

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        frame = server.latency.frame() - self.age * server.sample_rate
        tick, error_ms = server.conductor.transport.judge(frame, self.grid)
        verdict = grade(error_ms, server.project.server.grades_ms)
        return [("/judged", self.token, *split_beat(tick / TICKS_PER_BEAT), error_ms, verdict)]
