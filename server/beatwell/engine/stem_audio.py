"""One decoded recording of the music, and what its samples say about a join."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from beatwell.engine.voices import JOIN_SECONDS
from beatwell.renderer.samples import Samples
from beatwell.sources.clips import Clip
from beatwell.sources.margins import margin_frames
from beatwell.time.frames import FrameClock

_STRETCHED_JOIN_SECONDS = 0.012
"""A stretch leaves each tone at any phase, so its joins need a longer crossfade."""
_BEFORE_SECONDS = 0.012
_EDGE_SECONDS, _STRETCHED_EDGE_SECONDS = 0.0005, 0.003
"""An attack that is on a beat may begin this much before it, once it has been resampled or stretched."""
_ATTACK_RISE = 2.0
"""A level that rises by more than this is an attack."""
_SHORTEST_FADE_FRAMES = 8
_SEAM_FRAMES = 512
_SEAM_ORDERS = (1, 2, 6)
"""The first differences show a thump under bright sound, and the sixth a slip of a fraction of a frame."""
_CLICK_RATIO = 2.0


class StemAudio(NamedTuple):
    """A track's clip has a margin of predicted audio at either end of the file's own."""

    clip: Clip
    stretch: float
    """The speed that the samples already have. The voice's rate gives the rest."""
    read: Callable[[int, int], Samples]
    """Copies a short span of the clip's frames."""
    has_frame: Callable[[float], bool]
    """Whether the clip is decoded up to a frame. A live server starts a long one before all of it is."""
    clock: FrameClock

    @property
    def first(self) -> float:
        """Where the file's first frame lies in the clip."""
        return margin_frames(self.clock.sample_rate) / self.stretch

    @property
    def end(self) -> float:
        return self.clip.frames - self.first

    def level_before(self, position: float) -> float:
        edge = self.clock.frames(_EDGE_SECONDS if self.stretch == 1 else _STRETCHED_EDGE_SECONDS)
        end = max(0, int(position) - edge)
        return self._peak(max(0, end - self.clock.frames(_BEFORE_SECONDS)), end)

    def fade_frames(self, position: float, level_before: float = math.inf) -> int:
        """How long a fade at this position lasts: the sharper the attack there, the shorter.

        So a downbeat that is jumped to keeps its edge, and one that is jumped away from is not heard. A lower
        `level_before` stands in for the clip's own.
        """
        longest = self.clock.frames(JOIN_SECONDS if self.stretch == 1 else _STRETCHED_JOIN_SECONDS)
        if not level_before:
            return 0
        before = min(level_before, self.level_before(position))
        after = self._peak(int(position), int(position) + longest)
        share = _ATTACK_RISE * before / after if after else 1.0
        fade = round(longest * min(1.0, share) ** 2)
        return fade if fade >= _SHORTEST_FADE_FRAMES else 0

    def leads_into(self, other: "StemAudio") -> bool:
        """Whether the other file's first frame follows this one's last as smoothly as their neighbours do."""
        end, first = int(self.end), int(other.first)
        before, after = self.read(end - _SEAM_FRAMES, end), other.read(first, first + _SEAM_FRAMES)
        if not len(before) == len(after) == _SEAM_FRAMES or before.shape != after.shape:
            return False
        samples = np.concatenate([before, after], dtype=np.float64)
        for order in _SEAM_ORDERS:
            bends = np.abs(np.diff(samples, order, axis=0)).max(axis=1)
            seam = slice(_SEAM_FRAMES - order, _SEAM_FRAMES)
            if bends[seam].max() > _CLICK_RATIO * np.delete(bends, seam).max():
                return False
        return True

    def _peak(self, first: int, end: int) -> float:
        return float(np.abs(self.read(first, end)).max(initial=0))
