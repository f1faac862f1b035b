"""Reads the notes that a part has written in YAML."""

import re
from typing import NamedTuple

from beatwell.errors import Refusal, quoted
from beatwell.time.meter import Meter
from beatwell.time.ticks import TICKS_PER_BEAT, fine_tick_of

HIT, SOFT_HIT = -1, -2
"""In place of a MIDI number: the sound at its own pitch."""

_PITCH = re.compile(r"([a-g])(##?|bb?|♯|♭)?(-1|[0-9])")
_WORD = re.compile(r"\||[^\s|]+")
_PATTERN = re.compile(r"[xo.-]+")
_LETTERS = {"c": 0, "d": 2, "e": 4, "f": 5, "g": 7, "a": 9, "b": 11}
_ACCIDENTALS = {None: 0, "#": 1, "♯": 1, "##": 2, "b": -1, "♭": -1, "bb": -2}
_HITS = {"x": HIT, "o": SOFT_HIT}
_EXPECTED = "expected a note such as c4, f#3 or bb2, a chord such as c4+e4, or x, o, - or ."


class Written(NamedTuple):
    """A note, in steps."""

    step: int
    steps: int
    midi: int


class Phrase(NamedTuple):
    notes: list[Written]
    steps: int


def read_notes(text: str, step_beats: float, meter: Meter) -> Phrase:
    """If there is any bar line, every bar must be as long as the meter says."""
    notes: list[Written] = []
    bar_ends: list[int] = []
    step = sounding = 0
    for word in _WORD.findall(text.lower()):
        if word == "|":
            if step > (bar_ends[-1] if bar_ends else 0):
                bar_ends.append(step)
            continue
        for symbol in _symbols(word):
            if symbol != "-":
                pitches = () if symbol == "." else _pitches(symbol, step)
                notes += (Written(step, 1, midi) for midi in pitches)
                sounding = len(pitches)
            elif sounding:
                notes[-sounding:] = (note._replace(steps=note.steps + 1) for note in notes[-sounding:])
            step += 1
    if not step:
        raise Refusal(f"there is nothing to play; {_EXPECTED}")
    if "|" in text:
        _check_bars(bar_ends if bar_ends[-1:] == [step] else [*bar_ends, step], step_beats, meter)
    return Phrase(notes, step)


def _symbols(word: str) -> list[str]:
    """Hits, holds and rests need no spaces between them, nor holds and rests after a note."""
    if _PATTERN.fullmatch(word):
        return list(word)
    head = word.rstrip("-.")
    return [head, *word[len(head) :]]


def _pitches(symbol: str, step: int) -> tuple[int, ...]:
    if symbol in _HITS:
        return (_HITS[symbol],)
    pitches = []
    for name in symbol.split("+"):
        if not (pitch := _PITCH.fullmatch(name)):
            raise Refusal(f"unknown note {quoted(name or symbol)} at step {step + 1}; {_EXPECTED}")
        letter, accidental, octave = pitch.groups()
        pitches.append(12 * (int(octave) + 1) + _LETTERS[letter] + _ACCIDENTALS[accidental])
        if not 0 <= pitches[-1] <= 127:
            raise Refusal(f"the note {quoted(name)} at step {step + 1} is outside MIDI's c-1 to g9")
    return tuple(dict.fromkeys(pitches))


def _check_bars(bar_ends: list[int], step_beats: float, meter: Meter) -> None:
    start = 0
    for number, end in enumerate(bar_ends):
        line = meter.tick_of_bar(number + 1)
        if fine_tick_of(end * step_beats) != line:
            beats = (line - meter.tick_of_bar(number)) / TICKS_PER_BEAT
            raise Refusal(
                f"bar {number + 1} has {end - start} steps, which is {(end - start) * step_beats:g} beats; "
                f"its meter has {beats:g} beats, which is {beats / step_beats:g} steps"
            )
        start = end
