"""The MIDI process. It keeps the ports that were asked for connected, as they come and go.

Its argument is a JSON list of [kind, name], where a kind is `input` or `output`. Each line on its standard
input replaces the clock's schedule, and it ends when that closes. Each line that it writes is a list of news:

    ["ports", inputs, outputs, problem, unopened]    once, when it has first tried them all
    ["found" | "lost", index, name]
    ["message", index, bytes]
"""

import json
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, TextIO

from beatwell.extras import missing_extra
from beatwell.server.midi.ports import Connection, Driver, PortError, matching
from beatwell.server.midi.schedule import Due, Schedule

_SCAN_SECONDS = 0.25
_LAST_MESSAGE_SECONDS = 0.2
_SWITCH_SECONDS = 0.0002
_FIRST_SYSTEM_MESSAGE = 0xF0
_NO_DRIVER = "no MIDI driver is running, such as ALSA's sequencer or JACK"


def _system() -> Driver:
    from beatwell.server.midi.system_ports import SystemPorts

    return SystemPorts()


def _jack() -> Driver:
    from beatwell.server.midi.jack_ports import JackPorts

    return JackPorts()


DRIVERS = (_system, _jack) if sys.platform == "linux" else (_system,)


class PatchBay:
    def __init__(self, wanted: list[list[str]], tell: Callable[[list[Any]], None]) -> None:
        self.schedule = Schedule()
        self._wanted, self._tell = wanted, tell
        self._drivers: dict[Callable[[], Driver], Driver] = {}
        self._connections: dict[int, tuple[str, Connection]] = {}
        self._failed: dict[int, str] = {}

    def begin(self) -> None:
        ports = self._ports()
        self._connect(ports)
        unopened = [
            (i, self._failed.get(i, "")) for i in range(len(self._wanted)) if i not in self._connections
        ]
        problem = "" if self._drivers else missing_extra("midi") or _NO_DRIVER
        self._tell(["ports", list(ports["input"]), list(ports["output"]), problem, unopened])

    def scan(self) -> None:
        for index, (name, connection) in list(self._connections.items()):
            with suppress(PortError):
                if connection.is_open():
                    continue
            connection.close()
            del self._connections[index]
            self._tell(["lost", index, name])
        if len(self._connections) < len(self._wanted):
            self._connect(self._ports())

    def close(self) -> None:
        self.schedule.stop()
        deadline = time.perf_counter() + _LAST_MESSAGE_SECONDS
        while self.schedule.is_running and time.perf_counter() < deadline:
            time.sleep(0.01)
        for _, connection in self._connections.values():
            connection.close()
        for driver in self._drivers.values():
            driver.close()

    def _ports(self) -> dict[str, dict[str, Driver]]:
        ports: dict[str, dict[str, Driver]] = {"input": {}, "output": {}}
        for start in DRIVERS:
            try:
                driver = self._drivers[start] = self._drivers.get(start) or start()
                ports["input"] |= dict.fromkeys(driver.inputs(), driver)
                ports["output"] |= dict.fromkeys(driver.outputs(), driver)
            except (PortError, ImportError, OSError):
                self._drivers.pop(start, None)
        return ports

    def _connect(self, ports: dict[str, dict[str, Driver]]) -> None:
        for index, (kind, wanted) in enumerate(self._wanted):
            # Given twice, one name opens two controllers of the same make.
            taken = [name for other, (name, _) in self._connections.items() if self._wanted[other][0] == kind]
            free = [name for name in ports[kind] if name not in taken]
            if index in self._connections or (name := matching(wanted, free)) is None:
                continue
            try:
                if kind == "input":
                    connection = ports[kind][name].listen(name, partial(self._receive, index))
                else:
                    self.schedule.restart()
                    connection = ports[kind][name].play(name, self.schedule)
            except PortError as error:
                self._failed[index] = f"the MIDI port {name} would not open ({error})"
                continue
            self._connections[index] = (name, connection)
            self._tell(["found", index, name])

    def _receive(self, index: int, message: Any) -> None:
        if message and message[0] < _FIRST_SYSTEM_MESSAGE:
            self._tell(["message", index, message])


def _write(news: "SimpleQueue[list[Any]]", stream: TextIO) -> None:
    with suppress(OSError):
        while True:
            batch = [news.get()]
            batch += (news.get() for _ in range(news.qsize()))
            print(json.dumps(batch), file=stream, flush=True)


def _read(stream: TextIO, schedule: Schedule, ended: threading.Event) -> None:
    with suppress(OSError, ValueError):
        for line in stream:
            schedule.replace(Due(tuple(order), at, tuple(message)) for order, at, message in json.loads(line))
    ended.set()


def main() -> None:
    sys.setswitchinterval(_SWITCH_SECONDS)
    # Private copies: a library's print must not spoil the news, and on Windows a DLL that is being loaded
    # would wait behind a read of the standard input.
    schedules, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    with open(os.devnull, "r+b") as nothing:
        os.dup2(nothing.fileno(), 0)
        os.dup2(nothing.fileno(), 1)
    news: SimpleQueue[list[Any]] = SimpleQueue()
    bay, ended = PatchBay(json.loads(sys.argv[1]), news.put), threading.Event()
    threading.Thread(target=_write, args=(news, replies), daemon=True).start()
    threading.Thread(target=_read, args=(schedules, bay.schedule, ended), daemon=True).start()
    bay.begin()
    while not ended.wait(_SCAN_SECONDS):
        bay.scan()
    bay.close()
    os._exit(0)  # a driver's threads must not meet an interpreter that is shutting down


if __name__ == "__main__":
    main()
