"""Which sounds have a voice. The first to give way is the least important, quietest and oldest."""

from collections import defaultdict
from heapq import heapify, heappop, heappush, heapreplace
from typing import Protocol

from beatwell.engine.definition import Definition
from beatwell.time.frames import FrameClock

Rank = tuple[float, float, int]
"""Priority, loudness, and order of playing. The lowest is the first to give way."""

_FRESH_SECONDS = 0.05


class Contender(Protocol):
    name: str
    end: float
    definition: Definition

    def rank(self) -> Rank: ...

    def give_way(self, is_news: bool = True) -> None: ...


class _Limit:
    """The sounds that have a voice under one limit, in the order in which they got it. Some have ended.

    Ranks change as sounds decay and move. They are worked out only once the limit is reached, and then serve
    for a moment, so that a flood of plays does not rank every sound for each one.
    """

    def __init__(self) -> None:
        self.members: dict[Contender, None] = {}
        self.ranked: list[tuple[Rank, Contender]] = []
        self.fresh_until = self.swept_frame = -1

    def weakest(self, clock: FrameClock) -> tuple[Rank, Contender]:
        if clock.frame > self.fresh_until:
            self.ranked = [(member.rank(), member) for member in self.members]
            self.fresh_until = clock.frame + clock.frames(_FRESH_SECONDS)
            heapify(self.ranked)
        while True:
            known, member = self.ranked[0]
            if member not in self.members:
                heappop(self.ranked)
            elif (rank := member.rank()) > known:
                heapreplace(self.ranked, (rank, member))
            else:
                return rank, member


class VoiceAllocator:
    """Holds the limit of each sound, and `most`, which is that of all together."""

    def __init__(self, clock: FrameClock, most: int) -> None:
        self.most = most
        self._clock = clock
        self._all = _Limit()
        self._by_name: dict[str, _Limit] = defaultdict(_Limit)

    def members(self) -> list[Contender]:
        now = self._clock.frame
        return [member for member in self._all.members if member.end > now]

    def has(self, sound: Contender) -> bool:
        return sound in self._all.members

    def make_room(self, newcomer: Contender, comeback_margin: float = 0.0) -> bool:
        """Has others give way, or else the newcomer. Says whether the newcomer may have a voice.

        A loop that has waited counts as `comeback_margin` times less loud than it is.
        """
        own, own_most = self._by_name[newcomer.name], newcomer.definition.patch.voices
        while True:
            if len(own.members) >= own_most and self._is_full(own, own_most):
                limit = own
            elif len(self._all.members) >= self.most and self._is_full(self._all, self.most):
                limit = self._all
            else:
                return True
            weakest_rank, weakest = limit.weakest(self._clock)
            priority, loudness, order = newcomer.rank()
            if (priority, loudness / (comeback_margin or 1.0), order) <= weakest_rank:
                newcomer.give_way(is_news=not comeback_margin)
                return False
            weakest.give_way()

    def add(self, member: Contender) -> None:
        now = self._clock.frame
        for limit in (self._all, self._by_name[member.name]):
            limit.members[member] = None
            if now <= limit.fresh_until:
                heappush(limit.ranked, (member.rank(), member))

    def remove(self, member: Contender) -> None:
        if self._all.members.pop(member, True) is None:
            del self._by_name[member.name].members[member]

    def _is_full(self, limit: _Limit, most: int) -> bool:
        now, everyone, by_name = self._clock.frame, self._all.members, self._by_name
        if limit.swept_frame != now:
            limit.swept_frame = now
            for member in [member for member in limit.members if member.end <= now]:
                del everyone[member], by_name[member.name].members[member]
        return len(limit.members) >= most
