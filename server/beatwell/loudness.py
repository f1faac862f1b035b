"""Loudness and true peak by ITU-R BS.1770, for the fixture, `render` and the console. It needs only NumPy."""

import math
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Audio = NDArray[np.floating[Any]]
"""Frames × channels."""

_HOPS_PER_SECOND = 10
_MOMENTARY_HOPS, _SHORT_TERM_HOPS = 4, 30
_OFFSET_LU = -0.691
_ABSOLUTE_GATE_LUFS, _RELATIVE_GATE_LU = -70, -10
_SILENT = 1e-4
_CHUNK_FRAMES = 1 << 15
"""Long audio is measured in pieces that fit the processor's cache."""
_ROW = 32
"""Frames that are filtered by one row of a matrix product."""
_OVERSAMPLING, _PEAK_TAPS = 4, 32
_MOST_OVERSHOOT = 2.0
"""Audio has no peak between its samples that is this many times as high as those around it."""


def decibels(amplitude: float) -> float:
    """Minus infinity for 0."""
    return 20 * math.log10(amplitude) if amplitude > 0 else -math.inf


def _lufs(power: float) -> float:
    return _OFFSET_LU + decibels(power) / 2


def _k_weighting(sample_rate: int) -> list[tuple[NDArray[np.float64], NDArray[np.float64]]]:
    """The standard's shelf and high-pass as biquads. It gives them at 48 kHz, where these have its values."""

    def poles(hz: float, q: float) -> tuple[float, NDArray[np.float64]]:
        k = math.tan(math.pi * hz / sample_rate)
        return k, np.array([1 + k / q + k * k, 2 * (k * k - 1), 1 - k / q + k * k])

    q, high = 0.7071752369554196, 10 ** (3.999843853973347 / 20)
    k, a = poles(1681.974450955533, q)
    middle = high**0.4996667741545416 * k / q
    shelf = np.array([high + middle + k * k, 2 * (k * k - high), high - middle + k * k]) / a[0], a / a[0]
    a = poles(38.13547087602444, 0.5003270373238773)[1]
    return [shelf, (np.array([1.0, -2.0, 1.0]), a / a[0])]


class _RowFilter:
    """The K-weighting as matrices that act on a row of frames at once, since NumPy has no recursive filter.

    A row's output is `row @ direct + state @ ringing`. The next state is `row @ feed + state @ decay[_ROW]`.
    """

    def __init__(self, sample_rate: int) -> None:
        # Each column of the basis is one frame of the row, or one of the four values of the state.
        inputs, state = np.split(np.eye(_ROW + 4), [_ROW])
        outputs, decay = [], [state[:, _ROW:].T.copy()]
        biquads = _k_weighting(sample_rate)
        for value in inputs:
            for (b, a), held in zip(biquads, (state[:2], state[2:]), strict=True):
                out = b[0] * value + held[0]
                held[:] = b[1] * value - a[1] * out + held[1], b[2] * value - a[2] * out
                value = out
            outputs.append(value)
            decay.append(state[:, _ROW:].T.copy())
        self.direct, self.ringing = np.split(np.array(outputs, np.float32).T.copy(), [_ROW])
        self.feed, self.decay = state[:, :_ROW].T.astype(np.float32), decay

    def run(self, samples: Audio, state: NDArray[np.float64]) -> Audio:
        """Filters one channel, and updates its `state`."""
        whole, rest = divmod(len(samples), _ROW)
        rows = np.zeros((whole + 1, _ROW), np.float32)
        rows.reshape(-1)[: len(samples)] = samples
        states = np.vstack([state, rows[:-1] @ self.feed])
        reach, decay = 1, self.decay[_ROW]
        while reach <= whole and np.abs(decay).max() > 1e-7:  # each pass doubles the rows that are summed
            states[reach:] += states[:-reach] @ decay
            reach, decay = 2 * reach, decay @ decay
        state[:] = states[-1] @ self.decay[rest] + rows[-1, :rest] @ self.feed[_ROW - rest :]
        state[np.abs(state) < 1e-12] = 0  # denormal numbers are slow
        states[np.abs(states) < 1e-12] = 0
        filtered: Audio = rows @ self.direct + states.astype(np.float32) @ self.ringing
        return filtered.reshape(-1)[: len(samples)]


_row_filter = cache(_RowFilter)


