"""What clients send to bring a game's state back on a new server."""

from collections.abc import Sequence
from typing import Annotated

from beatwell.commands.areas.actions import Action, RunAction
from beatwell.commands.areas.music import StartLoop, StopLoop
from beatwell.commands.areas.transport import Pause, Resume, Seek, SetBpm, SetLoop, SetSpeed
from beatwell.commands.areas.waiting import Held
from beatwell.commands.arguments import Argument, TrackName, WrittenId
from beatwell.commands.command import Change, Command, Context
from beatwell.engine.conductor import Conductor
from beatwell.project.keys import canonical
from beatwell.project.model import Project
from beatwell.sources.cache import ClipNeed
from beatwell.sources.clips import Clip
from beatwell.time.playhead import State
from beatwell.time.ticks import TICKS_PER_BEAT

AnyBeat = Annotated[float, Argument(-1024, 10_000_000, clamped=True)]
_CarriedOn = SetSpeed | SetBpm | Pause | Resume
"""What lasts through a transition."""


class Restore(Command, address="/restore"):
    """Runs what is left of a command that was given `age` seconds ago: the rest of a fade or of an emitter's
    sound, a loop, or the lasting commands of an action."""

    age: Annotated[float, Argument(0)]
    command: Held

    @property
    def innermost(self) -> Command:
        return self.command.innermost

    def resolved(self, project: Project) -> Command | None:
        """Only an action, and what depends on the order of the music's commands, is left to this class."""
        left = self.command.restored(self.age, project)
        if isinstance(left, RunAction | StartLoop | StopLoop | SetLoop | Seek | _CarriedOn):
            return Restore(self.age, left)
        return left

    def extra_seconds(self, conductor: Conductor) -> float | None:
        return None

    def clips(self, conductor: Conductor) -> Sequence[ClipNeed | Clip]:
        return self.command.clips(conductor)

    def handle(self, context: Context) -> None:
        conductor, command = context.conductor, self.command
        if isinstance(command, RunAction):
            return self._run_action(context)
        if isinstance(command, StartLoop):  # what it replaced long ago must not play up to the bar line
            conductor.loops.stop_buses({conductor.project.loops[command.name].bus}, 0)
        elif isinstance(command, StopLoop):
            return conductor.loops.stop_now(command.name)
        elif conductor.transport.state == State.STOPPED:  # it was for a track that a later /music has left
            if isinstance(command, _CarriedOn):
                conductor.on_rejoin[command.kept.slot] = command.run
            return None
        command.perform(context)

    def _run_action(self, context: Context) -> None:
        conductor = context.conductor
        for command in Action.of(conductor.project, self.command.values[0]).commands:
            if left := Restore(self.age, command).resolved(conductor.project):
                conductor.advance(conductor.clock.frame)  # timers that the last one set for this very frame
                left.perform(context)


class Rejoin(Change, address="/beat/rejoin", method="rejoin"):
    """Goes to where the music would be, had it run on from one beat to the other: round its loop, or to its
    end. Starts the track first if another is playing. What waits for a beat goes on waiting, and so does
    /music."""

    from_: AnyBeat
    to: AnyBeat
    track: Annotated[str | None, TrackName()] = None

    budget = "music"

    def run(self, conductor: Conductor) -> None:
        transport, asked = conductor.transport, conductor.transitions.asked
        waiting = [launch for launch in conductor.launches.waiting if not launch.line]
        while conductor.on_rejoin:
            conductor.on_rejoin.popitem()[1](conductor)
        if self.track and self.track != transport.track_name:
            is_paused, speed = transport.is_paused, transport.speed if transport.track_name else 1.0
            conductor.tempo.start(self.track, self.to, speed)
            transport.set_paused(is_paused)
        if transport.state == State.STOPPED:
            return
        form, loop = transport.score.form, transport.loop
        tick: float = form.tick_of(self.to)
        if loop and form.tick_of(self.from_) < loop.end <= tick:
            tick = loop.start + (tick - loop.start) % (loop.end - loop.start)
        elif not form.repeats:
            tick = min(tick, form.end_tick - 1)
        transport.seek(tick / TICKS_PER_BEAT)
        for launch in waiting:
            conductor.launches.at(launch.tick, launch.action, words=launch.words)
        if asked and transport.track_name:
            conductor.transitions.take_up(asked)


class AwaitEmitter(Change, address="/emitter/await", method="await_emitter"):
    """Asks for /event/emitter: when the emitter's last sound ends, or at once if it has none."""

    id: Annotated[str, WrittenId()]

    budget = "moves"
    ordering = "emitter"

    @property
    def emitter(self) -> str:
        return canonical(self.id)

    def run(self, conductor: Conductor) -> None:
        conductor.emitters.await_silence(self.emitter, self.id)
