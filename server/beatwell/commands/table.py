"""The command table. Reading, error texts, the protocol reference, OSCQuery and the clients come from it."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from beatwell.commands import areas
from beatwell.commands.command import Command
from beatwell.project.model import Project


def commands_in(module: str) -> list[type[Command]]:
    """The commands that a module defines, in the order written."""
    classes = (each for each in vars(import_module(module)).values() if isinstance(each, type))
    return [each for each in classes if each.__module__ == module and "address" in vars(each)]


def command_areas(model: type[Project]) -> dict[str, list[type[Command]]]:
    """The commands of each module in `areas`, and of each pack that this type of project has."""
    modules = {area.name: f"{areas.__name__}.{area.name}" for area in iter_modules(areas.__path__)}
    modules |= {pack.name: pack.commands for pack in model.packs if pack.commands}
    return {area: commands_in(module) for area, module in sorted(modules.items())}


@cache
def _table(model: type) -> dict[str, type[Command]]:
    return {command.address: command for area in command_areas(model).values() for command in area}


def commands_of(project: Project) -> dict[str, type[Command]]:
    """Every command that a project takes, by address."""
    model: type = type(project)
    return _table(model)
