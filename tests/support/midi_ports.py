"""Virtual MIDI ports on a private JACK server: a controller, and a recorder of MIDI and audio."""

import time
from collections import deque

import numpy as np

from support.servers import PATIENCE_SECONDS


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


class _Client:
    def __init__(self, env, name):
        import jack

        self.client = jack.Client(name, servername=env["JACK_DEFAULT_SERVER"], no_start_server=True)
        self.client.set_process_callback(self.process)
        self.xruns = []
        self.client.set_xrun_callback(lambda _: self.xruns.append(self.client.frame_time))
        self._is_open = True

    def close(self):
        if self._is_open:
            self._is_open = False
            self.client.deactivate()
            self.client.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class VirtualController(_Client):
    """Its port is `NAME:out`. Closing it is unplugging it."""

    def __init__(self, env, name="Pad Box"):
        super().__init__(env, name)
        self.port = self.client.midi_outports.register("out")
        self.waiting = deque()
        """Messages, or functions to call in their place."""
        self.sent_frames = []
        self.client.activate()

    def send(self, *messages):
        self.waiting.extend(messages)

    def process(self, _frames):
        self.port.clear_buffer()
        for _ in range(min(len(self.waiting), 100)):
            message = self.waiting.popleft()
            message() if callable(message) else self.port.write_midi_event(0, message)
            self.sent_frames.append(self.client.last_frame_time)


class JackRecorder(_Client):
    """Its MIDI port is `NAME:in`. All that it records is stamped with JACK's count of frames."""

    def __init__(self, env, name="Drum Machine"):
        super().__init__(env, name)
        self.port = self.client.midi_inports.register("in")
        self.midi, self._sources = [], ()
        self.client.activate()

    def record(self, port):
        """Gives a function for the frames on which a sound begins there."""
        source, blocks = self.client.inports.register(f"audio {len(self._sources)}"), []
        self.client.connect(port, source)
        self._sources += ((source, blocks),)

        def onsets():
            loud = np.concatenate(
                [start + np.flatnonzero(np.abs(block) > 1e-5) for start, block in blocks[:]]
            )
            return loud[np.diff(loud, prepend=-(10**6)) > 480]

        return onsets

    def process(self, _frames):
        start = self.client.last_frame_time
        self.midi += ((start + at, tuple(bytes(message))) for at, message in self.port.incoming_midi_events())
        for source, blocks in self._sources:
            if (block := source.get_array()).any():
                blocks.append((start, block.copy()))
