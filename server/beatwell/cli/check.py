"""`beatwell check`."""

import json
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path

import click

from beatwell.cli.options import PROJECT, project_option
from beatwell.cli.terminal import say, show_progress, warn
from beatwell.errors import Refusal, escaped_path, first_lines, quoted
from beatwell.packs import Project, load_project
from beatwell.project import model
from beatwell.project.folders import is_project, unread_files
from beatwell.project.oversights import missing_lines, unmatched_patterns, unused_files
from beatwell.project.schema import file_schema
from beatwell.server.options import DEFAULT_SAMPLE_RATE
from beatwell.sources.file_cache import Decoding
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
    if folder:
        for found in (unmatched_patterns(project), missing_lines(project), unused_files(project, folder)):
            for line in first_lines(list(found)).splitlines():
                warn(line)
    _check_songs(project)
    kinds = ("sounds", "beds", "tracks", "terrains")
    counts = [f"{len(project.names(kind))} {kind}" for kind in kinds if kind in project.list_kinds()]
    files = {wanted.file for wanted in _all_decodings(project)}
    for things, noun in (
        (project.containers, "container"),
        (files, "sound file"),
        (project.languages, "translation"),
    ):
        if things:
            counts.append(f"{len(things)} {noun}{'s' * (len(things) > 1)}")
    say(f"{escaped_path(folder or 'the defaults')}: ok ({', '.join(counts)})")


def _check_songs(project: model.Project) -> None:
    """Reads each chart of `songs/`, and the headers of its audio. A whole library is too much to decode."""
    library, left_out = project.library, []
    problems: list[str] = []
    for done, name in enumerate([*project.tracks, *library.folders], 1 - len(project.tracks)):
        track = project.tracks.get(name) or library.track(name)
        problems += filter(None, [track.song.problem])
        for line in track.song.listing.left_out if track.song.listing else ():
            left_out.append(f"a difficulty of {quoted(track.title)} is left out: {line}")
        if done > 0:
            show_progress("Reading songs", done, len(library.folders))
    for line in first_lines(left_out).splitlines():
        warn(line)
    if problems:
        raise Refusal(first_lines(problems))


def project_here() -> Path | None:
    return Path() if is_project(Path()) else None


def _all_decodings(project: model.Project) -> Iterator[Decoding]:
    return chain.from_iterable(decodings(project.in_language(name)) for name in (None, *project.languages))


def checked_project(folder: Path | None, sample_rate: int = DEFAULT_SAMPLE_RATE) -> model.Project:
    """Loads a project and decodes its files. A bad file, which a server would only report, is refused."""
    project = load_project(folder)
    with closing(Recordings(sample_rate, project.server.file_cache_bytes)) as recordings:
        every = _all_decodings(project)
        recordings.warm(every, partial(show_progress, "Decoding"), past_the_bound=True).result()
        if problems := [*project.origin.problems, *recordings.problems()]:
            raise Refusal(first_lines(problems))
    return project
