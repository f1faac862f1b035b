"""One oscillator and one filter, used for every layer in turn.

pyo never frees about 100 bytes of each object, so making them afresh would leak with every new clip. These
are the C objects under pyo's wrappers, whose methods take longer than a short clip does.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from beatwell.renderer.pyo_server import BIQUAD_TYPES, PyoServer, Table, pyo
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


class _Feed:
    def __init__(self) -> None:
        self.table = Table(CHUNK)
        self.signal = pyo.TableScan_base(self.table.pyo[0])


class LayerSynth:
    def __init__(self, sample_rate: int) -> None:
        self._rate = sample_rate
        self._server = PyoServer(sample_rate, CHUNK, channels=1)
        self._server.select()
        self._cycle = Table(CYCLE_FRAMES)
        self._noise, self._pitch, self._cutoff = _Feed(), _Feed(), _Feed()
        self._oscillator = pyo.Osc_base(self._cycle.pyo[0])
        self._source = pyo.Sig_base(self._oscillator, 1, self._noise.signal)
        self._filter = pyo.Biquad_base(self._source)

    def close(self) -> None:
        del self._filter, self._source, self._oscillator, self._cutoff, self._pitch, self._noise
        self._server.release()

    def run(self, source: Tone | Samples, filtering: Filtering | None, chunks: int) -> Samples:
        """Each array but a tone's cycle has a value for every frame of so many chunks."""
        fed: list[tuple[Samples, Samples]] = []
        playing = [self._source]

        def signal(feed: _Feed, values: float | Samples) -> Any:
            if not isinstance(values, np.ndarray):
                return values
            fed.append((feed.table.samples, values.reshape(chunks, CHUNK)))
            playing.append(feed.signal.play())
            return feed.signal

        if filtering:
            self._settle_filter(source.first_sample(self._rate) if isinstance(source, Tone) else source[0])
            self._tune_filter(filtering.type, signal(self._cutoff, filtering.hz), filtering.q)
            playing.append(self._filter)
        if isinstance(source, Tone):
            self._cycle.hold_cycle(source.cycle)
            self._oscillator.setFreq(signal(self._pitch, source.hz))
            self._oscillator.reset()
            playing.append(self._oscillator.play())
        else:
            signal(self._noise, source)
        (self._filter if filtering else self._source).out()

        sound = np.empty((chunks, CHUNK), np.float32)
        process, output = self._server.process, self._server.output[:, 0]
        for chunk in range(chunks):
            for table_samples, values in fed:
                table_samples[:] = values[chunk]
            process()
            sound[chunk] = output
        for node in playing:
            node.stop()
        if not math.isfinite(sound.item(-1)):  # a NaN stays in a filter for good
            self._server.select()
            self._filter = pyo.Biquad_base(self._source)
        return sound.reshape(-1)

    def _settle_filter(self, level: float) -> None:
        """As a new one would start. pyo cannot reset a filter, but tuned like this it forgets at once."""
        self._tune_filter("lowpass", self._rate / 4, 0.5)
        self._noise.table.samples[: CHUNK // 2] = 0
        self._noise.table.samples[CHUNK // 2 :] = level
        for node in (self._noise.signal, self._source, self._filter):
            node.play()
        self._server.process()
        self._noise.signal.stop()

    def _tune_filter(self, type: str, hz: Any, q: float) -> None:
        self._filter.setType(BIQUAD_TYPES[type])
        self._filter.setFreq(hz)
        self._filter.setQ(q)
