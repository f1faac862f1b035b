"""Reads StepMania's .sm and .ssc files."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from msdparser import parse_msd

from beatwell.errors import Refusal, quoted
from beatwell.project.charts.chart import (
    Chart,
    ChartNote,
    Difficulty,
    check_note_count,
    merged,
    number,
    signature,
    text_of,
)
from beatwell.project.tracks import MAX_PARTS, WHOLE_SONG
from beatwell.time.ticks import FINE_TICK, TICKS_PER_BEAT

_ROWS_PER_BEAT = 48
"""StepMania puts each change of timing on this grid, so 4.333 is a third of the way through beat 4."""
_BEATS_PER_MEASURE = 4
_TAP, _HOLD, _TAIL, _ROLL, _LIFT = "1234L"
_STEP = re.compile("[1234L]")
"""Mines, fakes and keysounds are not notes to hit."""
_COMMENT = re.compile(r"//[^\r\n]*")
_ANNOTATION = re.compile(r"\[\d*\]|\{[^{}\n]*\}")
_SM_FIELDS = ("STEPSTYPE", "DESCRIPTION", "DIFFICULTY", "METER", "RADARVALUES", "NOTES")
_SONG_TIMING = ("BPMS", "STOPS", "DELAYS", "WARPS", "FAKES")
_OLD_TAGS = {"FREEZES": "STOPS", "NOTES2": "NOTES"}

Tags = dict[str, str]


def read_stepmania(content: bytes) -> Chart:
    song, all_steps = _tags(text_of(content))
    check_note_count(sum(steps["NOTES"].count(head) for steps in all_steps for head in (_TAP, _HOLD, _ROLL)))
    charts = []
    for steps in all_steps:
        # An .ssc difficulty that has its own tempos has none of the song's timing but the offset.
        own = dict.fromkeys(_SONG_TIMING, "") if steps.get("BPMS") else {}
        tags = song | own | {tag: value for tag, value in steps.items() if value}
        charts.append(replace(_song(tags), difficulties=[_difficulty(tags)]))
    return merged(charts or [_song(song)])


def _tags(text: str) -> tuple[Tags, list[Tags]]:
    """Those of the song, and those of each difficulty."""
    song: Tags = {}
    all_steps: list[Tags] = []
    tags = song
    # The library is several times as quick with no comments. It cannot end on an escape.
    for parameter in parse_msd(string=_COMMENT.sub("", text) + "\n", ignore_stray_text=True):
        tag, *values = (component.strip() for component in parameter.components)
        tag = _OLD_TAGS.get(tag.upper(), tag.upper())
        if tag == "NOTEDATA":
            all_steps.append(tags := {"NOTES": ""})
        elif tag == "NOTES" and tags is song:
            if len(values) < len(_SM_FIELDS):
                raise Refusal(f"#NOTES: expected {len(_SM_FIELDS)} fields, got {len(values)}")
            all_steps.append(dict(zip(_SM_FIELDS, values, strict=False)))
        else:
            tags[tag] = ":".join(values)
        if len(all_steps) > MAX_PARTS:
            raise Refusal(f"it has more than the limit of {MAX_PARTS} difficulties")
    return song, all_steps


def _changes(tags: Tags, tag: str) -> Iterator[tuple[float, str]]:
    """Each beat and its value, from a list such as `0=120,8=90`."""
    for change in filter(str.strip, tags.get(tag, "").split(",")):
        beat, _, value = change.partition("=")
        yield max(0, round(number(beat, f"#{tag}") * _ROWS_PER_BEAT) / _ROWS_PER_BEAT), value


def _numbers(tags: Tags, tag: str) -> dict[float, float]:
    """StepMania ignores a change whose value is 0."""
    return {beat: value for beat, text in _changes(tags, tag) if (value := number(text, f"#{tag}"))}


def _song(tags: Tags) -> Chart:
    if warps := _numbers(tags, "WARPS"):
        raise Refusal(f"it has a warp at beat {min(warps):g}, which is not supported")
    if not (tempos := _numbers(tags, "BPMS")):
        raise Refusal("it has no #BPMS")
    offset_seconds = 0.0 - number(tags.get("OFFSET") or "0", "#OFFSET")
    stops = defaultdict(float, _numbers(tags, "STOPS"))
    for beat, seconds in _numbers(tags, "DELAYS").items():
        if beat:  # a delay is a stop that comes just before the notes of its beat
            stops[beat - FINE_TICK / TICKS_PER_BEAT] += seconds
        else:
            offset_seconds += seconds
    meters = ((beat, *text.partition("=")) for beat, text in _changes(tags, "TIMESIGNATURES"))
    return Chart(
        title=" ".join(filter(None, (tags.get("TITLE") or tags.get("TITLETRANSLIT"), tags.get("SUBTITLE")))),
        artist=tags.get("ARTIST") or tags.get("ARTISTTRANSLIT", ""),
        audio={WHOLE_SONG: tags.get("MUSIC", "")},
        offset_seconds=offset_seconds,
        preview_seconds=_seconds(tags["SAMPLESTART"]) if tags.get("SAMPLESTART") else None,
        tempos={0: tempos[min(tempos)]} | tempos,
        stops=dict(stops),
        meters={
            beat: signature(number(upper, "#TIMESIGNATURES"), number(lower, "#TIMESIGNATURES"))
            for beat, upper, _, lower in meters
        },
        sections=list(_changes(tags, "LABELS")),
    )


def _seconds(text: str) -> float:
    """Old files give minutes too, as `1:05.5`."""
    minutes, _, seconds = text.rpartition(":")
    return 60 * number(minutes or "0", "#SAMPLESTART") + number(seconds, "#SAMPLESTART")


def _difficulty(tags: Tags) -> Difficulty:
    name = f"{tags.get('STEPSTYPE', '')} {tags.get('DIFFICULTY', '')}"
    notes: list[ChartNote] = []
    lanes = 0
    for player in _ANNOTATION.sub("", tags.get("NOTES", "")).upper().split("&"):
        holds: dict[int, int] = {}
        for measure, text in enumerate(player.split(",")):
            rows = text.split()
            width = len(rows[0]) if rows else 0
            if len(cells := "".join(rows)) != width * len(rows):
                raise Refusal(f"{quoted(name)}: the rows of measure {measure + 1} differ in length")
            lanes = max(lanes, width)
            for step in _STEP.finditer(cells):
                row, lane = divmod(step.start(), width)
                beat = _BEATS_PER_MEASURE * (measure + row / len(rows))
                if step[0] != _TAIL:
                    holds.pop(lane, None)
                    if step[0] in (_HOLD, _ROLL):
                        holds[lane] = len(notes)
                    notes.append(ChartNote(beat, 0.0, lane))
                elif lane in holds:
                    start = notes[index := holds.pop(lane)].beat
                    notes[index] = ChartNote(start, beat - start, lane)
    for start, beats in _numbers(tags, "FAKES").items():
        notes = [note for note in notes if not start <= note.beat < start + beats]
    level = tags.get("METER", "")
    return Difficulty(name, lanes, notes, int(level[:6]) if level.isdecimal() else 0)
