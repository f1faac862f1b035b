"""The cave's state, and the commands that change it."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from cachetools import LRUCache

from beatwell.engine.pack import Host, Pack
from beatwell.packs.cave.heart import Heart
from beatwell.packs.cave.hunters import MAX_HUNTERS, Hunters, Sighting
from beatwell.packs.cave.run import Run
from beatwell.packs.cave.scares import Scares
from beatwell.packs.cave.sections import CaveProject
from beatwell.packs.cave.space import Offset, Wall, echoes
from beatwell.project.buses import MUFFLE
from beatwell.random_streams import Stream
from beatwell.renderer.samples import OPEN_HZ

if TYPE_CHECKING:
    from beatwell.engine.playable import Playable

TENSION = "tension"
_OPEN_SECONDS = 0.15


class _Muffled(NamedTuple):
    """The muffle's cut-off before and after a death."""

    from_hz: float
    to_hz: float


class _ActiveRun:
    """The hunters, heart and scares of one run, from its start to a stop or a death."""

    def __init__(self, new_run: Callable[[], Run], name: str) -> None:
        self.hunters = Hunters(new_run())
        self.heart = Heart(new_run())
        self.scares = Scares(new_run(), name)
        self.parts: tuple[Hunters | Heart | Scares, ...] = (self.hunters, self.heart, self.scares)


