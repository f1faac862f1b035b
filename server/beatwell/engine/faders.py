"""Every control that moves: settings, volumes, beds and parameters. `mix/routing.py` lists their names."""

from collections.abc import Sequence

from beatwell.engine.voices import FOREVER, Route, Voices
from beatwell.mix.controls import Controls
from beatwell.mix.routing import Numbers, Routing, part_faders
from beatwell.project.buses import DUCKED, MUFFLE, MUSIC
from beatwell.project.model import Project
from beatwell.renderer import ops
from beatwell.renderer.ops import FOLLOW_SPAN, Curve, Ramp, Sink
from beatwell.time.frames import FrameClock

_VOLUME_SECONDS = 0.02
_EDIT_SECONDS = 0.02
_PAUSE_SECONDS = 0.15
_ZERO_SECONDS = 0.03
_DIP_END_SECONDS = 0.01


class Faders:
    """They last as long as the server, through resets and edits. `taps` are as for `Routing`."""

    def __init__(
        self, project: Project, clock: FrameClock, sink: Sink, voices: Voices, taps: Sequence[str] = ()
    ) -> None:
        self._clock = clock
        self._sink = sink
        self._voices = voices
        self._taps = taps
        self._controls = Controls()
        self.numbers = Numbers()
        self._routes: dict[tuple[str, str, str | None, str], Route] = {}
        self._use(project)
        sink.set_graph(self.routing.graph)
        self.reset()

    def reset(self) -> None:
        """Puts every control back where the project has it, at once."""
        self._reset_frame = self._clock.frame
        for control in dict.fromkeys([*self._controls.moved(), *self.routing.rest]):
            self.cancel(control)
        for route in self._routes.values():
            route.ended_at = -FOREVER
        self._beds_paused = False
        self._zeroed_at: dict[str, int] = {}
        self._beds_heard: dict[str, tuple[int, float]] = {}
        """For each bed that has been on: from which frame, and until which."""
        self.beds: dict[str, float] = {}
        """Each bed's gain, whether or not they are paused."""

    def reload(self, project: Project) -> None:
        """What the edit changed moves to its new value. All else stays where commands left it."""
        before, old_routing = self._project, self.routing
        self._use(project)
        for control, value in self.routing.rest.items():
            if control not in old_routing.rest:
                self.move(control, value, 0)
            elif value != old_routing.rest[control] and not control.startswith("param/"):
                self.move(control, value, _EDIT_SECONDS, "glide" if control.endswith(".hz") else "linear")
        if self.routing.graph != old_routing.graph:
            self._sink.set_graph(self.routing.graph)
        for name in [name for name in self.beds if name not in project.beds]:
            del self.beds[name]
            self._beds_heard.pop(name, None)
            self.move(f"bed/{name}", 0.0, _PAUSE_SECONDS)
        for name, param in project.params.items():
            if (old := before.params.get(name)) and old.range != param.range:
                self.set_param(name, param.share(old.value(self.target(f"param/{name}"))))

    def rejoin(self) -> None:
        for control, ramp in self._controls.ramps():
            self._sink.send(ramp.op(self.numbers.controls[control]))

    def route(self, bus: str, reverb: str, part: str | None = None, control: str = "") -> Route:
        """For a sound, or with a `part` for the music. What the music plays besides its parts has the part
        "".

        `control` scales it too, but is no part of the gain that is said to be heard.
        """
        if (route := self._routes.get((bus, reverb, part, control))) is None:
            routing, numbers = self.routing, self.numbers
            own = part_faders(part) if part else []
            faders = [numbers.controls[name] for name in (*own, control) if name]
            ducked, send_bus = (
                DUCKED if bus == MUSIC and part is not None else bus,
                routing.send_bus(bus, reverb),
            )
            tails = routing.tails(ducked, reverb) | routing.tails(bus, reverb) | ({part: 0} if part else {})
            route = self._routes[bus, reverb, part, control] = Route(
                ops.route(numbers.buses[bus], send_bus, faders),
                ops.route(numbers.buses[ducked], send_bus, faders),
                (*own, *(f"fader/{name}" for name in routing.lineage(bus))),
                {name: self._clock.frames(seconds) for name, seconds in tails.items()},
                is_ahead=part is not None,
            )
        return route

    def heard_gain(self, route: Route, frame: int | None = None) -> float:
        """What the faders multiply a sound by that begins on that frame, or now, once a quick glide is over."""
        frame, gain = self._clock.frame if frame is None else frame, 1.0
        for control in route.faders:
            gain *= self._controls.heard(control, frame, self._clock.frames(_VOLUME_SECONDS))
        return gain

    def is_silent(self, name: str) -> bool:
        """Whether nothing that began before the present frame can still be heard through a bus or a part."""
        now = self._clock.frame
        if now == self._reset_frame:
            return True
        spans = [(reader.route, reader.start, reader.end) for reader in self._voices.playing]
        spans += [(route, self._reset_frame, route.ended_at) for route in self._routes.values()]
        for bed, (start, end) in self._beds_heard.items():
            spans.append(
                (self.route(self._project.beds[bed].bus, self._project.beds[bed].reverb), start, end)
            )
        return not any(
            name in route.tails
            and start < now < end + route.tails[name]
            and max(start, self._reset_frame) < end
            for route, start, end in spans
        )

    def value(self, control: str) -> float:
        return self._controls.at(control, self._clock.frame)

    def target(self, control: str) -> float:
        return self._controls.target(control)

    def move(
        self, control: str, to: float, seconds: float, curve: Curve = "linear", frame: int | None = None
    ) -> None:
        """Does nothing if the control is already bound for that value."""
        if to != self._controls.target(control):
            self._ramp(control, self._clock.frame if frame is None else frame, seconds, to, curve)

    def cancel(self, control: str) -> None:
        """Drops the ramps of a control that have not begun. On the frame of a reset, that puts it at rest."""
        frame = self._clock.frame
        if self._controls.drop(control, frame):
            self._sink.send(ops.plain(ops.DROP_RAMPS, self.numbers.controls[control], frame, 0))
        rest = self.routing.rest.get(control, 1.0)
        if frame == self._reset_frame and not self.value(control) == self.target(control) == rest:
            self._ramp(control, frame, 0, rest, "linear")

    def note_sounds(self, part: str, frame: int) -> None:
        """The scheduler tells of each note as it schedules it."""
        for pump in self.routing.pumps.get(part, ()):
            gain, attack_seconds, seconds = (
                self._controls.heard(f"{pump}.{key}", frame) for key in ("gain", "attack_seconds", "seconds")
            )
            self._ramp(f"{pump}.dip", frame, seconds, gain, "dip", self._clock.frames(attack_seconds))

    def cancel_notes(self) -> None:
        """The notes that were told of, from the present frame on, will not sound."""
        for dip in self._dips():
            self.cancel(dip)

    def end_dips(self) -> None:
        """The notes that have begun are cut, so what they dip comes back."""
        for dip in self._dips():
            if self.value(dip) != 1:
                self._ramp(dip, self._clock.frame, _DIP_END_SECONDS, 1.0, "linear")

    def set_volume(self, name: str, gain: float) -> None:
        self.move(f"volume/{name}", gain, 0 if self.is_silent(name) else _VOLUME_SECONDS)

    def set_muffle(self, hz: float, seconds: float) -> None:
        if self.target(MUFFLE) != hz or self.value(MUFFLE) != hz:
            # A filter that jumps rings, so it always has a few milliseconds.
            self._ramp(MUFFLE, self._clock.frame, max(seconds, 0.005), hz, "glide")

    def set_param(self, name: str, share: float) -> None:
        """`share` is from 0 to 1, whatever the parameter's range."""
        frame = max(self._clock.frame, self._zeroed_at.get(name, 0))
        self.move(f"param/{name}", share, FOLLOW_SPAN / self._project.params[name].follow, "follow", frame)

    def zero_param(self, name: str) -> None:
        """At once but for a short fade, after which it follows its next target from zero."""
        control, frame = f"param/{name}", self._clock.frame
        self.cancel(control)
        if self.value(control) or self.target(control):
            self._ramp(control, frame, _ZERO_SECONDS, 0.0, "linear")
            self._zeroed_at[name] = frame + self._clock.frames(_ZERO_SECONDS)

    def set_bed(self, name: str, gain: float) -> None:
        self.beds[name] = gain
        if not self._beds_paused:
            self._fade_bed(name, gain, self._project.beds[name].fade_seconds)

    def pause_beds(self, paused: bool) -> None:
        self._beds_paused = paused
        for name, gain in self.beds.items():
            self._fade_bed(name, 0.0 if paused else gain, _PAUSE_SECONDS)

    def _fade_bed(self, name: str, gain: float, seconds: float) -> None:
        now = self._clock.frame
        if gain != self.target(f"bed/{name}"):
            start = self._beds_heard.get(name, (now, 0))[0]
            self._beds_heard[name] = (start, FOREVER if gain else now + self._clock.frames(seconds))
            self.move(f"bed/{name}", gain, seconds)

    def _dips(self) -> list[str]:
        return [f"{pump}.dip" for pumps in self.routing.pumps.values() for pump in pumps]

    def _use(self, project: Project) -> None:
        self.routing = Routing(project, self.numbers, taps=self._taps)
        self._project, self._controls.formulas = project, self.routing.formulas
        ended_at = max((route.ended_at for route in self._routes.values()), default=-FOREVER)
        old_keys, self._routes = list(self._routes), {}
        for key in old_keys:
            self.route(*key).ended_at = ended_at

    def _ramp(
        self, control: str, frame: int, seconds: float, to: float, curve: Curve, attack: int = 0
    ) -> None:
        ramp = Ramp(frame, self._clock.frames(seconds), self._controls.at(control, frame), to, curve, attack)
        self._sink.send(ramp.op(self.numbers.controls[control]))
        self._controls.add(control, ramp, self._clock.frame)
