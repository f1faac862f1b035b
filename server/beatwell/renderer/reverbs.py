"""The convolution reverbs: each response's head in short partitions, and its tail in long ones.

pyo's CvlVerb has one size of partition, and takes over twice as long.
"""

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from beatwell.project.patches import Reverb
from beatwell.renderer.convolver import Convolver, Spectra, partitioned
from beatwell.renderer.responses import impulse_response
from beatwell.renderer.wiring import Lane
from beatwell.synth.samples import BLOCK, Samples
from beatwell.synth.studio import Table, pyo

_PRE_DELAY_SECONDS = 0.04
"""A partition can be convolved only once it is whole. That much is cut from the start of each response, and
heard as the room's pre-delay. A shorter one costs more CPU."""
_SHORT_IN_LONG = 8


@lru_cache(maxsize=8)
def _head_and_tail(reverb: Reverb, sample_rate: int, short: int) -> tuple[Spectra, Spectra]:
    response, long = impulse_response(reverb, sample_rate)[short:].T * reverb.gain, short * _SHORT_IN_LONG
    return partitioned(response[:, :long], short), partitioned(response[:, long:], long)


class Reverbs:
    """Call `advance` after each pyo block."""

    def __init__(self, reverbs: Mapping[str, Reverb], sample_rate: int) -> None:
        self._short = short = 2 ** round(math.log2(_PRE_DELAY_SECONDS * sample_rate))
        heads, tails = zip(
            *(_head_and_tail(each, sample_rate, short) for each in reverbs.values()), strict=True
        )
        self._head, self._tail = Convolver(heads, short), Convolver(tails, short * _SHORT_IN_LONG)
        self._tail_work: Iterator[None] = iter(())
        """A long partition has a short one's time to be convolved in, so that no block bears all of it."""
        self._sent = np.zeros((len(reverbs), short // BLOCK, 2, BLOCK), np.float32)
        """Block by block, since adding to rows that lie apart is several times slower."""
        self._blocks = {name: list(blocks) for name, blocks in zip(reverbs, self._sent, strict=True)}
        self._taps: list[tuple[Samples, Table, Any]] = []
        self._returns = {name: (Lane(short), Lane(short)) for name in reverbs}
        self._block = self._in_long = 0

    @property
    def ringing(self) -> bool:
        return self._head.ringing or self._tail.ringing

    def wet(self, name: str, side: int) -> Any:
        return self._returns[name][side].signal

    def tap(self, name: str, side: int, signal: Any) -> None:
        """Sends it a pyo signal, for good."""
        table, dry = Table(self._short), self._head.dry[list(self._blocks).index(name), side]
        self._taps.append((dry, table, pyo.TableFill(signal, table.pyo)))

    def send(self, name: str, sides: Samples) -> None:
        """Adds to the present block. A reverb that an edit has removed is sent nothing."""
        if blocks := self._blocks.get(name):
            sent = blocks[self._block]
            sent += sides

    def advance(self) -> None:
        self._block = (self._block + 1) % (self._short // BLOCK)
        if self._block:
            next(self._tail_work, None)
        else:
            self._convolve()

    def _convolve(self) -> None:
        head, tail = self._head, self._tail
        head.dry[:] = self._sent.transpose(0, 2, 1, 3).reshape(head.dry.shape)
        self._sent.fill(0)
        for dry, table, _ in self._taps:
            dry += table.samples
        for _ in self._tail_work:
            pass
        part = slice(self._in_long, self._in_long + self._short)
        tail.dry[..., part] = head.dry
        for _ in head.convolve():
            pass
        for lanes, sides in zip(self._returns.values(), head.wet + tail.wet[..., part], strict=True):
            for lane, side in zip(lanes, sides, strict=True):
                lane.set(side)
        self._in_long = part.stop % tail.dry.shape[2]
        if not self._in_long:
            self._tail_work = tail.convolve()
