"""Plays every sound but the music's notes.

Sounds have their own voice limits and clip cache, so they take nothing from the music.
"""

from collections.abc import Sequence
from typing import Any, cast

from beatwell.engine.definition import Definitions, loops
from beatwell.engine.sound_instance import SoundInstance, Stage
from beatwell.engine.voices import FLAT, FOREVER, VoiceParams
from beatwell.project.model import Project
from beatwell.sources.cache import ClipNeed
from beatwell.sources.clips import ENDLESS_FRAMES

MAX_PLAYING = 65_536
"""Counting those that have no voice, because they are paused or too far away."""


class Sounds:
    def __init__(self, project: Project, stage: Stage) -> None:
        self.project = project
        self.left_out = stage.left_out
        self._stage, self._clock = stage, stage.clock
        self._free_loops: dict[str, SoundInstance] = {}
        """The loops that are on no emitter."""
        self._counted_frame = -1

    def clips(self, name: str, semitones: float = 0.0, until_released: bool = False) -> Sequence[ClipNeed]:
        """What a play of that sound may need on its first frame, unless that is ready."""
        cache, definition, key = (
            self._stage.cache,
            self._stage.definitions[name],
            (name, round(semitones * 100), 0),
        )
        frames = ENDLESS_FRAMES * (loops(definition.patch, True) if until_released else definition.loops)
        if not (definition.has_files or cache.is_synthesizing) and cache.holds(key, frames):
            return ()
        return (ClipNeed(cache, key, frames),)

    def play(
        self,
        name: str,
        gain: float = 1.0,
        pan: float = 0.0,
        semitones: float = 0.0,
        delay_frames: int = 0,
        trim: float = 1.0,
        *,
        bus: str | None = None,
        until_released: bool = False,
    ) -> SoundInstance | None:
        """None if it is left out. `trim` scales the sound, but not the gain in its event."""
        if name in self._free_loops and not until_released and (loop := self._free_loops[name]).repeats:
            return loop
        sound = self.prepare(name, gain, semitones, None, delay_frames, trim, bus, until_released)
        if sound is None or not sound.start(VoiceParams(1.0, pan) if pan else FLAT):
            return None
        if sound.loops and not until_released:
            self._free_loops[name] = sound
        return sound

    def prepare(
        self,
        name: str,
        gain: float,
        semitones: float,
        emitter: str | None,
        delay_frames: int = 0,
        trim: float = 1.0,
        bus: str | None = None,
        until_released: bool = False,
    ) -> SoundInstance | None:
        """Draws a play, which the caller then starts. None if it is left out."""
        if gain <= 0:
            return None
        stage, frame = self._stage, self._clock.frame + delay_frames
        definition = stage.definitions[name]
        cooldown = definition.cooldown_frames
        if cooldown and abs(frame - stage.last_heard.get(name, -FOREVER)) < cooldown:
            stage.leave_out(name, emitter, "cooldown")
            return None
        if len(stage.instances.all) >= MAX_PLAYING and self._is_full():
            stage.voices.dropped += 1
            stage.leave_out(name, emitter, "voice limit")
            return None
        return SoundInstance(stage, definition, frame, gain, semitones, emitter, trim, bus, until_released)

    def reload(self, project: Project) -> None:
        stage = self._stage
        self.project, stage.allocator.most, stage.outdated = project, project.server.voices, []
        stage.definitions = Definitions(project, self._clock, stage.faders)
        for sound in self._playing():
            sound.follow_edit()

    def last_frame(self) -> int:
        """When all that has a voice is over. A loop counts for one turn."""
        return int(max((sound.first_turn_end() for sound in self._voiced()), default=0))

    def counts(self) -> dict[str, int]:
        return {"playing": len(self._playing()), "voices": len(self._voiced())}

    def sounding(self, most: int | None = None) -> list[dict[str, Any]]:
        """The sounds that have a voice, newest first, each with the gain at which it is heard."""
        return [
            {
                "name": each.name,
                "emitter": each.emitter,
                "bus": each.route.bus,
                "gain": round(each.heard_gain(), 5),
            }
            for each in self._voiced()[::-1][:most]
        ]

    def _playing(self) -> list[SoundInstance]:
        return [instance for instance in self._stage.instances if isinstance(instance, SoundInstance)]

    def _voiced(self) -> list[SoundInstance]:
        return cast(list[SoundInstance], self._stage.allocator.members())

    def _is_full(self) -> bool:
        if self._counted_frame != self._clock.frame:
            self._counted_frame = self._clock.frame
            self._stage.instances.recount()
        return len(self._stage.instances.all) >= MAX_PLAYING
