"""A stepped server's dispatcher in this process, and clients of it that need no socket."""

import json

from pythonosc.osc_message import OscMessage

from beatwell.server.outputs import SteppedOutput
from beatwell.server.server import Server
from beatwell.takes.cues import JournalHeader
from beatwell.takes.recorder import Recorder, TakeFiles
from support.rendering import RATE, defaults
from support.servers import packet


class Caller:
    """A peer. Every method gives back the messages that it caused, as (address, args)."""

    host = "127.0.0.1"

    def __init__(self, dispatcher):
        self.dispatcher = dispatcher
        self.inbox = []
        self.ports = {}

    def send(self, data):
        message = OscMessage(data)
        self.inbox.append((message.address, message.params))

    def at_port(self, port):
        return self.ports.setdefault(port, Caller(self.dispatcher))

    def raw(self, data):
        before = len(self.inbox)
        self.dispatcher.receive(data, self)
        return self.inbox[before:]

    def __call__(self, address, *args):
        return self.raw(packet(address, *args))

    def error(self, address, *args):
        ((kind, (text,)),) = self(address, *args)
        assert kind == "/error"
        return text

    def step(self, seconds):
        return self("/step", float(seconds))[:-1]

    def poll(self):
        """Beat, bpm, state and run."""
        ((_, (_, whole, fraction, *rest)),) = self("/beat/poll")
        assert 0 <= fraction < 1
        return (whole + fraction, *rest)

    def status(self):
        return json.loads(self("/status")[-1][1][0])


def stepped_dispatcher(project=None, rate=RATE, seed=0, files=None, wall=None):
    """It collects what sounded in `audio` and `log`, unless those go to files."""
    project, files = project or defaults(), files or TakeFiles()
    output = SteppedOutput(project, rate, seed, wall=wall)
    recorder = Recorder(files, JournalHeader(seed, rate, project.origin.fingerprint), threaded=False)
    dispatcher = Server(output, recorder)
    dispatcher.audio, dispatcher.log = [], []
    output.on_audio = recorder.add_audio if files.record else dispatcher.audio.append
    events = output.conductor.events
    events.on_sounded = (
        recorder.add_event if files.events else lambda event: dispatcher.log.append(event.as_json())
    )
    return dispatcher


def sent(messages, address):
    return [args for name, args in messages if name == address]
