"""A live conductor beside a renderer that is only arithmetic, on a clock that the test moves."""

import math
from types import SimpleNamespace

import pytest

from beatwell.renderer.messages import DeviceRequest, Playing, Setup
from beatwell.server import supervisor
from beatwell.server.dispatcher import Dispatcher
from beatwell.server.outputs import LiveOutput
from beatwell.takes.cues import JournalHeader
from beatwell.takes.recorder import Recorder, TakeFiles
from support.midi_ports import wait_for
from support.rendering import defaults
from support.stepping import Caller

WAKES_LATE_SECONDS = 0.008


class Rig:
    def __init__(self, rate, buffer, monkeypatch):
        self.rate, self.buffer, self.now, self.alarm = rate, buffer, 0.0, math.inf
        monkeypatch.setattr(supervisor, "time", SimpleNamespace(perf_counter=lambda: self.now))
        for name in ("_spawn", "_tell", "send", "read_reports", "restart_if_failed"):
            monkeypatch.setattr(supervisor.Supervisor, name, lambda *_: None)
        project = defaults()
        setup = Setup(DeviceRequest(None, rate, buffer), wants_device=False)
        self.renderer = supervisor.Supervisor(setup, project.server.cache_frames(rate))
        self.renderer.playing = Playing(None)
        self.renderer.memory.core.next_callback_frame = -self.renderer._delay_frames
        output = LiveOutput(self.renderer, project, rate, 0, "null")
        self.server = Dispatcher(output, Recorder(TakeFiles(), JournalHeader(0, rate, ""), threaded=False))
        self.server.wake_in = self.wake_in

    def wake_in(self, seconds):
        self.alarm = min(self.alarm, self.now + max(seconds, 0) + WAKES_LATE_SECONDS)

    def next_callback(self):
        """Runs the conductor until then, and gives the end of what that callback renders."""
        core = self.renderer.memory.core
        while self.alarm < core.next_callback_frame / self.rate:
            self.now, self.alarm = self.alarm, math.inf
            self.server.tick()
        self.now = core.next_callback_frame / self.rate
        core.next_callback_frame += self.buffer
        return core.next_callback_frame + self.renderer._delay_frames


@pytest.mark.parametrize(
    ("rate", "buffer"), [(48_000, 64), (48_000, 256), (44_100, 1024), (48_000, 4096), (16_000, 4096)]
)
def test_launches_and_notes_are_sent_before_the_callback_that_needs_them(rate, buffer, monkeypatch):
    rig = Rig(rate, buffer, monkeypatch)
    game, conductor = Caller(rig.server), rig.server.conductor
    rig.next_callback()
    assert game("/beat/start", 1) == []
    wait_for(lambda: not conductor.is_synthesizing)
    for beat in range(2, 14):
        assert game("/at", beat + 0.37, "/volume", "music", beat / 14) == []
    while rig.now < 8:
        end = rig.next_callback()
        assert conductor.next_frame() >= end and conductor.transport.scheduler._horizon >= end
    assert conductor.faders.target("volume/music") == pytest.approx(13 / 14)
    conductor.close()
