"""Parses the commands in a project's YAML at load, and finds their mistakes."""

from collections.abc import Iterator

from beatwell.commands.areas.actions import Action, RunAction
from beatwell.commands.command import Command
from beatwell.commands.controls import parse_controls
from beatwell.commands.reading import read_command
from beatwell.commands.typed import split_line
from beatwell.errors import Refusal, escaped
from beatwell.project.keys import Mistake
from beatwell.project.mix_checks import circle_in
from beatwell.project.model import Project

MAX_ACTION_COMMANDS = 4096
MAX_ACTION_DEPTH = 8
MAX_SLOW_IN_ACTION = 32
"""As in one packet: nothing else is done until all of an action is."""


def parse_commands(project: Project) -> Iterator[Mistake]:
    yield from parse_controls(project)
    actions: dict[str, list[Command]] = {name: [] for name in project.actions}
    calls: dict[str, dict[str, int]] = {name: {} for name in actions}
    for name, lines in project.actions.items():
        parsed = Action.of(project, name).commands = []
        for index, line in enumerate(lines):
            try:
                if command := read_command(*split_line(line), project):
                    parsed.append(command)
                    actions[name].append(inner := command.innermost)
                    if not inner.journaled:
                        raise Refusal(f"{inner.address} changes no sound, so it has no place in an action")
                    if isinstance(inner, RunAction):
                        calls[name].setdefault(inner.name, index)
            except Refusal as refusal:
                yield Mistake(("actions", name, index), str(refusal))
    if circle := circle_in(calls):
        path = ("actions", circle[0], calls[circle[0]][circle[1]])
        yield Mistake(path, f"a circle of actions: {' runs '.join(map(escaped, circle))}")
        return
    for name in actions:
        try:
            _check_size(actions, name)
        except Refusal as refusal:
            yield Mistake(("actions", name), str(refusal))


def _check_size(actions: dict[str, list[Command]], name: str) -> None:
    """With the actions that it runs spelled out."""
    level, count, slow = actions[name], 0, 0
    for _ in range(MAX_ACTION_DEPTH):
        called = [command.name for command in level if isinstance(command, RunAction)]
        count += len(level)
        slow += sum(command.slow for command in level) - len(called)
        if count + sum(len(actions[each]) for each in called) > MAX_ACTION_COMMANDS:
            raise Refusal(f"with the actions that it runs, more than {MAX_ACTION_COMMANDS:,} commands")
        if slow > MAX_SLOW_IN_ACTION:
            raise Refusal(f"more than the limit of {MAX_SLOW_IN_ACTION} commands that change the music")
        if not called:
            return
        level = [command for each in called for command in actions[each]]
    raise Refusal(f"actions run each other deeper than the limit of {MAX_ACTION_DEPTH}")
