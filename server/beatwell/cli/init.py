"""`beatwell init`."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import click

import beatwell.project
from beatwell.cli.options import FOLDER, SCHEMA_FILE
from beatwell.cli.terminal import say
from beatwell.errors import Refusal, escaped_path
from beatwell.packs import Project
from beatwell.project.schema import file_schema
from beatwell.takes.drafts import reserving

_STARTER = Path(beatwell.project.__file__).with_name("starter")


@click.command()
@click.argument("directory", type=FOLDER)
def init(directory: Path) -> None:
    """Start a project of your own in DIRECTORY."""
    names = [*sorted(file.relative_to(_STARTER) for file in _STARTER.rglob("*.yaml")), Path(SCHEMA_FILE)]
    paths = [directory / name for name in names]
    if taken := list(filter(os.path.lexists, paths)):
        raise Refusal(
            f"{escaped_path(taken[0])} already exists, so nothing was written. Choose another folder"
        )
    with reserving(paths, [*(path.parent for path in paths), directory / "samples"]):
        for name in names[:-1]:
            shutil.copyfile(_STARTER / name, directory / name)
        (directory / SCHEMA_FILE).write_text(json.dumps(file_schema(Project), indent=2) + "\n")
    for path in paths:
        say(f"wrote {escaped_path(path)}")
    quoted = subprocess.list2cmdline([directory]) if os.name == "nt" else shlex.quote(str(directory))
    say(f"Play it with: beatwell serve --project {escaped_path(quoted)}")
