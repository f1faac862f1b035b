"""The notes of a track over a span of ticks. The scheduler and /chart both read them here."""

from collections.abc import Iterator
from typing import NamedTuple

from beatwell.music import harmony
from beatwell.music.course import Course
from beatwell.music.melody import MELODY_STEPS, melody
from beatwell.project.model import Project
from beatwell.project.songs import STEPS_PER_BAR, Track
from beatwell.time.timeline import TICKS_PER_BAR, TICKS_PER_BEAT, TICKS_PER_STEP, round_up

LONGEST_NOTE_TICKS = 8 * TICKS_PER_BEAT

_DRUM_KEYS = {"kick": 36, "snare": 38, "hat": 42, "open-hat": 46}
"""General MIDI's numbers. They name the drum, and do not tune it."""
_BREAK_TICKS = 4
"""The gap after a note that is not legato."""
_LEAD_STEPS, _LEGATO_STEPS = 2, 12
_EIGHTH = TICKS_PER_BEAT // 2


class Note(NamedTuple):
    tick: int
    ticks: int
    part: str
    """Empty for the riser, the impact and the count-in, which are sounds and not notes."""
    sound: str
    midi: int = 0
    semitones: float = 0.0
    gain: float = 1.0
    terrain_gain: float = 1.0
    pan: float = 0.0


class Arrangement:
    def __init__(self, project: Project, track: Track) -> None:
        self.track = track
        self.lap_ticks = track.bars * TICKS_PER_BAR
        self._project = project
        self._rules = project.music
        self._style = project.styles[track.style]
        self._tune = melody(track, project.music.melody)

    def notes(self, course: Course, start: int, end: int) -> list[Note]:
        """Those that begin from `start` up to but not including `end`, in order."""
        notes = [
            note
            for tick in range(round_up(start, TICKS_PER_STEP), end, TICKS_PER_STEP)
            for note in self._step(tick, course.terrain_at(tick), course.fever_at(tick))
        ]
        # Boundaries that are close together share the toms that they have in common.
        leading_in = {
            (note.tick, note.sound): note
            for zone in reversed(course.boundaries(start, end + LONGEST_NOTE_TICKS))
            for note in self._transition(zone.tick, course)
            if start <= note.tick < end
        }
        return (
            sorted([*notes, *sorted(leading_in.values())], key=lambda note: note.tick)
            if leading_in
            else notes
        )

    def _step(self, tick: int, terrain: str, fever: bool) -> Iterator[Note]:
        if tick < 0:
            if tick % TICKS_PER_BEAT == 0:
                yield Note(tick, TICKS_PER_STEP, "", self._rules.count_in)
            return
        step_in_song = tick // TICKS_PER_STEP % (self.track.bars * STEPS_PER_BAR)
        bar, step = divmod(step_in_song, STEPS_PER_BAR)
        degree = harmony.degree_in_bar(self.track, bar)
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
            lead = self._note(tick, ticks, "lead", terrain, harmony.midi_of(self.track, index))
            yield lead
            if fever:
                yield self._note(tick, ticks, "harmony", terrain, lead.midi)
        if fever or step == 0:
            chord = harmony.voiced_chord(self.track, degree, self._rules.pad_centre)
            if fever:
                octave, tone = divmod(self._rules.arp[step % len(self._rules.arp)], 3)
                yield self._note(tick, TICKS_PER_STEP, "arp", terrain, chord[tone] + 12 * octave)
            if step == 0:
                for midi, side in zip(chord, (0, -1, 1), strict=True):
                    yield self._note(
                        tick, TICKS_PER_BAR, "pad", terrain, midi, pan=side * self._rules.pad_spread
                    )

    def _bass(self, tick: int, step: int, degree: int, terrain: str) -> Note:
        root = harmony.midi_of(self.track, degree)
        above = {"x": 0, "5": harmony.midi_of(self.track, degree + 4) - root, "8": 12}[self._style.bass[step]]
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

    def _transition(self, boundary: int, course: Course) -> Iterator[Note]:
        rules = self._rules.transition
        riser_ticks = rules.riser_beats * TICKS_PER_BEAT
        yield Note(boundary - riser_ticks, riser_ticks, "", rules.riser, gain=self.track.gain)
        for eighths, midi in enumerate(rules.toms, -len(rules.toms)):
            tick = boundary + eighths * _EIGHTH
            yield self._note(tick, _EIGHTH, "tom", course.terrain_at(tick), midi)
        yield Note(boundary, TICKS_PER_STEP, "", rules.impact, gain=self.track.gain)

    def _note(
        self, tick: int, ticks: int, part: str, terrain: str, midi: int, gain: float = 1.0, pan: float = 0.0
    ) -> Note:
        local = self._project.terrains[terrain].parts.get(part)
        sound, transpose = "", 0
        gain *= self.track.gain
        for voicing in (self._rules.parts[part], self.track.parts.get(part), local):
            if voicing is not None:
                sound = voicing.sound or sound
                transpose += voicing.transpose
                gain *= 1.0 if voicing is local else voicing.gain
        if part in _DRUM_KEYS:
            semitones = float(transpose)
        else:
            midi += transpose
            semitones = midi - self._project.sounds[sound].note
        return Note(tick, ticks, part, sound, midi, semitones, gain, local.gain if local else 1.0, pan)
