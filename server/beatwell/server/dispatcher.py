"""Gives each command its frame, carries it out there, and enters it in the journal."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial

from beatwell.commands.areas.restoring import Rejoin
from beatwell.commands.command import Command, Context
from beatwell.commands.peer import Peer
from beatwell.commands.places import Place
from beatwell.commands.queries import Query, Server
from beatwell.commands.reading import still_valid
from beatwell.engine.placement import MOVE_SECONDS
from beatwell.errors import Refusal
from beatwell.server.backlog import MAX_GATHERED, Backlog, Packet
from beatwell.server.outbox import Outbox
from beatwell.server.outputs import Output
from beatwell.server.timetags import Timetags
from beatwell.takes.cues import cue_line
from beatwell.takes.recorder import Recorder

MAX_ON_ONE_FRAME = 50_000

_GATHER_SECONDS = 0.002
_CLIP_CHECK_SECONDS = 0.001

_log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, output: Output, recorder: Recorder, outbox: Outbox, server: Server) -> None:
        """`server` is what queries are asked about."""
        self.output = output
        self.conductor = output.conductor
        self.followers: list[Callable[[], None]] = []
        """Called after every change to the transport, on its frame, and whenever time moves."""
        self.rewrite: Callable[[Command], Command] | None = None
        """Given each client's command on its frame, and returns the one to carry out in its place."""
        self._clock = self.conductor.clock
        self._recorder, self._outbox, self._server = recorder, outbox, server
        self._refuse, self._admit_moves = outbox.refuse, output.admission.admit_moves
        self._has_journal = recorder.has_journal
        self._backlog = Backlog(lambda: output.is_building)
        self._timetags = Timetags(self.conductor, self._perform)
        self._own_context = Context(self.conductor, _log.warning)
        self.context_of = lru_cache(64)(self._new_context)
        self._burst_ends_at = -math.inf
        self._counted_frame = self._count_on_frame = 0

    def submit(self, commands: Sequence[Command], sender: Peer, frame: int | None = None) -> None:
        """Carries out commands together: on that frame, or else as soon as their clips are ready."""
        output, backlog = self.output, self._backlog
        ordering = commands[0].ordering if len(commands) == 1 else _shared_ordering(commands)
        may_gather = frame is None and ordering == "move"
        if may_gather and self.gather_moves(commands, sum([each.cost for each in commands]), sender):
            return
        commands, clips = output.admission.admit(commands, sender, self._refuse)
        if not commands:
            return
        if frame is not None:
            clips = ()
        elif ordering == "poll":
            if not (backlog.is_blocked and backlog.has_music_from(sender)):
                return self._answer(sender, commands[0])
        elif ordering == "fader" and self._is_in_burst() and not backlog.is_blocked:
            if not backlog.gathered:
                output.wake_in(_GATHER_SECONDS)
            if backlog.gather_fader(commands[0], sender) >= MAX_GATHERED:
                self._carry_out_gathered()
            return
        may_wait = clips or backlog.waiting or output.is_building
        if may_wait and backlog.hold(Packet(commands, sender, frame, clips, self.conductor.project)):
            output.wake_in(_CLIP_CHECK_SECONDS)
        else:
            self._carry_out(commands, sender, frame)

    def gather_moves(self, moves: Sequence[Command | Place], cost: float, sender: Peer) -> bool:
        """False, with nothing done, if they must wait their turn or are over the sender's limit."""
        backlog = self._backlog
        if backlog.is_blocked or not self._admit_moves(cost, sender):
            return False
        if backlog.mover is not sender and backlog.mover != sender:
            if backlog.gathered_count >= MAX_GATHERED:
                self._carry_out_gathered()
            if not backlog.gathered:
                self.output.wake_in(_GATHER_SECONDS)
            backlog.begin_moves(sender)
        backlog.moves += moves
        if len(backlog.moves) >= MAX_GATHERED:
            self._carry_out_gathered()
        return True

    def release_ready(self) -> None:
        """Carries out the packets that no longer have to wait for a clip."""
        for packet in self._backlog.take_ready():
            context = self.context_of(packet.sender)
            if valid := [each for each in packet.commands if still_valid(each, packet.project, context)]:
                self._carry_out(valid, packet.sender, packet.frame)
        if self._backlog.waiting:
            self.output.wake_in(_CLIP_CHECK_SECONDS)

    def book(self, frame: int, command: Command) -> None:
        """Carries out one of the server's own commands on that frame, as a timetag would."""
        self._timetags.book(frame, command, self._own_context)

    @contextmanager
    def on_next_frame(self, extra_seconds: float | None = None) -> Iterator[None]:
        """For a caller of `act` that first needs to see the state on the frame that it will act on."""
        self.move_to_now(extra_seconds)
        yield
        self.end_turn()

    def act(self, command: Command, context: Context | None = None) -> None:
        """Carries out a command on the conductor's present frame, and enters it in the journal."""
        self._act_together((command,), context or self._own_context)

    def move_to_now(self, extra_seconds: float | None = 0.0) -> int:
        """Moves to the first frame that can still be changed after that much work, and returns it."""
        if self._backlog.gathered:
            self._carry_out_gathered()
        if (frame := self.output.stamp(extra_seconds)) > self._clock.frame:
            self.advance(frame)
            if (later := self.output.stamp(extra_seconds)) > frame:  # scheduling the music used up the time
                self.advance(frame := later)
        return frame

    def advance(self, frame: int) -> None:
        """Followers hear of each timer on the way, on its own frame."""
        while self.followers and (due := self.conductor.next_frame()) < frame:
            self.output.advance(int(due))
            self._tell_followers()
        self.output.advance(frame)
        self._tell_followers()

    def end_turn(self) -> None:
        """Runs the timers that commands have set for the present frame, and awaits the next."""
        self._tell_followers()
        if (due := self.conductor.next_frame()) <= self._clock.frame:
            self.advance(self._clock.frame)
            due = self.conductor.next_frame()
        self.output.wake_for(due)

    def _is_in_burst(self) -> bool:
        """Whether a fader's value comes right after another."""
        if (now := self.output.wall.now()) < self._burst_ends_at:
            return True
        self._burst_ends_at = now + self.output.burst_seconds
        return False

    def _carry_out(self, commands: Sequence[Command], sender: Peer, frame: int | None) -> None:
        if commands[-1].ordering in ("sync", "step"):
            self.output.catch_up()
        self.move_to_now(commands[0].extra_seconds(self.conductor) if len(commands) == 1 else None)
        context = self.context_of(sender)
        moves: list[Command] = []
        events = self.conductor.events
        events.is_rejoining = len(commands) > 1 and Rejoin in map(type, commands)
        for command in commands:
            if events.is_rejoining and type(command) is Rejoin:
                self.conductor.advance(self._clock.frame)
                events.is_rejoining = False
            if frame is None and command.ordering == "move":
                moves.append(command)
                continue
            if moves:
                self._act_together(moves, context)
                moves = []
            if frame is None:
                self._perform(command, context)
                if command.ordering == "reset":
                    self._timetags.clear()
                continue
            try:
                self._timetags.book(frame, command, context)
            except Refusal as refusal:
                context.refuse(str(refusal))
        if moves:
            self._act_together(moves, context)
        self.end_turn()

    def _carry_out_gathered(self) -> None:
        gathered = self._backlog.take_gathered()
        count = sum([each.cost for commands, _ in gathered for each in commands])
        kinds = {commands[0].address: commands[0] for commands, _ in gathered}
        extras = [each.extra_seconds(self.conductor) for each in kinds.values()]
        known = [each for each in extras if each is not None]
        self.move_to_now(max(known) + count * MOVE_SECONDS if known == extras else None)
        for commands, sender in gathered:
            if commands[0].ordering == "move":
                self._act_together(commands, self.context_of(sender))
            else:
                self._perform(commands[0], self.context_of(sender))
                self._tell_followers()
        self.end_turn()

    def _perform(self, command: Command, context: Context) -> None:
        self._act_together((self.rewrite(command) if self.rewrite else command,), context)

    def _act_together(self, commands: Sequence[Command], context: Context) -> None:
        """For one command, or for moves, which need no turn for timers between them."""
        frame, first = self._clock.frame, commands[0]
        self.conductor.advance(frame)  # runs the timers that the last command set for this very frame
        if journaled := first.journaled or first.innermost.journaled:
            before = self._count_on_frame if frame == self._counted_frame else 0
            self._counted_frame, self._count_on_frame = frame, before + len(commands)
            if self._count_on_frame > MAX_ON_ONE_FRAME:
                commands, refused = commands[: (room := max(0, MAX_ON_ONE_FRAME - before))], commands[room:]
                for command in refused:
                    context.refuse(
                        f"{command.address}: at most {MAX_ON_ONE_FRAME:,} commands between two steps"
                    )
        for command in commands:
            if command.perform(context) and self._has_journal and journaled:
                self._recorder.note(partial(cue_line, frame / self._clock.sample_rate, command.words()))

    def _new_context(self, sender: Peer) -> Context:
        return Context(self.conductor, partial(self._refuse, sender), partial(self._answer, sender))

    def _answer(self, sender: Peer, query: Command) -> None:
        assert isinstance(query, Query)
        if not query.replies or self._outbox.may_reply(sender):
            self._outbox.reply(sender, query.listener(sender), query.answer(self._server, sender))

    def _tell_followers(self) -> None:
        for follow in self.followers:
            follow()


def _shared_ordering(commands: Sequence[Command]) -> str:
    """A bundle counts as a move if it holds nothing else, and otherwise takes its turn."""
    return "move" if {each.ordering for each in commands} == {"move"} else "in turn"
