"""`beatwell check`."""

import json
from contextlib import closing
from functools import partial
from pathlib import Path

import click

from beatwell.cli.options import PROJECT, project_option
from beatwell.cli.terminal import say, show_progress, warn
from beatwell.errors import Refusal, escaped_path, first_lines
from beatwell.packs import Project, load_project
from beatwell.project import model
from beatwell.project.folders import is_project, unread_files
from beatwell.project.schema import file_schema
from beatwell.server.options import DEFAULT_SAMPLE_RATE
from beatwell.sources.file_layers import decodings
from beatwell.sources.recordings import Recordings


@click.command()
@click.argument("directory", type=PROJECT, required=False)
@project_option
@click.option("--schema", is_flag=True, help="Print the JSON Schema of the YAML files instead.")
def check(directory: Path | None, folder: Path | None, schema: bool) -> None:
    """Validate YAML and sound files: in DIRECTORY, else this folder if it is a project, else the defaults."""
    if schema:
        say(json.dumps(file_schema(Project), indent=2))
        return
    folder = directory or folder or project_here()
    for file in unread_files(folder) if folder else ():
        warn(f"{escaped_path(file)} is not read, as it is in neither patches/ nor config/")
    project = checked_project(folder)
    kinds = ("sounds", "beds", "tracks", "terrains")
    counts = [f"{len(project.names(kind))} {kind}" for kind in kinds if kind in project.list_kinds()]
    if files := {wanted.file for wanted in decodings(project)}:
        counts.append(f"{len(files)} sound file{'s' * (len(files) > 1)}")
    say(f"{escaped_path(folder or 'the defaults')}: ok ({', '.join(counts)})")


def project_here() -> Path | None:
    return Path() if is_project(Path()) else None


def checked_project(folder: Path | None, sample_rate: int = DEFAULT_SAMPLE_RATE) -> model.Project:
    """Loads a project and decodes its files. A bad file, which a server would only report, is refused."""
    project = load_project(folder)
    with closing(Recordings(sample_rate, project.server.file_cache_megabytes << 20)) as recordings:
        recordings.warm(decodings(project), partial(show_progress, "Decoding"), past_the_bound=True).result()
        if problems := [*project.origin.problems, *recordings.problems()]:
            raise Refusal(first_lines(problems))
    return project
