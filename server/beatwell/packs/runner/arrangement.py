"""The notes that a track is generated into, and the riser, fill and impact that any track can be given."""

import math
from collections.abc import Iterator

from beatwell.music.score import Note, count_in
from beatwell.packs.runner import harmony
from beatwell.packs.runner.course import Course
from beatwell.packs.runner.melody import MELODY_STEPS, melody
from beatwell.packs.runner.project import RunnerProject
from beatwell.packs.runner.sections import STEPS_PER_BAR, Terrain, Track
from beatwell.time.ticks import TICKS_PER_BEAT, round_up

TICKS_PER_STEP = TICKS_PER_BEAT // 4
TICKS_PER_BAR = STEPS_PER_BAR * TICKS_PER_STEP
LONGEST_NOTE_TICKS = 8 * TICKS_PER_BEAT
NO_TERRAIN = Terrain()

_DRUM_KEYS = {"kick": 36, "snare": 38, "hat": 42, "open-hat": 46}
"""General MIDI's numbers. They name the drum, and do not tune it."""
_BREAK_TICKS = 4
"""The gap after a note that is not legato."""
_LEAD_STEPS, _LEGATO_STEPS = 2, 12
_EIGHTH = TICKS_PER_BEAT // 2


def gain_control(part: str) -> str:
    """The control by which a terrain sets a part's gain."""
    return f"terrain/{part}"


class Transitions:
    """What leads into each boundary of a course."""

    def __init__(self, project: RunnerProject, track: Track) -> None:
        self._project = project
        self._track = track

    def notes(self, course: Course, start: float, end: float, track_end: float) -> list[Note]:
        reach = min(math.ceil(end) + LONGEST_NOTE_TICKS, track_end)
        # Boundaries that are close together share the toms that they have in common.
        leading_in = {
            (note.tick, note.sound): note
            for zone in reversed(course.boundaries(math.ceil(start), int(reach)))
            for note in self._transition(zone.tick, course)
            if start <= note.tick < end
        }
        return sorted(leading_in.values())

    def _transition(self, boundary: int, course: Course) -> Iterator[Note]:
        project, track, rules = self._project, self._track, self._project.music.transition
        riser_ticks = rules.riser_beats * TICKS_PER_BEAT
        yield Note(boundary - riser_ticks, riser_ticks, "", rules.riser, gain=track.gain)
        for eighths, midi in enumerate(rules.toms, -len(rules.toms)):
            tick = boundary + eighths * _EIGHTH
            yield _voiced(project, track, course.terrain_at(tick), Note(tick, _EIGHTH, "tom", "", midi))
        yield Note(boundary, TICKS_PER_STEP, "", rules.impact, gain=track.gain)


class Arrangement:
    """Drums, bass, a pad and a lead over a track's chords."""

    def __init__(self, project: RunnerProject, track: Track) -> None:
        assert track.style and track.bars
        self._track = track
        self._steps = track.bars * STEPS_PER_BAR
        self._project = project
        self._rules = project.music
        self._style = project.styles[track.style]
        self._tune = melody(track, project.music.melody)

    def notes(self, course: Course, start: float, end: float) -> list[Note]:
        notes = list(count_in(self._rules.count_in, start, end))
        for tick in range(round_up(max(0, start), TICKS_PER_STEP), math.ceil(end), TICKS_PER_STEP):
            notes += self._step(tick, course.terrain_at(tick), course.fever_at(tick))
        return notes

    def _step(self, tick: int, terrain: str, fever: bool) -> Iterator[Note]:
        step_in_song = tick // TICKS_PER_STEP % self._steps
        bar, step = divmod(step_in_song, STEPS_PER_BAR)
        degree = harmony.degree_in_bar(self._track, bar)
        style = self._style
        for part, pattern in zip(
            _DRUM_KEYS, (style.kick, style.snare, style.hat, style.open_hat), strict=True
        ):
            if pattern[step] != ".":
                gain = self._rules.soft_gain if pattern[step] == "o" else 1.0
                yield self._note(tick, TICKS_PER_STEP, part, terrain, _DRUM_KEYS[part], gain)
        if style.bass[step] in "x58":
            yield self._bass(tick, step, degree, terrain)
        if (index := self._tune[step_in_song % MELODY_STEPS]) is not None:
            ticks = self._lead_ticks(step_in_song % MELODY_STEPS, self._project.terrains[terrain].legato)
            lead = self._note(tick, ticks, "lead", terrain, harmony.midi_of(self._track, index))
            yield lead
            if fever:
                yield self._note(tick, ticks, "harmony", terrain, lead.midi)
        if fever or step == 0:
            chord = harmony.voiced_chord(self._track, degree, self._rules.pad_centre)
            if fever:
                octave, tone = divmod(self._rules.arp[step % len(self._rules.arp)], 3)
                yield self._note(tick, TICKS_PER_STEP, "arp", terrain, chord[tone] + 12 * octave)
            if step == 0:
                for midi, side in zip(chord, (0, -1, 1), strict=True):
                    yield self._note(
                        tick, TICKS_PER_BAR, "pad", terrain, midi, pan=side * self._rules.pad_spread
                    )

    def _bass(self, tick: int, step: int, degree: int, terrain: str) -> Note:
        root = harmony.midi_of(self._track, degree)
        above = {"x": 0, "5": harmony.midi_of(self._track, degree + 4) - root, "8": 12}[
            self._style.bass[step]
        ]
        after = self._style.bass[step + 1 :]
        ticks = (1 + len(after) - len(after.lstrip("-"))) * TICKS_PER_STEP - _BREAK_TICKS
        return self._note(
            tick, ticks, "bass", terrain, harmony.in_octave_from(root, self._rules.bass_floor) + above
        )

    def _lead_ticks(self, step: int, legato: bool) -> int:
        most = min(
            _LEGATO_STEPS if legato else _LEAD_STEPS, MELODY_STEPS - self._rules.melody.breath_steps - step
        )
        steps = next((gap for gap in range(1, most) if self._tune[step + gap] is not None), most)
        return steps * TICKS_PER_STEP - (0 if legato else _BREAK_TICKS)

    def _note(
        self, tick: int, ticks: int, part: str, terrain: str, midi: int, gain: float = 1.0, pan: float = 0.0
    ) -> Note:
        return _voiced(self._project, self._track, terrain, Note(tick, ticks, part, "", midi, 0.0, gain, pan))


def _voiced(project: RunnerProject, track: Track, terrain: str, note: Note) -> Note:
    """With the sound and pitch that the project, the track and the terrain give its part."""
    tick, ticks, part, sound, midi, _, gain, pan, *_ = note
    local = project.terrains.get(terrain, NO_TERRAIN).parts.get(part)
    transpose = 0
    gain *= track.gain
    for voicing in (project.music.parts[part], track.parts.get(part), local):
        if voicing is not None:
            sound = voicing.sound or sound
            transpose += voicing.transpose
    if part in _DRUM_KEYS:
        semitones = float(transpose)
    else:
        midi += transpose
        semitones = midi - project.sounds[sound].note
    control_gain = local.gain if local else 1.0
    return Note(tick, ticks, part, sound, midi, semitones, gain, pan, gain_control(part), control_gain)
