"""What a game does to the mix: settings, snapshots, mutes, solos, and pausing or stopping a bus."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from beatwell.engine.faders import Faders
from beatwell.engine.instance import Instance, Instances
from beatwell.engine.notes import LOOP_PART
from beatwell.engine.queue import Order, Queue, Timer
from beatwell.engine.transport import Transport
from beatwell.engine.voices import Route
from beatwell.mix.snapshots import amount_control
from beatwell.mix.solo import Solo
from beatwell.project.model import Project
from beatwell.project.settings import part_gain
from beatwell.renderer.ops import Curve
from beatwell.time.frames import FrameClock
from beatwell.time.playhead import State

_SHORTEST_STOP_SECONDS = 0.005


class Unheard(NamedTuple):
    """Why a thing is not heard."""

    reason: str
    """`paused`, `muted`, `not soloed`, `stopped`, `turned down`, `too far` or `voice limit`."""
    cause: str | None = None
    """The bus or part that is so. None if it is the thing itself, or its emitter."""


class Mixer:
    """The conductor makes one at the start, and again at each /reset."""

    def __init__(
        self,
        project: Project,
        clock: FrameClock,
        queue: Queue,
        faders: Faders,
        instances: Instances,
        transport: Transport,
    ) -> None:
        self._project = project
        self._clock = clock
        self._faders = faders
        self._instances = instances
        self._transport = transport
        self.muted: set[str] = set()
        self.soloed: set[str] = set()
        self.paused: set[str] = set()
        self.moved: set[str] = set()
        """Settings that /set has moved. The gain of such a part no longer follows its tracks."""
        self._held: set[str] = set()
        """The paused buses, and all below them."""
        self._stopped: set[str] = set()
        """The buses whose parts are silent until a track is started."""
        self.music_stop = Timer(queue, Order.MIXER, self._stop_music)
        """Ends the track once all of its buses have faded out."""
        self._solo = Solo(project, self.soloed)
        faders.is_open = self._is_open

    def set(self, name: str, value: float, seconds: float | None = None) -> None:
        setting = self._project.settings[name]
        curve: Curve = "glide" if setting.in_octaves else "linear"
        self.moved.add(name)
        self._faders.fade(name, setting.clamped(value), seconds, setting.owner, curve)

    def unset(self, name: str, seconds: float | None = None) -> None:
        self.set(name, self._written(name), seconds)
        self.moved.discard(name)

    def snapshot(self, name: str, amount: float, seconds: float | None = None) -> None:
        fade_seconds = self._project.snapshots[name].fade_seconds if seconds is None else seconds
        self._faders.fade(amount_control(name), amount, fade_seconds)

    def mute(self, name: str, on: bool) -> None:
        if on != (name in self.muted):
            self.muted ^= {name}
            self._settle()

    def solo(self, name: str, on: bool) -> None:
        if on != (name in self.soloed):
            self.soloed ^= {name}
            self._solo = Solo(self._project, self.soloed)
            self._settle()

    def unsolo(self) -> None:
        self.soloed = set()
        self._solo = Solo(self._project, self.soloed)
        self._settle()

    def pause(self, bus: str, on: bool) -> None:
        (self.paused.add if on else self.paused.discard)(bus)
        self.follow_pauses()

    def stop(self, bus: str, seconds: float) -> None:
        buses, transport = self._project.buses_under({bus}), self._transport
        seconds = max(seconds, _SHORTEST_STOP_SECONDS)
        self._instances.stop_buses(buses, seconds)
        if not transport.is_in_use:
            for tail in self._instances:
                if tail.route.part is not None and tail.route.bus in buses:
                    tail.fade_out(seconds)
            return
        self._stopped |= buses
        for (on_bus, part), control in self._faders.gates.items():
            if on_bus in buses and part not in (None, LOOP_PART):
                self._faders.fade(control, 0.0, seconds)
        if self._project.buses_of(transport.score.track) <= self._stopped:
            frames = self._clock.frames(seconds) if transport.state != State.PAUSED else 0
            self.music_stop.set_no_later(self._clock.frame + frames)

    def _stop_music(self) -> None:
        if self._transport.is_in_use:
            self._transport.end_track()

    def reload(self, project: Project) -> None:
        """Names that are gone are forgotten, so that no solo is left that cannot be taken off."""
        before, self._project, track = self._project, project, self._transport.score.track
        old_track = before.tracks.get(self._transport.track_name or "", track)
        for part in project.parts_of(track):
            if before.part_gain(old_track, part) != project.part_gain(track, part):
                self.moved.discard(part_gain(part))
        self._follow_part_gains(None)
        for names in (self.muted, self.soloed):
            names.intersection_update(project.volumes)
        self.paused.intersection_update(project.buses)
        self._solo = Solo(project, self.soloed)
        self.follow_pauses()

    def why_unheard(self, thing: Instance | Route) -> Unheard | None:
        """None if it is heard, or for a route, if what plays on it would be."""
        route = thing.route if isinstance(thing, Instance) else thing
        lineage, heard = self._project.lineage(route.bus), self._faders.heard
        names = [route.part, *lineage] if route.part else lineage
        for reason, marked in (("paused", self.paused), ("muted", self.muted)):
            if cause := next((name for name in names if name in marked), None):
                return Unheard(reason, cause)
        if isinstance(thing, Instance) and (own_reason := thing.why_voiceless()):
            return Unheard(own_reason)
        if not self._solo.lets_start(route.bus, route.part):
            return Unheard("not soloed", min(self.soloed))
        if route.part not in (None, LOOP_PART) and route.bus in self._stopped:
            return Unheard("stopped", route.bus)
        for name in names:
            gain = f"{name}.gain" if name in lineage else part_gain(name)
            if not heard(f"volume/{name}") * heard(gain):
                return Unheard("turned down", name)
        return None

    def status(self) -> dict[str, Any]:
        project, faders = self._project, self._faders
        settings = {name: round(faders.target(name), 5) for name in project.settings}
        heard = {name: round(faders.heard(name), 5) for name in settings}
        return {
            "buses": {name: bus.to for name, bus in project.buses.items()},
            "settings": settings,
            "heard_settings": {name: value for name, value in heard.items() if value != settings[name]},
            "snapshots": {name: round(faders.heard(amount_control(name)), 5) for name in project.snapshots},
            "mutes": {name: name in self.muted for name in project.volumes},
            "solos": {name: name in self.soloed for name in project.volumes},
            "paused_buses": {name: name in self.paused for name in project.buses},
        }

    def _written(self, name: str) -> float:
        """The value that the project gives a setting, at this place in the present track."""
        setting, score = self._project.settings[name], self._transport.score
        if not score.track:
            return setting.value
        if name == part_gain(setting.owner) and setting.owner in self._project.parts_of(score.track):
            return self._project.part_gain(score.track, setting.owner)
        moves = score.cue_at(self._transport.now.sounding_tick).ramps
        return next((move.value for move in moves if move.control == name), setting.value)

    def follow_pauses(self) -> None:
        self._held = self._project.buses_under(self.paused)
        self._instances.pause_buses(self._held)
        self._transport.paused_buses = self._held
        self._transport.follow_pauses()
        self._settle()

    @contextmanager
    def starting_track(self, fade_seconds: float) -> Iterator[float]:
        """Stopped parts open at once and before the start, or the first downbeat would be faded in.

        It yields the gain to which /bus/stop had brought the old track. A crossfade must go on from there.
        """
        faders, stopped, self._stopped = self._faders, self._stopped, set()
        gates = [
            control
            for (bus, part), control in faders.gates.items()
            if bus in stopped and part not in (None, LOOP_PART) and self._is_open(bus, part)
        ]
        is_taken_over = fade_seconds and self.music_stop.frame < math.inf
        gain = max(map(faders.value, gates), default=1.0) if is_taken_over else 1.0
        for control in gates:
            faders.reopen(control)
            if is_taken_over:
                faders.move(control, 1.0, 0)
        self._stopped = stopped
        yield gain
        self.music_stop.cancel()
        self._follow_part_gains(fade_seconds)
        if self._stopped or self._held:
            self._stopped = set()
            self._settle()

    def _follow_part_gains(self, seconds: float | None) -> None:
        """Tracks share the gain of a part, so it takes the seconds only if an old track still plays it."""
        track = self._transport.score.track
        for part in self._project.parts_of(track) if track else ():
            if (setting := part_gain(part)) not in self.moved:
                own_seconds = 0 if seconds and self._instances.is_silent(part) else seconds
                self._faders.fade(setting, self._project.part_gain(track, part), own_seconds, part)

    def _is_open(self, bus: str, part: str | None) -> bool:
        """A part that is held while others play on has to keep time with them, so it is only silenced."""
        if part is not None:
            transport = self._transport
            is_left_behind = bus in self._held and not transport.is_on_paused_buses(transport.score)
            if part in self.muted or (bus in self._stopped and part != LOOP_PART) or is_left_behind:
                return False
        return self._solo.lets_start(bus, part)

    def _settle(self) -> None:
        faders = self._faders
        faders.changes += 1
        for bus in self._project.buses:
            faders.switch(f"mute/{bus}", bus not in self.muted, bus)
            faders.switch(f"joins/{bus}", self._solo.lets_join(bus), bus)
        for (bus, part), control in faders.gates.items():
            faders.switch(control, self._is_open(bus, part), part or bus)
