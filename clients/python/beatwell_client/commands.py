"""Every command of the protocol as a method. A name is a string, or the id that the project gives it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from itertools import chain

from .wire import Argument

Name = str | int


class Commands(ABC):
    """None of these waits for the server."""

    @abstractmethod
    def send(self, address: str, *args: Argument) -> None:
        """Any command, by its OSC address."""

    def at(self, beat: float) -> "Commands":
        """The same commands, run on that beat: `client.at(64).set_terrain("sea")`."""
        return Routed(lambda address, *args: self.send("/at", beat, address, *args))

    def next_beat(self) -> "Commands":
        """The same commands, run on the next beat."""
        return Routed(lambda address, *args: self.send("/next/beat" + address, *args))

    def next_bar(self) -> "Commands":
        """The same commands, run on the next bar line."""
        return Routed(lambda address, *args: self.send("/next/bar" + address, *args))

    def start(self, track: Name = 1, beat: float = 0, speed: float = 1) -> None:
        """Starts the music. A negative beat gives a count-in."""
        self.send("/beat/start", track, beat, speed)

    def stop(self) -> None:
        self.send("/beat/stop")

    def pause(self) -> None:
        self.send("/beat/pause")

    def resume(self) -> None:
        self.send("/beat/resume")

    def seek(self, beat: float) -> None:
        self.send("/beat/seek", beat)

    def set_speed(self, multiplier: float) -> None:
        self.send("/beat/speed", multiplier)

    def set_bpm(self, bpm: float) -> None:
        self.send("/beat/bpm", bpm)

    def set_terrain(self, name: Name) -> None:
        self.send("/terrain", name)

    def set_zones(self, terrain_by_beat: Mapping[float, Name] | Iterable[tuple[float, Name]]) -> None:
        """Replaces the boundaries, each of which is played into: `{16: "burrow", 32: "sea"}`."""
        self.send("/zones", *chain.from_iterable(dict(terrain_by_beat).items()))

    def set_fever(self, on: bool) -> None:
        self.send("/fever", bool(on))

    def start_ambience(self, name: Name = "cave") -> None:
        self.send("/ambience/start", name)

    def stop_ambience(self) -> None:
        self.send("/ambience/stop")

    def pause_ambience(self) -> None:
        self.send("/ambience/pause")

    def resume_ambience(self) -> None:
        self.send("/ambience/resume")

    def set_tension(self, target: float) -> None:
        self.send("/tension", target)

    def set_hunter(self, id: int, kind: Name, dx: float, dy: float, alert: bool = False) -> None:
        """Adds or moves a hunter, in tiles from the player. Fine at frame rate."""
        self.send("/hunter", id, kind, dx, dy, bool(alert))

    def remove_hunter(self, id: int | None = None) -> None:
        """One, or all."""
        self.send("/hunter/remove", *([] if id is None else [id]))

    def ping(self, *distances: float) -> None:
        self.send("/ping", *distances)

    def ping_walls(self, walls: Iterable[tuple[float, float]]) -> None:
        """A ping whose echoes come from each wall's side. A wall is (dx, dy)."""
        self.send("/ping/walls", *chain.from_iterable(walls))

    def set_flashlight(self, on: bool) -> None:
        self.send("/flashlight", bool(on))

    def death(self) -> None:
        self.send("/death")

    def play(self, name: Name, gain: float = 1, pan: float = 0, semitones: float = 0) -> None:
        self.send("/play", name, gain, pan, semitones)

    def place(self, name: Name, dx: float, dy: float) -> None:
        """Plays a sound, panned and attenuated by its position."""
        self.send("/place", name, dx, dy)

    def set_param(self, name: Name, value: float) -> None:
        self.send("/param", name, value)

    def set_bed(self, name: Name, gain: float) -> None:
        self.send("/bed", name, gain)

    def set_volume(self, name: Name, gain: float) -> None:
        """Of a bus, or of a part of the music."""
        self.send("/volume", name, gain)

    def muffle(self, hz: float, seconds: float | None = None) -> None:
        self.send("/muffle", hz, *([] if seconds is None else [seconds]))

    def reset(self) -> None:
        """Silence and a fresh state. The latency stays."""
        self.send("/reset")

    def set_latency(self, ms: float) -> None:
        """The delay between the device and the ear."""
        self.send("/latency", ms)

    def start_calibration(self) -> None:
        self.send("/calibrate/start")

    def stop_calibration(self) -> None:
        self.send("/calibrate/stop")


class Routed(Commands):
    """Commands that go to a function, to be wrapped or collected."""

    def __init__(self, route: Callable[..., None]) -> None:
        self._route = route

    def send(self, address: str, *args: Argument) -> None:
        self._route(address, *args)
