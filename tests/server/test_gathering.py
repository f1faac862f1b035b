"""What a live server does with commands that arrive close together."""

import pytest

from beatwell.takes.recorder import TakeFiles
from support.midi_ports import wait_for
from support.simulated import Simulated
from support.stepping import Caller


@pytest.fixture
def rig(tmp_path):
    rig = Simulated(files=TakeFiles(journal=(journal := tmp_path / "take.cues")))
    rig.game = Caller(rig.server)
    rig.journal = lambda: [line.split() for line in journal.read_text().splitlines() if line[0] != "#"]
    rig.run(0.1)
    yield rig
    rig.server.conductor.close()


def test_moves_that_arrive_together_share_a_frame_that_is_still_open(rig):
    for id in range(100):
        rig.game("/emitter/move", id, 1.0, 2.0)
        rig.wall.run_to(rig.wall.seconds + 1e-5)
    open_frame = rig.server.output.first_open_frame(0.001)
    rig.run(0.01)
    (seconds,) = {line[0] for line in rig.journal()}
    assert [line[2] for line in rig.journal()] == [str(id) for id in range(100)]
    assert open_frame <= float(seconds) * rig.rate <= open_frame + 2 * rig.buffer


def test_a_burst_keeps_its_first_value_and_the_newest_of_each_fader_in_order(rig):
    for step in range(50):
        rig.game("/volume", "music", step / 64)
        rig.game("/volume", "effects", step / 128)
    rig.game("/mute", "music", 1)
    assert [line[1:] for line in rig.journal()] == [
        ["/volume", "music", "0.0"],
        ["/volume", "music", str(49 / 64)],
        ["/volume", "effects", str(49 / 128)],
        ["/mute", "music", "1"],
    ]


def test_a_play_behind_moves_is_not_held_back_with_them(rig):
    rig.game("/play", "click")
    wait_for(lambda: not rig.server.conductor.is_synthesizing)
    rig.run(0.01)
    rig.game("/emitter/move", "a", 1.0, 2.0)
    rig.game("/play", "click")
    assert [line[1] for line in rig.journal()] == ["/play", "/emitter/move", "/play"]
