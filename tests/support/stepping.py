"""A stepped server's desk in this process, and clients of it that need no socket."""

import json

from pythonosc.osc_message import OscMessage

from beatwell.project.loading import fingerprint
from beatwell.service.desk import Desk
from beatwell.service.outputs import SteppedOutput
from beatwell.takes.cues import JournalHeader
from beatwell.takes.take import Take, TakeFiles
from support.rendering import RATE, defaults
from support.servers import packet


class Caller:
    """A peer. Every method gives back the messages that it caused, as (address, args)."""

    host = "127.0.0.1"

    def __init__(self, desk):
        self.desk = desk
        self.inbox = []
        self.ports = {}

    def send(self, data):
        message = OscMessage(data)
        self.inbox.append((message.address, message.params))

    def at_port(self, port):
        return self.ports.setdefault(port, Caller(self.desk))

    def raw(self, data):
        before = len(self.inbox)
        self.desk.receive(data, self)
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


def stepped_desk(project=None, rate=RATE, seed=0, files=None):
    """It collects what sounded in `audio` and `log`, unless those go to files."""
    project, files = project or defaults(), files or TakeFiles()
    output = SteppedOutput(project, rate, seed)
    take = Take(files, JournalHeader(seed, rate, fingerprint(project)), threaded=False)
    desk = Desk(output, take)
    desk.audio, desk.log = [], []
    output.on_audio = take.add_audio if files.record else desk.audio.append
    events = output.conductor.stage.events
    events.on_sounded = take.add_event if files.events else lambda event: desk.log.append(event.as_json())
    return desk


def sent(messages, address):
    return [args for name, args in messages if name == address]
