"""Reads Clone Hero's .chart files."""

import re
from collections.abc import Iterator

from beatwell.errors import Refusal
from beatwell.project.charts.band import DRUMS, INSTRUMENTS, LEVELS
from beatwell.project.charts.chart import Chart, ChartNote, check_note_count, number, signature, text_of
from beatwell.project.tracks import WHOLE_SONG

_HEADING = re.compile(r"^[ \t]*\[(\w+)\][ \t]*$", re.MULTILINE)
_NOTE = re.compile(r"^[ \t]*(\d{1,12})[ \t]*=[ \t]*N[ \t]+(\d{1,3})[ \t]+(\d{1,12})", re.MULTILINE)
_SECTION = re.compile(r'E\s+"?\[?(?:section[ _]|prc_)([^"\]]*)')
_PADS = {number: number for number in range(6)}
_LANES = {5: {0: 0, 1: 1, 2: 2, 3: 3, 4: 4, 7: 5}, 6: {0: 0, 1: 1, 2: 2, 3: 3, 4: 4, 8: 5, 7: 6}}
"""By the count of frets: the lane of each note number. 7 is an open note, and the rest only modify notes."""
_STREAMS = ("guitar", "rhythm", "bass", "drum", "drum2", "drum3", "drum4", "vocal", "keys", "crowd")
_STEM_NAMES = {"drum": "drums", "drum2": "drums-2", "drum3": "drums-3", "drum4": "drums-4", "vocal": "vocals"}


def read_clone_hero(content: bytes) -> Chart:
    _, *pieces = _HEADING.split("\n".join(text_of(content).splitlines()))
    sections = dict(zip(map(str.lower, pieces[::2]), pieces[1::2], strict=True))
    if "synctrack" not in sections:
        raise Refusal("it has no [SyncTrack]")
    check_note_count(sum(text.count("= N ") for text in sections.values()))
    song = {key.lower(): value.removeprefix('"').removesuffix('"') for key, value in _lines(sections, "song")}
    if (pulses := number(song.get("resolution", "192"), "Resolution")) < 1:
        raise Refusal(f"Resolution: expected 1 or more, got {pulses:g}")
    stems = {"music": WHOLE_SONG} | {stream: _STEM_NAMES.get(stream, stream) for stream in _STREAMS}
    chart = Chart(
        title=song.get("name", ""),
        artist=song.get("artist", ""),
        audio={
            stem: song[f"{stream}stream"] for stream, stem in stems.items() if song.get(f"{stream}stream")
        },
        offset_seconds=number(song.get("offset") or "0", "Offset"),
        preview_seconds=number(song.get("previewstart") or "0", "PreviewStart") or None,
        tempos={0: 120},
    )
    for pulse, event in _lines(sections, "synctrack"):
        beat, (kind, *words) = max(0, number(pulse, "[SyncTrack]")) / pulses, event.split() or [""]
        if kind == "B":
            chart.tempos[beat] = number("".join(words[:1]), "[SyncTrack]") / 1000
        elif kind == "TS":
            upper, power = (number(word, "[SyncTrack]") for word in [*(words or [""]), "2"][:2])
            chart.meters[beat] = signature(upper, 2 ** min(power, 8))
    for pulse, event in _lines(sections, "events"):
        if section := _SECTION.match(event):
            chart.sections.append((max(0, number(pulse, "[Events]")) / pulses, section[1]))
    for instrument in INSTRUMENTS:
        lanes = _PADS if instrument is DRUMS else _LANES[instrument.frets]
        for level in LEVELS:
            notes = [
                ChartNote(int(pulse) / pulses, int(length) / pulses, lanes[int(key)])
                for pulse, key, length in _NOTE.findall(sections.get(level + instrument.chart_name, ""))
                if int(key) in lanes
            ]
            chart.difficulties.append(instrument.difficulty(level, notes))
    return chart


def _lines(sections: dict[str, str], name: str) -> Iterator[tuple[str, str]]:
    """Each `key = value` of a section."""
    pairs = (line.partition("=") for line in sections.get(name, "").split("\n"))
    return ((key.strip(), value.strip()) for key, equals, value in pairs if equals)
