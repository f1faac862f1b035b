"""Reads the packets of every transport as commands, and hands them to the dispatcher."""

import logging

from beatwell.commands.command import Command
from beatwell.commands.peer import Peer
from beatwell.commands.reading import read_command
from beatwell.errors import Refusal, quoted
from beatwell.server.controls import Controls
from beatwell.server.dispatcher import Dispatcher
from beatwell.server.latency import ListenerLatency
from beatwell.server.osc.packets import Message, decode, seconds_ahead
from beatwell.server.outbox import Outbox

MAX_AHEAD_SECONDS = 60

_log = logging.getLogger(__name__)


class Intake:
    def __init__(
        self, dispatcher: Dispatcher, outbox: Outbox, controls: Controls, latency: ListenerLatency
    ) -> None:
        self._dispatcher, self._outbox, self._controls, self._latency = dispatcher, outbox, controls, latency
        self._conductor, self._output = dispatcher.conductor, dispatcher.output

    def receive(self, packet: bytes, sender: Peer) -> None:
        outbox = self._outbox
        if outbox.subscribers:
            outbox.heard_from(sender)
        try:
            for frame, commands in self._read(decode(packet), sender).items():
                self._dispatcher.submit(commands, sender, frame)
        except Refusal as refusal:
            outbox.refuse(sender, str(refusal))
        except Exception:
            _log.exception("a fault in Beatwell while handling %s", quoted(packet))
            outbox.refuse(sender, "a fault in Beatwell; the server's log has the details")

    def _read(self, messages: list[Message], sender: Peer) -> dict[int | None, list[Command]]:
        """The commands that are in order, by the frame that their timetag asks for. None is now."""
        by_frame: dict[int | None, list[Command]] = {}
        project, controls, now, slow = self._conductor.project, self._controls, None, 0
        for address, args, timetags in messages:
            try:
                frame = None
                if timetags:  # the clocks are read once, so that a bundle falls on one frame
                    now = now or (self._output.wall.unix_now(), self._latency.frame())
                    frame = self._frame_of(timetags, *now)
                if controls.by_source and (mapped := controls.at_address(address)):
                    command = controls.read_osc(mapped, args, sender, is_timed=frame is not None)
                else:
                    command = read_command(address, args, project)
                if command is None:
                    continue
                if command.slow or (command.wraps and command.innermost.slow):
                    self._check_slow(command, slow := slow + 1)
                if frame in by_frame:
                    by_frame[frame].append(command)
                else:
                    by_frame[frame] = [command]
            except Refusal as refusal:
                if address != "/error":  # never answered, or two servers could refuse each other for ever
                    self._outbox.refuse(sender, str(refusal))
                    controls.notice_refused(address, args)
        return by_frame

    def _frame_of(self, timetags: tuple[int, ...], unix_now: float, heard_frame: float) -> int | None:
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
