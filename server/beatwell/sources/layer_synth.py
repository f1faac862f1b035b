"""One oscillator and one filter, used for every layer in turn.

pyo never frees about 100 bytes of each object, so making them afresh would leak with every new clip. These
are the C objects under pyo's wrappers, whose methods take longer than a short clip does.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from beatwell.renderer.pyo_server import BIQUAD_TYPES, StreamLayout, Table, pyo, select_server
from beatwell.renderer.samples import Samples
from beatwell.sources.waves import CYCLE_FRAMES

CHUNK = 1024


class Tone(NamedTuple):
    cycle: Samples
    hz: float | Samples

    def first_sample(self, sample_rate: int) -> float:
        """pyo's oscillator takes a step before it reads."""
        hz = self.hz.item(0) if isinstance(self.hz, np.ndarray) else self.hz
        index, share = divmod(hz * CYCLE_FRAMES / sample_rate, 1)
        return float((1 - share) * self.cycle[int(index)] + share * self.cycle[int(index) + 1])


class Filtering(NamedTuple):
    type: str
    hz: float | Samples
    q: float


class LayerSynth:
    def __init__(self, sample_rate: int) -> None:
        self._rate = sample_rate
        select_server(sample_rate, CHUNK)
        self._cycle = Table(CYCLE_FRAMES)
        self._pitch, self._cutoff = pyo.Sig_base(0), pyo.Sig_base(0)
        """These two never run. A sweep is written into their blocks, as noise is into the oscillator's."""
        self._oscillator = pyo.Osc_base(self._cycle.pyo[0])
        self._filter = pyo.Biquad_base(self._oscillator)
        self._blocks = [
            StreamLayout.of(each).samples() for each in (self._oscillator, self._pitch, self._cutoff)
        ]
        self._output = StreamLayout.of(self._filter).samples()

    def close(self) -> None:
        del self._filter, self._oscillator

    def run(self, source: Tone | Samples, filtering: Filtering | None, chunks: int) -> Samples:
        """Makes that many chunks. Each array, but for a tone's cycle, has a value for every frame."""
        (source_block, pitch_block, cutoff_block), running = self._blocks, []
        fed: list[tuple[Samples, Any]] = [(source_block, source)]
        if isinstance(source, Tone):
            self._cycle.hold_cycle(source.cycle)
            self._oscillator.setFreq(self._pitch if isinstance(source.hz, np.ndarray) else source.hz)
            self._oscillator.reset()
            fed, running = [(pitch_block, source.hz)], [StreamLayout.of(self._oscillator)]
        if filtering:
            self._settle_filter(source.first_sample(self._rate) if isinstance(source, Tone) else source[0])
            hz = self._cutoff if isinstance(filtering.hz, np.ndarray) else filtering.hz
            self._tune_filter(filtering.type, hz, filtering.q)
            fed.append((cutoff_block, filtering.hz))
            running.append(StreamLayout.of(self._filter))
        fed = [(block, values) for block, values in fed if isinstance(values, np.ndarray)]
        sound = np.empty(chunks * CHUNK, np.float32)
        for first in range(0, len(sound), CHUNK):
            for block, values in fed:
                block[:] = values[first : first + CHUNK]
            for each in running:
                each.run()
            sound[first : first + CHUNK] = self._output if filtering else source_block
        if not math.isfinite(sound.item(-1)):  # a NaN stays in a filter for good
            select_server(self._rate, CHUNK)
            self._filter = pyo.Biquad_base(self._oscillator)
            self._output = StreamLayout.of(self._filter).samples()
        return sound

    def _settle_filter(self, level: float) -> None:
        """Resets the filter to a level. pyo has no call for that, but tuned like this it forgets at once."""
        self._tune_filter("lowpass", self._rate / 4, 0.5)
        self._blocks[0][: CHUNK // 2] = 0
        self._blocks[0][CHUNK // 2 :] = level
        StreamLayout.of(self._filter).run()

    def _tune_filter(self, type: str, hz: Any, q: float) -> None:
        self._filter.setType(BIQUAD_TYPES[type])
        self._filter.setFreq(hz)
        self._filter.setQ(q)
