"""Follows what is heard as time passes, and what plays unheard. Tests and `render --report` ask for it."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from beatwell.engine.beds import BedInstance
from beatwell.engine.clip_instance import ClipInstance
from beatwell.engine.conductor import Conductor
from beatwell.engine.instance import Instance
from beatwell.engine.notes import LOOP_PART
from beatwell.engine.playable import Playable
from beatwell.engine.player import Player
from beatwell.mix.snapshots import amount_control
from beatwell.music.looped import LoopScore
from beatwell.time.playhead import State

_WINDOW_SECONDS = 0.02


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
    """It tells what was present in each window of time. A window ends with each step, and after 20 ms.

    It looks at each instance as that begins, and at all of them as a window begins and as a step ends. The
    few milliseconds of fade that keep a stop or a mute from clicking do not count.
    """

    def __init__(
        self,
        conductor: Conductor,
        on_change: Callable[[int, set[Presence]], None],
        step_end: Callable[[], float] = lambda: math.inf,
    ) -> None:
        """`on_change` is given a frame, and all that is present from there on."""
        self._conductor, self._on_change, self._step_end = conductor, on_change, step_end
        self._window_frames = conductor.clock.frames(_WINDOW_SECONDS)
        self._frame = self._window_start = conductor.clock.frame
        self._present: set[Presence] = set()
        self._told: set[Presence] = set()
        self._playing: dict[Instance, frozenset[Presence]] = {}
        """The instances that have not ended, each with all that it makes heard."""
        self._coming: list[Instance] = []
        self._seen, self._seen_count = conductor.instances.all, 0
        self._track_names: WeakKeyDictionary[Player, str | None] = WeakKeyDictionary()
        conductor.events.on_commit = self._commit

    def end_window(self) -> None:
        if self._present != self._told:
            self._on_change(self._window_start, self._present)
        self._told, self._present, self._window_start = self._present, set(), self._frame

    def _commit(self, end: int) -> None:
        """Nothing has changed between the last commit and this one, but by ramps and by ending."""
        first, self._frame = self._frame, end
        if first == end:
            return
        self._take_new()
        is_last = end >= self._step_end()
        if first == self._window_start or is_last:
            self._playing = {each: heard for each, heard in self._playing.items() if each.end > first}
            self._look_at(self._playing, first, end)
            self._present.update(self._of_the_mix())
        else:
            self._look_at([each for each in self._coming if each.end > first], first, end)
        self._coming = [each for each in self._coming if each.start_frame >= end and each.end > end]
        if is_last or end - self._window_start >= self._window_frames:
            self.end_window()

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
                self._coming.append(instance)

    def _names_of(self, instance: Instance) -> Iterator[tuple[str, str]]:
        route = instance.route
        if isinstance(instance, BedInstance):
            yield "beds", instance.name
        elif instance.name in self._conductor.project.sounds:  # a stem has only its file's name
            yield "sounds", instance.name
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

    def _look_at(self, instances: Iterable[Instance], first: int, end: int) -> None:
        """Those that are alike are judged once."""
        lets_through, playing = self._conductor.faders.lets_through, self._playing
        alike = {
            (playing[each], each.route, _gives_sound(each) or each.why_voiceless()): each
            for each in instances
            if each.start_frame < end and (each.fade or not each.is_stopping)
        }
        for (heard, route, state), instance in alike.items():
            if state is True and (lets_through(route, first) or lets_through(route, end - 1)):
                self._present |= heard
            else:
                why = self._conductor.mixer.why_unheard(instance) or ("turned down", None)
                self._present.update(Presence(*each[:3], *why) for each in heard)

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
