"""Follows what is heard as time passes, and what plays unheard. Tests and `render --report` ask for it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from beatwell.engine.beds import BedInstance
from beatwell.engine.clip_instance import ClipInstance
from beatwell.engine.conductor import Conductor
from beatwell.engine.instance import Instance
from beatwell.engine.notes import LOOP_PART
from beatwell.engine.playable import Playable
from beatwell.engine.player import Player
from beatwell.engine.voices import Route
from beatwell.mix.snapshots import amount_control
from beatwell.music.looped import LoopScore
from beatwell.time.playhead import State


class Presence(NamedTuple):
    kind: str
    """The section of the project that has its name, or `parts`."""
    name: str
    bus: str | None = None
    reason: str | None = None
    """Why it is not heard. None if it is."""
    cause: str | None = None
    """The bus or part to which the reason applies, if not to the thing itself."""


class Audibility:
    """Each stretch of time that the conductor commits is looked at as a whole.

    Commands and steps fall only between those stretches, so a take that begins and ends with a step is
    judged exactly. The few milliseconds of fade that keep a stop or a mute from clicking do not count.
    """

    def __init__(self, conductor: Conductor, on_change: Callable[[int, set[Presence]], None]) -> None:
        """`on_change` is given a frame, and all that is present from there on."""
        self._conductor, self._on_change = conductor, on_change
        self._frame = conductor.clock.frame
        self._present: set[Presence] = set()
        self._playing: dict[Instance, frozenset[Presence]] = {}
        """The instances that have not ended, each with all that it makes heard."""
        self._seen, self._seen_count = conductor.instances.all, 0
        self._track_names: WeakKeyDictionary[Player, str | None] = WeakKeyDictionary()
        conductor.events.on_commit = self._commit

    def _commit(self, end: int) -> None:
        first, self._frame = self._frame, end
        if first == end:
            return
        self._take_new()
        present = self._of_instances(first, end)
        present.update(self._of_the_mix())
        if present != self._present:
            self._present = present
            self._on_change(first, present)

    def _take_new(self) -> None:
        conductor, instances = self._conductor, self._conductor.instances.all
        new = instances[self._seen_count if instances is self._seen else 0 :]
        self._seen, self._seen_count = instances, len(instances)
        if new:
            self._track_names[conductor.scheduler.lead] = conductor.transport.track_name
        for instance in new:
            if isinstance(instance, ClipInstance | BedInstance) and instance not in self._playing:
                bus = instance.route.bus
                self._playing[instance] = frozenset(Presence(*each, bus) for each in self._names_of(instance))

    def _names_of(self, instance: Instance) -> Iterator[tuple[str, str]]:
        route = instance.route
        yield "beds" if isinstance(instance, BedInstance) else "sounds", instance.name
        while isinstance(instance, Playable) and (instance := instance.context.parent):
            yield "sounds", instance.name
        if route.part and route.part != LOOP_PART:
            yield "parts", route.part
        for player in self._conductor.scheduler.players if route.part is not None else ():
            if player.notes.fader not in route.controls:
                continue
            if isinstance(player.score, LoopScore):
                yield "loops", player.score.name
            elif name := self._track_names.get(player):
                yield "tracks", name

    def _of_instances(self, first: int, end: int) -> set[Presence]:
        present: set[Presence] = set()
        is_open: dict[Route, bool] = {}
        over, faders = [], self._conductor.faders
        for instance, heard in self._playing.items():
            if instance.end <= first:
                over.append(instance)
                continue
            if instance.start_frame >= end or (instance.is_stopping and not instance.fade):
                continue
            if (route := instance.route) not in is_open:
                is_open[route] = faders.lets_through(route, first) or faders.lets_through(route, end - 1)
            if is_open[route] and _gives_sound(instance):
                present |= heard
            else:
                why = self._conductor.mixer.why_unheard(instance) or ("turned down", None)
                present.update(Presence(*each[:3], *why) for each in heard)
        for instance in over:
            del self._playing[instance]
        return present

    def _of_the_mix(self) -> Iterator[Presence]:
        """Snapshots and pauses, which have no instance."""
        conductor, transport = self._conductor, self._conductor.transport
        for name in conductor.project.snapshots:
            if conductor.faders.heard(amount_control(name)):
                yield Presence("snapshots", name)
        for bus in conductor.mixer.paused:
            yield Presence("buses", bus, bus, "paused")
        if transport.state == State.PAUSED and transport.track_name:
            yield Presence("tracks", transport.track_name, None, "paused")


def _gives_sound(instance: Instance) -> bool:
    if isinstance(instance, ClipInstance):
        return instance.voice_group is not None and instance.params.gain > 0
    return not instance.pauses
