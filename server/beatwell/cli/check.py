"""`beatwell check`."""

import json
from pathlib import Path

import click

from beatwell.cli.options import PROJECT, project_option
from beatwell.packs import Project, load_project
from beatwell.project.loading import FOLDERS, unread_files
from beatwell.project.schema import file_schema


@click.command()
@click.argument("directory", type=PROJECT, required=False)
@project_option
@click.option("--schema", is_flag=True, help="Print the JSON Schema of the YAML files instead.")
def check(directory: Path | None, folder: Path | None, schema: bool) -> None:
    """Validate a project: DIRECTORY, else the current folder if it is one, else the defaults."""
    if schema:
        click.echo(json.dumps(file_schema(Project), indent=2))
        return
    here = Path() if any(Path(part).is_dir() for part in FOLDERS) else None
    folder = directory or folder or here
    for file in unread_files(folder) if folder else ():
        click.echo(f"warning: {file} is not read, as it is in neither patches/ nor config/", err=True)
    project = load_project(folder)
    counts = ", ".join(
        f"{len(project.names(kind))} {kind}" for kind in ("sounds", "beds", "tracks", "terrains")
    )
    click.echo(f"{folder or 'the defaults'}: ok ({counts})")
