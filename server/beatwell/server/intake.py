"""Reads the packets of every transport as commands, and hands them to the dispatcher."""

import logging
from typing import Any

from beatwell.commands.command import Command
from beatwell.commands.peer import Peer
from beatwell.commands.reading import PartRefusal, read_command
from beatwell.commands.templates import OscTemplates
from beatwell.errors import Refusal, quoted
from beatwell.server.controls import Controls
from beatwell.server.dispatcher import Dispatcher
from beatwell.server.latency import ListenerLatency
from beatwell.server.osc.packets import Message, Timetags, parse, seconds_ahead, split
from beatwell.server.outbox import Outbox

MAX_AHEAD_SECONDS = 60

_MOVE = b"/emitter/move\0"
_BUNDLE_FOR_NOW = tuple(b"#bundle\0" + timetag.to_bytes(8) for timetag in (0, 1))

_log = logging.getLogger(__name__)


class Intake:
    def __init__(
        self, dispatcher: Dispatcher, outbox: Outbox, controls: Controls, latency: ListenerLatency
    ) -> None:
        self._dispatcher, self._outbox, self._controls, self._latency = dispatcher, outbox, controls, latency
        self._conductor, self._output = dispatcher.conductor, dispatcher.output
        self._templates = OscTemplates()

    def receive(self, packet: bytes, sender: Peer) -> None:
        outbox = self._outbox
        if outbox.subscribers:
            outbox.heard_from(sender)
        try:
            templates, dispatcher = self._templates, self._dispatcher
            place = packet[:14] == _MOVE and templates.read_place(packet)
            if place and dispatcher.gather_moves((place,), 1, sender):
                return
            is_moves = packet[20:34] == _MOVE and packet.startswith(_BUNDLE_FOR_NOW)
            if is_moves and (batch := templates.read_bundle(packet[16:])):
                return dispatcher.submit((batch,), sender)
            messages, timetags = split(packet)
            known: list[Any] = list(map(templates.read, messages))
            if known and all(known) and not timetags:
                return dispatcher.submit(known, sender)
            for frame, commands in self._read(messages, timetags, known, sender).items():
                dispatcher.submit(commands, sender, frame)
        except Refusal as refusal:
            outbox.refuse(sender, str(refusal))
        except Exception:
            _log.exception("a fault in Beatwell while handling %s", quoted(packet))
            outbox.refuse(sender, "a fault in Beatwell; the server's log has the details")

    def follow_edit(self) -> None:
        self._templates = OscTemplates()

    def _read(
        self, messages: list[bytes], timetags: dict[int, Timetags], known: list[Command | None], sender: Peer
    ) -> dict[int | None, list[Command]]:
        """The commands that are in order, by the frame that their timetag asks for. None is now."""
        parsed = [command or parse(data) for command, data in zip(known, messages, strict=True)]
        now = (self._output.wall.unix_now(), self._latency.frame()) if timetags else (0.0, 0.0)
        by_frame: dict[int | None, list[Command]] = {}
        slow = 0
        for index, each in enumerate(parsed):
            try:
                frame = self._frame_of(timetags[index], *now) if index in timetags else None
                if isinstance(each, Message):
                    commands = self._commands_of(each, messages[index], sender, is_timed=frame is not None)
                else:
                    commands = [each]
                for command in commands:
                    if command.innermost.slow:
                        self._check_slow(command, slow := slow + 1)
                    by_frame.setdefault(frame, []).append(command)
            except Refusal as refusal:
                self._outbox.refuse(sender, str(refusal))
                if isinstance(each, Message):
                    self._controls.notice_refused(each.address, each.args)
        return by_frame

    def _commands_of(self, message: Message, data: bytes, sender: Peer, is_timed: bool) -> list[Command]:
        address, args, tags = message
        if address == "/error":  # never answered, or two servers could refuse each other for ever
            return []
        if self._controls.by_address and (mapped := self._controls.at_address(address)):
            return self._controls.read_osc(mapped, args, sender, is_timed)
        try:
            command = read_command(address, args, self._conductor.project)
        except PartRefusal as refusal:
            self._outbox.refuse(sender, str(refusal))
            return [refusal.rest] if refusal.rest else []
        if command:
            self._templates.learn(data, address, tags, command)
        return [command] if command else []

    def _frame_of(self, timetags: Timetags, unix_now: float, heard_frame: float) -> int | None:
        if (seconds := seconds_ahead(timetags, unix_now)) > MAX_AHEAD_SECONDS:
            raise Refusal(f"the timetag is {seconds:,.0f} s ahead; the limit is {MAX_AHEAD_SECONDS} s")
        return round(heard_frame + seconds * self._conductor.clock.sample_rate) if seconds else None

    def _check_slow(self, command: Command, count: int) -> None:
        """No other client has a turn until all of a packet is done."""
        if count > (most := self._output.admission.most_slow):
            raise Refusal(
                f"{command.address}: a packet may hold at most {most} music commands, charts, "
                "hits and status queries; send the rest in another"
            )
