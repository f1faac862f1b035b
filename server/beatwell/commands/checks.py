"""Checks the commands that a project's YAML holds, once the rest of it is known to be in order."""

from collections.abc import Iterator

from beatwell.commands.areas.actions import RunAction
from beatwell.commands.command import Command
from beatwell.commands.controls import control_mistakes
from beatwell.commands.lines import read_line
from beatwell.errors import Refusal, escaped
from beatwell.project.keys import Mistake
from beatwell.project.mix_checks import circle_in
from beatwell.project.model import Project

MAX_ACTION_COMMANDS = 4096
MAX_ACTION_DEPTH = 8
MAX_SLOW_IN_ACTION = 32
"""As in one packet: nothing else is done until all of an action is."""


def command_mistakes(project: Project) -> Iterator[Mistake]:
    yield from _action_mistakes(project)
    yield from control_mistakes(project)


def _action_mistakes(project: Project) -> Iterator[Mistake]:
    actions: dict[str, list[Command]] = {name: [] for name in project.actions}
    calls: dict[str, dict[str, int]] = {name: {} for name in actions}
    for name, lines in project.actions.items():
        for index, line in enumerate(lines):
            try:
                command = _innermost(line, project)
            except Refusal as refusal:
                yield Mistake(("actions", name, index), str(refusal))
                continue
            actions[name] += [command] if command else []
            if isinstance(command, RunAction):
                calls[name].setdefault(command.name, index)
    if circle := circle_in(calls):
        path = ("actions", circle[0], calls[circle[0]][circle[1]])
        yield Mistake(path, f"a circle of actions: {' runs '.join(map(escaped, circle))}")
        return
    for name in actions:
        try:
            _check_size(actions, name)
        except Refusal as refusal:
            yield Mistake(("actions", name), str(refusal))


def _innermost(line: str, project: Project) -> Command | None:
    command = read_line(line, project)
    if command and not command.innermost.journaled:
        raise Refusal(f"{command.innermost.address} changes no sound, so it has no place in an action")
    return command and command.innermost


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
