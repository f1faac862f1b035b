"""Every control that moves: settings, volumes, beds and parameters. `mix/routing.py` lists their names."""

from collections.abc import Callable, Sequence

from beatwell.engine.instance import Instances
from beatwell.engine.voices import Route
from beatwell.mix.bus_chain import BEAT_SECONDS
from beatwell.mix.controls import ControlMirror
from beatwell.mix.routing import HEADPHONES, Numbers, Routing, gate_control, part_faders
from beatwell.project.buses import DUCKED, MUFFLE, MUSIC
from beatwell.project.model import Project
from beatwell.renderer import ops
from beatwell.renderer.ops import FOLLOW_SPAN, Curve, Ramp, Sink
from beatwell.time.frames import FrameClock

_VOLUME_SECONDS = 0.02
_SHORTEST_SECONDS = 0.005
"""A gain that jumps clicks, and a filter that jumps rings."""
_TEMPO_SECONDS = 0.05
_EDIT_SECONDS = 0.02
_ZERO_SECONDS = 0.03
_DIP_END_SECONDS = 0.01


class Faders:
    """They last as long as the server, through resets and edits. `taps` are as for `Routing`."""

    def __init__(
        self,
        project: Project,
        clock: FrameClock,
        sink: Sink,
        instances: Instances,
        taps: Sequence[str] = (),
        channels: int = 2,
    ) -> None:
        self._clock = clock
        self._sink = sink
        self._instances = instances
        self._taps, self.channels = taps, channels
        self._controls = ControlMirror()
        self.numbers = Numbers()
        self._last_built: Routing | None = None
        self._routes: dict[tuple[str, str, str | None, tuple[str, ...]], Route] = {}
        self.gates: dict[tuple[str, str | None], str] = {}
        """The `open` controls that are in use, by bus and part."""
        self.is_open: Callable[[str, str | None], bool] = lambda _bus, _part: True
        """Says where a new one of those stands."""
        self.on_param: Callable[[str], None] = lambda _name: None
        """Hears of each parameter that is set."""
        self._glide_frames = clock.frames(_VOLUME_SECONDS)
        self.changes = 0
        """It goes up whenever a control is sent on its way."""
        self._use(project)
        sink.set_graph(self.routing.graph)
        self.reset()

    def reset(self) -> None:
        """Puts every control back where the project has it, at once."""
        self.reset_frame = self._clock.frame
        for control in dict.fromkeys([*self._controls.moved(), *self.routing.rest]):
            self.cancel(control)
        self._zeroed_at: dict[str, int] = {}

    def routing_for(self, project: Project) -> Routing:
        """Any thread may call this ahead of `reload`, which then has no routing to build."""
        if not (routing := self._last_built) or routing.project is not project:
            routing = self._last_built = Routing(project, self.numbers, self.channels, self._taps)
        return routing

    def reload(self, project: Project) -> None:
        """What the edit changed moves to its new value. All else stays where commands left it."""
        before, old_routing = self.project, self.routing
        self._use(project)
        for control, value in self.routing.rest.items():
            if control not in old_routing.rest:
                self._begin_at(control, value)
            elif value != old_routing.rest[control] and not control.startswith("param/"):
                self.move(control, value, _EDIT_SECONDS, "glide" if control.endswith(".hz") else "linear")
        if self.routing.graph != old_routing.graph:
            self._sink.set_graph(self.routing.graph)
        for name, param in project.params.items():
            if (old := before.params.get(name)) and (old.range, old.labels) != (param.range, param.labels):
                value = param.carried_from(old, old.value(self.target(f"param/{name}")))
                self.set_param(name, param.share(value))
        for control, number in self.numbers.recycle().items():
            self._controls.forget(control)
            self._sink.send(ops.plain(ops.FORGET, number, self._clock.frame, 0))

    def rejoin(self) -> None:
        for control, ramp in self._controls.ramps():
            self._sink.send(ramp.op(self.numbers.controls[control]))

    def route(self, bus: str, reverb: str, part: str | None = None, controls: tuple[str, ...] = ()) -> Route:
        """For a sound, or with a `part` for the music. The music's sounds of no part have the part "".

        `controls` scale it too, but are no part of the gain that is said to be heard.
        """
        if (route := self._routes.get((bus, reverb, part, controls))) is None:
            routing, numbers, lineage = self.routing, self.numbers, self.project.lineage(bus)
            # A name may be both a part and its bus. Its volume is then applied once, on the bus.
            own = part_faders(part)[: 1 if part in lineage else 2] if part else []
            ducked, send_bus = (
                DUCKED if bus == MUSIC and part is not None else bus,
                routing.send_bus(bus, reverb),
            )

            def packed(name: str) -> bytes:
                faders = (*own, self._gate(name, part), *filter(None, controls))
                return ops.route(numbers.buses[name], send_bus, [numbers.controls[each] for each in faders])

            tails = self._tails(ducked, reverb) | self._tails(bus, reverb)
            route = self._routes[bus, reverb, part, controls] = Route(
                bus,
                part,
                packed(bus),
                packed(ducked),
                (*own, self._gate(bus, part), *(f"fader/{name}" for name in lineage)),
                ({part: 0} if part else {})
                | {name: self._clock.frames(each) for name, each in tails.items()},
                tuple(filter(None, controls)),
            )
        return route

    def heard_gain(self, route: Route, frame: int | None = None) -> float:
        """The faders' gain for a sound that begins on that frame, or now, once a quick glide is over."""
        frame = self._clock.frame if frame is None else frame
        return self._controls.product(route.faders, frame, self._glide_frames)

    def lets_through(self, route: Route, frame: int) -> bool:
        """Whether a sound on that route is heard at all, with its own controls too."""
        return self._controls.product(route.faders + route.controls, frame, self._glide_frames) > 0

    def value(self, control: str) -> float:
        return self._controls.at(control, self._clock.frame)

    def heard(self, control: str) -> float:
        """Its value with snapshots and the rest of its formula applied."""
        return self._controls.heard(control, self._clock.frame)

    def tail_seconds(self) -> float:
        """The longest that the buses which have been played on may ring, as their settings stand."""
        used = {key[:2] for key in self._routes}
        return max((max(self.routing.tails(*key, self.heard).values(), default=0) for key in used), default=0)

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
        if frame == self.reset_frame and not self.value(control) == self.target(control) == rest:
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

    def fade(
        self, control: str, to: float, seconds: float | None, owner: str = "", curve: Curve = "linear"
    ) -> None:
        """A move that never clicks. A fade under way to the same value goes on, unless this is quicker.

        With no `seconds` it is quick. It jumps only if its owner, a bus or a part, is silent.
        """
        now = self._clock.frame
        asked = max(_VOLUME_SECONDS if seconds is None else seconds, _SHORTEST_SECONDS)
        if to != self.target(control) or now + self._clock.frames(asked) < self._controls.end_frame(control):
            jumps = not seconds and self._instances.is_silent(owner or None)
            self._ramp(control, now, 0 if jumps else asked, to, curve)

    def least_seconds(self, control: str) -> float:
        """How quickly it can be moved now with no click."""
        setting = self.project.settings.get(control)
        return 0.0 if setting is None or self._instances.is_silent(setting.owner) else _SHORTEST_SECONDS

    def switch(self, control: str, on: bool, owner: str) -> None:
        if float(on) != self.target(control):
            self.fade(control, float(on), None, owner)

    def reopen(self, gate: str) -> None:
        """If it is quite shut, this ends what plays unheard behind it, and opens it within a frame."""
        if self.value(gate) == self.target(gate) == 0:
            self._instances.end_behind(gate)
            self._ramp(gate, self._clock.frame, 1 / self._clock.sample_rate, 1.0, "linear")

    def set_volume(self, name: str, gain: float, seconds: float | None = None) -> None:
        self.fade(f"volume/{name}", gain, seconds, name)

    def set_headphones(self, on: bool) -> None:
        """The core crossfades each voice."""
        self._sink.load_head()
        self.move(HEADPHONES, float(on), 0)

    def set_tempo(self, bpm: float) -> None:
        """For effects that count in beats."""
        self.move(BEAT_SECONDS, 60 / bpm, _TEMPO_SECONDS)

    def set_muffle(self, hz: float, seconds: float) -> None:
        if self.target(MUFFLE) != hz or self.value(MUFFLE) != hz:
            self._ramp(MUFFLE, self._clock.frame, max(seconds, _SHORTEST_SECONDS), hz, "glide")

    def set_param(self, name: str, share: float) -> None:
        """`share` is from 0 to 1, whatever the parameter's range."""
        frame = max(self._clock.frame, self._zeroed_at.get(name, 0))
        self.move(f"param/{name}", share, FOLLOW_SPAN / self.project.params[name].follow, "follow", frame)
        self.on_param(name)

    def zero_param(self, name: str) -> None:
        """At once but for a short fade, after which it follows its next target from zero."""
        control, frame = f"param/{name}", self._clock.frame
        self.cancel(control)
        if self.value(control) or self.target(control):
            self._ramp(control, frame, _ZERO_SECONDS, 0.0, "linear")
            self._zeroed_at[name] = frame + self._clock.frames(_ZERO_SECONDS)
            self.on_param(name)

    def _gate(self, bus: str, part: str | None) -> str:
        if (bus, part) not in self.gates:
            self.gates[bus, part] = gate_control(bus, part)
            self.move(self.gates[bus, part], float(self.is_open(bus, part)), 0)
        return self.gates[bus, part]

    def _tails(self, bus: str, reverb: str) -> dict[str, float]:
        """At their longest: a filter rings longest at its lowest frequency, and with all else at the top."""
        settings = self.project.settings
        return self.routing.tails(
            bus, reverb, lambda name: settings[name].low if settings[name].in_octaves else settings[name].high
        )

    def _dips(self) -> list[str]:
        return [f"{pump}.dip" for pumps in self.routing.pumps.values() for pump in pumps]

    def _use(self, project: Project) -> None:
        self.routing = self.routing_for(project)
        self.project = project
        self._controls.use(self.routing.formulas)
        self.gates |= self.routing.gates
        old_keys, self._routes = list(self._routes), {}
        for key in old_keys:
            if key[0] in project.buses:
                self.route(*key)

    def _begin_at(self, control: str, value: float) -> None:
        """For a new control. The core gives it this value even if the new graph comes before this frame."""
        if value != self.target(control):
            self._send(control, Ramp(self._clock.frame, 0, value, value))

    def _ramp(
        self, control: str, frame: int, seconds: float, to: float, curve: Curve, attack: int = 0
    ) -> None:
        ramp = Ramp(frame, self._clock.frames(seconds), self._controls.at(control, frame), to, curve, attack)
        self._send(control, ramp)

    def _send(self, control: str, ramp: Ramp) -> None:
        self.changes += 1
        self._sink.send(ramp.op(self.numbers.controls[control]))
        self._controls.add(control, ramp, self._clock.frame)
