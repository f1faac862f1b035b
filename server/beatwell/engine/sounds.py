"""Plays the sounds that are on no emitter, and tells of all that play.

Sounds have their own voice limits and clip cache, so they take nothing from the music.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

from beatwell.engine import container_kinds  # noqa: F401 - its classes register themselves
from beatwell.engine.containers import Container
from beatwell.engine.definition import loops
from beatwell.engine.dialogue import DialogueQueue
from beatwell.engine.emitters import Emitters
from beatwell.engine.playable import Context, Playable, Spot
from beatwell.engine.sound_instance import SoundInstance, cents_of
from beatwell.engine.space import width_at
from beatwell.engine.stage import Stage
from beatwell.engine.table import FLOATS
from beatwell.engine.voices import FLAT, VoiceParams
from beatwell.project.model import Project
from beatwell.sources.cache import ClipNeed
from beatwell.sources.clips import ENDLESS_FRAMES

_MOST_KNOWN_READY = 65_536


class _Nowhere:
    """The spot of a sound that plays flat."""

    id: str | None = None
    pauses, leaf_kind = 0, ""

    def __init__(self, emitters: Emitters) -> None:
        self._emitters = emitters
        self.values: dict[str, float] = {}
        self.loops: dict[str, Playable] = {}

    def own(self, play: Playable) -> None:
        if play.definition.may_loop and not play.context.is_key and play.repeats:
            self.loops[play.name] = play

    def adopt(self, leaf: SoundInstance) -> VoiceParams:
        if (offset := leaf.context.offset) is None:
            return FLAT
        width = width_at(FLOATS, math.hypot(*offset), leaf.definition.patch.size)
        angle = math.atan2(*offset)
        return VoiceParams(width=width, right=math.sin(angle), ahead=math.cos(angle))

    def near(self, dx: float, dy: float) -> Spot:
        return self._emitters.spot_near(None, dx, dy)


class Sounds:
    def __init__(self, project: Project, stage: Stage, emitters: Emitters) -> None:
        self.project = project
        self.left_out = stage.left_out
        self._stage, self._emitters, self._nowhere = stage, emitters, _Nowhere(emitters)
        self._ready: set[tuple[str, float, bool]] = set()
        """The plays whose clips were all ready when the cache's `changes` stood at `_ready_at`."""
        self._ready_at = -1

    def clips(self, name: str, semitones: float = 0.0, until_released: bool = False) -> Sequence[ClipNeed]:
        """All that a play of that sound may need, unless that is ready.

        A container waits for all of its children, so that it does not start in pieces. It plays without
        one whose file is bad.
        """
        cache, play = self._stage.cache, (name, semitones, until_released)
        if self._ready_at != cache.changes or len(self._ready) > _MOST_KNOWN_READY:
            self._ready, self._ready_at = set(), cache.changes
        if play in self._ready:
            return ()
        definition = self._stage.definitions[name]
        needs = [
            ClipNeed(
                cache,
                (leaf.name, cents_of(semitones + more), 0),
                ENDLESS_FRAMES * loops(leaf.patch, until_released),
                optional=leaf is not definition,
            )
            for leaf, more in definition.leaves
        ]
        if not (needs := [need for need in needs if not cache.is_ready(need.key, need.held_frames)]):
            self._ready.add(play)
        return needs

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
        offset: tuple[float, float] | None = None,
    ) -> Playable | None:
        """None if it is left out. `trim` scales the sound, but not the gain in its event.

        An `offset` to the right and ahead makes it a point, which headphones put in that direction.
        """
        stage, nowhere = self._stage, self._nowhere
        if name in nowhere.loops and not until_released and nowhere.loops[name].repeats:
            return nowhere.loops[name]
        context = Context(nowhere, gain, semitones, pan, trim, bus, until_released, delay_frames)
        if offset:
            context = context._replace(offset=offset)
        return stage.play(stage.definitions[name], context)

    def is_paused(self, name: str, bus: str | None = None) -> bool:
        """Whether a play of that sound would wait for a paused bus. What plays by a timer asks this first."""
        stage = self._stage
        may_be = stage.instances.paused_buses and name in self.project.sounds
        return bool(may_be) and stage.is_paused(stage.definitions[name], bus)

    def tell_bus_pauses(self, follow: Callable[[], None]) -> None:
        """Has it called whenever a bus is paused or goes on."""
        self._stage.instances.on_bus_pause.append(follow)

    def stop(self, name: str, seconds: float) -> None:
        for sound in self._playing():
            if sound.name == name:
                sound.fade_out(seconds)

    def reload(self, project: Project) -> None:
        self._emitters.carry_params(self.project.params, project.params)
        self.project, self._ready = project, set()
        self._stage.use(project)
        for sound in self._playing():
            sound.follow_edit()

    def last_frame(self) -> int:
        """The frame up to which a render must go for now. A loop counts for one turn."""
        return int(max((play.first_turn_end() for play in self.plays()), default=0))

    def plays(self) -> list[Playable]:
        """The plays that commands began, oldest first. A container's `children` are not among them."""
        return [sound for sound in self._playing() if sound.context.parent is None]

    @property
    def dialogue(self) -> Mapping[str, DialogueQueue]:
        return self._stage.dialogue

    def queues(self) -> dict[str, dict[str, Any]]:
        return {
            bus: {
                "playing": queue.current and queue.current.name,
                "waiting": [each.name for each in queue.waiting],
            }
            for bus, queue in self._stage.dialogue.items()
        }

    def counts(self) -> dict[str, int]:
        """A container counts as one."""
        return {"playing": len(self.plays()), "voices": len(self._stage.allocator.members())}

    def sounding(self, most: int | None = None) -> list[dict[str, Any]]:
        """The sounds that have a voice, newest first, each with the gain at which it is heard."""
        plays = cast(list[Playable], self._stage.allocator.members())[::-1][:most]
        return [_describe(play) for play in plays]

    def _playing(self) -> list[Playable]:
        return [instance for instance in self._stage.instances if isinstance(instance, Playable)]


def _describe(play: Playable) -> dict[str, Any]:
    """A container has the gain of its loudest leaf, and names the leaves that have a voice."""
    gains = [(leaf.name, round(leaf.heard_gain(), 5)) for leaf in play.leaves() if leaf.voice_group]
    gain = max((gain for _, gain in gains), default=0.0)
    described = {"name": play.name, "emitter": play.context.spot.id, "bus": play.route.bus, "gain": gain}
    return described | {"children": dict(gains)} if isinstance(play, Container) else described
