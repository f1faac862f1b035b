"""`beatwell bake`."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import click

from beatwell.cli.check import checked_project
from beatwell.cli.options import FOLDER, bits_option, project_option, sample_rate_option
from beatwell.cli.terminal import say, show_progress
from beatwell.errors import Refusal, escaped_path
from beatwell.project.keys import canonical
from beatwell.project.model import Project
from beatwell.takes.baking import Write, bake_sound, bake_track
from beatwell.takes.drafts import drafting
from beatwell.takes.wav import WavWriter

Baker = Callable[[int, Write], None]
"""Takes the sample rate."""


def _find(project: Project, name: str) -> tuple[str, str]:
    if canonical(name) in project.sounds:
        return "sounds", canonical(name)
    try:
        return "tracks", project.track_name(name)
    except Refusal as no_track:
        raise Refusal(f"{project.unknown('sounds', name)}\n{no_track}") from None


def _bakers(project: Project, kind: str, name: str) -> Iterator[tuple[str, Baker]]:
    """Each with its file. A sound's variations get a folder, as they have in `samples/`."""
    if kind == "tracks":
        yield f"tracks/{name}.wav", partial(bake_track, project, name)
        return
    variations = project.sounds[name].variations
    for variation in range(variations):
        stem = f"{name}/{variation + 1}" if variations > 1 else name
        yield f"sounds/{stem}.wav", partial(bake_sound, project, name, variation)


@click.command()
@click.argument("names", nargs=-1)
@click.option("-o", "--out", type=FOLDER, default="baked", help="Gets a sounds and a tracks folder.")
@project_option
@sample_rate_option
@bits_option
def bake(names: tuple[str, ...], out: Path, folder: Path | None, sample_rate: int, bits: int) -> None:
    """Write sounds and tracks as WAV files: those with these NAMES, or all."""
    project = checked_project(folder, sample_rate)
    wanted = [_find(project, name) for name in names]
    everything = [(section, name) for section in ("sounds", "tracks") for name in project.names(section)]
    bakers = {out / file: baker for each in wanted or everything for file, baker in _bakers(project, *each)}
    with drafting(bakers, {path.parent for path in bakers}) as drafts:
        for done, (path, baker) in enumerate(bakers.items(), 1):
            with closing(WavWriter(drafts[path], sample_rate, bits)) as wav:
                baker(sample_rate, wav.write)
            show_progress("Baking", done, len(bakers))
    for path in bakers:
        say(f"wrote {escaped_path(path)}")