class LoudnessMeter:
    """Takes mono or stereo audio in pieces of any length. Each figure is in LUFS, and is -inf for silence.

    Audio that is shorter than a figure's window is measured over its own length.
    """

    def __init__(self, sample_rate: int, most_seconds: int | None = None) -> None:
        """With `most_seconds` it forgets older audio, so that it can run for ever."""
        self._filter = _row_filter(sample_rate)
        self._hop_frames = round(sample_rate / _HOPS_PER_SECOND)
        self._most_hops = most_seconds and most_seconds * _HOPS_PER_SECOND
        self._states = np.zeros((2, 4))
        self._hops: list[float] = []
        """The energy of each whole tenth of a second."""
        self._energy, self._frames = 0.0, 0
        """Of the hop that is not yet whole."""

    def add(self, audio: Audio) -> None:
        for first in range(0, len(audio), _CHUNK_FRAMES):
            chunk = audio[first : first + _CHUNK_FRAMES]
            sides = [self._filter.run(*each) for each in zip(chunk.T, self._states, strict=False)]
            done = 0
            while done < len(chunk):
                end = min(len(chunk), done + self._hop_frames - self._frames)
                self._energy += sum(float(side[done:end] @ side[done:end]) for side in sides)
                self._frames, done = self._frames + end - done, end
                if self._frames == self._hop_frames:
                    self._hops.append(self._energy)
                    self._energy, self._frames = 0.0, 0
        if self._most_hops:
            del self._hops[: -self._most_hops]

    @property
    def integrated(self) -> float:
        """Over all of the audio, without its silences and its much quieter stretches."""
        if len(self._hops) < _MOMENTARY_HOPS:
            return lufs if (lufs := self.momentary) > _ABSOLUTE_GATE_LUFS else -math.inf
        powers = (
            np.convolve(self._hops, np.ones(_MOMENTARY_HOPS), "valid") / _MOMENTARY_HOPS / self._hop_frames
        )
        powers = powers[powers > 10 ** ((_ABSOLUTE_GATE_LUFS - _OFFSET_LU) / 10)]
        if not len(powers):
            return -math.inf
        return _lufs(powers[powers > powers.mean() * 10 ** (_RELATIVE_GATE_LU / 10)].mean())

    @property
    def momentary(self) -> float:
        """Of the last 0.4 s."""
        return self._latest(_MOMENTARY_HOPS)

    @property
    def short_term(self) -> float:
        """Of the last 3 s."""
        return self._latest(_SHORT_TERM_HOPS)

    def _latest(self, hops: int) -> float:
        if len(self._hops) >= hops:
            return _lufs(sum(self._hops[-hops:]) / (hops * self._hop_frames))
        frames = len(self._hops) * self._hop_frames + self._frames
        return _lufs((sum(self._hops) + self._energy) / max(frames, 1))


class PeakMeter:
    """The true peak: the highest level on or between the samples, at four times the sample rate.

    The first and last 16 frames count only by their samples, since audio that is cut there would overshoot.
    """

    def __init__(self) -> None:
        self.peak = 0.0
        """Whoever reads it may set it back to 0."""
        self._last: Audio | None = None

    @property
    def peak_db(self) -> float:
        return decibels(self.peak)

    def add(self, audio: Audio) -> None:
        for first in range(0, len(audio), _CHUNK_FRAMES):
            sides = audio[first : first + _CHUNK_FRAMES].T.astype(np.float32)
            sides = np.ascontiguousarray(sides if self._last is None else np.hstack([self._last, sides]))
            self._last = sides[:, -(_PEAK_TAPS - 1) :]
            for samples in sides:
                self._measure(samples)

    def _measure(self, samples: Audio) -> None:
        on_samples = max(float(samples.max()), -float(samples.min()))
        self.peak = max(self.peak, on_samples)
        if on_samples * _MOST_OVERSHOOT <= self.peak or (count := len(samples) - _PEAK_TAPS + 1) < 1:
            return
        padded = np.zeros((-(-count // _ROW) + 1, _ROW), np.float32)
        padded.reshape(-1)[: len(samples)] = samples
        between = (np.hstack([padded[:-1], padded[1:]]) @ self._interpolator).reshape(-1)
        between = between[: count * (_OVERSAMPLING - 1)]
        self.peak = max(self.peak, float(between.max()), -float(between.min()))

    @cached_property
    def _interpolator(self) -> Audio:
        """Gives the three values after each frame of a row, from that row and the next: a windowed sinc."""
        at = np.arange(_ROW)[:, None] + _PEAK_TAPS / 2 - 1 + np.arange(1, _OVERSAMPLING) / _OVERSAMPLING
        offsets = np.arange(2 * _ROW)[:, None] - at.reshape(-1)
        window = np.where(np.abs(offsets) < _PEAK_TAPS / 2, np.cos(np.pi * offsets / _PEAK_TAPS) ** 2, 0)
        return (np.sinc(offsets) * window).astype(np.float32)


def integrated_lufs(audio: Audio, sample_rate: int) -> float:
    meter = LoudnessMeter(sample_rate)
    meter.add(audio)
    return meter.integrated


def true_peak_db(audio: Audio) -> float:
    meter = PeakMeter()
    meter.add(audio)
    return meter.peak_db


def limited_db(audio: Audio, reductions: Audio) -> float:
    """The most that the limiter turned down while this audio was not silent, as 0 or more.

    `reductions` has 1 less the limiter's gain for each frame.
    """
    if not reductions.any():
        return 0.0
    most = float(reductions[(np.abs(audio) > _SILENT).any(axis=1)].max(initial=0))
    return abs(decibels(1 - most))


class MixMeter:
    """The three figures of an output or a bus, from audio that comes in pieces."""

    def __init__(self, sample_rate: int, most_seconds: int | None = None) -> None:
        self.loudness, self._peak = LoudnessMeter(sample_rate, most_seconds), PeakMeter()
        self._limited_db = 0.0

    def add(self, audio: Audio, reductions: Audio) -> None:
        self.loudness.add(audio)
        self._peak.add(audio)
        self._limited_db = max(self._limited_db, limited_db(audio, reductions))

    def figures(self) -> dict[str, float]:
        return {
            "lufs": self.loudness.integrated,
            "true_peak_db": self._peak.peak_db,
            "limited_db": self._limited_db,
        }


def rounded(figures: dict[str, float], digits: int) -> dict[str, float | None]:
    """For JSON, which has no infinity: a figure of silence is None."""
    return {name: round(value, digits) if math.isfinite(value) else None for name, value in figures.items()}
