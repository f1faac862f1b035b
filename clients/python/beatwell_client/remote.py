"""Commands, bundles and queries, with no thread and no clock."""

import json
import secrets
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, Self

from .clock import State
from .commands import Commands, Name, Routed
from .errors import ServerError
from .replies import Identity, Judgement, Note, Part, Position, Track, TrackMap
from .wire import Argument, Endpoint, Message, Wire, encode_bundle

RESEND_SECONDS = 0.5
CHART_BEATS = 16  # the most that the server gives at once
PAGE_ITEMS = 128
MAX_REFUSALS = 32
TOKENS = 1 << 24


class Remote(Commands):
    """A query waits for its reply. It raises ServerError if refused, and NoServerError after the timeout."""

    def __init__(self, port: int = 9000, host: str = "127.0.0.1", *, timeout_seconds: float = 2) -> None:
        self.host, self.port, self.timeout_seconds = host, port, timeout_seconds
        self._server = Endpoint.resolve(host, port)
        self._wire = Wire(self._server)
        self._syncing = threading.Lock()
        self._token = 0
        self._player = 1 + secrets.randbelow(TOKENS - 1)
        """Each query has a socket of its own, so this number tells the judge whose it is."""

    def send(self, address: str, *args: Argument) -> None:
        self._wire.send(address, *args)

    @contextmanager
    def bundle(self, unix_time: float | None = None) -> Iterator[Commands]:
        """Collects commands that act together: now, or so as to be heard at a time like `time.time()`."""
        collected: list[tuple[str, tuple[Argument, ...]]] = []
        yield Routed(lambda address, *args: collected.append((address, args)))
        self._send_bundle(collected, unix_time)

    def sync(self) -> None:
        """Waits until every command so far is applied. Raises ServerError for any refused since last time."""
        with self._syncing:
            self._token = (self._token + 1) % TOKENS
            waiting = (m.args[0] for m in self._wire.receive(0) if m.address == "/error")
            refusals = deque(waiting, maxlen=MAX_REFUSALS)
            for message in self._replies(self._wire, "/sync", self._token):
                if message.address == "/error":
                    refusals.append(message.args[0])
                elif message == ("/synced", [self._token]):
                    break
        if refusals:
            raise ServerError("\n".join(refusals))

    def poll(self) -> Position:
        """The heard beat, straight from the server."""
        _, whole, fraction, bpm, state, run = self._ask("/beat", "/beat/poll")
        return Position(whole + fraction, bpm, State(state), run)

    def hit(self, age_seconds: float = 0, grid_beats: float = 1) -> Judgement:
        """Judges a press against the nearest multiple of the grid, or with 0 the nearest lead note."""
        _, whole, fraction, *verdict = self._ask("/judged", "/hit", 0, age_seconds, grid_beats, resend=False)
        return Judgement(whole + fraction, *verdict)

    def hit_note(self, part: Name, midi: int = -1, age_seconds: float = 0) -> Judgement:
        """Takes this client's earliest unhit note of that part and pitch or lane, or with -1 of any."""
        return self._judged("/hit/note", part, midi, age_seconds)

    def hit_release(self, part: Name, midi: int = -1, age_seconds: float = 0) -> Judgement:
        """Judges the end of the note that is held there."""
        return self._judged("/hit/release", part, midi, age_seconds)

    def judge(self, part: Name, on: bool = True) -> None:
        """While on, each note of that part that is let pass is a miss in the score."""
        self.send("/judge", part, on, 0, self._player)

    def score(self) -> dict[str, Any]:
        """The run so far: `grades`, `streak`, `best_streak`, `mean_ms`, `spread_ms` and more."""
        return dict(json.loads(self._ask("/score/json", "/score", 0, self._player)[0]))

    def status(self) -> dict[str, Any]:
        return dict(json.loads(self._ask("/status/json", "/status")[0]))

    def identify(self) -> Identity:
        return Identity(*self._ask("/identity", "/identify"))

    def names(self, kind: str) -> dict[str, int | None]:
        """Each name with its id, for a kind that /list takes, such as "sounds" or "buses"."""
        items = page = self._gather("/listed/end", "/list/page", kind, 0)
        while len(page) == PAGE_ITEMS:
            page = self._gather("/listed/end", "/list/page", kind, len(items))
            items = items + page
        return {name: None if id < 0 else id for _, (id, name) in items}

    def track(self, name: Name) -> Track:
        replies = self._gather("/track/end", "/track", name, headings=1)
        (info,) = (args for address, args in replies if address == "/track/info")
        zones = {args[0] + args[1]: args[2] for address, args in replies if address == "/track/zone"}
        song = [
            arg for address, args in replies if address in ("/track/song", "/track/artist") for arg in args
        ]
        parts = tuple(Part(*args) for address, args in replies if address == "/track/part")
        return Track(*info, zones, *song, parts=parts)  # type: ignore[misc, call-arg]

    def track_map(self, name: Name) -> TrackMap:
        tempos: dict[float, float] = {}
        meters: dict[float, tuple[int, int]] = {}
        sections: dict[str, float] = {}
        stops: dict[float, float] = {}
        for address, args in self._answers("/track/map", name):
            if address in ("/map/tempos", "/map/stops"):
                changes = tempos if address == "/map/tempos" else stops
                changes |= {args[at] + args[at + 1]: args[at + 2] for at in range(0, len(args), 3)}
            elif address == "/map/meters":
                for at in range(0, len(args), 4):
                    meters[args[at] + args[at + 1]] = (args[at + 2], args[at + 3])
            elif address == "/map/section":
                sections[args[2]] = args[0] + args[1]
            elif args[0] == len(tempos) + len(stops) + len(meters) + len(sections):
                break
            else:
                tempos, stops, meters, sections = {}, {}, {}, {}  # some were lost: the query is sent again
        return TrackMap(tempos, meters, sections, args[1] + args[2], stops)

    def chart(self, from_beat: float, to_beat: float, track: Name = 0) -> list[Note]:
        """The notes up to but not including `to_beat`. With no track, those about to be played."""
        notes: list[Note] = []
        while True:
            until = min(from_beat + CHART_BEATS, to_beat)
            replies = self._gather("/chart/end", "/chart", from_beat, until, track)
            notes += (Note(whole + fraction, *rest) for _, (whole, fraction, *rest) in replies)
            if until >= to_beat:
                return notes
            from_beat = until

    def step(self, seconds: float) -> None:
        """Moves time on, in a server with `--output stepped`."""
        self._ask("/stepped", "/step", seconds, resend=False, extra_seconds=max(0, seconds))

    def close(self) -> None:
        self._wire.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _judged(self, address: str, part: Name, midi: int, age_seconds: float) -> Judgement:
        reply = self._ask("/judged", address, part, midi, 0, age_seconds, 0, self._player, resend=False)
        _, whole, fraction, *verdict = reply
        return Judgement(whole + fraction, *verdict)

    def _send_bundle(self, commands: list[tuple[str, tuple[Argument, ...]]], unix_time: float | None) -> None:
        self._wire.send_packet(encode_bundle(commands, unix_time))

    def _replies(
        self, wire: Wire, address: str, *args: Argument, resend: bool = True, extra_seconds: float = 0
    ) -> Iterator[Message]:
        """Never ends: the caller stops at its answer, or the timeout raises."""
        deadline = time.monotonic() + self.timeout_seconds + extra_seconds
        while (left := deadline - time.monotonic()) > 0:
            wire.send(address, *args)
            yield from wire.receive(min(left, RESEND_SECONDS) if resend else left)
        raise self._server.silent()

    def _answers(self, address: str, *args: Argument, **options: Any) -> Iterator[Message]:
        # A socket of its own: most replies carry no token, and a late one must not answer the next query.
        with closing(Wire(self._server)) as wire:
            for message in self._replies(wire, address, *args, **options):
                if message.address == "/error":
                    raise ServerError(message.args[0])
                yield message

    def _ask(self, reply: str, address: str, *args: Argument, **options: Any) -> list[Any]:
        return next(m.args for m in self._answers(address, *args, **options) if m.address == reply)

    def _gather(self, end: str, address: str, *args: Argument, headings: int = 0) -> list[Message]:
        items: list[Message] = []
        for message in self._answers(address, *args):
            if message.address != end:
                items.append(message)
            elif len(items) == message.args[0] + headings:
                break
            else:
                items = []  # some were lost: wait for the query to be sent again
        return items
