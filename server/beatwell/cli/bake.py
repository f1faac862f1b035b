"""`beatwell bake`."""

from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import click

from beatwell.cli.options import FOLDER, bits_option, project_option, sample_rate_option
from beatwell.cli.terminal import say, show_progress
from beatwell.errors import Refusal, escaped_path
from beatwell.packs import load_project
from beatwell.packs.runner.daily import track_name
from beatwell.project.keys import canonical
from beatwell.project.model import Project
from beatwell.takes.baking import bake_sound, bake_track
from beatwell.takes.drafts import drafting
from beatwell.takes.wav import WavWriter

_BAKERS = {"sounds": bake_sound, "tracks": bake_track}


def _find(project: Project, name: str) -> tuple[str, str]:
    if canonical(name) in project.sounds:
        return "sounds", canonical(name)
    try:
        return "tracks", track_name(project, name, datetime.now(UTC).date())
    except Refusal as no_track:
        raise Refusal(f"{project.unknown('sounds', name)}\n{no_track}") from None


@click.command()
@click.argument("names", nargs=-1)
@click.option("-o", "--out", type=FOLDER, default="baked", help="Gets a sounds and a tracks folder.")
@project_option
@sample_rate_option
@bits_option
def bake(names: tuple[str, ...], out: Path, folder: Path | None, sample_rate: int, bits: int) -> None:
    """Write sounds and tracks as WAV files: those with these NAMES, or all."""
    project = load_project(folder)
    wanted = [_find(project, name) for name in names]
    everything = [(section, name) for section in _BAKERS for name in project.names(section)]
    paths = {(kind, name): out / kind / f"{name}.wav" for kind, name in wanted or everything}
    with drafting(paths.values(), {path.parent for path in paths.values()}) as drafts:
        for done, ((kind, name), path) in enumerate(paths.items(), 1):
            with closing(WavWriter(drafts[path], sample_rate, bits)) as wav:
                _BAKERS[kind](project, name, sample_rate, wav.write)
            show_progress("Baking", done, len(paths))
    for path in paths.values():
        say(f"wrote {escaped_path(path)}")
