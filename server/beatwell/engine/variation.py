"""What differs from one play of a sound to the next. All of it comes from the seed."""

from typing import NamedTuple

from beatwell.project.playback import Vary
from beatwell.random_streams import Stream


class Draw(NamedTuple):
    variation: int
    semitones: float
    gain: float


PLAIN = Draw(0, 0.0, 1.0)


class Variations:
    """Each sound has a stream of its own, so that no other sound can change its draws."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._streams: dict[str, Stream] = {}
        self._last_heard: dict[str, int] = {}

    def draw(self, name: str, vary: Vary, variations: int) -> Draw:
        """Never the variation that was last heard, if there is another."""
        if (stream := self._streams.get(name)) is None:
            stream = self._streams[name] = Stream(f"{self._seed}/vary/{name}")
        last = self._last_heard.get(name, variations) if variations > 1 else variations
        variation = stream.whole(0, variations - 1 - (last < variations))
        semitones, db = stream.between(-vary.semitones, vary.semitones), stream.between(-vary.db, vary.db)
        return Draw(variation + (variation >= last), semitones, 10 ** (db / 20))

    def heard(self, name: str, variation: int) -> None:
        self._last_heard[name] = variation
