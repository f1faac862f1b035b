"""The server's end of the MIDI process."""

import json
import subprocess
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from beatwell.errors import Refusal
from beatwell.server.midi.schedule import MOST_UNSENT, Due, Message
from beatwell.worker import start_module

News = list[Any]

_START_SECONDS = 20
_CLOSE_SECONDS = 1


class Wanted(NamedTuple):
    kind: str
    """`input`, `clock` or `feedback`."""
    name: str


class PortList(NamedTuple):
    inputs: list[str]
    outputs: list[str]
    problem: str
    """Why there are none, if that is known."""
    unopened: list[tuple[int, str]]
    """The index of each wanted port that is not connected, and the driver's reason if it exists."""


class MidiProcess:
    """Its pipes are read and written by threads, so that nothing here waits for it."""

    def __init__(self, wanted: Sequence[Wanted], on_news: Callable[[list[News]], object]) -> None:
        """`on_news` is called on a thread. The last news is ["ended"]."""
        # ALSA and JACK write a page to stderr when they are not running.
        self._process = start_module(
            "beatwell.server.midi", json.dumps(wanted), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self._ports: SimpleQueue[PortList | None] = SimpleQueue()
        self._schedule: deque[Sequence[Due]] = deque(maxlen=1)
        self._feedback: deque[Message] = deque(maxlen=MOST_UNSENT)
        self._has_more, self._is_closed = threading.Event(), False
        threading.Thread(target=self._read, args=(on_news,), name="midi in", daemon=True).start()
        threading.Thread(target=self._write, name="midi out", daemon=True).start()

    def ports(self) -> PortList:
        """Waits until it has tried every port. Call it once."""
        with suppress(Empty):
            if ports := self._ports.get(timeout=_START_SECONDS):
                return ports
        raise Refusal("the MIDI driver did not start")

    def play(self, schedule: Sequence[Due]) -> None:
        self._schedule.append(schedule)
        self._has_more.set()

    def feed_back(self, messages: Sequence[Message]) -> None:
        self._feedback.extend(messages)
        self._has_more.set()

    def close(self) -> None:
        self._is_closed = True
        self._has_more.set()
        try:
            self._process.wait(_CLOSE_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _read(self, on_news: Callable[[list[News]], object]) -> None:
        assert self._process.stdout
        with suppress(ValueError), self._process.stdout as stream:
            for line in stream:
                news = json.loads(line)
                for kind, *rest in news:
                    if kind == "ports":
                        self._ports.put(PortList(*rest))
                on_news(news)
        self._ports.put(None)
        on_news([["ended"]])

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as stream:
            is_last = False
            while not is_last and self._has_more.wait():
                self._has_more.clear()
                is_last, schedule = self._is_closed, self._schedule.pop() if self._schedule else None
                feedback = [self._feedback.popleft() for _ in range(len(self._feedback))]
                stream.write(json.dumps([schedule, feedback]).encode() + b"\n")
                stream.flush()


def list_ports() -> PortList:
    with closing(MidiProcess((), lambda _news: None)) as process:
        return process.ports()
