"""Takes packets from any transport, gives each command its frame, and answers. Use it from one thread."""

import logging
import math
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, cast

from beatwell.commands.areas.emitters import MoveEmitter
from beatwell.commands.command import Command, Context
from beatwell.commands.peer import Peer
from beatwell.commands.queries import Query
from beatwell.commands.reading import read_command, still_valid
from beatwell.engine.events import Event
from beatwell.engine.scheduler import LOOK_AHEAD_SECONDS
from beatwell.errors import Refusal, quoted
from beatwell.mix.channels import unheard_buses
from beatwell.project.model import Project
from beatwell.renderer.samples import Samples
from beatwell.server.admission import admit, check_files, check_slow
from beatwell.server.bursts import MERGE_SECONDS, Bursts
from beatwell.server.controls import Controls
from beatwell.server.inexact import InexactMarks
from beatwell.server.latency import ListenerLatency
from beatwell.server.link.switch import LinkSwitch
from beatwell.server.moves import MOST_GATHERED, Moves
from beatwell.server.osc.packets import Message, decode
from beatwell.server.osc.replies import event_packet
from beatwell.server.outbox import Outbox
from beatwell.server.outputs import Output, SteppedOutput
from beatwell.server.pending import Commands, Pending
from beatwell.server.preparing import Preparing
from beatwell.server.rate_limits import RateLimiter
from beatwell.server.sound_files import SoundFiles
from beatwell.server.status import conductor_status, live_status, output_status
from beatwell.server.timetags import Timed, check_ahead
from beatwell.sources.clips import Clip
from beatwell.takes.cues import cue_line, end_line, reloaded_line
from beatwell.takes.recorder import Recorder
from beatwell.time.wall import unix_seconds

MAX_ON_ONE_FRAME = 50_000

_TICK_SECONDS, _IDLE_TICK_SECONDS = 0.05, 0.2
_PENDING_SECONDS = 0.001
_EDIT_SECONDS = 0.05
"""An edit takes effect this far ahead, as working out a large mix again takes many blocks."""
_TIMER_LEAD_SECONDS = 0.012
"""Timers run this long before their callback, as a process is not woken on the dot. A command in that time
takes their frame."""
_LONG_BUFFER_SECONDS = LOOK_AHEAD_SECONDS / 2
"""The music's look-ahead might not cover a longer one, so the conductor then works from within it."""

