"""Packets that a live server holds back until their clips are ready, so that each begins whole, on a known
frame.
"""

from collections.abc import Sequence
from typing import NamedTuple

from beatwell.commands.command import Command
from beatwell.commands.peer import Peer
from beatwell.sources.clips import Clip

MAX_PENDING = 4096

Commands = list[tuple[Command, int | None]]
"""Each with the frame that its timetag asks for."""


class _Packet(NamedTuple):
    commands: Commands
    peer: Peer
    clips: Sequence[Clip]
    may_be_overtaken: bool
    is_barrier: bool


class Pending:
    """Packets keep their order, except that others go ahead of a lone sound or a /sync that waits."""

    def __init__(self) -> None:
        self._packets: list[_Packet] = []
        self.is_blocking = False
        """One waits that nothing may overtake."""

    def __bool__(self) -> bool:
        return bool(self._packets)

    def has_music_from(self, peer: Peer) -> bool:
        """Its polls then wait too, or they would tell of the run that it has just replaced."""
        return self.is_blocking and any(
            packet.peer == peer and any(command.budget == "music" for command, _ in packet.commands)
            for packet in self._packets
        )

    def hold(self, commands: Commands, peer: Peer, clips: Sequence[Clip], is_building: bool) -> bool:
        """False if it need not wait. While the renderer `is_building`, what sounds may have no route yet."""
        if not (self._packets or (clips and (is_building or not all(clip.is_ready for clip in clips)))):
            return False
        if any(command.drops_timetags and frame is None for command, frame in commands):
            self._packets = [each for each in self._packets if each.is_barrier or not each.may_be_overtaken]
        may_be_overtaken = all(command.stands_alone or command.is_barrier for command, _ in commands)
        packet = _Packet(commands, peer, clips, may_be_overtaken, commands[-1][0].is_barrier)
        if len(self._packets) >= MAX_PENDING or not (
            self.is_blocking or _must_wait(packet, is_building, bool(self._packets))
        ):
            return False
        self._packets.append(packet)
        self.is_blocking |= not may_be_overtaken
        return True

    def take(self, is_building: bool) -> list[tuple[Commands, Peer]]:
        """Those that may go ahead now."""
        packets, self._packets, self.is_blocking, ready = self._packets, [], False, []
        for packet in packets:
            if self.is_blocking or _must_wait(packet, is_building, bool(self._packets)):
                self._packets.append(packet)
                self.is_blocking |= not packet.may_be_overtaken
            else:
                ready.append((packet.commands, packet.peer))
        return ready


def _must_wait(packet: _Packet, is_building: bool, is_behind_another: bool) -> bool:
    if packet.is_barrier and is_behind_another:
        return True
    return bool(packet.clips) and (is_building or not all(clip.is_ready for clip in packet.clips))
