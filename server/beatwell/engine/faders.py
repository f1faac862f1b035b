"""Every control that moves: volumes, beds, parameters, the muffle, and those of the music."""

from beatwell.engine.stage import Stage
from beatwell.project.model import Project
from beatwell.renderer.controls import FOLLOW_SPAN, Controls
from beatwell.renderer.ops import DUCK, MUFFLE, Curve, DropRamps, GraphSpec, Ramp

_VOLUME_SECONDS = 0.02
_PAUSE_SECONDS = 0.15
_ZERO_SECONDS = 0.03


class Faders:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._first_frame = stage.frame
        self._controls = Controls(GraphSpec.of(stage.project).rest_values())
        self._beds_paused = False
        self._zeroed_at: dict[str, int] = {}
        self.beds: dict[str, float] = {}
        """Each bed's gain, whether or not they are paused."""

    def value(self, control: str) -> float:
        return self._controls.at(control, self._stage.frame)

    def target(self, control: str) -> float:
        return self._controls.target(control)

    def move(
        self, control: str, to: float, seconds: float, curve: Curve = "linear", frame: int | None = None
    ) -> None:
        """Does nothing if the control is already bound for that value."""
        if to != self._controls.target(control):
            self._ramp(control, self._stage.frame if frame is None else frame, seconds, to, curve)

    def note_sounds(self, part: str, frame: int) -> None:
        """The scheduler tells of each note as it schedules it."""
        rules = self._stage.project.music.duck
        if part == rules.part:
            self._ramp(
                DUCK, frame, rules.seconds, rules.level, "dip", self._stage.frames(rules.attack_seconds)
            )

    def cancel_notes(self) -> None:
        """The notes that were told of, from the present frame on, will not sound."""
        self.cancel(DUCK)

    def cancel(self, control: str) -> None:
        """Drops the ramps of a control that have not begun."""
        if self._controls.drop(control, self._stage.frame):
            self._stage.sink.send(DropRamps(control, self._stage.frame))

    def set_volume(self, name: str, gain: float) -> None:
        nothing_to_fade = self._stage.frame == self._first_frame
        self.move(f"volume/{name}", gain, 0 if nothing_to_fade else _VOLUME_SECONDS)

    def set_muffle(self, hz: float, seconds: float) -> None:
        if self.target(MUFFLE) != hz or self.value(MUFFLE) != hz:
            # A filter that jumps rings, so it always has a few milliseconds.
            self._ramp(MUFFLE, self._stage.frame, max(seconds, 0.005), hz, "glide")

    def set_param(self, name: str, share: float) -> None:
        """`share` is from 0 to 1, whatever the parameter's range."""
        frame = max(self._stage.frame, self._zeroed_at.get(name, 0))
        self.move(
            f"param/{name}", share, FOLLOW_SPAN / self._stage.project.params[name].follow, "follow", frame
        )

    def zero_param(self, name: str) -> None:
        """At once but for a short fade, after which it follows its next target from zero."""
        control, frame = f"param/{name}", self._stage.frame
        self.cancel(control)
        if self.value(control) or self.target(control):
            self._ramp(control, frame, _ZERO_SECONDS, 0.0, "linear")
            self._zeroed_at[name] = frame + self._stage.frames(_ZERO_SECONDS)

    def set_bed(self, name: str, gain: float) -> None:
        self.beds[name] = gain
        if not self._beds_paused:
            self.move(f"bed/{name}", gain, self._stage.project.beds[name].fade_seconds)

    def pause_beds(self, paused: bool) -> None:
        self._beds_paused = paused
        for name, gain in self.beds.items():
            self.move(f"bed/{name}", 0.0 if paused else gain, _PAUSE_SECONDS)

    def reload(self, before: Project) -> None:
        project = self._stage.project
        self._controls.add_rest(GraphSpec.of(project).rest_values())
        for name in [name for name in self.beds if name not in project.beds]:
            del self.beds[name]
            self.move(f"bed/{name}", 0.0, 0)
        for name, param in project.params.items():
            if (old := before.params.get(name)) and old.range != param.range:
                self.set_param(name, param.share(old.value(self.target(f"param/{name}"))))

    def rejoin(self) -> None:
        for ramp in self._controls.ramps():
            self._stage.sink.send(ramp)

    def _ramp(
        self, control: str, frame: int, seconds: float, to: float, curve: Curve, attack: int = 0
    ) -> None:
        start = self._controls.at(control, frame)
        ramp = Ramp(control, frame, self._stage.frames(seconds), start, float(to), curve, attack)
        self._controls.add(ramp)
        self._controls.forget(control, self._stage.frame)
        self._stage.sink.send(ramp)