class Cave(Pack[CaveProject]):
    name = "cave"
    folder = Path(__file__).parent
    commands = f"{__package__}.commands"
    sections = CaveProject
    params = (TENSION,)

    def __init__(self, project: CaveProject, host: Host) -> None:
        super().__init__(project, host)
        self._clock, self._faders, self._sounds = host.clock, host.faders, host.sounds
        self._streams: dict[str, Stream] = {}
        self._hunter_streams: LRUCache[str, Stream] = LRUCache(4 * MAX_HUNTERS)
        self._active: _ActiveRun | None = None
        self._beds: tuple[str, ...] = ()
        self._own: list[Playable] = []
        self._echoes: list[Playable] = []
        """The echoes that may not have begun."""
        self._muffled: _Muffled | None = None
        self._dark_param: str | None = None
        self._may_start_itself = True
        self._asked_tension = 0.0
        self._paused = False
        self.ambience: str | None = None
        self.flashlight = True
        host.sounds.tell_bus_pauses(self._hold_timers)

    def status(self) -> dict[str, Any]:
        return {
            "ambience": self.ambience,
            "tension": round(self._faders.value(f"param/{TENSION}"), 5),
            "hunters": len(self._active.hunters) if self._active else 0,
            "flashlight": self.flashlight,
        }

    def scene(self) -> Iterator[tuple[bool, str]]:
        yield bool(self._asked_tension), f"/ambience/tension {self._asked_tension:.6g}"

    def feed(self) -> dict[str, Any]:
        sightings = self._active.hunters.sightings() if self._active else {}
        own = self.project.origin.own
        return {
            "used": self.ambience is not None or not own.keys().isdisjoint(("ambiences", "hunters", "cave")),
            "run": self._run_state(),
            "ambience": self.ambience,
            "default_ambience": self.project.cave.ambience,
            "flashlight": self.flashlight,
            "ping": self.project.cave.ping.sound,
            "tiles_per_second": self.project.cave.ping.tiles_per_second,
            "hunters": [{"id": id, **sighting._asdict()} for id, sighting in sightings.items()],
        }

    def _run_state(self) -> str:
        """In the state `ready`, the first /hunter or /tension starts a run."""
        if self._active:
            return "paused" if self._paused else "running"
        if self._muffled:
            return "over"
        return "ready" if self._may_start_itself else "stopped"

    def start(self, name: str | None) -> None:
        self._end_run()
        self.pause(False)
        self._faders.zero_param(TENSION)
        self._muffled = None
        self._faders.set_muffle(OPEN_HZ, _OPEN_SECONDS)
        self._set_light(True)
        self._begin(name or self.project.cave.ambience)

    def stop(self) -> None:
        self.panic()
        if (hz := self._muffle_without_death()) != self._faders.target(MUFFLE):
            self._faders.set_muffle(hz, _OPEN_SECONDS)
        self._muffled = None

    def panic(self) -> None:
        self._end_run()
        self._set_beds(())
        self.pause(False)
        self.ambience = None

    def pause(self, paused: bool) -> None:
        if paused != self._paused:
            self._paused = paused
            self._hold_timers()
            self.host.beds.pause(paused)
        if paused:
            self._cut_own_sounds()

    def die(self) -> None:
        rules = self.project.cave.death
        self._end_run()
        self._muffled = _Muffled(self._muffle_without_death(), rules.muffle_hz)
        self._faders.set_muffle(rules.muffle_hz, rules.seconds)
        self._sounds.play(rules.sound)

    def set_param(self, name: str, share: float) -> None:
        self._start_if_ready()
        self.set_tension(share)

    def set_tension(self, share: float) -> None:
        self._asked_tension = share
        self._update_tension()

    def report_hunter(self, id: str, sighting: Sighting) -> None:
        self._start_if_ready()
        if self._active:
            self._active.hunters.report(id, sighting)
            self._update_tension()

    def remove_hunter(self, id: str | None) -> None:
        if self._active:
            self._active.hunters.remove(id)
            self._update_tension()

    def set_flashlight(self, on: bool) -> None:
        if on != self.flashlight:
            rules = self.project.cave.flashlight
            self._set_light(on)
            self._sounds.play(rules.on if on else rules.off)

    def ping(self, walls: Iterable[Wall]) -> None:
        rules = self.project.cave.ping
        self._sounds.play(rules.sound)
        tone = self.project.sounds[rules.echo].layers[0]
        self._echoes = self._echoes_to_come()
        for echo in echoes(walls, rules):
            if (pan := echo.wall.pan) is None:
                pan = self._stream("echoes").between(-rules.random_pan, rules.random_pan)
            semitones, delay = echo.semitones_from(tone.hz), self._clock.frames(echo.delay_seconds)
            trim, offset = 1 / max(tone.level, 0.01), echo.wall.offset
            if sound := self._sounds.play(rules.echo, echo.level, pan, semitones, delay, trim, offset=offset):
                self._echoes.append(sound)

    def reload(self) -> None:
        project = self.project
        if self.ambience is not None and self.ambience not in project.ambiences:
            self.stop()
        elif self.ambience is not None:
            self._set_beds(project.ambiences[self.ambience].beds, restart=False)
        if self._dark_param not in (None, project.cave.flashlight.param):
            self._set_light(self.flashlight)
        if self._active:
            for part in self._active.parts:
                part.run.project = project
            self._hold_timers()
            self._active.hunters.remove_unknown_kinds()
            self._update_tension()

    def _start_if_ready(self) -> None:
        if self._may_start_itself:
            self._begin(self.project.cave.ambience)

    def _begin(self, name: str) -> None:
        self.ambience, self._may_start_itself = name, False
        new_run = partial(Run, self.project, self._clock, self.host.queue, self._stream, self._play_own)
        self._active = _ActiveRun(new_run, name)
        self._hold_timers()
        self._set_beds(self.project.ambiences[name].beds)

    def _hold_timers(self) -> None:
        """A part's time also stands still while the bus of any of its sounds is paused."""
        for part in self._active.parts if self._active else ():
            part.run.pause(self._paused or any(map(self._sounds.is_paused, part.sounds())))

    def _end_run(self) -> None:
        for part in self._active.parts if self._active else ():
            part.run.pause(True)
        self._active, self._may_start_itself, self._asked_tension = None, False, 0.0
        self._cut_own_sounds()
        for echo in self._echoes_to_come():
            echo.cut()
        self._echoes = []
        self._update_tension()

    def _echoes_to_come(self) -> list["Playable"]:
        return [echo for echo in self._echoes if echo.start_frame >= self._clock.frame]

    def _muffle_without_death(self) -> float:
        """The muffle's cut-off before a death closed it, unless the game has moved it since."""
        hz = self._faders.target(MUFFLE)
        return self._muffled.from_hz if self._muffled and self._muffled.to_hz == hz else hz

    def _update_tension(self) -> None:
        share = self._asked_tension
        if active := self._active:
            threat, rules = active.hunters.threat(), self.project.cave.tension
            nearness = 1 - threat.nearest_tiles / rules.reach_tiles
            share = max(share, max(0.0, nearness) * (1.0 if threat.alert else rules.calm_share))
            active.heart.follow(threat)
        self._faders.set_param(TENSION, share)

    def _set_light(self, on: bool) -> None:
        param = self.project.cave.flashlight.param
        if self._dark_param in self.project.params:  # after an edit, this may not be `param`
            self._faders.set_param(self._dark_param, 0.0)
        self.flashlight, self._dark_param = on, None if on else param
        self._faders.set_param(param, 0.0 if on else 1.0)

    def _set_beds(self, beds: tuple[str, ...], restart: bool = True) -> None:
        for name in self.project.beds:
            if (name in beds) != (name in self._beds) or (restart and name in beds):
                self.host.beds.set(name, float(name in beds))
        self._beds = beds

    def _play_own(self, name: str, gain: float, pan: float, offset: Offset | None) -> None:
        self._own = [sound for sound in self._own if sound.end > self._clock.frame]
        if sound := self._sounds.play(name, gain, pan, offset=offset):
            self._own.append(sound)

    def _cut_own_sounds(self) -> None:
        while self._own:
            self._own.pop().cut()

    def _stream(self, name: str) -> Stream:
        """Each random choice has a stream, so that a footstep or a hunter cannot move the next scare."""
        streams = self._hunter_streams if name.startswith("hunter/") else self._streams
        if name not in streams:
            streams[name] = Stream(f"{self.host.seed}/{name}")
        return streams[name]
