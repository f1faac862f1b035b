"""Reads the notes that a part has written in YAML."""

import re
from itertools import pairwise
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
    bars: tuple[int, ...] = ()
    """The steps of each. Empty without a bar line."""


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
    lines = dict.fromkeys([0, *bar_ends, step]) if "|" in text else ()
    phrase = Phrase(notes, step, tuple(end - start for start, end in pairwise(lines)))
    for number in range(len(phrase.bars)):
        _check_bar(phrase, number, step_beats, meter)
    return phrase


def check_repeats(phrase: Phrase, step_beats: float, meter: Meter, end_tick: int) -> None:
    """Its bar lines must stay on the meter's. Within one meter, one turn of the phrase shows that."""
    end = meter.bar_from(end_tick).number
    for first, last in pairwise([*(change.bar for change in meter.changes if change.bar < end), end]):
        # The last bar of a meter may be cut short.
        for number in (*range(first, min(last, first + len(phrase.bars))), last - 1) if phrase.bars else ():
            _check_bar(phrase, number, step_beats, meter)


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


def _check_bar(phrase: Phrase, number: int, step_beats: float, meter: Meter) -> None:
    steps = phrase.bars[number % len(phrase.bars)]
    ticks = meter.tick_of_bar(number + 1) - meter.tick_of_bar(number)
    if fine_tick_of(steps * step_beats) == ticks:
        return
    beats = ticks / TICKS_PER_BEAT
    text = (
        f"bar {number + 1} has {_count(steps, 'step')}, which is {_count(steps * step_beats, 'beat')}; "
        f"its meter has {_count(beats, 'beat')}, which is {_count(beats / step_beats, 'step')}"
    )
    if number >= len(phrase.bars):
        text = f"as it repeats, {text}. Write it out to the track's end, or leave out its bar lines"
    raise Refusal(text)


def _count(number: float, unit: str) -> str:
    return f"{number:g} {unit}" + "s" * (number != 1)
