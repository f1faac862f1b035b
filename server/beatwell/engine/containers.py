"""A play of a sound that plays other sounds: what all kinds of container share."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from beatwell.engine.definition import Definition
from beatwell.engine.events import Event
from beatwell.engine.instance import BY_BUS, Instance
from beatwell.engine.playable import Context, Delay, Playable
from beatwell.engine.queue import Order, Timer
from beatwell.engine.sound_instance import SoundInstance
from beatwell.engine.stage import Stage
from beatwell.engine.variation import Draw
from beatwell.engine.voice_allocator import Rank
from beatwell.engine.voices import FOREVER

_SHORTEST_TURN_SECONDS = 0.005
_EMPTY_TURN_SECONDS = 0.05
"""A looping container whose turn played nothing tries again after this."""
_MOST_SKIPPED = 4096
"""Children that a start from a given time may pass over."""


class Container(Playable):
    """It is over when no child plays and `_play_next` has none to start."""

    __slots__ = (
        "_clock", "_event", "_has_next", "_id", "_inner", "_is_announced", "_is_last", "_overshoot", "_stage",
        "_turn_frame", "_turns", "children", "context", "definition", "is_released", "language", "queue_wait",
    )  # fmt: skip

    def __init__(self, stage: Stage, definition: Definition, context: Context) -> None:
        route = definition.route if definition.route and not context.bus else definition.route_on(context.bus)
        Instance.__init__(self, stage.instances, definition.name, route, stage.clock.frame)
        self._stage, self._clock, self.definition, self.context = stage, stage.clock, definition, context
        self.is_released = self._has_next = self._is_announced = self._is_last = False
        """`_is_last` says that nothing follows the children that play. It then ends with them."""
        self._overshoot, self._turns, self._turn_frame = 0.0, 0, -math.inf
        self._event: Event | None = None
        self.queue_wait = None
        self.children: list[Playable | Delay] = []
        self._id = next(stage.voices.ids)
        self.language = context.parent.language if context.parent else stage.cache.language
        """That of its children. One that repeats takes the present language for each new turn."""

    @property
    def repeats(self) -> bool:
        if self.is_stopping or self.is_released or self.end <= self._clock.frame:
            return False
        return self.definition.is_endless or any(child.repeats for child in self._sounds())

    @property
    def overshoot(self) -> float:
        if not (self._is_last and self.children):
            return self._overshoot
        return min(child.overshoot for child in self.children if not isinstance(child, Delay))

    def start(self, draw: Draw, skip_frames: float) -> None:
        context, patch = self.context, self.definition.patch
        gain, rate, moves = (
            context.gain * patch.gain * draw.gain,
            context.rate * draw.rate,
            context.moves + patch.moves,
        )
        self._inner = context.inside(self, gain, context.semitones, rate, moves)
        self._play_next(skip_frames)
        if len(children := self.children) != 1 or children[0].end <= self.start_frame:
            self._go_on_from(skip_frames)
        if context.fade_in_frames:
            self._inner = self._inner._replace(fade_in_frames=0)

    def set(self, frame: float) -> None:
        """One of its last children has moved its end."""
        end = 0.0
        for child in self.children:
            if (child_end := FOREVER if isinstance(child, Delay) else child.end) > end:
                end = child_end
        self.end_at(min(end, sum(self.fade)) if self.fade and not self.pauses else end)

    def let_go(self, has_next: bool = False) -> None:
        if not self.is_released:
            self.is_released, self._has_next = True, has_next
            for child in self._sounds():
                child.let_go(self._has_more())

    def leaves(self) -> Iterator[SoundInstance]:
        for child in self._sounds():
            yield from child.leaves()

    def pause(self, by: int, on: bool) -> None:
        """A bus holds the children that are on it by itself."""
        super().pause(by, on)
        for child in self.children if by != BY_BUS else ():
            child.pause(by, on)

    def why_voiceless(self) -> str | None:
        reasons = [leaf.why_voiceless() for leaf in self.leaves()]
        return super().why_voiceless() or (reasons[0] if reasons and all(reasons) else None)

    def rank(self) -> Rank:
        return self.definition.patch.priority, sum(leaf.loudness() for leaf in self.leaves()), self._id

    def give_way(self, is_news: bool = True) -> None:
        """While it waits, its children keep their time."""
        if is_news:
            self._stage.voices.dropped += 1
            self._stage.leave_out(self, "voice limit")
        if self.repeats:
            for leaf in self.leaves():
                leaf.wait_for_voice()
        else:
            self.cut()
        self._stage.allocator.remove(self)

    def free_voice(self) -> None:
        """Gives up its place under the voice limits, if none of its leaves has a voice."""
        if not any(leaf.voice_group for leaf in self.leaves()):
            self._stage.allocator.remove(self)

    def follow_edit(self) -> None:
        """A play that repeats begins again as it is now written. Any other ends as it began."""
        edited = self._stage.definitions.edited(self.definition)
        if edited and edited.plays_as(self.definition):
            self.definition, self.route = edited, edited.route_on(self.context.bus)
        elif self.root is self and self.repeats:
            self._stage.play_again(self, edited)

    def first_turn_end(self) -> float:
        if self.pauses or (self._turns > 1 and self.repeats):
            return 0
        ends = (each.end if isinstance(each, Delay) else each.first_turn_end() for each in self.children)
        return max(ends, default=0)

    def announce(self, child: str, frame: int, leaf: SoundInstance, details: dict[str, Any] | None) -> None:
        """Its first leaf to be heard begins it, in the event log and for its cooldown."""
        if self._is_announced:
            return
        self._is_announced, self._stage.last_heard[self.name] = True, frame
        if parent := self.context.parent:
            parent.announce(self.name, frame, leaf, details)
        if details:
            self._event = self._stage.announce(self, frame, leaf.route, details | {"child": child})

    def retract(self) -> None:
        """A leaf that had not begun was cancelled. If it was the only one, so is its container's event."""
        event, now = self._event, self._clock.frame
        if event and event.frame >= now and not any(leaf.voice_group for leaf in self.leaves()):
            self._is_announced, self._event = False, None
            self._stage.events.retract(event)
            if self.context.parent:
                self.context.parent.retract()

    def _play_next(self, skip_frames: float) -> bool:
        """Starts what follows once no child plays. False if nothing does."""
        raise NotImplementedError

    def _has_more(self) -> bool:
        """Whether anything follows the children that play."""
        return self._has_next

    def _stays(self) -> bool:
        """Whether it lasts although no child plays."""
        return False

    def _sounds(self) -> list[Playable]:
        now = self._clock.frame
        return [child for child in self.children if child.end > now and not isinstance(child, Delay)]

    def _play(
        self, place: int, skip_frames: float, context: Context | None = None, has_waited: bool = False
    ) -> None:
        """Starts a child, after its delay."""
        context, (child, definition) = context or self._inner, self.definition.children[place]
        if (
            child.delay
            and not has_waited
            and (skip_frames := skip_frames - self._clock.frames(child.delay)) < 0
        ):
            frames = math.ceil(-skip_frames)
            self._wait(frames, partial(self._play, place, frames + skip_frames, context, has_waited=True))
            return
        if child.gain != 1 or child.semitones or child.moves:
            gain, semitones = context.gain * child.gain, context.semitones + child.semitones
            context = context.inside(self, gain, semitones, context.rate, context.moves + child.moves)
        if sound := self._stage.begin(definition, context, skip_frames):
            self.children.append(sound)
            sound.place = place
            if self.is_released:
                sound.let_go(self._has_more())
            if sound.end > self._clock.frame:
                sound.tell_end(self if self._is_last else Timer(self._stage.queue, Order.SOUNDS, self._tend))
            if context.spot is not self._inner.spot:
                context.spot.own(sound)

    def _wait(self, frames: int, then: Callable[[], None] | None = None) -> Delay:
        def wake() -> None:
            self.children.remove(delay)
            if then and not delay.is_cancelled and self._may_go_on():
                then()
            self._tend()

        delay = Delay(self._stage.instances, self.route, frames, self.pauses & ~BY_BUS)
        if self.fade:
            delay.share_fade(self.fade)
        delay.tell_end(Timer(self._stage.queue, Order.SOUNDS, wake))
        self.children.append(delay)
        return delay

    def _may_go_on(self) -> bool:
        """During a slow stop it goes on starting children, which share its fade."""
        return self.end > self._clock.frame and (not self.is_stopping or self.fade is not None)

    def _begin_turn(self, skip_frames: float) -> bool:
        """Says whether a turn may begin now. After a turn that was too short, a delay begins in its place."""
        if self._turns:
            if self.is_released or not self.definition.loops:
                return False
            frames = self._clock.frame - skip_frames - self._turn_frame
            if frames < self._clock.frames(_SHORTEST_TURN_SECONDS):
                self._wait(self._clock.frames(_SHORTEST_TURN_SECONDS if frames > 0 else _EMPTY_TURN_SECONDS))
                return False
            self.language = self._stage.cache.language
        self._turns, self._turn_frame = self._turns + 1, self._clock.frame - skip_frames
        return True

    def _choose(self) -> int:
        definition = self.definition
        return self._stage.variations.choose_child(self.name, definition.names, definition.weights)

    def _tend(self) -> None:
        """A child has ended."""
        self._go_on_from(0.0)
        self.root.free_voice()
        self._stage.give_voices()

    def _go_on_from(self, skip_frames: float) -> None:
        now = self._clock.frame
        for count in range(_MOST_SKIPPED * 2):
            if self.children:
                ended = [
                    child for child in self.children if child.end <= now and not isinstance(child, Delay)
                ]
                if len(ended) < len(self.children):
                    if ended:
                        self.children = [child for child in self.children if child not in ended]
                    if self._is_last:
                        self.set(FOREVER)
                    return
                skip_frames = min(child.overshoot for child in ended) if count < _MOST_SKIPPED else 0.0
                self.children = []
            if not (self._may_go_on() and (self._play_next(skip_frames) or self.children)):
                break
        if self.end > now and not (self._stays() and self._may_go_on()):
            self._overshoot = skip_frames
            self.end_at(now)

    def _go_on(self, paused_frames: int) -> None:
        if self._is_last:
            self.set(FOREVER)

    def _fade_out(self, frames: int) -> None:
        for child in self.children:
            child.stop(frames)
        if frames <= self._voices.cut_frames:
            self._stage.allocator.remove(self)
