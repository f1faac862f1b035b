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
    emitters: set[str]
    may_touch_any_emitter: bool


class Pending:
    """Packets keep their order, except that others go ahead of a lone sound or a /sync that waits.

    While an emitter's sound waits, other emitters, moves, faders, lone sounds and queries go ahead too.
    """

    def __init__(self) -> None:
        self._packets: list[_Packet] = []
        self._emitters: set[str] = set()
        """Those that have a command waiting."""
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
            self._emitters = {id for each in self._packets for id in each.emitters}
        packet = _Packet(
            commands,
            peer,
            clips,
            all(each.stands_alone or each.is_barrier or each.on_one_emitter for each, _ in commands),
            commands[-1][0].is_barrier,
            {each.emitter for each, _ in commands if each.emitter},
            any(_may_touch_any_emitter(each) for each, _ in commands),
        )
        return len(self._packets) < MAX_PENDING and self._keep(packet, is_building)

    def take(self, is_building: bool) -> list[tuple[Commands, Peer]]:
        """Those that may go ahead now."""
        packets, self._packets, self._emitters, self.is_blocking = self._packets, [], set(), False
        return [(packet.commands, packet.peer) for packet in packets if not self._keep(packet, is_building)]

    def _keep(self, packet: _Packet, is_building: bool) -> bool:
        """Puts it at the back if it must wait, and says whether it did."""
        must_wait = (
            self.is_blocking
            or (packet.is_barrier and self._packets)
            or (self._emitters and (packet.may_touch_any_emitter or packet.emitters & self._emitters))
            or (packet.clips and (is_building or not all(clip.is_ready for clip in packet.clips)))
        )
        if must_wait:
            self._packets.append(packet)
            self._emitters |= packet.emitters
            self.is_blocking |= not packet.may_be_overtaken
        return bool(must_wait)


def _may_touch_any_emitter(command: Command) -> bool:
    is_apart = command.emitter or command.stands_alone or command.merges_by is not None
    return command.innermost.journaled and not is_apart
