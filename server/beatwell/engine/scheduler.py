"""Keeps all players scheduled a little ahead, and schedules them again when anything changes."""

import math
from collections.abc import Iterable, Sequence
from operator import attrgetter

from beatwell.engine.announcer import Announcer
from beatwell.engine.events import Event
from beatwell.engine.marks import Marks
from beatwell.engine.player import Player
from beatwell.music.score import Note, Score
from beatwell.time.frames import FrameClock
from beatwell.time.playhead import TimelineSegment

LOOK_AHEAD_SECONDS = 0.2
_TOP_UP_SECONDS = 0.03
_SWEEP_GAP_SECONDS, _SWEEP_AHEAD_SECONDS = 0.05, 0.1
"""While changes come this close together, as from a knob, splices are scheduled only this far ahead."""


class Scheduler:
    """The `lead` is the player that has the clock.

    A change of the clock rewrites all players together. They share one horizon, except for those that
    splice, which come last and share a nearer one. So the order in which voices are summed does not depend on
    how time is cut into steps.
    """

    def __init__(self, clock: FrameClock, announcer: Announcer, marks: Marks, lead: Player) -> None:
        self._clock, self._announcer = clock, announcer
        self._look_ahead_frames = clock.frames(LOOK_AHEAD_SECONDS)
        self._top_up_frames = clock.frames(LOOK_AHEAD_SECONDS + _TOP_UP_SECONDS)
        self._marks = lead.marks = marks
        self.lead, self.players = lead, [lead]
        self.tail_frames = 0
        """How long the music rings on after its last note."""
        self._horizon = math.inf
        """Everything before this frame is scheduled, but for splices."""
        self._next_splice_frame = math.inf
        self._rewritten_frame = self._sweep_end_frame = -math.inf
        self._silent_from = -math.inf
        self._ended_frame = -1
        """The last frame on which a track reached its end."""

    def begin_with(self, score: Score) -> None:
        """Replaces the first silence. Subscribers are not told of its cue."""
        self.lead.score = score
        cue = self._marks.first_cue = score.cue_at(0)
        self._announcer.names[cue.kind] = cue.name

    def top_up(self) -> None:
        now = self._clock.frame
        if self._horizon < now + self._look_ahead_frames:
            self._schedule_notes(now + self._top_up_frames)
        if self._next_splice_frame < now + self._look_ahead_frames:
            ahead = _SWEEP_AHEAD_SECONDS if now < self._sweep_end_frame else LOOK_AHEAD_SECONDS
            self._schedule_splices(now + self._clock.frames(ahead))

    def schedule_to(self, frame: int) -> None:
        if frame > self._horizon:
            self._schedule_notes(frame)
        if frame > self._next_splice_frame:
            self._schedule_splices(frame)

    def _schedule_notes(self, frame: int) -> None:
        self._silent_from, self._horizon = frame + self.tail_frames, math.inf
        for player in self.players:
            if not player.splices:
                player.schedule_to(frame)
                if player.due_frame < math.inf:
                    self._horizon = frame

    def _schedule_splices(self, frame: int) -> None:
        splicing = [player for player in self.players if player.splices]
        for player in splicing:
            player.schedule_to(frame)
        self._next_splice_frame = min((player.due_frame for player in splicing), default=math.inf)

    def pass_boundary(self, segment: TimelineSegment, score: Score, news: Event, ended: bool) -> None:
        """Takes the clock over its loop boundary or its end. What follows is already scheduled."""
        loop = self.lead.segment.loop
        self.lead.pass_boundary(segment, score)
        for player in self.players:
            if player.follows_clock:
                player.pass_boundary(segment, player.score.after_loop(loop) if loop else player.score)
        self._ended_frame = news.frame if ended else -1
        self._announcer.begin_run(segment.run, news, [Event(news.frame, "end")] * ended)

    def hand_over(self, player: Player) -> None:
        """Makes it the lead, for the rewrite that follows. The old lead plays on until it leaves."""
        player.segment, player.marks, self.lead.marks = self.lead.segment, self._marks, None
        self.lead = player
        self.players.insert(0, player)

    def refresh(self) -> None:
        """Drops the players that are leaving, and schedules the others again."""
        self.rewrite(self.lead.segment, self.lead.score)

    def change_loops(self, new: Sequence[Player] = ()) -> None:
        """Drops the loops that are leaving, and adds these. All else stays as it is scheduled."""
        leaving = [player for player in self.players if player.is_leaving and player.follows_clock]
        for player in leaving:
            self._announcer.void_notes(player.notes.route(Note(0, 0, "", "")))
        for player in (*leaving, *new):
            player.take_back(player.follow(self.lead.segment), player.score)
            player.begin()
        staying = (player for player in self.players if player not in leaving)
        self.players = sorted([*staying, *new], key=attrgetter("splices"))
        self._horizon = self._next_splice_frame = self._clock.frame
        self.top_up()
        for player in new:
            player.join()

    def rewrite(
        self,
        segment: TimelineSegment,
        score: Score,
        news: Iterable[Event] = (),
        *,
        new_song: bool = False,
        ended: bool = False,
    ) -> None:
        """Cancels the music from now on, and schedules it again with the lead changed.

        Each change is worked out from the music as it stood before this frame, so one that is taken back on
        the same frame leaves no trace. `news` goes out after the cancel.
        """
        frame, lead = self._clock.frame, self.lead
        before, gap = lead.segment, self._clock.frames(_SWEEP_GAP_SECONDS)
        if frame - self._rewritten_frame < gap:
            self._sweep_end_frame = frame + gap
        self._rewritten_frame = frame
        self._marks.cancel()
        lead.take_back(segment, score)
        for player in self.players[1:]:
            player.take_back(player.follow(segment), player.score)
        if frame >= self._silent_from:
            self._marks.silent_frame = frame
        after = lead.segment
        moved = before.is_playing and (after.timeline, after.run, after.is_playing) != (
            before.timeline,
            before.run,
            True,
        )
        with self._announcer.rewriting(frame, after.run, news, moved, new_song):
            if ended or self._ended_frame == frame:
                self._ended_frame = frame
                self._announcer.add(after.run, Event(frame, "end"))
            for player in self.players:
                player.begin()
            self._horizon = self._next_splice_frame = min(player.due_frame for player in self.players)
            self.top_up()
            for player in self.players:
                player.join()
        self.players = [player for player in self.players if not player.is_leaving]
