"""The `beatwell` command. Each subcommand is the object of its own name in the module of its own name."""

import os
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Any

import click

from beatwell import __version__
from beatwell.cli.terminal import fill_closed_streams, interrupted_by_signals
from beatwell.errors import Refusal, escaped_lines, escaped_path

# Our matrices are small: more threads only add start-up time and jitter. This must precede NumPy's import.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # it would look through every installed package

COMMANDS = [
    "demo",
    "serve",
    "render",
    "send",
    "scene",
    "devices",
    "init",
    "check",
    "tempo",
    "bake",
    "package",
    "calibrate",
]


class _Commands(click.Group):
    """Imports only the command that is run, and turns refusals into one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            fill_closed_streams()
            with interrupted_by_signals():
                return super().invoke(ctx)
        except Refusal as refusal:
            raise click.ClickException(escaped_lines(str(refusal))) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            raise click.ClickException(
                f"{escaped_path(error.filename)}: {error.strerror}" if error.filename else str(error)
            ) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__, prog_name="beatwell")
def main() -> None:
    """Beatwell: a realtime game audio server. Start with `beatwell demo`."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):  # on Windows a pipe or a file would get the local code page
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
