"""What a rhythm game asks about the music: tracks, their shapes and their notes."""

from itertools import chain
from typing import Annotated

from beatwell.commands.arguments import Beat, Port, TrackName
from beatwell.commands.peer import Peer
from beatwell.commands.queries import Query, Reply, Server, split_beat
from beatwell.errors import Refusal
from beatwell.project.note_table import Listing
from beatwell.project.tracks import Track as TrackEntry
from beatwell.time.ticks import TICKS_PER_BEAT

MAX_CHART_BEATS = 16
CHANGES_IN_A_REPLY = 256

_PLAIN_TRACK = TrackEntry()


def _beat(tick: float) -> tuple[int, float]:
    return split_beat(tick / TICKS_PER_BEAT)


def _packed(address: str, changes: list[tuple[float, ...]]) -> list[Reply]:
    """A message for each of 10,000 changes would overflow a client's socket."""
    starts = range(0, len(changes), CHANGES_IN_A_REPLY)
    return [(address, *chain.from_iterable(changes[at : at + CHANGES_IN_A_REPLY])) for at in starts]


def _listed(listing: Listing) -> list[Reply]:
    times = listing.seconds, listing.offset_seconds, listing.preview_seconds, listing.preview_beat
    parts = (("/track/part", *part) for part in listing.parts)
    return [("/track/song", *times, listing.title), ("/track/artist", listing.artist), *parts]


class Track(Query, address="/track"):
    """A track, with its first tempo, and its plan. One with a chart also gives what a song list shows.
    `count` is of the messages between the first and the last."""

    name: Annotated[str, TrackName()]
    port: Port = 0

    replies = (
        "/track/info id:i bpm:f bars:i root:i easiest:f hardest:f name:s, "
        "/track/zone whole:i fraction:f terrain:s for each; with a chart, "
        "/track/song seconds:f offset_seconds:f preview_seconds:f preview_beat:f title:s, "
        "/track/artist name:s and /track/part level:i lanes:i notes:i name:s for each; "
        "then /track/end count:i"
    )
    budget = "charts"

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        if listing := server.songs.listing(self.name):
            track, bpm, bars = _PLAIN_TRACK, listing.bpm, listing.bars
        else:
            track = server.project.track(self.name)
            listing, bpm, bars = track.song.listing, track.song.form.tempo.bpms[0], track.song.form.bars
        (root, plan), title = (
            track.root_and_zones(),
            track.title or server.project.titles.get(self.name, self.name),
        )
        info = (
            "/track/info",
            -1 if track.id is None else track.id,
            bpm,
            bars,
            root,
            *track.difficulty,
            title,
        )
        items = [("/track/zone", *_beat(tick), name) for tick, name in plan] + (
            _listed(listing) if listing else []
        )
        return [info, *items, ("/track/end", len(items))]


class TrackMap(Query, address="/track/map"):
    """A track's tempos, stops, meters and sections, and the beat that it ends on. `count` sums them."""

    name: Annotated[str, TrackName()]
    port: Port = 0

    replies = (
        "/map/tempos whole:i fraction:f bpm:f …, /map/stops whole:i fraction:f seconds:f … "
        "and /map/meters whole:i fraction:f upper:i lower:i …, "
        f"each with up to {CHANGES_IN_A_REPLY} changes; /map/section whole:i fraction:f name:s for each; "
        "then /map/end count:i whole:i fraction:f"
    )
    budget = "charts"

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        form = server.project.track(self.name).song.form
        tempos, meters = zip(form.tempo.ticks, form.tempo.bpms, strict=True), form.meter.changes
        stops = zip(form.tempo.stop_ticks, form.tempo.stop_seconds, strict=True)
        count = len(form.tempo.ticks) + len(form.tempo.stop_ticks) + len(meters) + len(form.sections)
        return [
            *_packed("/map/tempos", [(*_beat(tick), bpm) for tick, bpm in tempos]),
            *_packed("/map/stops", [(*_beat(tick), seconds) for tick, seconds in stops]),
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
