"""Beds as instances. A bed's pyo chain is always in the graph, so playing it is moving its gain."""

from beatwell.engine.faders import Faders
from beatwell.engine.instance import BY_BUS, BY_OWNER, Instance, Instances
from beatwell.engine.voices import FOREVER

_PAUSE_SECONDS = {BY_OWNER: 0.15, BY_BUS: 0.02}
_REMOVED_SECONDS = 0.15


class BedInstance(Instance):
    shortest_stop_seconds = 0.005

    def __init__(self, instances: Instances, faders: Faders, name: str) -> None:
        bed, self._clock = faders.project.beds[name], instances.voices.clock
        super().__init__(instances, name, faders.route(bed.bus, bed.reverb), self._clock.frame)
        self._faders, self._control = faders, f"bed/{name}"
        self._pause_seconds = 0.0
        self._held_gain = 0.0
        """What its fade had reached when it was paused."""
        self._ramp_end = self._clock.frame
        self.gain = 0.0
        """Where its fade is bound."""
        instances.add(self)

    def fade_to(self, gain: float, seconds: float) -> None:
        """A bed that is fading out comes back."""
        if gain != self.gain:
            now = self._paused_frame if self.pauses else self._clock.frame
            self.gain, self._ramp_end = gain, now + self._clock.frames(seconds)
            self.is_stopping, self.fade = False, None
            self.end_at(FOREVER)
            if not self.pauses:
                self._faders.move(self._control, gain, seconds)

    def pause(self, by: int, on: bool) -> None:
        self._pause_seconds = _PAUSE_SECONDS[by]
        super().pause(by, on)

    def sounding_span(self) -> tuple[int, float] | None:
        return None if self.pauses else (self.start_frame, self.end)

    def forget(self) -> None:
        if not self.pauses and self.start_frame < self.end:
            self._voices.forget(self.route, self.end)

    def _fade_out(self, frames: int) -> None:
        self.gain, self._ramp_end = 0.0, self._clock.frame + frames
        self._silence(frames / self._clock.sample_rate)

    def _hold(self) -> None:
        self._held_gain = self._faders.value(self._control)
        self._silence(self._pause_seconds)
        if self.start_frame < self._clock.frame:
            self._voices.forget(self.route, self._clock.frame + self._clock.frames(self._pause_seconds))

    def _go_on(self, paused_frames: int) -> None:
        """It comes back quickly to where its fade has then got to, and goes on with that."""
        clock, move, self._ramp_end = self._clock, self._faders.move, self._ramp_end + paused_frames
        quick, left = clock.frames(self._pause_seconds), self._ramp_end - clock.frame
        if left <= quick:
            move(self._control, self.gain, self._pause_seconds)
            return
        reached = self._held_gain + (self.gain - self._held_gain) * quick / left
        move(self._control, reached, self._pause_seconds)
        move(self._control, self.gain, (left - quick) / clock.sample_rate, frame=clock.frame + quick)

    def _silence(self, seconds: float) -> None:
        self._faders.move(self._control, 0.0, seconds)
        self._faders.fade(self._control, 0.0, seconds or None)  # it may have been fading out more slowly


class Beds:
    def __init__(self, instances: Instances, faders: Faders) -> None:
        self._instances, self._faders, self._clock = instances, faders, instances.voices.clock
        self._playing: dict[str, BedInstance] = {}
        self._is_paused = False

    def gain(self, name: str) -> float:
        """The gain that it was given, whether or not it is paused."""
        return self._playing[name].gain if name in self._playing else 0.0

    def set(self, name: str, gain: float) -> None:
        bed, seconds = self._playing.get(name), self._faders.project.beds[name].fade_seconds
        if not gain:
            if bed and not bed.is_stopping:
                bed.stop(self._clock.frames(seconds))
            return
        if bed is None or bed.end <= self._clock.frame:
            bed = self._playing[name] = BedInstance(self._instances, self._faders, name)
            bed.pauses |= BY_OWNER * self._is_paused
        bed.fade_to(gain, seconds)

    def pause(self, paused: bool) -> None:
        self._is_paused = paused
        for bed in self._playing.values():
            bed.pause(BY_OWNER, paused)

    def reload(self) -> None:
        for name, bed in list(self._playing.items()):
            if edited := self._faders.project.beds.get(name):
                bed.route = self._faders.route(edited.bus, edited.reverb)
            else:
                self._playing.pop(name).stop(self._clock.frames(_REMOVED_SECONDS))
