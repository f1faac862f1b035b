"""What all plays of sounds share, and how one begins."""

from collections import deque
from typing import Any

from beatwell.engine.definition import Definition, Definitions
from beatwell.engine.dialogue import DialogueQueue
from beatwell.engine.events import Event, Events
from beatwell.engine.faders import Faders
from beatwell.engine.instance import Instances
from beatwell.engine.playable import KINDS, Context, Playable
from beatwell.engine.queue import Order, Queue, Timer
from beatwell.engine.scope import Scope
from beatwell.engine.variation import PLAIN, Variations
from beatwell.engine.voice_allocator import VoiceAllocator
from beatwell.engine.voices import FOREVER, Route
from beatwell.errors import Refusal
from beatwell.project.model import Project
from beatwell.sources.cache import ClipCache

RECENT = 8
"""How many of the sounds that were left out are remembered."""
MAX_PLAYING = 65_536
"""Counting those that have no voice, because they are paused or too far away."""

_RETRY_SECONDS = 0.1


class Stage:
    def __init__(
        self,
        project: Project,
        seed: int,
        queue: Queue,
        instances: Instances,
        events: Events,
        faders: Faders,
        cache: ClipCache,
    ) -> None:
        self.voices, self.clock = instances.voices, instances.voices.clock
        self.queue, self.instances, self.events = queue, instances, events
        self.faders, self.cache = faders, cache
        self.allocator = VoiceAllocator(self.clock, project.server.voices)
        self.variations = Variations(seed)
        self.dialogue: dict[str, DialogueQueue] = {}
        """The queue of each bus that has one."""
        self.last_heard: dict[str, int] = {}
        """The frame of each sound's last play, for its cooldown."""
        self.left_out: deque[dict[str, Any]] = deque(maxlen=RECENT)
        """The latest sounds that were not heard, or were cut short, each with its reason."""
        self.unvoiced: list[Any] = []
        """The leaves that a container has just begun. They ask for voices together, once all have begun."""
        self.waiting: dict[Any, None] = {}
        """The leaves that are in earshot, and could not have a voice."""
        self.outdated: list[Playable] = []
        """Loops that play their old file until the new one is whole and decoded."""
        self._scoped: list[Playable] = []
        """The plays that follow parameters. Some have ended."""
        self._sweep_at = self._counted_frame = -1
        self._retry = Timer(queue, Order.SOUNDS, self._retry_loops)
        faders.on_param = self.notice
        self.use(project)

    def use(self, project: Project) -> None:
        self.definitions = Definitions(project, self.clock, self.faders)
        self.allocator.most, self.outdated = project.server.voices, []
        before, self.dialogue = self.dialogue, {}
        for name, bus in project.buses.items():
            if bus.queue:
                queue = before.pop(name, None) or DialogueQueue(self.queue, self.instances, self.leave_out)
                queue.wait_frames, self.dialogue[name] = self.clock.frames(bus.queue.wait_seconds), queue
        for queue in before.values():
            queue.open()

    def play(self, definition: Definition, context: Context, skip_frames: float = 0.0) -> Playable | None:
        """Begins a play that is in no container. None if it is left out, or is over at once."""
        if context.gain <= 0:
            return None
        name, now = definition.name, self.clock.frame
        frames = definition.cooldown_frames
        if frames and abs(now + context.delay_frames - self.last_heard.get(name, -FOREVER)) < frames:
            self.note_left_out(definition, context, "cooldown")
            return None
        if definition.params:
            scope = Scope(self.clock, self.queue, self.faders, context.spot.values, definition.params)
            context = context._replace(scope=scope)
        sound = self.begin(definition, context, skip_frames)
        if self.unvoiced:
            self.give_voices()
        if sound is None or sound.end <= now:
            return None
        if context.scope:
            if len(self._scoped) >= self._sweep_at:
                self._sweep_scopes()
            self._scoped.append(sound)
        context.spot.own(sound)
        return sound

    def play_again(self, sound: Playable, edited: Definition | None) -> None:
        """Replaces a play that repeats, after an edit that it cannot follow from where it has got to."""
        if edited and not self.has_files(edited):
            self.outdated.append(sound)
            self.retry_soon()
            return
        sound.cut()
        if edited and edited.may_loop:
            self.last_heard.pop(edited.name, None)
            self.play(edited, sound.context._replace(scope=None, is_queued=False))

    def is_paused(self, definition: Definition, bus: str | None) -> bool:
        paused = self.instances.paused_buses
        return bool(paused) and any((bus or leaf.bus) in paused for leaf, _ in definition.leaves)

    def has_files(self, definition: Definition) -> bool:
        """Whether all of its files are whole and decoded."""
        try:
            clips = (self.cache.prepare_files((leaf.name, 0, 0)) for leaf, _ in definition.leaves)
            return all(clip.is_ready for files in clips for clip in files)
        except Refusal:
            return False

    def begin(self, definition: Definition, context: Context, skip_frames: float) -> Playable | None:
        """Begins a play or a child of one. Call `give_voices` once all of its siblings have begun too."""
        if len(self.instances.all) >= MAX_PLAYING and self._is_full():
            self.voices.dropped += 1
            self.note_left_out(definition, context, "voice limit")
            return None
        bus = self.definitions.queue_buses.get(context.bus, "") if context.bus else definition.queue_bus
        if queue := bus and not context.is_queued and self.dialogue.get(bus):
            context = context._replace(is_queued=True)
        draw = PLAIN
        if definition.is_varied:
            draw = self.variations.draw(definition.name, definition.patch.vary, definition.variations)
        sound: Playable = KINDS[definition.kind or context.spot.leaf_kind](self, definition, context)
        if (parent.pauses or parent.fade) if (parent := context.parent) else context.spot.pauses:
            sound.inherit(context)
        if queue and not queue.enter(sound):
            return None
        sound.start(draw, skip_frames)
        self.instances.add(sound)
        return sound

    def give_voices(self) -> None:
        leaves, self.unvoiced = self.unvoiced, []
        for leaf in leaves:
            leaf.enter()

    def notice(self, name: str) -> None:
        """A parameter of the project has been set."""
        for sound in self._scoped:
            if sound.context.scope and sound.end > self.clock.frame:
                sound.context.scope.notice(name)

    def leave_out(self, sound: Playable, reason: str) -> Event:
        return self.note_left_out(sound.definition, sound.context, reason)

    def note_left_out(self, definition: Definition, context: Context, reason: str) -> Event:
        """The event log has it too, for a container, a child of one, or a sound on a bus with a queue."""
        name, now, parent = definition.name, self.clock.frame, context.parent
        if self.events.on_use:
            self.events.on_use("sounds", name, reason)
        details = {"emitter": context.spot.id, "reason": reason} | ({"parent": parent.name} if parent else {})
        self.left_out.append({"frame": now, "name": name} | details)
        event = Event(now, "left out", name, {key: each for key, each in details.items() if each})
        if parent or definition.kind or definition.queue_bus:
            self.events.log(event)
        return event

    def announce(self, sound: Playable, frame: int, route: Route, details: dict[str, Any]) -> Event:
        context = sound.context
        if context.spot.id is not None:
            details["emitter"] = context.spot.id
        if context.parent:
            details["parent"] = context.parent.name
        self.events.add(event := Event(frame, "sound", sound.name, details, route=route, instance=sound))
        return event

    def retry_soon(self) -> None:
        self._retry.set_no_later(self.clock.frame + self.clock.frames(_RETRY_SECONDS))

    def _retry_loops(self) -> None:
        """Gives voices to the loops that wait for one, the strongest first."""
        waiting, outdated, self.waiting, self.outdated = self.waiting, self.outdated, {}, []
        for sound in outdated:
            sound.follow_edit()
        ranks = {root: root.rank() for root in {leaf.root for leaf in waiting if leaf.wants_voice}}
        for leaf in sorted(
            (leaf for leaf in waiting if leaf.root in ranks), key=lambda each: ranks[each.root]
        )[::-1]:
            if leaf.wants_voice and leaf not in self.waiting:
                leaf.ask_for_voice(self.voices.cut_frames, is_retry=True)

    def _sweep_scopes(self) -> None:
        self._scoped = [sound for sound in self._scoped if sound.end > self.clock.frame]
        self._sweep_at = 2 * len(self._scoped) + 16

    def _is_full(self) -> bool:
        if self._counted_frame != self.clock.frame:
            self._counted_frame = self.clock.frame
            self.instances.recount()
        return len(self.instances.all) >= MAX_PLAYING
