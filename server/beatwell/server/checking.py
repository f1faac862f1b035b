"""Reads a project again after an edit. A worker runs this, and imports no more of the server."""

from pathlib import Path
from typing import NamedTuple

from beatwell.errors import Refusal
from beatwell.packs import load_project
from beatwell.project.files import Finder, Watched
from beatwell.project.folders import FOLDERS
from beatwell.project.model import Project


class Checked(NamedTuple):
    project: Project | None
    """None if it is as it was, or is broken."""
    error: str | None
    watched: Watched


def check_edit(folder: Path | None, digest: str) -> Checked:
    """`digest` is that of the project being played."""
    try:
        project = load_project(folder)
    except Refusal as refusal:
        finder = Finder(folder or Path())
        finder.walk(FOLDERS if folder else ())  # the mistake may lie in a new folder, or behind a new link
        return Checked(None, str(refusal), finder.watched())
    if project.languages or project.library:  # a project that was just loaded has no stamps of their files
        files = (each.file(name) for each in project.languages.values() for name in each.stand_ins.values())
        stamps = hash(
            (*(file.stamp or () for file in files), *map(project.library.stamp, project.library.folders))
        )
        vars(project)["origin"] = project.origin._replace(digest=f"{project.origin.digest}{stamps:x}")
    return Checked(None if project.origin.digest == digest else project, None, project.origin.watched)
