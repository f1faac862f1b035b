"""How far the core's limiters turned the output down."""

from typing import Any

import numpy as np

from beatwell.renderer.core import ffi
from beatwell.renderer.samples import BLOCK, Samples


def limiter_reductions(shared: Any, first_frame: int, frames: int) -> Samples:
    """For each of those frames of output, 1 less the limiters' gain. They must be of the last second or so.

    A block's figure counts from its last frame on, so that no frame is blamed for a peak that follows it.
    """
    ring = np.frombuffer(ffi.buffer(shared.limiter_gains), np.float32)
    first_block, skipped = divmod(first_frame - (BLOCK - 1), BLOCK)
    gains = ring[np.arange(first_block, first_block + (skipped + frames) // BLOCK + 1) % len(ring)]
    reductions: Samples = np.where(gains > 0, 1 - gains, 0)  # a block that was never rendered has 0
    return reductions.repeat(BLOCK)[skipped : skipped + frames]
