"""Every command of the protocol as a method. A name is a string, or the id that the project gives it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain

from .wire import Argument

Name = str | int


class Commands(ABC):
    """None of these waits for the server. Some chain: `client.at(64).set_terrain("sea")`."""

    @abstractmethod
    def send(self, address: str, *args: Argument) -> None:
        """Any command, by its OSC address."""

    def set_zones(self, terrain_by_beat: Mapping[float, Name] | Iterable[tuple[float, Name]]) -> None:
        """Replaces the boundaries, each of which is played into: `{16: "burrow", 32: "sea"}`."""
        self.send("/zones", *chain.from_iterable(dict(terrain_by_beat).items()))

    def ping(self, *distances: float) -> None:
        """The ping, and echoes from the nearest walls."""
        self.send("/ping", *distances)

    def ping_walls(self, walls: Iterable[tuple[float, float]]) -> None:
        """A ping whose echoes come from each wall's side. A wall is (dx, dy)."""
        self.send("/ping/walls", *chain.from_iterable(walls))

    def move_emitters(self, place_by_id: Mapping[Name, Sequence[float]]) -> None:
        """Places many emitters at once, each at (x, y) or (x, y, z)."""
        rows = ((id, *place, 0)[:4] for id, place in place_by_id.items())
        self.send("/emitters/move", *chain.from_iterable(rows))

    # generated: methods, by `make references`

    def run_action(self, name: Name) -> None:
        """Runs a list of commands from the project, in order and on one frame."""
        self.send("/action", name)

    def set_latency(self, ms: float) -> None:
        """Extra delay between device and ear. Moves polls, events and judgement, never the audio."""
        self.send("/latency", ms)

    def start_calibration(self) -> None:
        """Plays clicks to tap along to."""
        self.send("/calibrate/start")

    def stop_calibration(self) -> None:
        """Stops the clicks."""
        self.send("/calibrate/stop")

    def start_ambience(self, name: Name | None = None) -> None:
        """A new run: beds and scares on, muffle open, tension 0, no hunters, flashlight on. With no name,
        the project's default ambience."""
        self.send("/ambience/start", *_given(name))

    def stop_ambience(self) -> None:
        """Ends the run and fades its beds."""
        self.send("/ambience/stop")

    def pause_ambience(self) -> None:
        """Fades all beds and freezes the run's timers."""
        self.send("/ambience/pause")

    def resume_ambience(self) -> None:
        """Ends the pause."""
        self.send("/ambience/resume")

    def set_tension(self, target: float) -> None:
        """Tension follows the larger of this and the hunters' value."""
        self.send("/tension", target)

    def set_ambience_tension(self, target: float) -> None:
        """As /tension, but it never starts a run. A scene uses it."""
        self.send("/ambience/tension", target)

    def set_hunter(self, id: Name, kind: Name, dx: float, dy: float, alert: bool = False) -> None:
        """Adds or moves a hunter, in tiles from the player, +dx to the right and +dy ahead. Fine at frame
        rate."""
        self.send("/hunter", id, kind, dx, dy, bool(alert))

    def remove_hunter(self, id: Name | None = None) -> None:
        """Removes one hunter, or all."""
        self.send("/hunter/remove", *_given(id))

    def place(self, name: Name, dx: float, dy: float) -> None:
        """Plays a sound, panned and attenuated by position."""
        self.send("/place", name, dx, dy)

    def set_flashlight(self, on: bool) -> None:
        """The switch sounds when it changes. There is a hiss while it is off."""
        self.send("/flashlight", bool(on))

    def death(self) -> None:
        """Closes the muffle. No hunters or scares until /ambience/start."""
        self.send("/death")

    def play_emitter(
        self,
        id: Name,
        name: Name,
        gain: float = 1,
        semitones: float = 0,
        from_seconds: float = 0,
    ) -> None:
        """Plays a sound on an emitter, which exists from its first mention, from a time in the sound. A
        loop that it already plays goes on."""
        self.send("/emitter/play", id, name, gain, semitones, from_seconds)

    def play_oneshot(self, name: Name, x: float, y: float, z: float = 0, gain: float = 1) -> None:
        """Plays a sound at a place, with no emitter to keep."""
        self.send("/oneshot", name, x, y, z, gain)

    def move_emitter(self, id: Name, x: float, y: float, z: float = 0) -> None:
        """Places an emitter. Fine at frame rate. Until its first move it plays flat."""
        self.send("/emitter/move", id, x, y, z)

    def jump_emitter(self, id: Name, x: float, y: float, z: float = 0) -> None:
        """Teleports an emitter, with no glide and no Doppler."""
        self.send("/emitter/jump", id, x, y, z)

    def face_emitter(self, id: Name, heading: float, pitch: float = 0) -> None:
        """Points the cones of an emitter's sounds, in degrees, as /listener does. Fine at frame rate."""
        self.send("/emitter/face", id, heading, pitch)

    def set_emitter_reverb(self, id: Name, name: Name | None = None, send: float | None = None) -> None:
        """Sends an emitter's sounds to a room, at that send or else at their own. With no name, each goes
        to its own reverb again."""
        self.send("/emitter/reverb", *_given(id, name, send))

    def set_emitter(self, id: Name, key: str, value: float, seconds: float = 0) -> None:
        """Moves an emitter's gain (0 to 4), semitones (−48 to 48), pan (−1 to 1) or occlusion (0 to 1).
        The value is clamped."""
        self.send("/emitter/set", id, key, value, seconds)

    def set_emitter_param(self, id: Name, name: Name, value: float | str) -> None:
        """Gives an emitter its own value of a parameter, in place of the global one. Fine at frame rate."""
        self.send("/emitter/param", id, name, value)

    def pause_emitter(self, id: Name, on: bool) -> None:
        """Holds an emitter's sounds, which later go on from where they were."""
        self.send("/emitter/pause", id, bool(on))

    def stop_emitter(self, id: Name, seconds: float = 0) -> None:
        """Fades out all of an emitter's sounds."""
        self.send("/emitter/stop", id, seconds)

    def release_emitter(self, id: Name) -> None:
        """Lets go of an emitter's sounds. A loop with something after it ends its turn and goes on to
        that. Other loops fade over their `release`, a scatter stops, and one-shots ring out."""
        self.send("/emitter/release", id)

    def free_emitter(self, id: Name) -> None:
        """Releases an emitter, and forgets it once it is silent. Send it when the emitter's owner goes."""
        self.send("/emitter/free", id)

    def remove_emitter(self, id: Name | None = None) -> None:
        """Stops and forgets one emitter, or all."""
        self.send("/emitter/remove", *_given(id))

    def move_listener(
        self,
        x: float,
        y: float,
        z: float = 0,
        heading: float = 0,
        pitch: float = 0,
        roll: float = 0,
    ) -> None:
        """Places the listener. At heading 0 it faces +y, with +x on its right and +z up. Angles are in
        degrees: the heading turns clockwise, positive pitch looks up, and positive roll drops the right
        ear."""
        self.send("/listener", x, y, z, heading, pitch, roll)

    def jump_listener(self, x: float, y: float, z: float = 0) -> None:
        """Teleports the listener, with no glide and no Doppler. It faces as it did."""
        self.send("/listener/jump", x, y, z)

    def set_language(self, name: Name | None = None) -> None:
        """The folder of localized/ whose files stand in, from the next play on. With no name, none does."""
        self.send("/language", *_given(name))

    def play_note(self, name: Name, midi: float, velocity: float) -> None:
        """Plays an instrument until the same note comes with velocity 0."""
        self.send("/note", name, midi, velocity)

    def tap_tempo(self, age: float = 0) -> None:
        """Four or more taps set the tempo. While the music is stopped, they set that of the next start."""
        self.send("/beat/tap", age)

    def hold_tempo(self, on: bool) -> None:
        """A track that is launched keeps the tempo that is playing."""
        self.send("/beat/hold", bool(on))

    def nudge(self, share: float) -> None:
        """Hurries or drags the music by that share of its tempo, until it is sent 0 or the music jumps. It
        bends the pitch of a recording, like a hand on a turntable."""
        self.send("/beat/nudge", share)

    def set_metronome(self, on: bool) -> None:
        """Clicks on the `cue` bus while music plays, with the bar line accented."""
        self.send("/metronome", bool(on))

    def set_link(self, on: bool) -> None:
        """Joins or leaves Ableton Link."""
        self.send("/link", bool(on))

    def set_setting(self, setting: Name, value: float, seconds: float | None = None) -> None:
        """Moves a setting, such as world.gain, clamped to its range. Snapshots are laid over it."""
        self.send("/set", *_given(setting, value, seconds))

    def unset_setting(self, setting: Name, seconds: float | None = None) -> None:
        """Gives a setting the project's value again. The gain of a part then follows its tracks again."""
        self.send("/unset", *_given(setting, seconds))

    def set_snapshot(self, name: Name, amount: float = 1, seconds: float | None = None) -> None:
        """Fades a snapshot to an amount, in its own time unless told. 0 takes it off."""
        self.send("/snapshot", *_given(name, amount, seconds))

    def set_volume(self, name: Name, gain: float, seconds: float | None = None) -> None:
        """Sets the player's volume of a bus, or of a part of the music. No setting or snapshot overrides
        it."""
        self.send("/volume", *_given(name, gain, seconds))

    def mute(self, name: Name, on: bool) -> None:
        """Silences a bus or a part, and keeps its volume."""
        self.send("/mute", name, bool(on))

    def solo(self, name: Name, on: bool) -> None:
        """While any bus or part is soloed, only those are heard, with their reverb."""
        self.send("/solo", name, bool(on))

    def unsolo(self) -> None:
        """Takes every solo off."""
        self.send("/unsolo")

    def pause_bus(self, name: Name, on: bool) -> None:
        """Holds the sounds on a bus and below it, which later go on from where they were. So does the
        beat, if the music is there."""
        self.send("/bus/pause", name, bool(on))

    def stop_bus(self, name: Name, seconds: float = 0.02) -> None:
        """Fades out the sounds, beds, loops and music on a bus and below it, for good."""
        self.send("/bus/stop", name, seconds)

    def panic(self) -> None:
        """Silence at once, tails too, and nothing waits any longer. Faders, settings and snapshots stay."""
        self.send("/panic")

    def muffle(self, hz: float, seconds: float | None = None) -> None:
        """Moves the low-pass over everything."""
        self.send("/muffle", *_given(hz, seconds))

    def set_headphones(self, on: bool) -> None:
        """Makes placed sounds binaural, with a short crossfade. Music and sounds with no place are
        untouched."""
        self.send("/headphones", bool(on))

    def music(self, track: Name, seconds: float | None = None, at: str | None = None) -> None:
        """Goes to a track by the first of the `transitions` that fits, or else crossfades at once, over
        `seconds` or 1 s. It waits at least until `at`. Naming the track that plays only calls off a
        transition that waits."""
        self.send("/music", *_given(track, seconds, at))

    def start_loop(self, name: Name) -> None:
        """Starts a loop on the next bar line, in place of any other on its bus. With no music playing it
        starts the clock at once, at its own tempo."""
        self.send("/loop/start", name)

    def stop_loop(self, name: Name) -> None:
        """Stops a loop, or those on a bus and below it, on the next bar line. The clock goes on."""
        self.send("/loop/stop", name)

    def rejoin(self, from_: float, to: float, track: Name | None = None) -> None:
        """Goes to where the music would be, had it run on from one beat to the other: round its loop, or
        to its end. Starts the track first if another is playing. What waits for a beat goes on waiting,
        and so does /music."""
        self.send("/beat/rejoin", *_given(from_, to, track))

    def await_emitter(self, id: Name) -> None:
        """Asks for /event/emitter: when the emitter's last sound ends, or at once if it has none."""
        self.send("/emitter/await", id)

    def set_terrain(self, name: Name) -> None:
        """Changes terrain now, and drops the track's own plan."""
        self.send("/terrain", name)

    def set_fever(self, on: bool) -> None:
        """Opens the low-pass, and adds a harmony and an arpeggio."""
        self.send("/fever", bool(on))

    def reset(self) -> None:
        """Silence and a fresh state, back at the seed. Subscriptions and latency stay."""
        self.send("/reset")

    def play(self, name: Name, gain: float = 1, pan: float = 0, semitones: float = 0) -> None:
        """Plays a sound. Gain 0 plays nothing."""
        self.send("/play", name, gain, pan, semitones)

    def stop_sound(self, name: Name, seconds: float = 0) -> None:
        """Fades out every play of a sound: on emitters and in containers too."""
        self.send("/stop", name, seconds)

    def set_param(self, name: Name, value: float | str) -> None:
        """Sets a parameter that sounds and beds follow: to a label, or to a number, clamped to its range."""
        self.send("/param", name, value)

    def set_bed(self, name: Name, gain: float) -> None:
        """Fades a continuous sound in or out."""
        self.send("/bed", name, gain)

    def start(self, track: Name = 1, beat: float | str = 0, speed: float = 1) -> None:
        """Starts a track from that beat, with its own loop and plan of terrains. Negative beats are a
        count-in. Ends fever and drops pending /at."""
        self.send("/beat/start", track, beat, speed)

    def stop(self) -> None:
        """Stops the music, loops too, and drops pending /at."""
        self.send("/beat/stop")

    def pause(self) -> None:
        """Holds the beat."""
        self.send("/beat/pause")

    def resume(self) -> None:
        """Goes on from the very beat of the pause."""
        self.send("/beat/resume")

    def seek(self, beat: float | str) -> None:
        """Jumps. Keeps the loop, zones, speed, fever and a pause; drops pending /at."""
        self.send("/beat/seek", beat)

    def set_loop(self, from_: float | str | None = None, to: float | str | None = None) -> None:
        """At `to` the beat goes to `from`, as a new run, with no gap. What waits for a beat goes on
        waiting. None clears it."""
        self.send("/beat/loop", *_given(from_, to))

    def set_speed(self, multiplier: float) -> None:
        """Multiplies the whole tempo map, and leaves pitch alone. A recording takes 0.5 to 1.5, unless it
        has `keep_pitch: false`."""
        self.send("/beat/speed", multiplier)

    def set_bpm(self, bpm: float, beats: float = 0) -> None:
        """Sets the speed that gives this tempo at the present beat, within the range of speeds. With
        `beats` it gets there evenly over so many."""
        self.send("/beat/bpm", bpm, beats)

    def at(self, beat: float | str) -> "Commands":
        """The same commands, held back. Runs any command on that beat, or now if it has passed."""
        return self._held("/at", beat)

    def next_beat(self) -> "Commands":
        """The same commands, held back. Runs a command on the next beat: /next/beat/play/drip."""
        return self._held("/next/beat")

    def next_bar(self) -> "Commands":
        """The same commands, held back. Runs a command on the next bar line: /next/bar/terrain/sea."""
        return self._held("/next/bar")

    def next_bars(self, count: int) -> "Commands":
        """The same commands, held back. Runs a command on the next bar whose number, from 0, is a multiple
        of `count`: /next/bars/8/ping."""
        return self._held("/next/bars", count)

    def next_section(self) -> "Commands":
        """The same commands, held back. Runs a command where the next section starts, or the track ends:
        /next/section/beat/seek/chorus."""
        return self._held("/next/section")

    # generated: end

    def _held(self, wrapper: str, *own: Argument) -> "Commands":
        if own:
            return Routed(lambda address, *args: self.send(wrapper, *own, address, *args))
        return Routed(lambda address, *args: self.send(wrapper + address, *args))


class Routed(Commands):
    """Commands that go to a function, to be wrapped or collected."""

    def __init__(self, route: Callable[..., None]) -> None:
        self._route = route

    def send(self, address: str, *args: Argument) -> None:
        self._route(address, *args)


def _given(*args: Argument | None) -> list[Argument]:
    """Those before the first that was left out. The server has its own defaults for the rest."""
    return [arg for arg in args[: [*args, None].index(None)] if arg is not None]
