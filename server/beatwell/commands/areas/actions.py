"""Actions: a project's own lists of commands."""

import time
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any

from beatwell.commands.arguments import Named
from beatwell.commands.command import Command, Context, Ordering
from beatwell.commands.kept import Kept
from beatwell.commands.reading import read_command
from beatwell.commands.typed import split_line
from beatwell.engine.conductor import Conductor
from beatwell.project.model import Project
from beatwell.sources.cache import ClipNeed
from beatwell.sources.clips import Clip


class Action(str):
    """The name of an action, with its parsed commands."""

    project: Project
    day: float

    @classmethod
    def of(cls, project: Project, name: str) -> "Action":
        """It is parsed at load, and again on each new day, since a track's name may depend on the date."""
        action: Action | None = project.parsed_actions.get(name)
        if not action or action.day != time.time() // 86_400:
            action = project.parsed_actions[str(name)] = cls(name)
            action.project, action.day = project, time.time() // 86_400
        return action

    @cached_property
    def commands(self) -> list[Command]:
        parsed = (read_command(*split_line(line), self.project) for line in self.project.actions[self])
        return [command for command in parsed if command]


class _ActionName(Named):
    def read(self, value: Any, project: Project) -> Action:
        return Action.of(project, super().read(value, project))

    def written(self, value: Any) -> tuple[str | float, ...]:
        return (str(value),)


class RunAction(Command, address="/action", method="run_action"):
    """Runs a list of commands from the project, in order and on one frame."""

    name: Annotated[Action, _ActionName(kind="actions")]

    budget = "music"
    journaled = True
    kept = Kept("action {name}", traits=("fence",))

    @property
    def ordering(self) -> Ordering:  # type: ignore[override]
        return "reset" if any(command.ordering == "reset" for command in self.name.commands) else "in turn"

    def clips(self, conductor: Conductor) -> Sequence[ClipNeed | Clip]:
        """A clip that cannot be had leaves its own sound out, and the other commands run."""
        needs = (need for command in self.name.commands for need in command.clips(conductor))
        return [need._replace(optional=True) if isinstance(need, ClipNeed) else need for need in needs]

    def handle(self, context: Context) -> None:
        """One command that is refused does not stop the others."""
        conductor = context.conductor
        action = Action.of(conductor.project, self.name)  # an edit may have come while it waited
        if conductor.events.on_use:
            conductor.events.on_use("actions", str(action), None)
        within = context._replace(refuse=lambda text: context.refuse(f"{self.address}: {action}: {text}"))
        for command in action.commands:
            conductor.advance(conductor.clock.frame)  # timers that the last one set for this very frame
            command.perform(within)
