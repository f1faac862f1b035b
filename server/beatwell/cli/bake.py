"""`beatwell bake`."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import click

from beatwell.cli.check import checked_project, project_here
from beatwell.cli.options import FOLDER, bits_option, force_option, project_option, sample_rate_option
from beatwell.cli.terminal import say, show_progress
from beatwell.errors import Refusal, escaped_path
from beatwell.project.keys import canonical
from beatwell.project.model import Project
from beatwell.takes.baking import Write, bake_sound, bake_track
from beatwell.takes.drafts import check_outputs, drafting, wav_path
from beatwell.takes.renditions import renditions
from beatwell.takes.wav import WavWriter, why_not_replaceable

Baker = Callable[[int, Write], None]
"""Takes the sample rate."""


def _find(project: Project, name: str) -> tuple[str, str]:
    if canonical(name) in project.sounds:
        return "sounds", canonical(name)
    try:
        return "tracks", project.track_name(name)
    except Refusal as no_track:
        raise Refusal(f"{project.unknown('sounds', name)}\n{no_track}") from None


def _bakers(project: Project, kind: str, name: str, seconds: float) -> Iterator[tuple[str, Baker]]:
    """Each with its file's name. A sound's variations get a folder, as they have in `samples/`."""
    if kind == "tracks":
        yield f"tracks/{name}", partial(bake_track, project, name)
        return
    for rendition in renditions(project, name):
        yield f"sounds/{rendition.stem}", partial(bake_sound, project, rendition, seconds)


@click.command()
@click.argument("names", nargs=-1)
@click.option("-o", "--out", type=FOLDER, default="baked", help="Gets a sounds and a tracks folder.")
@click.option("--language", metavar="NAME", help="A folder of localized/, whose files stand in.")
@click.option(
    "--seconds",
    type=click.FloatRange(0, 3600),
    default=10,
    help="How long a container that repeats plays for.",
)
@click.option(
    "--param",
    "params",
    type=(str, float),
    multiple=True,
    metavar="NAME VALUE",
    help="Where a parameter stands for a container's moves, in place of its initial value.",
)
@force_option
@project_option
@sample_rate_option
@bits_option
def bake(
    names: tuple[str, ...],
    out: Path,
    language: str | None,
    seconds: float,
    params: tuple[tuple[str, float], ...],
    force: bool,
    folder: Path | None,
    sample_rate: int,
    bits: int,
) -> None:
    """Write sounds and tracks as WAV files: those with these NAMES, or all.

    Without --project, the project is this folder if it is one.
    """
    folder = folder or project_here()
    project = checked_project(folder, sample_rate)
    project = project.in_language(language and project.find("languages", language))
    values = {project.find("params", name): value for name, value in params}
    starting = {name: project.params[name].altered(initial=value) for name, value in values.items()}
    project = project.altered(params=project.params | starting)
    wanted = [_find(project, name) for name in names]
    everything = [(section, name) for section in ("sounds", "tracks") for name in getattr(project, section)]
    bakers: dict[Path, Baker] = {}
    for each in sorted(wanted or everything):
        for name, baker in _bakers(project, *each, seconds):
            bakers.setdefault(wav_path(out, name), baker)  # a variation, before a sound named `step/1`
    check_outputs(bakers, project, folder, why_kept=lambda path: None if force else why_not_replaceable(path))
    with drafting(bakers, {path.parent for path in bakers}) as drafts:
        for done, (path, baker) in enumerate(bakers.items(), 1):
            with closing(WavWriter(drafts[path], sample_rate, bits)) as wav:
                baker(sample_rate, wav.write)
            show_progress("Baking", done, len(bakers))
    for path in bakers:
        say(f"wrote {escaped_path(path)}")
