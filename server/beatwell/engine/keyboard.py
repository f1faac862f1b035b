"""Notes that are played by hand, and last until they are let go."""

import math
from collections.abc import Iterator, Sequence

from beatwell.engine.definition import loops
from beatwell.engine.playable import Playable
from beatwell.engine.sounds import Sounds
from beatwell.project.model import Project
from beatwell.project.note_table import FULL_VELOCITY
from beatwell.sources.cache import ClipNeed
from beatwell.sources.seams import Seam
from beatwell.sources.synthesizer import layers_by_placing

MAX_READY_SECONDS = 600
"""Of mono clips for the notes that a project's controls play. Any more are made when they are struck."""


def ready_notes(project: Project, sample_rate: int) -> dict[tuple[str, float], int]:
    """The sounds and notes that are kept ready, each with the frames of memory that it takes."""
    notes, room = {}, MAX_READY_SECONDS * sample_rate
    for name, midi in dict.fromkeys(_played_notes(project)):
        patch = project.sounds[name]
        frames = math.ceil(patch.seconds * sample_rate)
        if loops(patch, until_released=True):
            frames = Seam.of(patch, 2 ** ((midi - patch.note) / 12), sample_rate).loop[1]
        if (room := room - (frames := 1 + frames * len(layers_by_placing(patch)))) < 0:
            break
        notes[name, midi] = frames
    return notes


def _played_notes(project: Project) -> Iterator[tuple[str, float]]:
    for control in project.controls.values():
        if control.sound and not (patch := project.sounds[control.sound]).recorded:
            notes = range(control.keys[0], control.keys[1] + 1) if control.keys else [patch.note]
            yield from ((control.sound, note + control.transpose) for note in notes)


def cache_frames(project: Project, sample_rate: int) -> int:
    """The memory for all clips: what the project asks for, and room for those notes."""
    return project.server.cache_frames(sample_rate) + sum(ready_notes(project, sample_rate).values())


class Keyboard:
    def __init__(self, sounds: Sounds) -> None:
        self._sounds = sounds
        self._down: dict[tuple[str, float], Playable] = {}
        self._forget_at = 0

    def clips(self, name: str, midi: float) -> Sequence[ClipNeed]:
        return self._sounds.clips(name, self._semitones(name, midi), until_released=True)

    def press(self, name: str, midi: float, velocity: float) -> None:
        """A note that is already held is let go first."""
        self.release(name, midi)
        gain, semitones = velocity / FULL_VELOCITY, self._semitones(name, midi)
        if note := self._sounds.play(name, gain, semitones=semitones, until_released=True):
            self._down[name, midi] = note
            if len(self._down) > self._forget_at:  # a client need never release a sound that rings out
                self._down = {key: each for key, each in self._down.items() if each.end > note.start_frame}
                self._forget_at = 2 * len(self._down) + 256

    def release(self, name: str, midi: float) -> None:
        if note := self._down.pop((name, midi), None):
            note.let_go()

    def _semitones(self, name: str, midi: float) -> float:
        return midi - self._sounds.project.sounds[name].note
