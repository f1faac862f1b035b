"""Emitters, and the listener who hears them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Annotated, Any

from beatwell.commands.areas.sounds import ParamName, ParamValue, Seconds, check_label
from beatwell.commands.arguments import Argument, Choice, Gain, Id, Named, Number, On, Sound, WrittenId
from beatwell.commands.command import Change, Command, Context
from beatwell.commands.kept import Kept
from beatwell.commands.places import COORDINATE, Places, RepeatedPlaces
from beatwell.engine.conductor import Conductor
from beatwell.engine.emitter_settings import RANGES
from beatwell.engine.motion import LISTENER
from beatwell.engine.placement import MOVE_SECONDS
from beatwell.engine.table import FEWEST_FOR_COLUMNS
from beatwell.errors import Refusal
from beatwell.project.keys import canonical
from beatwell.project.model import Project
from beatwell.sources.cache import ClipNeed

_LATEST_SECONDS = 1_000_000
_ENTRIES_FOR_A_MOVE = 8
"""So many entries of a batch take as long as one move in a packet of its own."""

EmitterId = Annotated[str, Id()]
Coordinate = Annotated[float, COORDINATE]


class _OnEmitter(Change):
    ordering = "emitter"

    @property
    def emitter(self) -> str:
        return canonical(self.values[0])


class PlayOnEmitter(_OnEmitter, address="/emitter/play", method="play_emitter"):
    """Plays a sound on an emitter, which exists from its first mention, from a time in the sound. A loop
    that it already plays goes on."""

    id: Annotated[str, WrittenId()]
    name: Sound
    gain: Gain = 1.0
    semitones: Annotated[float, Argument(-48, 48)] = 0.0
    from_seconds: Annotated[float, Argument(0, _LATEST_SECONDS)] = 0.0

    budget = "sounds"
    kept = Kept("sound {id} {name}", traits=("awaited",))

    def restored(self, age_seconds: float, project: Project) -> Command | None:
        return replace(self, from_seconds=min(self.from_seconds + age_seconds, _LATEST_SECONDS))

    def clips(self, conductor: Conductor) -> Sequence[ClipNeed]:
        return conductor.sounds.clips(self.name, self.semitones)

    def run(self, conductor: Conductor) -> None:
        conductor.emitters.play(
            self.emitter, self.name, self.gain, self.semitones, self.id, self.from_seconds
        )


class PlayOneshot(Change, address="/oneshot", method="play_oneshot"):
    """Plays a sound at a place, with no emitter to keep."""

    name: Sound
    x: Coordinate
    y: Coordinate
    z: Coordinate = 0.0
    gain: Gain = 1.0

    budget = "sounds"
    ordering = "lone sound"

    def clips(self, conductor: Conductor) -> Sequence[ClipNeed]:
        return conductor.sounds.clips(self.name)

    def run(self, conductor: Conductor) -> None:
        conductor.emitters.play_at(self.name, (self.x, self.y, self.z), self.gain)


class MoveEmitter(Change, address="/emitter/move", method="move_emitter"):
    """Places an emitter. Fine at frame rate. Until its first move it plays flat."""

    id: EmitterId
    x: Coordinate
    y: Coordinate
    z: Coordinate = 0.0

    budget = "moves"
    ordering = "move"
    kept = Kept("emitter {id} place", traits=("place",))

    def run(self, conductor: Conductor) -> None:
        conductor.emitters.move(self.id, (self.x, self.y, self.z))


class MoveEmitters(Change, address="/emitters/move", method="move_emitters"):
    """Places up to 256 emitters at once. A bad entry is named, and the others are applied."""

    places: Annotated[Places, RepeatedPlaces()]

    budget = "moves"
    ordering = "move"

    @property
    def cost(self) -> float:  # type: ignore[override]
        return 1 + len(self.places.ids) / _ENTRIES_FOR_A_MOVE

    def extra_seconds(self, conductor: Conductor) -> float | None:
        return MOVE_SECONDS * len(self.places.ids)

    def handle(self, context: Context) -> None:
        """It goes in the journal even if some of its emitters found no room, since the others have moved."""
        try:
            self.run(context.conductor)
        except Refusal as refusal:
            context.refuse(f"{self.address}: {refusal}")

    def run(self, conductor: Conductor) -> None:
        conductor.emitters.move_many(self.places.ids, self.places.points)


def with_places_joined(moves: Sequence[Any]) -> Iterator[Command]:
    """Takes commands and bare places, and makes commands of the places: batches, unless they are few."""
    most = RepeatedPlaces.most
    for kind, group in groupby(moves, type):
        if kind is not tuple:
            yield from group
        elif len(places := list(group)) < FEWEST_FOR_COLUMNS:
            yield from (MoveEmitter(*place) for place in places)
        else:
            yield from (MoveEmitters(Places.of(places[at : at + most])) for at in range(0, len(places), most))


class JumpEmitter(Change, address="/emitter/jump", method="jump_emitter"):
    """Teleports an emitter, with no glide and no Doppler."""

    id: EmitterId
    x: Coordinate
    y: Coordinate
    z: Coordinate = 0.0

    budget = "moves"
    ordering = "move"
    kept = MoveEmitter.kept

    def run(self, conductor: Conductor) -> None:
        conductor.emitters.jump(self.id, (self.x, self.y, self.z))


class FaceEmitter(Change, address="/emitter/face", method="face_emitter"):
    """Points the cones of an emitter's sounds, in degrees, as /listener does. Fine at frame rate."""

    id: EmitterId
    heading: Number
    pitch: Number = 0.0

    budget = "moves"
    ordering = "move"
    kept = Kept("emitter {id} face", traits=("place",))

    def run(self, conductor: Conductor) -> None:
        conductor.emitters.face(self.id, self.heading, self.pitch)


