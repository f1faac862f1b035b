"""The plain value that every reader gives, and what the readers share."""

import codecs
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from beatwell.errors import Refusal, quoted
from beatwell.project.midi import MAX_NOTES
from beatwell.project.tracks import MAX_CHANGES, MAX_STOP_SECONDS
from beatwell.time.meter import COMMON_TIME, Signature
from beatwell.time.tempo import TempoMap
from beatwell.time.ticks import TICKS_PER_BEAT, fine_tick_of

SLOWEST_BPM, FASTEST_BPM = 1, 10_000
"""Wider than in YAML, since charts use extreme tempos to make their notes crawl or leap."""

_LARGEST_NUMBER = 1e9


class ChartNote(NamedTuple):
    beat: float
    beats: float
    """0 unless it is a hold."""
    lane: int


class Difficulty(NamedTuple):
    name: str
    lanes: int
    notes: list[ChartNote]
    level: int = 0
    """The chart's own rating, or 0."""


@dataclass
class Chart:
    """Its tempos, stops, meters and sections are by beat."""

    title: str = ""
    artist: str = ""
    audio: dict[str, str] = field(default_factory=dict)
    """Each stem's file, as the chart spells it."""
    offset_seconds: float = 0.0
    """Where beat 0 falls in the audio."""
    preview_seconds: float | None = None
    tempos: dict[float, float] = field(default_factory=dict)
    stops: dict[float, float] = field(default_factory=dict)
    meters: dict[float, Signature] = field(default_factory=dict)
    sections: list[tuple[float, str]] = field(default_factory=list)
    difficulties: list[Difficulty] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """The difficulties that cannot be played, each with the cause."""

    def tempo_map(self) -> TempoMap:
        """Refuses tempos and stops that the beat cannot follow."""
        if 0 not in self.tempos:
            raise Refusal("it gives no tempo at beat 0")
        if max(len(self.tempos), len(self.stops), len(self.meters)) > MAX_CHANGES:
            raise Refusal(f"it has more than the limit of {MAX_CHANGES:,} tempos, stops or meters")
        for beat, bpm in self.tempos.items():
            if bpm < 0:
                raise Refusal(f"it has a negative tempo at beat {beat:g}, which is not supported")
            if not SLOWEST_BPM <= round(bpm, 3) <= FASTEST_BPM:
                limits = f"{SLOWEST_BPM} to {FASTEST_BPM:,} bpm"
                raise Refusal(f"expected a tempo of {limits} at beat {beat:g}, got {bpm:g}")
        for beat, seconds in self.stops.items():
            if seconds < 0:
                raise Refusal(f"it has a negative stop at beat {beat:g}: a warp, which is not supported")
            if seconds > MAX_STOP_SECONDS:
                raise Refusal(f"the stop at beat {beat:g} is longer than the limit of {MAX_STOP_SECONDS} s")
        return TempoMap.of_beats(self.tempos, self.stops)


def text_of(content: bytes) -> str:
    """No format names an encoding. Bytes that are not UTF-8 are replaced, which spoils only a title."""
    return content.decode("utf-16" if content.startswith(codecs.BOM_UTF16_LE) else "utf-8-sig", "replace")


def number(text: str, what: str) -> float:
    try:
        if abs(value := float(text)) <= _LARGEST_NUMBER:
            return value
    except ValueError:
        pass
    raise Refusal(f"{what}: expected a number, got {quoted(text.strip())}")


def signature(upper: float, lower: float) -> Signature:
    """A meter only draws bar lines, so one that cannot be is read as 4/4."""
    is_possible = 1 <= upper <= 999 and lower in (1, 2, 4, 8, 16, 32, 64, 128)
    return Signature(int(upper), int(lower)) if is_possible else COMMON_TIME


def check_note_count(count: int) -> None:
    if count > MAX_NOTES:
        raise Refusal(f"it has more than the limit of {MAX_NOTES:,} notes")


def merged(charts: Sequence[Chart]) -> Chart:
    """One chart, from those of a song whose difficulties each have their own timing.

    It has the audio and the timing that most of them share. The notes of the others keep their times, on
    other beats. If one of those notes would fall within a stop, the song has no stops.
    """
    audios = [chart.audio for chart in charts]
    audio = max(audios, key=audios.count)
    left_out = [line for chart in charts for line in chart.left_out]
    for chart in (chart for chart in charts if chart.audio != audio):
        left_out += (f"{quoted(each.name)} is for another recording" for each in chart.difficulties)
    charts = [chart for chart in charts if chart.audio == audio]
    timings = [(chart.offset_seconds, chart.tempo_map()) for chart in charts]
    main = charts[timings.index(max(timings, key=timings.count))]
    difficulties = [each for chart in charts for each in _retimed(chart, main).difficulties]
    if main.stops and _has_note_in_stop(difficulties, main.tempo_map()):
        main = _retimed(main, replace(main, stops={}))
        difficulties = [each for chart in charts for each in _retimed(chart, main).difficulties]
    return _from_first_note(replace(main, difficulties=difficulties, left_out=left_out))


def _has_note_in_stop(difficulties: list[Difficulty], tempo: TempoMap) -> bool:
    notes = (note for each in difficulties for note in each.notes)
    ticks = (round(at * TICKS_PER_BEAT, 7) for beat, beats, _ in notes for at in (beat, beat + beats))
    return any(tempo.stop_at(tick) not in (None, tick) for tick in ticks)


def _retimed(chart: Chart, onto: Chart) -> Chart:
    """`onto`, with the notes and sections of `chart` at their own times."""
    old, new, later_seconds = chart.tempo_map(), onto.tempo_map(), chart.offset_seconds - onto.offset_seconds
    if old == new and not later_seconds:
        return replace(onto, difficulties=chart.difficulties, sections=chart.sections)

    def moved(beat: float) -> float:
        return new.tick_at(old.seconds_at(beat * TICKS_PER_BEAT) + later_seconds) / TICKS_PER_BEAT

    def moved_note(beat: float, beats: float, lane: int) -> ChartNote:
        return ChartNote(start := moved(beat), beats and moved(beat + beats) - start, lane)

    return replace(
        onto,
        difficulties=[
            each._replace(notes=[moved_note(*note) for note in each.notes]) for each in chart.difficulties
        ],
        sections=[(max(0.0, moved(beat)), name) for beat, name in chart.sections],
    )


def _from_first_note(chart: Chart) -> Chart:
    """Moves beat 0 back by whole bars if any note lies before it, since negative beats are the count-in."""
    first_beat = min((min(each.notes).beat for each in chart.difficulties if each.notes), default=0)
    if fine_tick_of(first_beat) >= 0:
        return chart
    meter = chart.meters.get(0, COMMON_TIME)
    bar_beats = meter.ticks / TICKS_PER_BEAT
    added = math.ceil(-first_beat / bar_beats) * bar_beats
    return replace(
        chart,
        offset_seconds=chart.offset_seconds - added * 60 / chart.tempos[0],
        tempos={beat and beat + added: bpm for beat, bpm in chart.tempos.items()},
        stops={beat + added: seconds for beat, seconds in chart.stops.items()},
        meters={beat and beat + added: each for beat, each in chart.meters.items()},
        sections=[(beat + added, name) for beat, name in chart.sections],
        difficulties=[
            each._replace(notes=[note._replace(beat=note.beat + added) for note in each.notes])
            for each in chart.difficulties
        ],
    )
