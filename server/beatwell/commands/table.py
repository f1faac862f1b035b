"""The command table. Reading, error texts, the protocol reference, OSCQuery and the clients come from it."""

from importlib import import_module
from pkgutil import iter_modules

from beatwell.commands import areas
from beatwell.commands.command import Command


def _commands_of(area: str) -> list[type[Command]]:
    module = import_module(f"{areas.__name__}.{area}")
    classes = [each for each in vars(module).values() if isinstance(each, type) and issubclass(each, Command)]
    return [each for each in classes if each.__module__ == module.__name__ and "address" in vars(each)]


AREAS = {area.name: _commands_of(area.name) for area in iter_modules(areas.__path__)}
"""The commands of each module in `areas`, in the order of their definitions."""

COMMANDS = {command.address: command for area in AREAS.values() for command in area}
