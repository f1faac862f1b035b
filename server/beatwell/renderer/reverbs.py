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
from beatwell.renderer.pyo_server import Table, pyo
from beatwell.renderer.responses import impulse_response
from beatwell.renderer.samples import BLOCK, Samples
from beatwell.renderer.wiring import Lane

_PRE_DELAY_SECONDS = 0.04
"""A partition can be convolved only once it is whole. That much is cut from the start of each response, and
heard as the room's pre-delay. A shorter one costs more CPU."""
_SHORT_IN_LONG = 8


@lru_cache(maxsize=8)
def _head_and_tail(reverb: Reverb, sample_rate: int, short: int) -> tuple[Spectra, Spectra]:
    response, long = impulse_response(reverb, sample_rate)[short:].T * reverb.gain, short * _SHORT_IN_LONG
    return partitioned(response[:, :long], short), partitioned(response[:, long:], long)


class Reverbs:
    """Call `advance` after pyo has made some blocks, and at the latest at the end of each `partition`."""

    def __init__(self, reverbs: Mapping[str, Reverb], sample_rate: int) -> None:
        self.partition = short = 2 ** round(math.log2(_PRE_DELAY_SECONDS * sample_rate))
        self.at = 0
        """How many frames of the present partition have been made."""
        heads, tails = zip(
            *(_head_and_tail(each, sample_rate, short) for each in reverbs.values()), strict=True
        )
        self._head, self._tail = Convolver(heads, short), Convolver(tails, short * _SHORT_IN_LONG)
        self._tail_work: Iterator[None] = iter(())
        """A long partition has a short one's time to be convolved in, so that no block bears all of it."""
        self._sent = {name: tuple(sides) for name, sides in zip(reverbs, self._head.dry, strict=True)}
        self._taps: list[tuple[Samples, Table, Any]] = []
        self._returns = {name: (Lane(short), Lane(short)) for name in reverbs}
        self._in_long = 0

    @property
    def ringing(self) -> bool:
        return self._head.ringing or self._tail.ringing

    def wet(self, name: str, side: int) -> Any:
        return self._returns[name][side].signal

    def tap(self, name: str, side: int, signal: Any) -> None:
        """Sends it a pyo signal, for good."""
        table = Table(self.partition)
        self._taps.append((self._sent[name][side], table, pyo.TableFill(signal, table.pyo)))

    def send(self, name: str, sides: Samples) -> None:
        """Adds to the blocks about to be made. A reverb that an edit has removed is sent nothing."""
        if sent := self._sent.get(name):
            part = slice(self.at, self.at + sides.shape[1])
            left, right = sent[0][part], sent[1][part]  # rows that lie apart are added faster one by one
            left += sides[0]
            right += sides[1]

    def unsend(self) -> None:
        """Takes back what was sent for blocks that have not been made."""
        self._head.dry[..., self.at :] = 0

    def advance(self, blocks: int = 1) -> None:
        self.at = (self.at + blocks * BLOCK) % self.partition
        if self.at:
            next(self._tail_work, None)
        else:
            self._convolve()

    def _convolve(self) -> None:
        head, tail = self._head, self._tail
        for dry, table, _ in self._taps:
            dry += table.samples
        for _ in self._tail_work:
            pass
        part = slice(self._in_long, self._in_long + self.partition)
        tail.dry[..., part] = head.dry
        for _ in head.convolve():
            pass
        head.dry.fill(0)
        for lanes, early, late in zip(self._returns.values(), head.wet, tail.wet[..., part], strict=True):
            for side, lane in enumerate(lanes):
                np.add(early[side], late[side], lane.samples)
        self._in_long = part.stop % tail.dry.shape[2]
        if not self._in_long:
            self._tail_work = tail.convolve()
