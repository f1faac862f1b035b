"""Emitters, and the listener who hears them."""

from collections.abc import Sequence
from typing import Annotated

from beatwell.commands.arguments import Argument, Choice, Gain, Id, Number, On, Sound, WrittenId
from beatwell.commands.command import Change
from beatwell.engine.conductor import Conductor
from beatwell.engine.emitters import MOVE_SECONDS, RANGES
from beatwell.project.keys import canonical
from beatwell.sources.cache import ClipNeed

FURTHEST = 1_000_000_000

EmitterId = Annotated[str, Id()]
Coordinate = Annotated[float, Argument(-FURTHEST, FURTHEST)]
Seconds = Annotated[float, Argument(0, 600)]


class _OnEmitter(Change):
    ordering = "emitter"

    @property
    def emitter(self) -> str:
        return canonical(self.values[0])


class PlayOnEmitter(_OnEmitter, address="/emitter/play", method="play_emitter"):
    """Plays a sound on an emitter, which exists from its first mention. A loop that it already plays goes
    on."""

    id: Annotated[str, WrittenId()]
    name: Sound
    gain: Gain = 1.0
    semitones: Annotated[float, Argument(-48, 48)] = 0.0

    budget = "sounds"

    def clips(self, conductor: Conductor) -> Sequence[ClipNeed]:
        return conductor.sounds.clips(self.name, self.semitones)

    def run(self, conductor: Conductor) -> None:
        conductor.emitters.play(self.emitter, self.name, self.gain, self.semitones, written_id=self.id)


class MoveEmitter(Change, address="/emitter/move", method="move_emitter"):
    """Places an emitter. Fine at frame rate. Until its first move it plays flat."""

    id: EmitterId
    x: Coordinate
    y: Coordinate
    z: Coordinate = 0.0

    budget = "moves"
    ordering = "move"

    def run(self, conductor: Conductor) -> None:
        conductor.emitters.move(self.id, self.x, self.y, self.z)


class SetEmitter(_OnEmitter, address="/emitter/set", method="set_emitter"):
    """Moves an emitter's gain (0 to 4), semitones (−48 to 48), pan (−1 to 1) or occlusion (0 to 1). The
    value is clamped."""

    id: EmitterId
    key: Annotated[str, Choice(choices=tuple(RANGES))]
    value: Number
    seconds: Seconds = 0.0

    budget = "moves"

    def run(self, conductor: Conductor) -> None:
        conductor.emitters.set(self.id, self.key, self.value, self.seconds)


class PauseEmitter(_OnEmitter, address="/emitter/pause", method="pause_emitter"):
    """Holds an emitter's sounds, which later go on from where they were."""

    id: EmitterId
    on: On

    budget = "moves"

    def run(self, conductor: Conductor) -> None:
        conductor.emitters.pause(self.id, self.on)


class StopEmitter(_OnEmitter, address="/emitter/stop", method="stop_emitter"):
    """Fades out all of an emitter's sounds."""

    id: EmitterId
    seconds: Seconds = 0.0

    def run(self, conductor: Conductor) -> None:
        conductor.emitters.stop(self.id, self.seconds)


class RemoveEmitter(Change, address="/emitter/remove", method="remove_emitter"):
    """Stops and forgets one emitter, or all."""

    id: Annotated[str | None, Id()] = None

    @property
    def emitter(self) -> str | None:
        return self.id

    def run(self, conductor: Conductor) -> None:
        conductor.emitters.remove(self.id)


class MoveListener(Change, address="/listener", method="move_listener"):
    """Places the listener. At heading 0 it faces +y, with +x on its right and +z up. The heading is in
    degrees, clockwise."""

    x: Coordinate
    y: Coordinate
    z: Coordinate = 0.0
    heading: Number = 0.0

    budget = "moves"
    ordering = "fader"

    def extra_seconds(self, conductor: Conductor) -> float | None:
        return MOVE_SECONDS * min(len(conductor.emitters), conductor.sounds.counts()["voices"])

    def run(self, conductor: Conductor) -> None:
        conductor.emitters.move_listener(self.x, self.y, self.z, self.heading)
