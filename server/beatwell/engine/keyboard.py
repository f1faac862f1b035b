"""Notes that are played by hand, and last until they are let go."""

from beatwell.engine.playing import Playing
from beatwell.engine.sounds import Sounds
from beatwell.project.note_table import FULL_VELOCITY
from beatwell.sources.cache import ClipNeed


class Keyboard:
    def __init__(self, sounds: Sounds) -> None:
        self._sounds = sounds
        self._held: dict[tuple[str, float], Playing] = {}

    def clips(self, name: str, midi: float) -> list[ClipNeed]:
        return self._sounds.clips(name, self._semitones(name, midi), until_released=True)

    def press(self, name: str, midi: float, velocity: float) -> None:
        """A note that is already held is let go first."""
        self.release(name, midi)
        gain, semitones = velocity / FULL_VELOCITY, self._semitones(name, midi)
        if playing := self._sounds.play(name, gain, semitones=semitones, until_released=True):
            self._held[name, midi] = playing

    def release(self, name: str, midi: float) -> None:
        if playing := self._held.pop((name, midi), None):
            self._sounds.release(playing)

    def _semitones(self, name: str, midi: float) -> float:
        return midi - self._sounds.project.sounds[name].note
