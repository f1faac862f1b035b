"""The built-in games. Each is a folder here and an entry in `PACKS`, and uses only what any game could."""

from collections.abc import Iterable
from pathlib import Path

from beatwell.mix import effects  # noqa: F401 - the types of effect must be known before a project is read
from beatwell.packs.cave.pack import Cave
from beatwell.packs.runner.pack import Runner
from beatwell.project import model
from beatwell.project.keys import Mistake
from beatwell.project.loading import read_project
from beatwell.sources.lengths import length_of

PACKS = (Runner, Cave)

Project = model.project_type(PACKS)
"""With the sections of every pack, for the schema and the reference."""


def load_project(folder: Path | None = None) -> model.Project:
    """The defaults, with what `folder` adds or overrides."""
    return read_project(PACKS, folder, length_of, _parse_commands)


def _parse_commands(project: model.Project) -> Iterable[Mistake]:
    """The command table is slow to import, so it is loaded only if needed."""
    if not (project.actions or project.controls):
        return ()
    from beatwell.commands.checks import parse_commands

    return parse_commands(project)
