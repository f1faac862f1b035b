"""Packets that have no frame yet: those that wait for a clip, and moves and faders that are being gathered.

Each command's `ordering` says what it waits behind, and what may go ahead of it.
"""

from collections.abc import Callable, Hashable, Sequence
from itertools import takewhile

from beatwell.commands.areas.emitters import with_places_joined
from beatwell.commands.command import Command
from beatwell.commands.peer import Peer
from beatwell.commands.places import Place
from beatwell.project.model import Project
from beatwell.sources.clips import Clip

MAX_WAITING = 4096
MAX_GATHERED = 1024

_MAY_BE_OVERTAKEN = frozenset({"lone sound", "emitter", "sync", "step"})
_APART_FROM_EMITTERS = ("lone sound", "move", "fader")

_Run = tuple[list[Command | Place], Peer]


class Packet:
    """Commands from one sender that act together, and what their orderings add up to.

    `frame` is the one that their timetag asks for, and `project` the one that they were read against.
    """

    def __init__(
        self,
        commands: Sequence[Command],
        sender: Peer,
        frame: int | None,
        clips: Sequence[Clip],
        project: Project,
    ) -> None:
        self.commands, self.sender, self.frame, self.clips, self.project = (
            commands,
            sender,
            frame,
            clips,
            project,
        )
        self.blocks = not _MAY_BE_OVERTAKEN.issuperset(each.ordering for each in commands)
        self.goes_last = commands[-1].ordering in ("sync", "step") or any(
            each.ordering == "after sounds" for each in commands
        )
        self.emitters = {each.emitter for each in commands if each.emitter}
        self.may_touch_any_emitter = any(
            each.innermost.journaled and not each.emitter and each.ordering not in _APART_FROM_EMITTERS
            for each in commands
        )
        self.sounds = frame is None and (bool(clips) or any(each.budget == "sounds" for each in commands))


class Backlog:
    """`is_building` says whether the renderer has yet to take up a route or a file that a sound may need."""

    def __init__(self, is_building: Callable[[], bool]) -> None:
        self.waiting: list[Packet] = []
        self.is_blocked = False
        """A packet waits that nothing may overtake."""
        self.gathered: dict[Hashable, _Run] = {}
        """They run before any command that came after them, so gathering changes no order."""
        self.gathered_count = 0
        """Of faders and runs of moves."""
        self.moves: list[Command | Place] = []
        self.mover: Peer | None = None
        """The sender of `moves`, if that run is the last of `gathered`, so that more may be added to it."""
        self._is_building = is_building
        self._emitters: set[str] = set()

    def begin_moves(self, sender: Peer) -> None:
        self.moves, self.mover = [], sender
        self.gathered[self.gathered_count] = self.moves, sender
        self.gathered_count += 1

    def gather_fader(self, fader: Command, sender: Peer) -> int:
        """Takes its value in place of the one before it. Returns `gathered_count`."""
        key = (fader.address, *takewhile(lambda value: isinstance(value, str), fader.values))
        self.gathered.pop(key, None)
        self.gathered[key], self.mover = ([fader], sender), None
        self.gathered_count += 1
        return self.gathered_count

    def take_gathered(self) -> list[tuple[list[Command], Peer]]:
        gathered, self.gathered, self.gathered_count, self.mover = self.gathered, {}, 0, None
        return [(list(with_places_joined(run)), sender) for run, sender in gathered.values()]

    def has_music_from(self, sender: Peer) -> bool:
        """If so its polls wait too, or they would tell of the run that it has just replaced."""
        packets = (each for each in self.waiting if each.sender == sender)
        return any(command.budget == "music" for packet in packets for command in packet.commands)

    def hold(self, packet: Packet) -> bool:
        """Keeps the packet if it has to wait, and says whether it did."""
        if packet.frame is None and any(each.ordering == "reset" for each in packet.commands):
            self.waiting = [each for each in self.waiting if each.blocks or each.goes_last]
            self._emitters = {id for each in self.waiting for id in each.emitters}
        return len(self.waiting) < MAX_WAITING and self._keep(packet)

    def take_ready(self) -> list[Packet]:
        waiting, self.waiting, self._emitters, self.is_blocked = self.waiting, [], set(), False
        return [each for each in waiting if not self._keep(each)]

    def _keep(self, new: Packet) -> bool:
        must_wait = bool(
            self.is_blocked
            or (new.goes_last and self.waiting)
            or (self._emitters and (new.may_touch_any_emitter or new.emitters & self._emitters))
            or (new.sounds and (self._is_building() or not all(clip.is_ready for clip in new.clips)))
        )
        if must_wait:
            self.waiting.append(new)
            self._emitters |= new.emitters
            self.is_blocked |= new.blocks
        return must_wait
