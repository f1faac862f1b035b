"""The last stage. pyo's Compress lets peaks through and delays the sound, so this is our own."""

import math

import numpy as np

from beatwell.renderer.samples import BLOCK, Samples

CEILING = 0.891
"""A hair under −1 dBFS."""
_RELEASE_DB_PER_SECOND = 40.0


class Limiter:
    """One gain for both sides, with an instant attack and a slow release. It adds no delay."""

    def __init__(self, sample_rate: int) -> None:
        self._recovery = np.arange(1, BLOCK + 1) * (_RELEASE_DB_PER_SECOND * math.log(10) / 20 / sample_rate)
        self._reduction = 0.0
        self.limited_blocks = 0

    def reset(self) -> None:
        self._reduction = 0.0

    def apply(self, block: Samples) -> bool:
        """In place, on whole blocks. One that is not finite is silenced, and then this returns False."""
        size = np.abs(block)
        peak = size.item(size.argmax())  # quicker than max(), and it finds a NaN too
        if peak <= CEILING and not self._reduction:
            return True
        if len(block) > BLOCK:
            finite = [self.apply(block[first : first + BLOCK]) for first in range(0, len(block), BLOCK)]
            return all(finite)
        if not math.isfinite(peak):
            block[:] = 0
            return False
        needed = np.log(np.maximum(np.maximum(size[:, 0], size[:, 1]) / CEILING, 1))
        held = np.maximum.accumulate(np.maximum(needed + self._recovery, self._reduction))
        reduction = np.maximum(held - self._recovery, 0)
        block *= np.exp(-reduction)[:, None]
        self._reduction = float(reduction[-1]) if reduction[-1] > 1e-9 else 0.0
        self.limited_blocks += 1
        return True
