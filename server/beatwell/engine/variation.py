"""What differs from one play of a sound to the next. All of it comes from the seed."""

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from beatwell.project.playback import Vary
from beatwell.random_streams import Stream


class Draw(NamedTuple):
    variation: int
    rate: float
    gain: float
    semitones: float


PLAIN = Draw(0, 1.0, 1.0, 0.0)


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
        self._last_heard: dict[str, int] = {}
        self._last_chosen: dict[str, str] = {}

    def stream(self, purpose: str, name: str) -> Stream:
        if (stream := self._streams.get((purpose, name))) is None:
            stream = self._streams[purpose, name] = Stream(f"{self._seed}/{purpose}/{name}")
        return stream

    def draw(self, name: str, vary: Vary, variations: int) -> Draw:
        """Never the variation that was last heard, if there is another."""
        stream = self.stream("vary", name)
        last = self._last_heard.get(name, variations) if variations > 1 else variations
        variation = stream.whole(0, variations - 1 - (last < variations))
        semitones, db = stream.between(-vary.semitones, vary.semitones), stream.between(-vary.db, vary.db)
        return Draw(variation + (variation >= last), 2 ** (semitones / 12), 10 ** (db / 20), semitones)

    def heard(self, name: str, variation: int) -> None:
        self._last_heard[name] = variation

    def choose_child(self, container: str, names: Sequence[str], weights: Sequence[float]) -> int:
        stream = self._streams.get(("choose", container)) or self.stream("choose", container)
        place = choose(stream, names, self._last_chosen.get(container), weights)
        self._last_chosen[container] = names[place]
        return place
