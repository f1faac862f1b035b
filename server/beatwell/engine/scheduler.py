"""Keeps all players scheduled a little ahead, and schedules them again when anything changes."""

import math
from collections.abc import Iterable

from beatwell.engine.announcer import Announcer
from beatwell.engine.events import Event
from beatwell.engine.marks import Marks
from beatwell.engine.player import Player
from beatwell.music.score import Score
from beatwell.time.frames import FrameClock
from beatwell.time.playhead import TimelineSegment

LOOK_AHEAD_SECONDS = 0.2
_TOP_UP_SECONDS = 0.03


class Scheduler:
    """The `lead` is the player that has the clock.

    Players share one horizon and are always rewritten together. The order in which their voices are summed
    therefore does not depend on how time is cut into steps.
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
        """Everything before this frame is scheduled."""
        self._silent_from = -math.inf
        self._ended_frame = -1
        """The last frame on which a track reached its end."""

    def begin_with(self, score: Score) -> None:
        """Replaces the first silence. Subscribers are not told of its cue."""
        self.lead.score = score
        cue = self._marks.first_cue = score.cue_at(0)
        self._announcer.names[cue.kind] = cue.name

    def top_up(self) -> None:
        if self._horizon < self._clock.frame + self._look_ahead_frames:
            self.schedule_to(self._clock.frame + self._top_up_frames)

    def schedule_to(self, frame: int) -> None:
        if frame > self._horizon:
            self._silent_from, self._horizon = frame + self.tail_frames, math.inf
            for player in self.players:
                player.schedule_to(frame)
                if player.due_frame < math.inf:
                    self._horizon = frame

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
        """Takes up the players that have been added, and drops those that are leaving."""
        self.rewrite(self.lead.segment, self.lead.score)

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
        before = lead.segment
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
            self._horizon = min(player.due_frame for player in self.players)
            self.top_up()
            for player in self.players:
                player.join()
        self.players = [player for player in self.players if not player.is_leaving]
