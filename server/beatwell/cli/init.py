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
from beatwell.errors import Refusal
from beatwell.packs import Project
from beatwell.project.schema import file_schema

_STARTER = Path(beatwell.project.__file__).with_name("starter")


@click.command()
@click.argument("directory", type=FOLDER)
def init(directory: Path) -> None:
    """Start a project of your own in DIRECTORY."""
    names = [*sorted(file.relative_to(_STARTER) for file in _STARTER.rglob("*.yaml")), Path(SCHEMA_FILE)]
    if taken := [directory / name for name in names if (directory / name).exists()]:
        raise Refusal(f"{taken[0]} already exists, so nothing was written. Choose another folder")
    shutil.copytree(_STARTER, directory, dirs_exist_ok=True, copy_function=shutil.copyfile)
    (directory / SCHEMA_FILE).write_text(json.dumps(file_schema(Project), indent=2) + "\n")
    for name in names:
        click.echo(f"wrote {directory / name}")
    quoted = subprocess.list2cmdline([directory]) if os.name == "nt" else shlex.quote(str(directory))
    click.echo(f"Play it with: beatwell serve --project {quoted}")
