"""Options that several commands take."""

from pathlib import Path

import click

from beatwell.cli.terminal import say
from beatwell.project.buses import MAX_CHANNELS
from beatwell.server.options import DEFAULT_SAMPLE_RATE, RATES

SCHEMA_FILE = "beatwell.schema.json"

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
PROJECT = click.Path(exists=True, file_okay=False, path_type=Path)
SAMPLE_RATES = click.IntRange(RATES[0], RATES[-1])
SEEDS = click.IntRange(-(2**63), 2**63)


def channel_count(text: str | int) -> int:
    """Reads a count of output channels, which is even because the limiter works on pairs."""
    if (count := click.IntRange(2, MAX_CHANNELS)(text)) % 2:
        raise click.BadParameter(f"channels come in pairs, so expected an even number, such as {count + 1}")
    return int(count)


def _point_to_project(context: click.Context, _: click.Parameter, folder: Path | None) -> Path | None:
    if folder is None and context.command.name not in ("check", "bake") and Path(SCHEMA_FILE).exists():
        say("note: this folder is a project, but is used only with `--project .`", err=True)
    return folder


project_option = click.option(
    "--project",
    "folder",
    type=PROJECT,
    callback=_point_to_project,
    help="A project to lay over the defaults.",
)
sample_rate_option = click.option(
    "--sample-rate", type=SAMPLE_RATES, default=DEFAULT_SAMPLE_RATE, help="In Hz."
)
force_option = click.option("--force", is_flag=True, help="Also replace WAVs that Beatwell did not write.")
bits_option = click.option(
    "--bits", type=click.Choice([16, 24, 32]), default=32, help="Of WAV samples; 32 is float."
)
