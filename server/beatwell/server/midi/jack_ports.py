"""JACK's MIDI ports, where a message has its own frame within a cycle. PipeWire offers them too."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ctypes.util import find_library
from itertools import count
from typing import Any

import jack
from cffi import FFI

from beatwell.server.midi.ports import JACK_CLIENT, PortError, Receiver, is_own
from beatwell.server.midi.schedule import Outgoing

_PLAYBACK_LATENCY = 1
_ffi = FFI()
_ffi.cdef("void jack_port_get_latency_range(void *port, int mode, uint32_t *range);")
_libjack: Any = _ffi.dlopen(find_library("jack") or "libjack.so.0")


def _latency_frames(port: Any) -> int:
    """From a port to the wire, or to the speaker of a synthesizer. The jack module has no call for it."""
    frames = _ffi.new("uint32_t[2]")
    _libjack.jack_port_get_latency_range(port._ptr, _PLAYBACK_LATENCY, frames)
    return int(frames[1])


class _Connection:
    """One port of our own. It is used again after it is closed, as JACK's thread may still be reading it."""

    def __init__(self, driver: "JackPorts", port: Any) -> None:
        self._driver = driver
        self.port = port
        self.receive: Receiver | None = None
        self.outgoing: Outgoing | None = None

    def is_open(self) -> bool:
        return self._driver.is_running and self.port.number_of_connections > 0

    def close(self) -> None:
        self.receive = self.outgoing = None


class JackPorts:
    def __init__(self) -> None:
        self.is_running = True
        self._connections: tuple[_Connection, ...] = ()
        with self._reported():
            self._client = jack.Client(JACK_CLIENT, no_start_server=True)
        self._rate = self._client.samplerate
        self._numbers = count(1)
        self._client.set_shutdown_callback(self._shut_down)
        self._client.set_process_callback(self._process)

    def inputs(self) -> list[str]:
        return list(self._ports(is_output=True))

    def outputs(self) -> list[str]:
        return list(self._ports(is_input=True))

    def listen(self, name: str, receive: Receiver) -> _Connection:
        with self._reported():
            connection = self._spare(self._client.midi_inports, "in")
            connection.port.connect(self._ports(is_output=True)[name])
        connection.receive = receive
        return connection

    def play(self, name: str, outgoing: Outgoing) -> _Connection:
        with self._reported():
            connection = self._spare(self._client.midi_outports, "out")
            connection.port.connect(self._ports(is_input=True)[name])
        connection.outgoing = outgoing
        return connection

    def close(self) -> None:
        if self.is_running:  # closing can hang once the server has gone
            self._client.deactivate()
            self._client.close()

    @contextmanager
    def _reported(self) -> Iterator[None]:
        if not self.is_running:
            raise PortError("the JACK server has gone")
        try:
            yield
        except (jack.JackError, KeyError) as error:
            raise PortError(str(error)) from None

    def _ports(self, **which: bool) -> dict[str, Any]:
        """A device's port has a name such as system:midi_capture_1, so its alias is shown too."""
        with self._reported():
            ports = self._client.get_ports(is_midi=True, **which)
            return {
                " ".join([port.name, *(f"({alias})" for alias in port.aliases[-1:])]): port
                for port in ports
                if not is_own(port.name)
            }

    def _spare(self, own_ports: Any, kind: str) -> _Connection:
        for connection in self._connections:
            if connection.port in own_ports and not (connection.receive or connection.outgoing):
                return connection
        connection = _Connection(self, own_ports.register(f"{kind} {next(self._numbers)}"))
        self._connections += (connection,)
        self._client.activate()
        return connection

    def _shut_down(self, _status: object, _reason: str) -> None:
        self.is_running = False

    def _process(self, frames: int) -> None:
        """JACK's thread, once a cycle."""
        for connection in self._connections:
            port, receive, outgoing = connection.port, connection.receive, connection.outgoing
            if receive:
                for _, message in port.incoming_midi_events():
                    receive(list(bytes(message)))
            elif port.is_output:
                port.clear_buffer()
                if outgoing:
                    self._write(port, outgoing, frames)

    def _write(self, port: Any, outgoing: Outgoing, frames: int) -> None:
        ahead_frames = _latency_frames(port) - self._client.frames_since_cycle_start
        start, offset = time.perf_counter() + ahead_frames / self._rate, 0
        for due in outgoing.take(start + frames / self._rate):
            offset = max(offset, int((due.at - start) * self._rate))
            with suppress(jack.JackError):  # the cycle's buffer is full
                port.write_midi_event(offset, due.message)
