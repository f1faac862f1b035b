"""The shape of audio everywhere in Beatwell."""

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]

BLOCK = 64
"""Frames rendered at a time. Blocks start on multiples of this."""

OPEN_HZ = 20_000.0
"""A low-pass at this cut-off is fully open."""

HIGHEST_SHARE = 0.45
"""Of the sample rate: the top for any pitch, overtone or cut-off."""

LOWEST_SHARE = 1 / 9600
"""The bottom for any cut-off. Further down, rounding makes pyo's filter unstable."""
