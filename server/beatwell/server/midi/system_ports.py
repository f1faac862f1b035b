"""The system's own MIDI ports, through RtMidi: ALSA, CoreMIDI or Windows MM."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import supriya_midi
from supriya_midi import MidiIn, MidiOut, RtMidiAPI

from beatwell.server.midi.ports import SYSTEM_CLIENT, PortError, Receiver, is_own
from beatwell.server.midi.schedule import Outgoing

_LOOK_SECONDS = 0.002
"""How soon a new message is seen. A sleep is used since, on Windows, a wait for a lock is 16 ms coarse."""


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ValueError, supriya_midi.RtMidiError) as error:
        raise PortError(str(error)) from None


def own_api() -> RtMidiAPI:
    """Never JACK: the copy of it in RtMidi's wheel cannot talk to the server of every Linux."""
    return next(api for api in supriya_midi.get_compiled_apis() if api != RtMidiAPI.UNIX_JACK)


class _Connection:
    def __init__(self, client: MidiIn | MidiOut, name: str, names: Callable[[], list[str]]) -> None:
        self._client, self._name, self._names = client, name, names
        self._sender: threading.Thread | None = None
        self._is_open = True
        client.open_port(client.get_ports().index(name), SYSTEM_CLIENT)

    def is_open(self) -> bool:
        return self._is_open and self._name in self._names()

    def close(self) -> None:
        self._is_open = False
        if self._sender:
            self._sender.join()
        with suppress(PortError), _reported():
            if isinstance(self._client, MidiIn):
                self._client.cancel_callback()
            self._client.close_port()
        self._client.delete()

    def send_from(self, outgoing: Outgoing) -> None:
        self._sender = threading.Thread(target=self._send, args=(outgoing,), daemon=True)
        self._sender.start()

    def _send(self, outgoing: Outgoing) -> None:
        assert isinstance(self._client, MidiOut)
        with suppress(PortError), _reported():
            while self._is_open:
                for due in outgoing.take(time.perf_counter()):
                    self._client.send_message(due.message)
                seconds = outgoing.next_at() - time.perf_counter()
                time.sleep(_LOOK_SECONDS if seconds == math.inf else max(0, min(seconds, _LOOK_SECONDS)))
        self._is_open = False


class SystemPorts:
    def __init__(self, api: RtMidiAPI | None = None) -> None:
        self._api = own_api() if api is None else api
        with _reported():
            self._ins, self._outs = MidiIn(self._api, SYSTEM_CLIENT), MidiOut(self._api, SYSTEM_CLIENT)

    def inputs(self) -> list[str]:
        return self._names(self._ins)

    def outputs(self) -> list[str]:
        return self._names(self._outs)

    def listen(self, name: str, receive: Receiver) -> _Connection:
        with _reported():
            client = MidiIn(self._api, SYSTEM_CLIENT)
            client.set_callback(lambda message, _seconds, _data: receive(list(message)))
            return _Connection(client, name, self.inputs)

    def play(self, name: str, outgoing: Outgoing) -> _Connection:
        with _reported():
            connection = _Connection(MidiOut(self._api, SYSTEM_CLIENT), name, self.outputs)
        connection.send_from(outgoing)
        return connection

    def close(self) -> None:
        self._ins.delete()
        self._outs.delete()

    def _names(self, client: MidiIn | MidiOut) -> list[str]:
        with _reported():
            return [name for name in client.get_ports() if not is_own(name)]