class SetEmitterReverb(_OnEmitter, address="/emitter/reverb", method="set_emitter_reverb"):
    """Sends an emitter's sounds to a room, at that send or else at their own. With no name, each goes to its
    own reverb again."""

    id: EmitterId
    name: Annotated[str | None, Named(kind="reverbs")] = None
    send: Annotated[float | None, Argument(0, 4, clamped=True)] = None

    budget = "moves"
    kept = Kept("emitter {id} reverb")

    def run(self, conductor: Conductor) -> None:
        conductor.emitters.set_reverb(self.id, self.name, self.send)


class SetEmitter(_OnEmitter, address="/emitter/set", method="set_emitter"):
    """Moves an emitter's gain (0 to 4), semitones (−48 to 48), pan (−1 to 1) or occlusion (0 to 1). The
    value is clamped."""

    id: EmitterId
    key: Annotated[str, Choice(choices=tuple(RANGES))]
    value: Number
    seconds: Seconds = 0.0

    budget = "moves"
    kept = Kept("emitter {id} set {key}")

    def run(self, conductor: Conductor) -> None:
        conductor.emitters.set(self.id, self.key, self.value, self.seconds)


class SetEmitterParam(_OnEmitter, address="/emitter/param", method="set_emitter_param"):
    """Gives an emitter its own value of a parameter, in place of the global one. Fine at frame rate."""

    id: EmitterId
    name: ParamName
    value: ParamValue

    budget = "moves"
    check = check_label
    kept = Kept("emitter {id} param {name}")

    def run(self, conductor: Conductor) -> None:
        param = conductor.project.params[self.name]
        value, (low, high) = param.number(self.value), param.range
        conductor.emitters.set_param(
            self.id, self.name, low if value < low else high if value > high else value
        )


class PauseEmitter(_OnEmitter, address="/emitter/pause", method="pause_emitter"):
    """Holds an emitter's sounds, which later go on from where they were."""

    id: EmitterId
    on: On

    budget = "moves"
    kept = Kept("emitter {id} pause")

    def run(self, conductor: Conductor) -> None:
        conductor.emitters.pause(self.id, self.on)


class StopEmitter(_OnEmitter, address="/emitter/stop", method="stop_emitter"):
    """Fades out all of an emitter's sounds."""

    id: EmitterId
    seconds: Seconds = 0.0

    kept = Kept(forgets=("sound {id}",))

    def run(self, conductor: Conductor) -> None:
        conductor.emitters.stop(self.id, self.seconds)


class ReleaseEmitter(_OnEmitter, address="/emitter/release", method="release_emitter"):
    """Lets go of an emitter's sounds. A loop with something after it ends its turn and goes on to that. Other
    loops fade over their `release`, a scatter stops, and one-shots ring out."""

    id: EmitterId

    kept = Kept(forgets=("sound {id}",))

    def run(self, conductor: Conductor) -> None:
        conductor.emitters.release(self.id)


class FreeEmitter(_OnEmitter, address="/emitter/free", method="free_emitter"):
    """Releases an emitter, and forgets it once it is silent. Send it when the emitter's owner goes."""

    id: EmitterId

    kept = Kept(forgets=("emitter {id}", "sound {id}"), traits=("fence",))

    def run(self, conductor: Conductor) -> None:
        conductor.emitters.free(self.id)


class RemoveEmitter(Change, address="/emitter/remove", method="remove_emitter"):
    """Stops and forgets one emitter, or all."""

    id: Annotated[str | None, Id()] = None

    kept = Kept(forgets=("emitter {id}", "sound {id}"), traits=("fence",))

    @property
    def emitter(self) -> str | None:
        return self.id

    def run(self, conductor: Conductor) -> None:
        conductor.emitters.remove(self.id)


class MoveListener(Change, address="/listener", method="move_listener"):
    """Places the listener. At heading 0 it faces +y, with +x on its right and +z up. Angles are in
    degrees: the heading turns clockwise, positive pitch looks up, and positive roll drops the right ear."""

    x: Coordinate
    y: Coordinate
    z: Coordinate = 0.0
    heading: Number = 0.0
    pitch: Number = 0.0
    roll: Number = 0.0

    budget = "moves"
    ordering = "fader"
    kept = Kept("listener pose", traits=("place",))

    def extra_seconds(self, conductor: Conductor) -> float | None:
        return MOVE_SECONDS * conductor.emitters.count_in_reach()

    def run(self, conductor: Conductor) -> None:
        point = self.x, self.y, self.z
        conductor.emitters.placement.move_listener(point, self.heading, self.pitch, self.roll)


class JumpListener(Change, address="/listener/jump", method="jump_listener"):
    """Teleports the listener, with no glide and no Doppler. It faces as it did."""

    x: Coordinate
    y: Coordinate
    z: Coordinate = 0.0

    budget = "moves"
    ordering = "fader"
    kept = Kept("listener place", traits=("place",))
    extra_seconds = MoveListener.extra_seconds

    def run(self, conductor: Conductor) -> None:
        conductor.emitters.placement.jump(LISTENER, (self.x, self.y, self.z))
