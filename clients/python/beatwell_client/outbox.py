"""The way out for a client's commands: each is remembered, and is sent at once or with its game frame."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from .errors import NoServerError
from .frame import Frame
from .state import GameState, Words
from .wire import Argument, Wire, encode_bundle


class Outbox:
    """Any thread may call it. Hold `lock` to touch `state`."""

    def __init__(self, wire: Wire, now: Callable[[], float], restores: bool) -> None:
        self.lock = threading.RLock()
        self.state = GameState()
        self.is_starting = False
        """A launched server is on its way. Commands are only remembered, or it would get them twice."""
        self._wire = wire
        self._now = now
        self._restores = restores
        self._frame = Frame()
        self._open_frames = 0

    def send(self, address: str, args: Sequence[Argument]) -> None:
        if address == "/emitters/move" and len(args) % 4 == 0:
            with self.frame():
                for first in range(0, len(args), 4):
                    self.send("/emitter/move", args[first : first + 4])
            return
        with self.lock:
            self._frame.add(address, args)
            self.state.remember(address, args, self._now())
            if not self._open_frames:
                self.flush()

    def send_bundle(
        self, commands: Sequence[tuple[str, Sequence[Argument]]], unix_time: float | None
    ) -> None:
        """With no time it joins the open frame. Otherwise it goes as it is, after what came before."""
        packet = encode_bundle(commands, unix_time)
        with self.lock:
            joins = self._open_frames and unix_time is None
            for address, args in commands:
                self.send(address, args) if joins else self.state.remember(address, args, self._now())
            if not (joins or self.is_starting):
                self.flush()
                self._wire.send_packet(packet)

    @contextmanager
    def frame(self) -> Iterator[None]:
        with self.lock:
            self._open_frames += 1
        try:
            yield
        finally:
            with self.lock:
                self._open_frames -= 1
                if not self._open_frames:
                    self.flush()

    def flush(self) -> None:
        with self.lock:
            frame, self._frame = self._frame, Frame()  # the collector may end an emitter meanwhile
            for packet in () if self.is_starting else frame.take():
                self._wire.send_packet(packet)

    def restore(self, restarted: bool, beat: float | None) -> None:
        with self.lock:
            self.is_starting = False
            if self._restores:
                self._frame = Frame()  # the state has what lasts of it
                self._tell(self.state.restoring(self._now(), restarted, beat))

    def on_refusal(self, text: str) -> None:
        with self.lock:
            self._tell(self.state.on_refusal(text, self._now()))

    def _tell(self, commands: Iterable[Words]) -> None:
        for address, *args in commands:
            self._frame.add(str(address), args)
        if not self._open_frames:
            with suppress(NoServerError):
                self.flush()
