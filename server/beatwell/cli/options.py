"""Options that several commands take."""

from pathlib import Path

import click

DEFAULT_PORT = 9000
DEFAULT_SAMPLE_RATE = 48_000

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
PROJECT = click.Path(exists=True, file_okay=False, path_type=Path)
SAMPLE_RATES = click.IntRange(16_000, 192_000)
SEEDS = click.IntRange(-(2**63), 2**63)

project_option = click.option("--project", "folder", type=PROJECT, help="A project to lay over the defaults.")
sample_rate_option = click.option(
    "--sample-rate", type=SAMPLE_RATES, default=DEFAULT_SAMPLE_RATE, help="In Hz."
)
bits_option = click.option(
    "--bits", type=click.Choice([16, 24, 32]), default=32, help="Of WAV samples; 32 is float."
)
