"""Finds the tempo and the first downbeat of a recording that keeps a steady beat.

The onsets of a steady song repeat at its tempo, so their spectrum has sharp lines at that rate and at its
multiples. Over minutes of music those lines give the tempo to a thousandth of a beat a minute. Folding the
onsets onto one beat then shows where the beat falls.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from beatwell.errors import Refusal
from beatwell.sources.decoding import Decoder, open_file, resampled

SHORTEST_SECONDS, LONGEST_SECONDS = 4, 20 * 60

_RATE, _WINDOW, _HOP = 16_000, 256, 32
_FRAME_RATE = _RATE / _HOP
_BAND_EDGES = [1, 3, 5, 9, 17, 33, 65, 97]
"""In bins of 62.5 Hz."""
_RISE_FRAMES = 3
_SLOWEST_BPM, _FASTEST_BPM, _USUAL_BPM = 60, 240, 130
_SPECTRUM_POINTS = 1 << 22
_BEATS_IN_A_BAR = 4
_PASSAGE_SECONDS = 8
_NEAR_SECONDS = 0.012
_LEAST_LIKENESS = 0.35
"""The correlation of a passage's beat with the rest of the song's, above which it keeps that beat."""
_SURE_SHARE, _STEADY_SHARE = 0.85, 0.6

Signal = NDArray[np.float64]


class Tempo(NamedTuple):
    bpm: float
    offset_seconds: float
    """The bar line on which the music begins, or the one before its pickup."""
    doubts: list[str]


def find_tempo(path: str) -> Tempo:
    """Refuses a recording whose tempo is not steady. It listens to the first `LONGEST_SECONDS`."""
    levels = _levels(path)
    onsets = np.maximum(0, levels[:, _RISE_FRAMES:] - levels[:, :-_RISE_FRAMES])
    strength = onsets.sum(axis=0)
    bpm = _strongest_bpm(strength)
    beat_frames = _FRAME_RATE * 60 / bpm
    sounding = np.flatnonzero(levels.sum(axis=0)[_RISE_FRAMES:] > 0.1 * levels.sum(axis=0).mean())
    share = _steady_share(strength, beat_frames, sounding[0], sounding[-1])
    if share < _STEADY_SHARE:
        raise Refusal(
            f"the tempo is not steady: the best fit, {bpm:.1f} bpm, holds for {share:.0%} of it. "
            "Give the track a `tempo` map, or a MIDI file"
        )
    doubts = [f"only {share:.0%} of it is heard to keep this beat"] * (share < _SURE_SHARE)
    beat = _folded(strength, beat_frames)
    first_frame = float(beat.argmax()) / len(beat) * beat_frames
    if np.roll(beat, len(beat) // 2)[beat.argmax()] - beat.mean() > 0.9 * (beat.max() - beat.mean()):
        doubts.append("the off-beats are as strong as the beats, so the offset may be half a beat out")
    beats = np.arange(first_frame - beat_frames, len(strength), beat_frames)
    begins = sounding[0] + beat_frames / 4
    downbeat, is_clear = _downbeat(levels, onsets, beats, begins)
    doubts += ["the offset is on a beat, which may not be the first of its bar"] * (not is_clear)
    lines = beats[downbeat::_BEATS_IN_A_BAR]
    lines = lines[lines > -_NEAR_SECONDS * _FRAME_RATE]
    line = lines[max(0, int(lines.searchsorted(begins)) - 1)]
    return Tempo(bpm, max(0.0, float(line) / _FRAME_RATE), doubts)


def _levels(path: str) -> Signal:
    """[bands, frames], as logarithms. Frame n + `_RISE_FRAMES` is centred on n / `_FRAME_RATE` seconds."""
    window = np.hanning(_WINDOW).astype(np.float32)
    left, pieces, frames = np.zeros(_WINDOW // 2 + _RISE_FRAMES * _HOP, np.float32), [], 0
    with open_file(path) as stream:
        decoder = Decoder(stream)
        mono = (block.mean(axis=1, keepdims=True) for block in decoder.blocks())
        for block in resampled(mono, 1, decoder.sample_rate, _RATE):
            if len(left := np.concatenate((left, block[:, 0]))) >= _WINDOW:
                spectra = np.abs(np.fft.rfft(sliding_window_view(left, _WINDOW)[::_HOP] * window))
                pieces.append(np.add.reduceat(spectra**2, _BAND_EDGES, axis=1))
                left = left[len(spectra) * _HOP :]
                if (frames := frames + len(spectra)) > LONGEST_SECONDS * _FRAME_RATE:
                    break
    if frames < SHORTEST_SECONDS * _FRAME_RATE:
        raise Refusal(f"it is too short to have a tempo; give at least {SHORTEST_SECONDS} s")
    power = np.concatenate(pieces).T.astype(np.float64)
    if not power.any():
        raise Refusal("it is silent")
    levels: Signal = np.log1p(power / (0.1 * power.mean(axis=1, keepdims=True) + 1e-4 * power.mean()))
    return levels


def _strongest_bpm(strength: Signal) -> float:
    spectrum = np.abs(np.fft.rfft(strength - strength.mean(), _SPECTRUM_POINTS))

    def lines(bpms: Signal, *multiples: float) -> Signal:
        points = np.outer(multiples, bpms) * (_SPECTRUM_POINTS / _FRAME_RATE / 60)
        heights: Signal = spectrum[points.round().astype(int)]
        return heights

    bpms = np.arange(_SLOWEST_BPM, _FASTEST_BPM, 0.005)
    likelihood = np.exp(-0.5 * np.log2(bpms / _USUAL_BPM) ** 2)
    best = bpms[[(lines(bpms, 1, 2, 3, 4).sum(axis=0) * likelihood).argmax()]]
    is_every_other_beat_weak = lines(best, 0.5, 1.5, 2.5).sum() > 0.6 * lines(best, 1, 2, 3).sum()
    if is_every_other_beat_weak and best[0] / 2 > _SLOWEST_BPM - 1:
        best /= 2
    near = best[0] + np.linspace(-1, 1, 2001) * 15 * _FRAME_RATE / len(strength)
    return float(near[(lines(near, *range(1, 25)) ** 2).sum(axis=0).argmax()])


def _folded(strength: Signal, beat_frames: float, first: int = 0, end: int | None = None) -> Signal:
    """The mean strength at each moment of the beat, over those frames."""
    frames, moments = np.arange(len(strength))[first:end], math.floor(beat_frames)
    places = np.round(frames / beat_frames * moments).astype(int) % moments
    beat = np.bincount(places, strength[first:end], moments) / np.maximum(
        1, np.bincount(places, None, moments)
    )
    smoothed: Signal = np.roll(beat, 1) + 2 * beat + np.roll(beat, -1)
    return smoothed


def _steady_share(strength: Signal, beat_frames: float, first: int, last: int) -> float:
    """Of the passages between those frames: the share whose beat is that of all the others."""
    count = max(2, round((last - first) / _FRAME_RATE / _PASSAGE_SECONDS))
    edges = np.linspace(first, last, count + 1).astype(int)
    beats = np.array([_folded(strength, beat_frames, *span) for span in pairwise(edges)])
    beats -= beats.mean(axis=1, keepdims=True)
    others = beats.sum(axis=0) - beats
    by_lag = np.fft.irfft(np.fft.rfft(beats) * np.fft.rfft(others).conj(), beats.shape[1])
    by_lag /= (np.linalg.norm(beats, axis=1) * np.linalg.norm(others, axis=1) + 1e-12)[:, None]
    reach = round(_NEAR_SECONDS * _FRAME_RATE)
    near = by_lag[:, np.arange(-reach, reach + 1)].max(axis=1)
    return float(np.mean((near > _LEAST_LIKENESS) & (near > 0.7 * by_lag.max(axis=1))))


def _downbeat(levels: Signal, onsets: Signal, beats: Signal, begins: float) -> tuple[int, bool]:
    """Which of the first four beats begins a bar, and whether that is clear.

    The sound changes most at bar lines, the bass is strongest on them, and most songs begin on one.
    """
    edges = np.clip(beats - _NEAR_SECONDS * _FRAME_RATE, 0, onsets.shape[1] - 1).astype(int)
    sums = np.cumsum(levels, axis=1)[:, edges]
    bar = _BEATS_IN_A_BAR
    after, before = (np.take(sums, np.arange(len(beats)) + step, 1, mode="clip") for step in (bar, -bar))
    change = ((after - 2 * sums + before) ** 2).sum(axis=0)
    attack = round(3 * _NEAR_SECONDS * _FRAME_RATE)
    bass = np.array([onsets[:2, edge : edge + attack].sum() for edge in edges])
    votes = np.zeros(bar)
    for signs in (change, bass):
        means = np.array([signs[beat::bar].mean() for beat in range(bar)])
        votes += means / (means.mean() + 1e-12)
    votes[(beats.searchsorted(begins) - 1) % bar] += 0.1
    second, best = np.sort(votes)[-2:]
    return int(votes.argmax()), bool(best - second > 0.15)
