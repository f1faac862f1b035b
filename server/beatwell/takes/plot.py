"""A picture of a render: waveform with bar lines, spectrogram, and a row of marks for each sound or part."""

from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
import soundfile
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from beatwell.engine.events import Event
from beatwell.errors import Refusal, escaped_path
from beatwell.renderer.samples import Samples
from beatwell.takes.drafts import open_output

_COLUMNS = 1400
_WINDOW_SECONDS = 0.06
_LOWEST_HZ = 25
_RANGE_DB = (-100, -20)
_MOST_LABELS = 40
_MOST_BAR_LINES = 200
_MOST_BAR_NUMBERS = 50


def _stride(count: int, most: int) -> int:
    return 1 << (max(0, count - 1) // most).bit_length()


class Plot:
    def __init__(self, path: Path, sample_rate: int) -> None:
        if path.suffix.lower().lstrip(".") not in FigureCanvasBase.get_supported_filetypes():
            raise Refusal(f"--plot {escaped_path(path)}: expected a name that ends in .png, .svg or .pdf")
        self._format = path.suffix.lower().lstrip(".")
        self._rate = sample_rate
        self._rows: dict[str, list[float]] = defaultdict(list)
        self._lines: list[tuple[float, str]] = []
        self._sections: list[tuple[float, str]] = []
        self._bars: list[Event] = []

    def add_event(self, event: Event) -> None:
        seconds = event.frame / self._rate
        if event.kind in ("note", "sound"):
            self._rows[event.name].append(seconds)
        elif event.kind == "section":
            self._sections.append((seconds, event.name))
        elif event.kind in ("transport", "terrain") and event.name not in ("speed", "tempo", "start"):
            self._lines.append((seconds, event.name))

    def add_bar(self, event: Event) -> None:
        self._bars.append(event)

    def draw(self, wav: Path, into: Path) -> None:
        seconds, lows, highs, spectra = self._columns(wav)
        marks_height = 0.4 + 0.16 * len(self._rows)
        figure = Figure(figsize=(12, 4.8 + marks_height), layout="constrained")
        wave, spectrum, marks = figure.subplots(3, sharex=True, height_ratios=(1.6, 3, marks_height))
        wave.fill_between(seconds[:-1], lows, highs, step="post", color="#1f6f8b", linewidth=0)
        wave.set(ylabel="level", ylim=(-1, 1), xlim=(0, seconds[-1]))
        hz = np.linspace(0, self._rate / 2, spectra.shape[1])
        decibels = 20 * np.log10(spectra.T + 1e-9)
        spectrum.pcolormesh(seconds[:-1], hz[1:], decibels[1:], clim=_RANGE_DB, cmap="magma", rasterized=True)
        spectrum.set(yscale="log", ylabel="Hz", ylim=(_LOWEST_HZ, self._rate / 2))
        if self._rows:
            marks.eventplot(
                list(self._rows.values()), lineoffsets=range(len(self._rows)), linelengths=0.8, linewidths=1
            )
        marks.set_yticks(range(len(self._rows)), list(self._rows), fontsize=8)
        marks.set(xlabel="seconds", ylim=(len(self._rows) - 0.4, -0.6))
        for at, name in self._lines[:_MOST_LABELS]:
            for axes in (wave, marks):
                axes.axvline(at, color="#d1495b", linewidth=0.8)
            wave.annotate(f" {name}", (at, 0.92), va="top", color="#d1495b", fontsize=9)
        self._draw_form(wave, soundfile.info(wav).frames)
        with open_output(into) as file:
            figure.savefig(file, format=self._format, dpi=100)

    def _draw_form(self, wave: Axes, frames: int) -> None:
        """Where there are too many bars to tell apart, it draws every second one, or fourth, and so on."""
        heard = (bar for bar in self._bars if not bar.void and bar.frame < frames)
        bars = [(bar.frame / self._rate, bar.details["bar"]) for bar in heard]
        lines, numbered = (bars[:: _stride(len(bars), most)] for most in (_MOST_BAR_LINES, _MOST_BAR_NUMBERS))
        wave.vlines([at for at, _ in lines], -1, 1, color="#444444", linewidth=0.5, gid="bars")
        numbers = wave.secondary_xaxis("top")
        numbers.set_xticks([at for at, _ in numbered], [str(bar) for _, bar in numbered], fontsize=7)
        for at, name in self._sections[:_MOST_LABELS]:
            wave.axvline(at, color="#2a9d3f", linewidth=1.2)
            wave.annotate(f" {name}", (at, -0.92), color="#2a9d3f", fontsize=9, parse_math=False)

    def _columns(self, wav: Path) -> tuple[Samples, Samples, Samples, Samples]:
        """Reads a column at a time, so that a render of hours needs no more memory than a short one."""
        window = np.hanning(round(_WINDOW_SECONDS * self._rate))
        columns = []
        with soundfile.SoundFile(wav) as sound:
            edges = np.linspace(0, max(sound.frames, _COLUMNS), _COLUMNS + 1).astype(int)
            for start, end in pairwise(edges):
                sound.seek(min(start, sound.frames))
                audio = sound.read(end - start, fill_value=0)
                sound.seek(min(max(0, (start + end - len(window)) // 2), sound.frames))
                around = sound.read(len(window), fill_value=0).mean(axis=1)
                columns.append(
                    (audio.min(), audio.max(), np.abs(np.fft.rfft(around * window)) * 2 / window.sum())
                )
        lows, highs, spectra = (np.array(values, np.float32) for values in zip(*columns, strict=True))
        return (edges / self._rate).astype(np.float32), lows, highs, spectra
