"""Reads osu!'s .osu files. Each holds one difficulty, whose notes are timed in milliseconds."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from operator import attrgetter
from typing import NamedTuple

from beatwell.errors import Refusal, quoted
from beatwell.project.charts.chart import (
    FASTEST_BPM,
    SLOWEST_BPM,
    Chart,
    ChartNote,
    Difficulty,
    check_note_count,
    number,
    signature,
    text_of,
)
from beatwell.project.tracks import WHOLE_SONG
from beatwell.time.ticks import TICKS_PER_BEAT

_MANIA = 3
_MOST_KEYS = 18
_FIELD_WIDTH = 512
_SLIDER, _SPINNER, _HOLD = 2, 8, 128
_OLD_FORMAT = re.compile(r"\s*osu file format v[1-4]\b")
_OLD_FORMAT_MS = 24
"""osu! plays the files of its first four formats this much later than they say."""
_SHORTEST_BEAT_MS, _LONGEST_BEAT_MS = 60_000 / FASTEST_BPM, 60_000 / SLOWEST_BPM


class _Point(NamedTuple):
    """A timing point. One that is inherited has the beat of the last that is not."""

    ms: float
    is_inherited: bool
    beat_ms: float
    meter: float
    slider_speed: float = 1.0


def read_osu(content: bytes) -> Chart:
    text = text_of(content)
    sections = _sections(text)
    pairs = (line.partition(":") for name in ("general", "metadata", "difficulty") for line in sections[name])
    values = {key.strip().lower(): value.strip() for key, _, value in pairs}

    def setting(key: str, default: float) -> float:
        return number(values[key.lower()], key) if values.get(key.lower()) else default

    check_note_count(len(sections["hitobjects"]))
    points, preview_ms = _points(sections["timingpoints"]), setting("PreviewTime", -1)
    chart = Chart(
        title=values.get("titleunicode") or values.get("title", ""),
        artist=values.get("artistunicode") or values.get("artist", ""),
        audio={WHOLE_SONG: values.get("audiofilename", "")},
        preview_seconds=preview_ms / 1000 if preview_ms >= 0 else None,
    )
    first_ms = _add_timing(chart, points)
    chart.offset_seconds = (first_ms + _OLD_FORMAT_MS * bool(_OLD_FORMAT.match(text))) / 1000
    lanes = max(1, min(_MOST_KEYS, round(setting("CircleSize", 5)))) if setting("Mode", 0) == _MANIA else 1
    pixels_per_beat = 100 * max(0.4, min(3.6, setting("SliderMultiplier", 1.4)))
    tempo, notes = chart.tempo_map(), []
    for line in sections["hitobjects"]:
        x, start_ms, end_ms = _hit_object(line, points, pixels_per_beat)
        beat = tempo.tick_at((start_ms - first_ms) / 1000) / TICKS_PER_BEAT
        beats = (
            tempo.tick_at((end_ms - first_ms) / 1000) / TICKS_PER_BEAT - beat if end_ms > start_ms else 0.0
        )
        notes.append(ChartNote(beat, beats, max(0, min(lanes - 1, int(x * lanes // _FIELD_WIDTH)))))
    chart.difficulties = [Difficulty(values.get("version") or "normal", lanes, notes)]
    return chart


def _sections(text: str) -> defaultdict[str, list[str]]:
    sections: defaultdict[str, list[str]] = defaultdict(list)
    lines = sections[""]
    for line in map(str.strip, text.splitlines()):
        if line.startswith("[") and line.endswith("]"):
            lines = sections[line[1:-1].lower()]
        elif line and not line.startswith("//"):
            lines.append(line)
    return sections


def _points(lines: list[str]) -> list[_Point]:
    """In order of time."""
    written = []
    for line in lines:
        ms, length, meter, *rest = [*line.split(","), "", ""]
        try:
            beat_ms = float(length)  # NaN and huge lengths are tricks that maps really use
        except ValueError:
            raise Refusal(
                f"[TimingPoints]: expected a time and a beat's length, got {quoted(line)}"
            ) from None
        is_inherited = not beat_ms > 0 or [each.strip() for each in rest[3:4]] == ["0"]
        meter_beats = number(meter.strip() or "4", "[TimingPoints]")
        written.append(_Point(number(ms, "[TimingPoints]"), is_inherited, beat_ms, meter_beats))
    written.sort(key=attrgetter("ms", "is_inherited"))
    if (beat_ms := next((point.beat_ms for point in written if not point.is_inherited), 0)) == 0:
        raise Refusal("it has no timing point that gives a tempo")
    points = []
    for point in written:
        beat_ms = beat_ms if point.is_inherited else point.beat_ms
        speed = max(0.1, min(10, -100 / point.beat_ms)) if point.beat_ms < 0 else 1.0
        held_ms = max(_SHORTEST_BEAT_MS, min(_LONGEST_BEAT_MS, beat_ms))
        points.append(point._replace(beat_ms=held_ms, slider_speed=speed))
    return points


def _add_timing(chart: Chart, points: list[_Point]) -> float:
    """Gives the chart its tempos and meters, and returns the time of beat 0.

    Each timing point begins a new beat and bar, wherever it falls. So the beat before it is stretched or
    squeezed to end there.
    """
    first, *later = (point for point in points if not point.is_inherited)
    beat, last = 0, first
    for point in [first, *later]:
        if (span_ms := point.ms - last.ms) >= _SHORTEST_BEAT_MS:
            beats = max(1, round(span_ms / last.beat_ms))
            if not _SHORTEST_BEAT_MS <= span_ms - (beats - 1) * last.beat_ms <= _LONGEST_BEAT_MS:
                beats += 1 if span_ms > beats * last.beat_ms else -1
            if not math.isclose(span_ms, beats * last.beat_ms, rel_tol=0, abs_tol=1e-6):
                chart.tempos[beat + beats - 1] = 60_000 / (span_ms - (beats - 1) * last.beat_ms)
            beat, last = beat + beats, point
        else:
            last = point._replace(ms=last.ms)
        chart.tempos[beat], chart.meters[beat] = 60_000 / point.beat_ms, signature(point.meter, 4)
    return first.ms


def _hit_object(line: str, points: list[_Point], pixels_per_beat: float) -> tuple[float, float, float]:
    """Its place across the field, its start and its end. Sliders and spinners are holds."""
    fields = line.split(",")

    def field(index: int) -> float:
        return number(fields[index].partition(":")[0] if index < len(fields) else "", "[HitObjects]")

    start_ms = end_ms = field(2)
    if (kind := int(field(3))) & (_HOLD | _SPINNER):
        end_ms = field(5)
    elif kind & _SLIDER and len(fields) > 7:
        point = points[bisect_right(points, start_ms, 1, key=attrgetter("ms")) - 1]
        speed = point.slider_speed if point.ms <= start_ms else 1.0
        end_ms += max(1, field(6)) * field(7) / (pixels_per_beat * speed) * point.beat_ms
    return field(0), start_ms, end_ms
