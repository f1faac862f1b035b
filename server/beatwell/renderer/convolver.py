"""Convolves several stereo inputs, each with its own response, by overlap-save in equal partitions."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import cycle
from operator import or_

import numpy as np
from numpy.typing import NDArray

from beatwell.renderer.samples import Samples

Spectra = NDArray[np.complex64]


def partitioned(response: Samples, size: int) -> Spectra:
    """From [side, frame] to [partition, side, bin]."""
    padded = np.pad(response, ((0, 0), (0, -response.shape[1] % size)))
    partitions = padded.reshape(2, padded.shape[1] // size, size).transpose(1, 0, 2)
    return np.ascontiguousarray(np.fft.rfft(partitions, 2 * size, norm="ortho") * (2 * size) ** 0.5)


class Convolver:
    """Fill `dry`, run `convolve` to its end, and read `wet`. Both are [input, side, frame].

    The inputs are transformed together, since NumPy does four rows in the time of one.
    """

    def __init__(self, responses: Sequence[Spectra], size: int) -> None:
        self._size = size
        self._responses = responses
        self._windows = np.zeros((len(responses), 2, 2 * size), np.float32)
        self.dry = self._windows[..., size:]
        shape = (len(responses), 2, size + 1)
        self._spectra = cycle(np.empty((max(1, *map(len, responses)), *shape), np.complex64))
        self._histories: list[deque[Spectra | None]] = [deque(maxlen=len(each)) for each in responses]
        """The newest first, and None for silence."""
        self._totals, self._product = np.empty(shape, np.complex64), np.empty(shape[1:], np.complex64)
        self._wet_windows = np.zeros_like(self._windows)
        self.wet = self._wet_windows[..., size:]
        self._fed = [False] * len(responses)
        """For each input, whether the first half of its window holds sound."""
        self.ringing = False

    def convolve(self) -> Iterator[None]:
        """It pauses between its parts. From the first pause on, `dry` may be filled again."""
        fed = (self.dry != 0).any(axis=(1, 2)).tolist()
        heard, self._fed = list(map(or_, fed, self._fed)), fed
        if not (self.ringing or any(heard)):
            return
        spectra, totals, ringing = next(self._spectra), self._totals, False
        if any(heard):  # with its default scaling, NumPy would work in double precision
            np.fft.rfft(self._windows, norm="ortho", out=spectra)  # type: ignore[arg-type]
        self._windows[..., : self._size] = self.dry
        for index, (response, history) in enumerate(zip(self._responses, self._histories, strict=True)):
            yield
            history.appendleft(spectra[index] if heard[index] else None)
            total, begun = totals[index], False
            for partition, spectrum in zip(response, history, strict=False):
                if spectrum is None:
                    continue
                if begun:
                    total += np.multiply(partition, spectrum, self._product)
                else:
                    np.multiply(partition, spectrum, total)
                    begun = ringing = True
            if not begun:
                total.fill(0)
        yield
        np.fft.irfft(totals, norm="ortho", out=self._wet_windows)  # type: ignore[arg-type]
        self.ringing = ringing
