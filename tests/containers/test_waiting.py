"""What a live server does while a container's files are being decoded."""

from concurrent.futures import Future

import pytest

from beatwell.commands.reading import read_command
from beatwell.server.backlog import Backlog, Packet
from beatwell.sources.clips import Clip
from support.containers import project


def packet_of(words, clips=()):
    sounds = project("x: {all: [low, high]}")
    return Packet([read_command(words[0], words[1:], sounds)], "game", None, clips, sounds)


@pytest.mark.parametrize("play", [["/play", "x"], ["/oneshot", "x", 1, 1]], ids=str)
@pytest.mark.parametrize("command", [["/stop", "x"], ["/language"]], ids=str)
def test_a_stop_or_a_language_does_not_overtake_a_play(play, command):
    backlog, clip = Backlog(lambda: False), Clip(0, [], Future())
    packets = [packet_of(play, [clip]), packet_of(command), packet_of(play)]
    assert all(map(backlog.hold, packets)) and backlog.take_ready() == []
    clip.job.set_result(None)
    assert backlog.take_ready() == packets