_log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, output: Output, recorder: Recorder) -> None:
        self.output = output
        self.conductor = output.conductor
        self.sample_rate = self.conductor.clock.sample_rate
        self.instance = secrets.randbits(23) + 1
        self.latency = ListenerLatency(output)
        self._stepped = isinstance(output, SteppedOutput)
        self._rate_limiter = RateLimiter(unlimited=self._stepped)
        self.outbox = Outbox(self._rate_limiter)
        self.catch_up: Callable[[], None] = lambda: None
        """Takes in what other sockets have waiting."""
        self.wake_in: Callable[[float], None] = lambda _seconds: None
        """Asks for `tick` to be called no later than that."""
        self.project_error: str | None = None
        self.sound_files = SoundFiles(self.conductor, recorder, self.outbox, is_live=not self._stepped)
        self.controls = Controls(self, is_live=not self._stepped)
        self.link = LinkSwitch(self, is_live=not self._stepped)
        self.midi_ports: dict[int, str] = {}
        """Those that are connected, by their place among those that were asked for."""
        self.followers: list[Callable[[], None]] = []
        """Called after every change to the transport, on its frame, and whenever time moves."""
        self._recorder = recorder
        self._preparing = Preparing(output, recorder, self.act, lambda: self._move_to_now(slow=True))
        self._inexact = InexactMarks(output, recorder)
        self._reloads = 0
        self._timed = Timed()
        self._bursts = Bursts()
        self._moves = Moves(self._rate_limiter, self.outbox.refuse)
        self._pending = Pending()
        self._crowded = (0, 0)
        self.conductor.events.on_scheduled = self._publish
        self.latency.follow_device()
        self._warn_of_unheard_buses()

    @property
    def project(self) -> Project:
        return self.conductor.project

    def receive(self, packet: bytes, peer: Peer) -> None:
        self.outbox.heard_from(peer)
        try:
            if self._gather(messages := decode(packet), peer):
                return
            commands, clips = self._accept(messages, peer)
            if len(commands) == 1 and commands[0][1] is None:
                command = commands[0][0]
                if not (command.needs_frame or self._pending.has_music_from(peer)):
                    return self._answer(peer, cast(Query, command))
                if command.merges_by is not None and self._hold(command, peer):
                    return
            if commands:
                self._carry_out_when_ready(commands, peer, clips)
        except Refusal as refusal:
            self.outbox.refuse(peer, str(refusal))
        except Exception:
            _log.exception("a fault in Beatwell while handling %s", quoted(packet))
            self.outbox.refuse(peer, "a fault in Beatwell; the server's log has the details")

    def submit(self, command: Command, peer: Peer) -> None:
        """As `receive`, for a command that came in no packet."""
        try:
            self._carry_out_when_ready([(command, None)], peer, self._admit(command, peer))
        except Refusal as refusal:
            self.outbox.refuse(peer, str(refusal))

    def book(self, frame: int, command: Command, peer: Peer) -> None:
        """Carries it out on that frame, as a timetag would."""
        self._timed.hold(frame, command, peer)

    @contextmanager
    def on_next_frame(self) -> Iterator[None]:
        """For a caller of `act` that first needs to see the state on the frame that it will act on."""
        self._move_to_now(slow=True)
        yield
        self._tell_followers()
        self._ask_to_be_woken()

    def forget(self, peer: Peer) -> None:
        self.outbox.unsubscribe(peer)

    def step(self, seconds: float) -> None:
        if not isinstance(self.output, SteppedOutput):
            raise Refusal(f"time moves by itself with output {self.output.kind}; serve with --output stepped")
        self._advance(self.output.step(seconds))
        if not (seconds and self.output.defers_audio):
            self.output.flush()
        self.sound_files.tend()
        self._inexact.look()
        self._report_failures()

    def tick(self) -> None:
        """A live server's upkeep. It asks for its own next call."""
        assert not isinstance(self.output, SteppedOutput)
        self.wake_in(_IDLE_TICK_SECONDS)
        self.output.tend()
        self.sound_files.tend()
        self._inexact.look()
        self._release_pending()
        self._preparing.tend(self.wake_in)
        stamp = self._move_to_now()
        if (excess := self.output.buffer_frames - self.conductor.clock.frames(_LONG_BUFFER_SECONDS)) > 0:
            self._advance(stamp + excess)
        soon_rendered = self.output.first_open_frame(_TIMER_LEAD_SECONDS)
        while (due := self._next_frame()) < soon_rendered:
            self._advance(int(due))
        if self.conductor.transport.scheduler.timeline or not self.output.is_silent:
            self.wake_in(_TICK_SECONDS)
        self._ask_to_be_woken()
        self.latency.follow_device()
        self._report_failures()

    def reload(self, project: Project) -> None:
        self.project_error = None
        # Equal mappings may differ in their order, which that of effects and snapshots is.
        if project.origin.digest != self.project.origin.digest or project != self.project:
            self._move_to_now(extra_seconds=_EDIT_SECONDS)
            self.conductor.reload(project)
            self.sound_files.follow_project()
            self.controls.use(project)
            self._tell_followers()
            self._warn_of_unheard_buses()
            self._reloads += 1
            self._recorder.note(lambda: reloaded_line(self._seconds()))

    def finish(self) -> None:
        self._move_to_now()
        self.controls.close()
        self.link.switch(False)
        self.output.finish()
        self._inexact.look()
        self._recorder.note(lambda: end_line(self._seconds()))
        self._recorder.close()
        self._report_failures()

    def recent_audio(self, frames: int) -> Samples:
        return self.output.recent_audio(frames)

    def status(self) -> dict[str, Any]:
        return {
            **output_status(self.output, self.latency, self.outbox),
            "reloads": self._reloads,
            "project_error": self.project_error and self.project_error[:1000],
            **self.sound_files.status(),
            **conductor_status(self.conductor),
            **live_status(self),
        }

    def _accept(self, messages: list[Message], peer: Peer) -> tuple[Commands, list[Clip]]:
        """The commands that are in order, and the clips that they play at once."""
        unix_now = heard_frame = 0.0
        if messages and messages[0].timetags:  # read once, so that a bundle falls on one frame
            unix_now, heard_frame = unix_seconds(), self.latency.frame()
        accepted: Commands = []
        clips: list[Clip] = []
        slow = 0
        for message in messages:
            if message.address == "/error":  # never answered, or two servers could refuse each other for ever
                continue
            try:
                check_ahead(ahead := message.seconds_ahead(unix_now) if message.timetags else 0.0)
                if command := self._read(message, peer, is_timed=bool(ahead)):
                    if command.innermost.slow and not self._stepped:
                        check_slow(command, slow := slow + 1)
                    needed = self._admit(command, peer)
                    clips += () if ahead else needed
                    frame = round(heard_frame + ahead * self.sample_rate) if ahead else None
                    accepted.append((command, frame))
            except Refusal as refusal:
                self.outbox.refuse(peer, str(refusal))
                self.controls.notice_refused(message.address, message.args)
        return accepted, clips

    def _read(self, message: Message, peer: Peer, is_timed: bool) -> Command | None:
        if self.controls.by_source and (mapped := self.controls.at_address(message.address)):
            return self.controls.read_osc(mapped, message.args, peer, is_timed)
        return read_command(message.address, message.args, self.project)

    def _admit(self, command: Command, peer: Peer) -> list[Clip]:
        """The clips that it must wait for, if it is to be carried out at once."""
        if self._stepped:
            check_files(command, self.conductor)
            return []
        clips = admit(command, peer, self.conductor, self._rate_limiter)
        return [] if command.innermost.stands_alone and not command.stands_alone else clips

    def _carry_out_when_ready(self, commands: Commands, peer: Peer, clips: list[Clip]) -> None:
        if self._pending.hold(commands, peer, clips, self.output.is_building):
            self.wake_in(_PENDING_SECONDS)
        else:
            self._carry_out(commands, peer)

    def _release_pending(self) -> None:
        for commands, peer in self._pending.take(self.output.is_building):
            refuse = partial(self.outbox.refuse, peer)
            if valid := [each for each in commands if still_valid(each[0], self.project, refuse)]:
                self._carry_out(valid, peer)
        if self._pending:
            self.wake_in(_PENDING_SECONDS)

    def _carry_out(self, commands: Commands, peer: Peer) -> None:
        if self._stepped and commands[-1][0].is_barrier:
            self.catch_up()
        extra_seconds = commands[0][0].extra_seconds(self.conductor) if len(commands) == 1 else None
        self._move_to_now(extra_seconds is None, extra_seconds or 0.0)
        for command, frame in commands:
            if frame is None:
                self._perform(command, peer)
                if command.drops_timetags:
                    self._timed.clear()
                continue
            try:
                self._timed.hold(frame, command, peer)
            except Refusal as refusal:
                self.outbox.refuse(peer, str(refusal))
        self._tell_followers()
        self.wake_in(_TICK_SECONDS)
        self._ask_to_be_woken()

    def _gather(self, messages: list[Message], peer: Peer) -> bool:
        moves = self._moves
        is_first = not moves.gathered
        if self._pending.is_blocking or not moves.gather(messages, peer, self.conductor.project):
            return False
        if len(moves.gathered) >= MOST_GATHERED:
            self._carry_out_moves()
        elif is_first:
            self.wake_in(MERGE_SECONDS)
        return True

    def _carry_out_moves(self) -> None:
        self._advance(self.output.stamp(False, self._moves.seconds))
        moves, emitters, frame = self._moves.take(), self.conductor.emitters, self.conductor.clock.frame
        count = len(moves) + (self._crowded[1] if self._crowded[0] == frame else 0)
        if self._recorder.has_journal or count > MAX_ON_ONE_FRAME:
            for move, peer in moves:
                self._act_in_turn(MoveEmitter(*move), self._context(peer))
            return
        self._crowded = (frame, count)
        for move, peer in moves:
            try:
                emitters.move(*move)
            except Refusal as refusal:
                self.outbox.refuse(peer, f"{MoveEmitter.address}: {refusal}")

    def _hold(self, command: Command, peer: Peer) -> bool:
        if self._stepped or self._pending.is_blocking:
            return False
        is_first = not self._bursts.held
        if (held := self._bursts.hold(command, peer)) and is_first:
            self.wake_in(MERGE_SECONDS)
        return held

    def _move_to_now(self, slow: bool = False, extra_seconds: float = 0.0) -> int:
        """To the first frame that can still be changed, where the faders that were held back are applied."""
        if self._moves.gathered:
            self._carry_out_moves()
        self._advance(stamp := self.output.stamp(slow, extra_seconds))
        later = self.output.stamp(slow, extra_seconds)
        if later > stamp:  # scheduling the music up to there used up the time
            self._advance(stamp := later)
        for command, peer in self._bursts.take():
            self._perform(command, peer)
            self._tell_followers()
        return stamp

    def act(self, command: Command, context: Context | None = None) -> None:
        """Carries it out on the conductor's present frame, and enters it in the journal."""
        conductor = self.conductor
        conductor.advance(conductor.clock.frame)  # timers that the last command set for this very frame
        self._act_in_turn(command, context or Context(conductor, _log.warning))

    def _act_in_turn(self, command: Command, context: Context) -> None:
        frame = self.conductor.clock.frame
        if journaled := command.innermost.journaled:
            self._crowded = (frame, self._crowded[1] + 1 if self._crowded[0] == frame else 1)
            if self._crowded[1] > MAX_ON_ONE_FRAME:
                context.refuse(f"{command.address}: at most {MAX_ON_ONE_FRAME:,} commands between two steps")
                return
        if command.perform(context) and journaled:
            self._recorder.note(lambda: cue_line(frame / self.sample_rate, command.words()))

    def _context(self, peer: Peer) -> Context:
        return Context(self.conductor, partial(self.outbox.refuse, peer), partial(self._answer, peer))

    def _perform(self, command: Command, peer: Peer) -> None:
        self.act(self.link.in_time(command), self._context(peer))

    def _answer(self, sender: Peer, query: Query) -> None:
        if not query.replies or self.outbox.may_reply(sender):
            self.outbox.reply(sender, query.listener(sender), query.answer(self, sender))

    def _advance(self, frame: int) -> None:
        while self.followers and (due := self._next_frame()) < frame:
            self._reach(int(due))
        self._reach(frame)

    def _reach(self, frame: int) -> None:
        for due, command, peer in self._timed.take_up_to(frame):
            self.output.advance(due)
            if still_valid(command, self.project, partial(self.outbox.refuse, peer)):
                self._perform(command, peer)
        self.output.advance(frame)
        self._tell_followers()

    def _tell_followers(self) -> None:
        for follow in self.followers:
            follow()

    def _warn_of_unheard_buses(self) -> None:
        for warning in unheard_buses(self.project, self.conductor.faders.channels):
            _log.warning("%s", warning)

    def _next_frame(self) -> float:
        return min(self.conductor.next_frame(), self._timed.next_frame())

    def _ask_to_be_woken(self) -> None:
        if (due := self._next_frame()) == math.inf:
            return
        if not isinstance(self.output, SteppedOutput):
            self.wake_in(self.output.seconds_until_rendered(int(due)) - _TIMER_LEAD_SECONDS)
        elif due <= self.output.stamp():
            self._advance(self.output.stamp())

    def _seconds(self) -> float:
        return self.conductor.clock.frame / self.sample_rate

    def _publish(self, event: Event) -> None:
        if self.outbox.subscribers and (event.kind != "sound" or self.output.is_playing):
            self.outbox.publish(event_packet(event, self.latency.seconds_until(event.frame)))

    def _report_failures(self) -> None:
        while self._recorder.failures:
            self.outbox.complain(self._recorder.failures.popleft())
