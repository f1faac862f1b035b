"""Reads `notes.mid`, the chart of Frets on Fire and Clone Hero. Each difficulty has an octave of keys."""

import re

from beatwell.project.charts.band import DRUMS, GUITAR, INSTRUMENTS, LEVELS, Instrument
from beatwell.project.charts.chart import Chart, ChartNote
from beatwell.project.midi import MidiFile, MidiNote, read_midi

_FIRST_KEYS = dict(zip(LEVELS, (60, 72, 84, 96), strict=True))
_LONGEST_TAP_BEATS = 1 / 3 + 1e-9
_SECTION = re.compile(r"\s*\[?(?:section[ _]|prc_)([^\]]*)")


def read_notes_mid(content: bytes) -> Chart:
    midi = read_midi(content)
    sections = [(beat, found[1]) for beat, text in midi.texts if (found := _SECTION.match(text))]
    chart = Chart(tempos={0: 120} | dict(midi.tempos), meters=dict(midi.meters))
    chart.sections = sections or midi.markers
    has_opens = any("ENHANCED_OPENS" in text for _, text in midi.texts)
    for instrument, played in _tracks(midi).items():
        lanes, has_holds = _lanes(instrument, has_opens), instrument is not DRUMS
        for level, first_key in _FIRST_KEYS.items():
            notes = [
                ChartNote(
                    beat, beats if has_holds and beats > _LONGEST_TAP_BEATS else 0.0, lanes[key - first_key]
                )
                for beat, beats, key, _, _ in played
                if key - first_key in lanes
            ]
            chart.difficulties.append(instrument.difficulty(level, notes))
    return chart


def _tracks(midi: MidiFile) -> dict[Instrument, list[MidiNote]]:
    """In a file that names no instrument, as the first games wrote them, all notes are the guitar's."""
    by_name = {name.strip().lower(): notes for name, _, notes in midi.parts}
    if "t1 gems" in by_name:
        by_name.setdefault(GUITAR.midi_name, by_name["t1 gems"])
    if any(name.startswith("part ") for name in by_name):
        return {each: by_name[each.midi_name] for each in INSTRUMENTS if each.midi_name in by_name}
    return {GUITAR: [note for _, _, notes in midi.parts for note in notes]}


def _lanes(instrument: Instrument, has_opens: bool) -> dict[int, int]:
    """The lane of each key, counted from the difficulty's first."""
    if instrument.frets == 6:
        return {key: key + 1 for key in range(-1, 5)} | {-2: 6}
    if instrument is DRUMS:
        return {key: key for key in range(6)}
    return {key: key for key in range(5)} | ({-1: 5} if has_opens else {})
