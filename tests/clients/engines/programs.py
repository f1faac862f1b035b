"""Programs that run a client in its own engine, and the lines that they print."""

import json
import queue
import subprocess
import threading
import time

import pytest

from support.servers import PATIENCE_SECONDS


class RefusedError(Exception):
    """A call into the client failed, with this text."""


class Program:
    def __init__(self, command, **popen):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, encoding="utf-8", **popen
        )
        self.printed = []
        self._lines = queue.SimpleQueue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        for line in self.process.stdout:
            self.printed.append(line.rstrip("\n"))
            self._lines.put(self.printed[-1])
        self._lines.put(None)

    def lines(self):
        """What it prints from here on, until it exits. Fails if the caller has not stopped in time."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        try:
            while (line := self._lines.get(timeout=max(0, deadline - time.monotonic()))) is not None:
                yield line
        except queue.Empty:
            pytest.fail("it went no further than:\n" + "\n".join(self.printed[-20:]))

    def expect(self, wanted):
        assert wanted in self.lines(), "\n".join(self.printed)

    def end(self):
        self.process.kill()
        self.process.wait()
        self._reader.join()
        self.process.stdin.close()
        self.process.stdout.close()


class Puppet:
    """A game that calls its client as told. Events collect in `events` as (signal, *values)."""

    def __init__(self, program, orders):
        self.program, self._orders = program, orders
        self.events, self.late_seconds = [], []

    def order(self, *words):
        """Calls a method, by its Python name. After a "." comes a call on what that returned."""
        self._orders.write("\t".join(map(str, words)) + "\n")
        self._orders.flush()

    def call(self, *words):
        self.order(*words)
        return self.answer()

    def status(self):
        status = self.call("status")
        return json.loads(status) if isinstance(status, str) else status

    def answer(self):
        for kind, *values in self._said():
            if kind == "failed":
                raise RefusedError(values[0])
            if kind == "result":
                return values[0]

    def wait(self, signal, *values):
        """The first event that starts so, which is dropped from `events` with all before it."""
        wanted, said = (signal, *values), self._said()
        while not (found := [event for event in self.events if event[: len(wanted)] == wanted]):
            next(said)
        del self.events[: self.events.index(found[0]) + 1]
        return found[0][1:]

    def _said(self):
        for line in self.program.lines():
            if line.startswith("["):
                said = json.loads(line)
                if said[0] == "event":
                    self.late_seconds.append(said[1])
                    self.events.append(tuple(said[2:]))
                yield said
        pytest.fail("it exited after:\n" + "\n".join(self.program.printed))


def assert_follows(server, read_beat, bpm):
    """The client's beat comes to lie within 2 ms of the server's, polled just before and after it.

    Readings that a busy machine stretched are not counted.
    """
    deadline, agreed, slack = time.monotonic() + PATIENCE_SECONDS, 0, 0.002 * bpm / 60
    while agreed < 20:
        before, beat, after = server.beat(), read_beat(), server.beat()
        assert time.monotonic() < deadline, f"{beat} is not from {before} to {after}"
        if not before - slack <= beat <= after + slack:
            agreed = 0
        elif 0 < after - before < 3 * slack:
            agreed += 1
