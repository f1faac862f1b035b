"""The MIDI process. It keeps the ports that were asked for connected, as they come and go.

Its argument is a JSON list of [kind, name], where a kind is `input`, `clock` or `feedback`. Each line on
its standard input is [schedule, feedback]: the clock's new schedule or null, and messages to send at once. It
ends when that closes. Each line that it writes is a list of news:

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
from beatwell.server.midi.schedule import Due, Message, Outgoing, Schedule

_SCAN_SECONDS = 0.25
_LAST_MESSAGE_SECONDS = 0.5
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
        self._outgoing: dict[int, Outgoing] = {}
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
        for connection in self._open_connections():
            with suppress(PortError):
                if connection.is_open():
                    continue
            connection.close()
            for index in [index for index, each in self._connections.items() if each[1] is connection]:
                self._outgoing.pop(index, None)
                self._tell(["lost", index, self._connections.pop(index)[0]])
        if len(self._connections) < len(self._wanted):
            self._connect(self._ports())

    def feed_back(self, messages: list[Message]) -> None:
        for index, outgoing in list(self._outgoing.items()):
            if self._wanted[index][0] == "feedback":
                outgoing.feedback.extend(messages)

    def close(self) -> None:
        self.schedule.stop()
        deadline = time.perf_counter() + _LAST_MESSAGE_SECONDS
        while self._has_unsent() and time.perf_counter() < deadline:
            time.sleep(0.01)
        time.sleep(0.02 * bool(self._outgoing))  # JACK's last cycle
        for connection in self._open_connections():
            connection.close()
        for driver in self._drivers.values():
            driver.close()

    def _has_unsent(self) -> bool:
        return self.schedule.is_running or any(each.feedback for each in self._outgoing.values())

    def _open_connections(self) -> list[Connection]:
        return list(dict.fromkeys(connection for _, connection in self._connections.values()))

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
            drivers = ports["input" if kind == "input" else "output"]
            free = [name for name in drivers if name not in taken]
            if index in self._connections or (name := matching(wanted, free)) is None:
                continue
            try:
                if kind == "input":
                    connection = drivers[name].listen(name, partial(self._receive, index))
                else:
                    connection = self._open_output(index, name, drivers[name])
            except PortError as error:
                self._failed[index] = f"the MIDI port {name} would not open ({error})"
                continue
            self._connections[index] = (name, connection)
            self._tell(["found", index, name])

    def _open_output(self, index: int, name: str, driver: Driver) -> Connection:
        """The clock and feedback share a port's one connection, since Windows allows no second."""
        if others := [other for other in self._outgoing if self._connections[other][0] == name]:
            connection, outgoing = self._connections[others[0]][1], self._outgoing[others[0]]
        else:
            connection = driver.play(name, outgoing := Outgoing())
        if self._wanted[index][0] == "clock":
            self.schedule.restart()
            outgoing.clock = self.schedule
        self._outgoing[index] = outgoing
        return connection

    def _receive(self, index: int, message: Any) -> None:
        if message and message[0] < _FIRST_SYSTEM_MESSAGE:
            self._tell(["message", index, message])


def _write(news: "SimpleQueue[list[Any]]", stream: TextIO) -> None:
    with suppress(OSError):
        while True:
            batch = [news.get()]
            batch += (news.get() for _ in range(news.qsize()))
            print(json.dumps(batch), file=stream, flush=True)


def _read(stream: TextIO, bay: PatchBay, ended: threading.Event) -> None:
    with suppress(OSError, ValueError):
        for line in stream:
            schedule, feedback = json.loads(line)
            if schedule is not None:
                bay.schedule.replace(Due(tuple(order), at, tuple(message)) for order, at, message in schedule)
            bay.feed_back(list(map(tuple, feedback)))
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
    threading.Thread(target=_read, args=(schedules, bay, ended), daemon=True).start()
    bay.begin()
    while not ended.wait(_SCAN_SECONDS):
        bay.scan()
    bay.close()
    os._exit(0)  # a driver's threads must not meet an interpreter that is shutting down


if __name__ == "__main__":
    main()
