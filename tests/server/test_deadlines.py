"""A live server's timers, against the callbacks of its renderer."""

import pytest

from support.midi_ports import wait_for
from support.simulated import Simulated
from support.stepping import Caller


@pytest.mark.parametrize(
    ("rate", "buffer"), [(48_000, 64), (48_000, 256), (44_100, 1024), (48_000, 4096), (16_000, 4096)]
)
def test_launches_and_notes_are_sent_before_the_callback_that_needs_them(rate, buffer):
    rig = Simulated(rate=rate, buffer=buffer, wakes_late_seconds=0.008)
    game, conductor = Caller(rig.server), rig.server.conductor
    rig.next_callback()
    assert game("/beat/start", 1) == []
    wait_for(lambda: not conductor.is_synthesizing)
    for beat in range(2, 14):
        assert game("/at", beat + 0.37, "/volume", "music", beat / 14) == []
    while rig.wall.seconds < 8:
        end = rig.next_callback()
        assert conductor.next_frame() >= end and conductor.scheduler._horizon >= end
    assert conductor.faders.target("volume/music") == pytest.approx(13 / 14)
    conductor.close()
