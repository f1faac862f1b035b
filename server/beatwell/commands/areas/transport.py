"""The music's transport, and the poll for its beat."""

from collections.abc import Callable, Sequence
from typing import Annotated

from beatwell.commands.arguments import PLACE, Argument, Beat, Port, Token, TrackName
from beatwell.commands.command import Change
from beatwell.commands.kept import Kept
from beatwell.commands.peer import Peer
from beatwell.commands.queries import Query, Reply, Server, split_beat
from beatwell.engine.conductor import Conductor
from beatwell.errors import Refusal
from beatwell.music.score import FASTEST, SLOWEST
from beatwell.project.model import Project
from beatwell.sources.cache import ClipNeed
from beatwell.sources.clips import Clip
from beatwell.time.form import SongPosition

Speed = Annotated[float, Argument(SLOWEST, FASTEST, clamped=True)]

_JUMP_SECONDS, _STEM_SECONDS = 0.0004, 0.0001
"""What a jump takes beyond a /play, and what each stem adds."""


def _jump_seconds(conductor: Conductor, track_name: str | None, place: SongPosition) -> float | None:
    """A jump is brief if there are only recordings to end and to begin, and no notes or count-in."""
    new, old = conductor.project.tracks.get(track_name or ""), conductor.transport.score.track
    if len(conductor.scheduler.players) > 1:
        return None
    if not (new and new.is_only_recorded and (not old or old.is_only_recorded)):
        return None
    if not isinstance(place, str) and place < 0:
        return None
    return _JUMP_SECONDS + _STEM_SECONDS * max(len(track.recordings) for track in (new, old or new))


class Start(Change, address="/beat/start", method="start"):
    """Starts a track from that beat, with its own loop and plan of terrains. Negative beats are a count-in.
    Ends fever and drops pending /at."""

    track: Annotated[str, TrackName(default=1)]
    beat: Beat = 0.0
    speed: Speed = 1.0

    budget = "music"
    kept = Kept("music track", forgets=("music",), traits=("jumps",))

    def clips(self, conductor: Conductor) -> Sequence[ClipNeed | Clip]:
        return conductor.tempo.opening_clips(self.track, self.beat, self.speed)

    def extra_seconds(self, conductor: Conductor) -> float | None:
        return _jump_seconds(conductor, self.track, self.beat)

    def run(self, conductor: Conductor) -> None:
        conductor.tempo.start(self.track, self.beat, self.speed)


class Stop(Change, address="/beat/stop", method="stop"):
    """Stops the music, loops too, and drops pending /at."""

    budget = "music"
    kept = Kept("music track", forgets=("music", "loop"), traits=("jumps",))

    def run(self, conductor: Conductor) -> None:
        conductor.transport.stop()


class Pause(Change, address="/beat/pause", method="pause"):
    """Holds the beat."""

    budget = "music"
    kept = Kept("music pause")

    def run(self, conductor: Conductor) -> None:
        conductor.transport.set_paused(True)


class Resume(Change, address="/beat/resume", method="resume"):
    """Goes on from the very beat of the pause."""

    budget = "music"
    kept = Kept("music pause")

    def run(self, conductor: Conductor) -> None:
        conductor.transport.set_paused(False)


class Seek(Change, address="/beat/seek", method="seek"):
    """Jumps. Keeps the loop, zones, speed, fever and a pause; drops pending /at."""

    beat: Beat

    budget = "music"
    kept = Kept("music seek", traits=("jumps",))

    def clips(self, conductor: Conductor) -> Sequence[ClipNeed | Clip]:
        if not (score := conductor.transport.score).track:
            return ()
        return conductor.players.opening_clips(
            score, score.form.tick_of(self.beat), conductor.transport.speed
        )

    def extra_seconds(self, conductor: Conductor) -> float | None:
        return _jump_seconds(conductor, conductor.transport.track_name, self.beat)

    def run(self, conductor: Conductor) -> None:
        conductor.transport.seek(self.beat)


class SetLoop(Change, address="/beat/loop", method="set_loop"):
    """At `to` the beat goes to `from`, as a new run, with no gap. What waits for a beat goes on waiting.
    None clears it."""

    from_: Annotated[SongPosition | None, PLACE] = None
    to: Annotated[SongPosition | None, PLACE] = None

    budget = "music"
    kept = Kept("music loop")

    def run(self, conductor: Conductor) -> None:
        if self.from_ is None:
            conductor.transport.set_loop(None)
        elif self.to is None:
            raise Refusal("to: missing; expected both ends of the loop, or none to clear it")
        else:
            conductor.transport.set_loop((self.from_, self.to))


class SetSpeed(Change, address="/beat/speed", method="set_speed"):
    """Multiplies the whole tempo map, and leaves pitch alone. A recording takes 0.5 to 1.5, unless it has
    `keep_pitch: false`."""

    multiplier: Speed

    slow = True
    ordering = "fader"
    status_key = "speed"
    kept = Kept("music speed")

    def run(self, conductor: Conductor) -> None:
        conductor.tempo_ramp.cancel()
        conductor.transport.set_speed(self.multiplier)

    def wait(self, conductor: Conductor, tick: float | None, perform: Callable[[], None]) -> None:
        conductor.launches.at(
            tick, perform, lambda: conductor.transport.expect_speed(self.multiplier), tuple(self.words())
        )


class SetBpm(Change, address="/beat/bpm", method="set_bpm"):
    """Sets the speed that gives this tempo at the present beat, within the range of speeds. With `beats` it
    gets there evenly over so many."""

    bpm: Annotated[float, Argument(10, 1200, clamped=True)]
    beats: Annotated[float, Argument(0, 4096)] = 0.0

    slow = True
    ordering = "fader"
    kept = Kept("music speed")

    def restored(self, age_seconds: float, project: Project) -> "SetBpm":
        return SetBpm(self.bpm, max(0.0, self.beats - age_seconds * self.bpm / 60))

    def run(self, conductor: Conductor) -> None:
        conductor.tempo_ramp.set_bpm(self.bpm, self.beats)


class Poll(Query, address="/beat/poll"):
    """The beat being heard. State is 0 stopped, 1 playing, 2 paused."""

    token: Token = 0
    port: Port = 0

    replies = "/beat token:i whole:i fraction:f bpm:f state:i run:i"
    ordering = "poll"

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        beat, bpm, state, run = server.conductor.playhead.poll(server.latency.frame())
        return [("/beat", self.token, *split_beat(beat), bpm, int(state), run)]
