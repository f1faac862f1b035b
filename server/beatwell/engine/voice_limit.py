"""Which sound gives way past a voice limit: the least important, then the quietest, then the oldest."""

from collections import defaultdict
from collections.abc import Callable
from heapq import heapify, heappop, heappush, heapreplace

from beatwell.engine.playing import Playing
from beatwell.time.frames import FrameClock

Rank = tuple[float, float, int]
"""Priority, loudness, and order of playing. The lowest is the first to give way."""

_FRESH_SECONDS = 0.05


class VoiceLimit:
    """The sounds that have a voice under one limit.

    Ranks change as sounds decay and move. They are worked out only once the limit is reached, and then serve
    for a moment, so that a flood of plays does not rank every sound for each one.
    """

    def __init__(self, clock: FrameClock, rank: Callable[[Playing], Rank]) -> None:
        self.members: dict[Playing, None] = {}
        self._clock = clock
        self._rank = rank
        self._ranked: list[tuple[Rank, Playing]] = []
        self._fresh_until = -1

    def add(self, playing: Playing) -> None:
        self.members[playing] = None
        if self._clock.frame <= self._fresh_until:
            heappush(self._ranked, (self._rank(playing), playing))

    def weakest(self) -> tuple[Rank, Playing]:
        if self._clock.frame > self._fresh_until:
            self._ranked = [(self._rank(playing), playing) for playing in self.members]
            self._fresh_until = self._clock.frame + self._clock.frames(_FRESH_SECONDS)
            heapify(self._ranked)
        while True:
            known, playing = self._ranked[0]
            if playing not in self.members:
                heappop(self._ranked)
            elif (rank := self._rank(playing)) > known:
                heapreplace(self._ranked, (rank, playing))
            else:
                return rank, playing


class VoiceLimits:
    """The limit of each sound, and that of all together."""

    def __init__(self, clock: FrameClock, rank: Callable[[Playing], Rank]) -> None:
        self._rank = rank
        self._all = VoiceLimit(clock, rank)
        self._by_name: dict[str, VoiceLimit] = defaultdict(lambda: VoiceLimit(clock, rank))
        self.members = self._all.members
        """All that have a voice, in the order in which they got it."""

    def add(self, playing: Playing) -> None:
        self._all.add(playing)
        self._by_name[playing.name].add(playing)

    def remove(self, playing: Playing) -> None:
        del self.members[playing], self._by_name[playing.name].members[playing]

    def who_gives_way(self, newcomer: Playing, most: int, margin: float) -> Playing | None:
        """None if there is room. The newcomer counts as `margin` times less loud than it is."""
        limit = self._by_name[newcomer.name]
        if len(limit.members) < newcomer.patch.voices:
            limit = self._all
            if len(limit.members) < most:
                return None
        weakest_rank, weakest = limit.weakest()
        priority, loudness, order = self._rank(newcomer)
        return weakest if (priority, loudness / margin, order) > weakest_rank else newcomer
