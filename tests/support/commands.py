"""Every command there is, with those of all packs."""

from beatwell.commands.table import command_areas
from beatwell.packs import Project

AREAS = command_areas(Project)
COMMANDS = {command.address: command for area in AREAS.values() for command in area}
