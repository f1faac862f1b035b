"""One play of anything that sounds, and the rules that all kinds share."""

from collections.abc import Callable, Iterator, Set
from typing import Protocol

from beatwell.engine.voices import CUT_SECONDS, FOREVER, Route, VoiceGroup, Voices
from beatwell.renderer import ops
from beatwell.renderer.ops import Fade

BY_OWNER, BY_BUS, BY_QUEUE = 1, 2, 4
"""Who has paused an instance. It goes on once none has."""


class Ending(Protocol):
    """An owner's timer, or anything else that is kept on the frame on which an instance will end."""

    def set(self, frame: float) -> None: ...


class Instance:
    """A one-shot, a loop, a note, a stem, a bed or a container. It is over from the frame `end`.

    It has a time of its own: a pause holds its position, its delay and its fade, and puts off its end.
    """

    __slots__ = (
        "_endings", "_paused_frame", "_voices", "end", "fade", "is_stopping", "name", "pauses", "route",
        "start_frame", "voice_group",
    )  # fmt: skip

    shortest_stop_seconds = CUT_SECONDS

    def __init__(self, instances: "Instances", name: str, route: Route, start_frame: int) -> None:
        self._voices, self.name, self.route, self.start_frame = instances.voices, name, route, start_frame
        self._paused_frame = instances.voices.clock.frame
        self._endings: tuple[Ending, ...] = ()
        self.end = FOREVER
        self.pauses = BY_BUS if route.bus in instances.paused_buses and route.part is None else 0
        self.is_stopping = False
        self.fade: Fade | None = None
        """The fade of a slow stop, which a pause can hold."""
        self.voice_group: VoiceGroup | None = None

    def tell_end(self, ending: Ending) -> None:
        self._endings += (ending,)
        ending.set(self.end)

    def end_at(self, frame: float) -> None:
        self.end = frame
        for ending in self._endings:
            ending.set(frame)

    def stop(self, frames: int) -> None:
        """Fades it out. One that has not begun is cancelled, and a stop never puts off an earlier one."""
        now = self._voices.clock.frame
        if self.end <= now:
            return
        if self.start_frame >= now:
            frames = 0
        if self.pauses or not self.is_stopping or now + frames < (sum(self.fade) if self.fade else self.end):
            is_slow = frames > self._voices.cut_frames and not self.pauses
            self._fade_out(frames)
            self.is_stopping, self.fade = True, (now, frames) if is_slow else None
            self.end_at(min(self.end, now + frames))

    def share_fade(self, fade: Fade) -> None:
        """For one that begins while its container is fading out."""
        self.is_stopping, self.fade = True, fade
        if not self.pauses:
            self.end_at(min(self.end, sum(fade)))

    def fade_out(self, seconds: float) -> None:
        self.stop(self._voices.clock.frames(max(seconds, self.shortest_stop_seconds)))

    def cut(self) -> None:
        self.stop(self._voices.cut_frames)

    def pause(self, by: int, on: bool) -> None:
        now, was_paused = self._voices.clock.frame, bool(self.pauses)
        self.pauses = self.pauses | by if on else self.pauses & ~by
        if was_paused == bool(self.pauses) or self.end <= now:
            return
        if self.is_stopping and not self.fade:
            self.cut()
        elif on:
            self._paused_frame = now
            self._hold()
            self.end_at(FOREVER)
        else:
            frames = now - self._paused_frame
            if self.start_frame >= self._paused_frame:
                self.start_frame += frames
            if self.fade:
                self.fade = (self.fade[0] + frames, self.fade[1])
                self.end_at(sum(self.fade))
            self._go_on(frames)

    def rejoin(self) -> None:
        """Starts again where it has got to, for a renderer that has just started."""

    def sounding_span(self) -> tuple[int, float] | None:
        """The frames between which it sends sound to its route. None while it has no voice."""
        return (group.start, group.end) if (group := self.voice_group) else None

    def why_voiceless(self) -> str | None:
        """The reason for its silence that lies with itself, and not with the mix."""
        return "paused" if self.pauses & BY_OWNER else "queued" if self.pauses & BY_QUEUE else None

    def forget(self) -> None:
        """Hands the tail of an instance that is over to `Voices`."""
        if self.voice_group:
            self.voice_group.forget()

    def _fade_out(self, frames: int) -> None:
        """Fades what it sends, for `stop`."""

    def _hold(self) -> None:
        """Silences what it sends, for a pause."""

    def _go_on(self, paused_frames: int) -> None:
        """Takes up its own time again, so many frames later."""


