import time
from functools import cache

import numpy as np
import pytest

from beatwell.server.midi.controller import Controller
from support.clocks import ManualClock
from support.rendering import project_of
from support.stepping import Caller, stepped_dispatcher

ORGAN = """
    sounds:
      organ:
        length: held
        release: 0.01
        layers: [{tone: sine, hz: 440, seconds: 0.5, attack: 0.002, sustain: 1, level: 0.2}]
"""

_project = cache(project_of)


class Player(Caller):
    """A stepped server in this process, with a MIDI controller and a journal in `commands`."""

    def __init__(self, text):
        self.wall = ManualClock(time.time())
        super().__init__(stepped_dispatcher(_project(text + ORGAN), wall=self.wall))
        self.controller, self.commands = Controller(self.dispatcher), []
        act = self.dispatcher.dispatcher._act_together

        def noting(commands, context):
            self.commands += [tuple(each.words()) for each in commands if each.innermost.journaled]
            act(commands, context)

        self.dispatcher.dispatcher._act_together = noting

    def midi(self, *messages):
        """The commands that they cause."""
        before = len(self.commands)
        for message in messages:
            self.controller.receive(message)
        return self.commands[before:]

    def step(self, seconds):
        """The wall clock keeps up with the audio."""
        self.wall.seconds += seconds
        replies = super().step(seconds)
        self.wall.run_to(self.wall.seconds)
        return replies

    def heard(self, seconds):
        """Steps, and gives the last tenth of a second."""
        self.step(seconds)
        return np.concatenate(self.dispatcher.audio)[-4800:]


@pytest.fixture
def player():
    made = []

    def make(text=""):
        made.append(Player(text))
        return made[-1]

    yield make
    for each in made:
        each.dispatcher.finish()
