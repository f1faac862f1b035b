"""Commands that hold another command: until a beat, or until a button is pressed."""

from abc import abstractmethod
from typing import Annotated

from beatwell.commands.arguments import Argument, Beat, Inner, Pressed
from beatwell.commands.command import Command, Context
from beatwell.commands.kept import Kept
from beatwell.commands.reading import still_valid
from beatwell.engine.conductor import Conductor
from beatwell.project.model import Project

Held = Annotated[Command, Inner(name="address")]


class Wait(Command):
    """Holds the command in its last field until a tick."""

    @property
    def innermost(self) -> Command:
        held: Command = self.values[-1]
        return held.innermost

    def extra_seconds(self, conductor: Conductor) -> float | None:
        """Its tick may be now, and a slow command is slow to book too."""
        return Command.extra_seconds(self.innermost, conductor)

    def restored(self, age_seconds: float, project: Project) -> Command | None:
        """The line that it waited for has passed."""
        held: Command = self.values[-1]
        return held.restored(age_seconds, project)

    @abstractmethod
    def tick(self, conductor: Conductor) -> float | None:
        """The handler. None means now."""

    def handle(self, context: Context) -> None:
        held: Command = self.values[-1]
        conductor, project = context.conductor, context.conductor.project

        def perform() -> None:
            if still_valid(held, project, context):
                held.perform(context)

        held.wait(conductor, self.tick(conductor), perform)


class At(Wait, address="/at", method="at"):
    """Runs any command on that beat, or now if it has passed."""

    beat: Beat
    command: Held

    kept = Kept(traits=("timed",))

    def restored(self, age_seconds: float, project: Project) -> Command | None:
        left = self.command.restored(age_seconds, project)
        return left and At(self.beat, left)

    def tick(self, conductor: Conductor) -> float | None:
        return conductor.transport.score_of(None).form.tick_of(self.beat)


class NextBeat(Wait, address="/next/beat", method="next_beat"):
    """Runs a command on the next beat: /next/beat/play/drip."""

    command: Held

    def tick(self, conductor: Conductor) -> float | None:
        return conductor.launches.next_line("beat")


class NextBar(Wait, address="/next/bar", method="next_bar"):
    """Runs a command on the next bar line: /next/bar/terrain/sea."""

    command: Held

    def tick(self, conductor: Conductor) -> float | None:
        return conductor.launches.next_line("bar")


class NextBars(Wait, address="/next/bars", method="next_bars"):
    """Runs a command on the next bar whose number, from 0, is a multiple of `count`: /next/bars/8/ping."""

    count: Annotated[int, Argument(1, 1024, tag="i")]
    command: Held

    def tick(self, conductor: Conductor) -> float | None:
        return conductor.launches.next_line("bar", self.count)


class NextSection(Wait, address="/next/section", method="next_section"):
    """Runs a command where the next section starts, or the track ends: /next/section/beat/seek/chorus."""

    command: Held

    def tick(self, conductor: Conductor) -> float | None:
        return conductor.launches.next_line("section")


class Button(Command, address="/button"):
    """Runs a command on a press (1) and not on a release (0): /button/ping."""

    command: Annotated[Command, Pressed(name="address")]

    def handle(self, context: Context) -> None:
        self.command.handle(context)
