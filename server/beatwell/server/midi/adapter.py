"""Joins the MIDI process to the server."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress

from beatwell.errors import Refusal, escaped, quoted
from beatwell.server.midi.clock import MidiClock
from beatwell.server.midi.controller import Controller
from beatwell.server.midi.feedback import Feedback
from beatwell.server.midi.process import MidiProcess, News, PortList, Wanted
from beatwell.server.server import Server

_RETRY_SECONDS = 1.0

_log = logging.getLogger(__name__)


class MidiAdapter:
    """Make it on the event loop. Refuses a port that is not there at the start; later it waits for one."""

    def __init__(self, inputs: Sequence[str], clock: str | None, feedback: Sequence[str]) -> None:
        self._loop = asyncio.get_running_loop()
        self._wanted = [
            *(Wanted("input", n) for n in inputs),
            *([Wanted("clock", clock)] if clock is not None else []),
            *(Wanted("feedback", name) for name in feedback),
        ]
        self._clock: MidiClock | None = None
        self._feedback: Feedback | None = None
        self._is_closed = False
        self._start()
        try:
            self._check(self._process.ports())
        except BaseException:
            self.close()
            raise

    def drive(self, server: Server) -> None:
        """Call it before the event loop has its next turn."""
        self._server = server
        self._controllers = [Controller(server) for _ in self._wanted]
        if any(each.kind == "clock" for each in self._wanted):
            self._clock = MidiClock(server, lambda schedule: self._process.play(schedule))
            server.dispatcher.followers.append(self._clock.follow)
        if any(each.kind == "feedback" for each in self._wanted):
            self._feedback = Feedback(server, lambda messages: self._process.feed_back(messages))
            server.dispatcher.followers.append(self._feedback.follow)

    def close(self) -> None:
        self._is_closed = True
        if self._feedback:
            self._feedback.close()
        self._process.close()

    def _start(self) -> None:
        def on_news(news: list[News]) -> None:
            with suppress(RuntimeError):  # the loop has closed
                self._loop.call_soon_threadsafe(self._take, news)

        if not self._is_closed:
            self._process = MidiProcess(self._wanted, on_news)

    def _check(self, ports: PortList) -> None:
        for index, reason in ports.unopened:
            kind, name = (
                "input" if self._wanted[index].kind == "input" else "output",
                self._wanted[index].name,
            )
            names = "; ".join(
                escaped(each, 200) for each in (ports.inputs if kind == "input" else ports.outputs)
            )
            none = f"There are none{': ' * bool(ports.problem)}{ports.problem}"
            known = f"The {kind}s are: {names}" if names else none
            raise Refusal(reason or f"unknown MIDI {kind} {quoted(name)}. {known}")

    def _take(self, news: list[News]) -> None:
        if self._is_closed:
            return
        for kind, *details in news:
            try:
                if kind == "message":
                    self._controllers[details[0]].receive(details[1])
                    if self._feedback:
                        self._feedback.notice(details[1])
                elif kind == "found":
                    self._found(*details)
                elif kind == "lost":
                    self._lost(*details)
                elif kind == "ended":
                    self._ended()
            except Exception:
                _log.exception("a fault in Beatwell while handling MIDI: %s", quoted(details))

    def _found(self, index: int, name: str) -> None:
        self._server.midi_ports[index] = name
        if self._wanted[index].kind == "input":
            _log.info("taking controls from %s", escaped(name, 200))
        elif self._feedback and self._wanted[index].kind == "feedback":
            _log.info("sending the controls' values to %s", escaped(name, 200))
            self._feedback.restart()
        elif self._clock:
            _log.info("sending MIDI clock to %s", escaped(name, 200))
            self._clock.restart()

    def _lost(self, index: int, name: str) -> None:
        del self._server.midi_ports[index]
        self._controllers[index].unplug()
        _log.warning("the MIDI port %s has gone; it is taken up again when it is back", escaped(name, 200))

    def _ended(self) -> None:
        for index, name in list(self._server.midi_ports.items()):
            self._lost(index, name)
        self._process.close()
        self._loop.call_later(_RETRY_SECONDS, self._start)
