"""What differs from one play of a sound to the next. All of it comes from the seed."""

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from beatwell.project.playback import Vary
from beatwell.random_streams import Stream
from beatwell.sources.clips import Variation


class Draw(NamedTuple):
    variation: Variation
    rate: float
    gain: float
    semitones: float


PLAIN = Draw((0,), 1.0, 1.0, 0.0)


def choose(stream: Stream, names: Sequence[str], last: str | None, weights: Sequence[float] = ()) -> int:
    """The place of one of the names. With no weights it is never the last one, if there is another."""
    if weights:
        return bisect(list(accumulate(weights)), stream.unit() * sum(weights), hi=len(weights) - 1)
    if last is None or (repeats := names.count(last)) in (0, len(names)):
        return int(stream.unit() * len(names))
    if repeats > 1:
        return stream.pick([place for place, name in enumerate(names) if name != last])
    place = int(stream.unit() * (len(names) - 1))
    return place + (place >= names.index(last))


class Variations:
    """Each sound has streams of its own, so that no other sound can change its draws."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._streams: dict[tuple[str, str], Stream] = {}
        self._last_heard: dict[str, Variation] = {}
        self._last_chosen: dict[str, str] = {}

    def stream(self, purpose: str, name: str) -> Stream:
        if (stream := self._streams.get((purpose, name))) is None:
            stream = self._streams[purpose, name] = Stream(f"{self._seed}/{purpose}/{name}")
        return stream

    def draw(self, name: str, vary: Vary, counts: tuple[int, ...]) -> Draw:
        """Each layer draws from its count of files, and never the one that was last heard, if it has more."""
        stream, variation = self.stream("vary", name), []
        for count, last in zip(counts, self._last_heard.get(name, ()) + counts, strict=False):
            may_repeat = count == 1 or last >= count
            drawn = stream.whole(0, count - 2 + may_repeat)
            variation.append(drawn if may_repeat or drawn < last else drawn + 1)
        semitones, db = stream.between(-vary.semitones, vary.semitones), stream.between(-vary.db, vary.db)
        return Draw(tuple(variation), 2 ** (semitones / 12), 10 ** (db / 20), semitones)

    def heard(self, name: str, variation: Variation) -> None:
        self._last_heard[name] = variation

    def choose_child(self, container: str, names: Sequence[str], weights: Sequence[float]) -> int:
        stream = self._streams.get(("choose", container)) or self.stream("choose", container)
        place = choose(stream, names, self._last_chosen.get(container), weights)
        self._last_chosen[container] = names[place]
        return place
