"""A client whose time is a stepped server's, so that a game runs on it as fast as the machine allows."""

from bisect import bisect_right
from functools import lru_cache
from math import floor, inf, isfinite

from .client import Client
from .clock import State
from .errors import BeatwellError, ServerError
from .events import ConnectedEvent, Event
from .remote import TOKENS, Remote
from .replies import Position
from .wire import encode_bundle

PIECE_SECONDS = 0.25
BEAT_GRID = 96  # commands fall on 1/96 beats
STOP_PIECE_SECONDS = 0.002
MOST_SPEED_UP = 16  # from a speed of 0.25 to 4


class SteppedClient(Client):
    """Nothing runs in the background: the beat is exact, and time moves only in `step` and `step_beats`."""

    def __init__(self, port: int = 9000, host: str = "127.0.0.1", *, timeout_seconds: float = 30) -> None:
        self.frame = 0
        """Frames stepped since it was made."""
        self._seconds = 0.0
        self._next_token = 0
        with Remote(port, host, timeout_seconds=timeout_seconds) as remote:
            self.sample_rate: int = remote.status()["sample_rate"]
        super().__init__(port, host, timeout_seconds=timeout_seconds)
        self._listener.connected.set()
        self._listener.agenda.add(ConnectedEvent(restarted=False, heard_at=0), 0)

    def now(self) -> float:
        return self.frame / self.sample_rate

    def position(self) -> Position:
        self._exchange()
        return self.poll()

    def events(self, ahead_seconds: float = 0) -> list[Event]:
        self._exchange()
        return super().events(ahead_seconds)

    def sync(self) -> None:
        Remote.sync(self)

    def step(self, seconds: float) -> None:
        if not (isfinite(seconds) and seconds >= 0):
            raise ValueError(f"time moves by 0 seconds or more, not {seconds}")
        self._seconds += seconds
        # Whole frames only, so that the server's own sum of the steps never carries a fraction.
        while frames := round(self._seconds * self.sample_rate) - self.frame:
            self._exchange(min(frames, round(PIECE_SECONDS * self.sample_rate)))

    def step_beats(self, beats: float) -> None:
        """Moves on by so many beats of the music, through any change of tempo, seek or loop on the way."""
        if not (isfinite(beats) and beats >= 0):
            raise ValueError(f"time moves by 0 beats or more, not {beats}")
        here = self.poll()
        target, bends = self._on_grid(here) + beats, self._bends()
        while True:
            frames_per_beat = self.sample_rate * 60 / (here.bpm or 1)
            left = target - self._on_grid(here)
            if round(left * frames_per_beat) <= 0:
                return
            if here.state != State.PLAYING:
                raise BeatwellError(f"cannot move {left:g} beats on: the music is {here.state.name.lower()}")
            # From one sixteenth to the next, or further while no change of speed could carry it too far.
            stop = min(target, (floor(4 * (self._on_grid(here) + left / MOST_SPEED_UP)) + 1) / 4)
            stop = min(stop, bends[bisect_right(bends, here.beat)])
            frames = max(1, round((stop - here.beat) * frames_per_beat))
            self.step(frames / self.sample_rate if here.bpm else STOP_PIECE_SECONDS)
            before, here = here, self.poll()
            if here.run != before.run:
                target, bends = target + self._on_grid(here) - stop, self._bends()

    def _bends(self) -> list[float]:
        """The beats at which the tempo changes or the loop turns, in order. No step may pass one."""
        status = self.status()
        tempos = self.track_map(status["track"]).tempos if status["track"] else {}
        return sorted([*tempos, *(status["loop"] or ()), inf])

    def _on_grid(self, position: Position) -> float:
        """The beat, without the part of a frame by which it misses a grid line."""
        line = round(position.beat * BEAT_GRID) / BEAT_GRID
        return line if abs(line - position.beat) * 60 * self.sample_rate <= position.bpm else position.beat

    def _listen(self) -> None:
        """Messages are taken in by `_exchange` instead."""

    def _exchange(self, frames: int = 0) -> None:
        """Takes in what the commands so far have caused, then steps."""
        self._outbox.flush()
        wire, token = self._listener.wire, self._next_token
        self._next_token = (token + 1) % TOKENS  # in case this fails, and its replies come late
        wire.send_packet(_exchange_packet(frames / self.sample_rate, token))
        synced, last = ("/synced", [token]), ("/stepped" if frames else "/synced", [token])
        for message in wire.receive(self.timeout_seconds):
            if message == synced:
                self.frame += frames
            elif message.address == "/error" and message.args[0].startswith("/step"):
                raise ServerError(message.args[0])
            elif message != last:
                self._listener.handle(message, self.now())
            if message == last:
                self._next_token = token
                return
        raise self._server.silent()


@lru_cache(64)
def _exchange_packet(seconds: float, token: int) -> bytes:
    """The same bytes from step to step, which neither side has to work out again."""
    return encode_bundle([("/sync", [token]), *[("/step", [seconds, token])] * bool(seconds)], None)
