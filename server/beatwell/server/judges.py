"""A judge for each player, and the misses that they are told of."""

from collections.abc import Hashable

from beatwell.commands.peer import Peer
from beatwell.commands.queries import split_beat
from beatwell.engine.note_judge import NoteJudge
from beatwell.errors import Refusal
from beatwell.server.dispatcher import Dispatcher
from beatwell.server.latency import ListenerLatency
from beatwell.server.outbox import Outbox
from beatwell.time.ticks import TICKS_PER_BEAT

MAX_PLAYERS, MAX_WATCHERS, MAX_WATCHED_PARTS = 1024, 64, 16

_LOOK_SECONDS = 0.005


class Judges:
    """A player is a sender, or a number that any socket of one host may give. /reset forgets them all."""

    def __init__(self, dispatcher: Dispatcher, outbox: Outbox, latency: ListenerLatency) -> None:
        self._dispatcher, self._outbox, self._latency = dispatcher, outbox, latency
        self._conductor = dispatcher.conductor
        self._music = self._conductor.played
        self._judges: dict[Hashable, NoteJudge] = {}
        """The one that has been idle longest comes first."""
        self._listeners: dict[NoteJudge, Peer] = {}
        """Those that watch any part, each with where its misses go."""
        self._looked_frame = 0.0
        self._is_following = False

    def of(self, sender: Peer, player: int) -> NoteJudge:
        self._follow_reset()
        key, windows_ms = (
            (sender.host, player) if player else sender,
            self._conductor.project.server.grades_ms,
        )
        judge = self._judges.pop(key, None) or NoteJudge(
            self._music, self._conductor.clock.sample_rate, windows_ms
        )
        self._judges[key], judge.windows_ms = judge, windows_ms
        if len(self._judges) > MAX_PLAYERS:
            del self._judges[next(key for key, each in self._judges.items() if each not in self._listeners)]
        return judge

    def watch(self, judge: NoteJudge, listener: Peer, part: str, on: bool) -> None:
        if on and len(judge.watched.keys() | {part}) > MAX_WATCHED_PARTS:
            raise Refusal(f"a player may have at most {MAX_WATCHED_PARTS} parts on; turn one off first")
        judge.watch(self._heard_frame(), part, on)
        self._listeners.pop(judge, None)
        if judge.watched:
            self._listeners[judge] = listener
        if len(self._listeners) > MAX_WATCHERS:
            idlest = next(each for each in self._judges.values() if each in self._listeners)
            idlest.watched.clear()
            del self._listeners[idlest]
        if not self._is_following:  # a server with no rhythm game pays nothing
            self._is_following = True
            self._dispatcher.followers.append(self._tell_of_misses)

    def _follow_reset(self) -> None:
        if self._music is not self._conductor.played:
            self._music, self._judges, self._listeners = self._conductor.played, {}, {}

    def _heard_frame(self) -> float:
        """Within a long /step, the conductor is behind the frame that is heard."""
        return min(self._latency.frame(), self._conductor.clock.frame)

    def _tell_of_misses(self) -> None:
        self._follow_reset()
        if not self._listeners:
            return
        if abs((frame := self._heard_frame()) - self._looked_frame) < self._conductor.clock.frames(
            _LOOK_SECONDS
        ):
            return
        self._looked_frame = frame
        for judge, listener in self._listeners.items():
            for note in judge.new_misses(frame):
                if self._outbox.may_reply(listener):
                    miss = ("/event/miss", *split_beat(note.tick / TICKS_PER_BEAT), note.midi, note.part)
                    self._outbox.reply(listener, listener, [miss])
