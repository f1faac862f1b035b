"""Scales and chords."""

from beatwell.packs.runner.sections import Track

_SCALES = {"major": (0, 2, 4, 5, 7, 9, 11), "minor": (0, 2, 3, 5, 7, 8, 10)}
TRIAD = (0, 2, 4)


def midi_of(track: Track, scale_index: int) -> int:
    """Index 0 is the root, and 7 the root an octave up."""
    assert track.root and track.mode
    octave, degree = divmod(scale_index, 7)
    return track.root + 12 * octave + _SCALES[track.mode][degree]


def degree_in_bar(track: Track, bar: int) -> int:
    return track.prog[bar % len(track.prog)]


def is_chord_tone(scale_index: int, degree: int) -> bool:
    return (scale_index - degree) % 7 in TRIAD


def in_octave_from(midi: int, floor: int) -> int:
    return floor + (midi - floor) % 12


def voiced_chord(track: Track, degree: int, centre: int) -> list[int]:
    """All chords share one octave, so common tones stay put and the others move by a step or two."""
    return sorted(in_octave_from(midi_of(track, degree + tone), centre - 6) for tone in TRIAD)
