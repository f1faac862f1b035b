"""The five kinds of container. Each says only which child comes next."""

import math

from beatwell.engine.containers import Container
from beatwell.engine.playable import Delay
from beatwell.engine.scope import param_value

_CROSSFADE_SECONDS = 0.2
"""Of a switch that gives no `release`."""


class All(Container, kind="all"):
    def _play_next(self, skip_frames: float) -> bool:
        if self._turns:
            return False
        self._turns, self._is_last = 1, True
        for place in range(len(self.definition.children)):
            self._play(place, skip_frames)
        return True


class Sequence(Container, kind="sequence"):
    _place = 0
    """Of the child that comes next."""

    def _play_next(self, skip_frames: float) -> bool:
        if not self._place and not self._begin_turn(skip_frames):
            return False
        place, self._place = self._place, (self._place + 1) % len(self.definition.children)
        self._is_last = not (self._place or self.definition.loops)
        self._play(place, skip_frames)
        return True

    def _has_more(self) -> bool:
        return bool(self._place) or self._has_next


class Random(Container, kind="random"):
    def _play_next(self, skip_frames: float) -> bool:
        if may_begin := self._begin_turn(skip_frames):
            self._is_last = not self.definition.loops
            self._play(self._choose(), skip_frames)
        return may_begin


class Switch(Container, kind="switch"):
    """Once it has played a looping case, it follows its parameter until it is released."""

    _place: int | None = None
    _follows = False

    @property
    def repeats(self) -> bool:
        return self._stays() and not self.is_stopping and self.end > self._clock.frame

    def follow_params(self, at_once: bool) -> None:
        if not (self._stays() and self._may_go_on()) or (place := self._case()) == self._place:
            return
        patch = self.definition.patch
        frames = self._clock.frames(patch.release if "release" in patch.given else _CROSSFADE_SECONDS)
        for child in self.children:
            if isinstance(child, Delay):
                child.stop(0)
            elif child.repeats:
                child.stop(frames)
        self.language = self._stage.cache.language
        self._play_case(place, 0.0, 0 if at_once else frames)
        self._tend()

    def let_go(self, has_next: bool = False) -> None:
        super().let_go(has_next)
        if not self.children:
            self._tend()

    def _play_next(self, skip_frames: float) -> bool:
        if self._turns:
            return False
        self._turns, self._is_last, place = 1, not self.definition.may_loop, self._case()
        if self._is_last and place is not None:
            self._play(place, skip_frames)
            return True
        self._follows = self.definition.is_endless
        self._play_case(place, skip_frames, self._inner.fade_in_frames)
        if self._follows and self._inner.scope:
            self._inner.scope.followers.append(self)
        return True

    def _stays(self) -> bool:
        return self._follows and not self.is_released

    def _case(self) -> int | None:
        definition, places = self.definition, self.definition.case_places
        index = int(param_value(self._stage.faders, self._inner.spot.values, definition.patch.switch) + 0.5)
        return places[index] if 0 <= index < len(places) else places[-1 if index > 0 else 0]

    def _play_case(self, place: int | None, skip_frames: float, fade_in_frames: int) -> None:
        self._place = place
        if place is None:
            self._stage.leave_out(self, "no case")
            return
        is_endless = self.definition.children[place][1].is_endless
        fade_in_frames = fade_in_frames if is_endless else self._inner.fade_in_frames
        self._play(place, skip_frames, self._inner._replace(fade_in_frames=fade_in_frames))
        self._follows = self._follows or is_endless or any(child.repeats for child in self._sounds())


class Scatter(Container, kind="scatter"):
    _gap: Delay | None = None

    def let_go(self, has_next: bool = False) -> None:
        super().let_go(has_next)
        if self._gap:
            self._gap.stop(0)

    def first_turn_end(self) -> float:
        """Its turn is one gap, and the child that follows it."""
        if self._turns == 2:
            return max((child.first_turn_end() for child in self._sounds()), default=0)
        return super().first_turn_end()

    def _play_next(self, skip_frames: float) -> bool:
        if not self._turns:
            self._wait_for_next()
        return False

    def _wait_for_next(self) -> None:
        stream = self._stage.variations.stream("scatter", self.name)
        self._turns += 1
        frames = self._clock.frames(stream.between(*self.definition.patch.gap_seconds))
        self._gap = self._wait(frames, self._scatter)

    def _scatter(self) -> None:
        stream, context = self._stage.variations.stream("scatter", self.name), self._inner
        if radius := stream.between(*self.definition.patch.radius):
            angle = stream.between(0, 2 * math.pi)
            spot = context.spot.near(radius * math.sin(angle), radius * math.cos(angle))
            context = context._replace(spot=spot, pan=0.0)
        self.language = self._stage.cache.language
        # Its gaps go on if it is on another bus than a paused child, whose plays would pile up.
        if not self._stage.is_paused(self.definition.children[place := self._choose()][1], context.bus):
            self._play(place, 0.0, context)
        self._wait_for_next()