class Instances:
    """All that plays, with a voice or without.

    The music's instances keep time with their player, so a bus is paused or stopped without them.
    """

    def __init__(self, voices: Voices) -> None:
        self.voices = voices
        self.all: list[Instance] = []
        """It also holds some that have ended."""
        self.paused_buses: Set[str] = frozenset()
        self.on_bus_pause: list[Callable[[], None]] = []
        """Called whenever `paused_buses` is set, until a reset."""
        self._clock = voices.clock
        self._recount_at = 0

    def __iter__(self) -> Iterator[Instance]:
        now = self._clock.frame
        return iter([instance for instance in self.all if instance.end > now])

    def add(self, instance: Instance) -> None:
        if len(self.all) >= self._recount_at:
            self.recount()
        self.all.append(instance)

    def pause_buses(self, buses: Set[str]) -> None:
        """Pauses what plays on just these buses, and what is played there later."""
        self.paused_buses = buses
        for instance in self:
            if instance.route.part is None:
                instance.pause(BY_BUS, instance.route.bus in buses)
        for follow in self.on_bus_pause:
            follow()

    def stop_buses(self, buses: Set[str], seconds: float) -> None:
        for instance in self:
            if instance.route.part is None and instance.route.bus in buses:
                instance.fade_out(seconds)

    def rejoin(self) -> None:
        for instance in self:
            instance.rejoin()

    def recount(self) -> None:
        """Forgets the instances that have ended, and makes each clip's `busy_until` exact."""
        now, instances, clips = self._clock.frame, self.all, self.voices.former_clips
        self.all = playing = []
        for instance in instances:
            if instance.end > now:
                playing.append(instance)
            else:
                instance.forget()
        groups = [instance.voice_group for instance in playing if instance.voice_group]
        for clip in clips.union([group.clip for group in groups]):
            clip.busy_until = clip.read_until
        for group in groups:
            if group.end > group.clip.busy_until:
                group.clip.busy_until = group.end
        clips.clear()
        self._recount_at = 2 * len(playing) + 256

    def is_silent(self, name: str | None) -> bool:
        """Whether nothing that began before the present frame can still be heard through a bus or a part.

        None stands for all of them.
        """
        now = self._clock.frame
        spans = [(each.route, *span) for each in self.all if (span := each.sounding_span())]
        spans += [(route, -1, end) for route, end in self.voices.route_ends.items()]
        return not any(
            (name is None or name in route.tails)
            and start < now < end + (route.tails[name] if name else max(route.tails.values(), default=0))
            and start < end
            for route, start, end in spans
        )

    def end_behind(self, fader: str) -> None:
        """Ends, with no fade, the instances that have begun and that this control scales."""
        for instance in self:
            if instance.start_frame < self._clock.frame and fader in instance.route.faders:
                instance.stop(0)

    def clear(self, fade_frames: int) -> None:
        """Ends every instance and every tail, on the present frame or in a fade of up to 256 frames."""
        for instance in self:
            if instance.route.part is None:
                instance.stop(fade_frames)
            instance.end_at(min(instance.end, self._clock.frame + fade_frames))
            if instance.voice_group:
                instance.voice_group.end = instance.end
        self.voices.send(ops.plain(ops.CLEAR, next(self.voices.ids), self._clock.frame, fade_frames))
        if not fade_frames:
            self.recount()
            self.voices.route_ends.clear()
            self.paused_buses, self.on_bus_pause = frozenset(), []
