"""`beatwell package`."""

from pathlib import Path

import click

from beatwell.cli.check import checked_project
from beatwell.cli.options import FOLDER, PROJECT
from beatwell.cli.terminal import say
from beatwell.errors import escaped_path
from beatwell.packaging import layout
from beatwell.packaging.building import STEPS, build, check_output


@click.command()
@click.argument("project_folder", metavar="PROJECT", type=PROJECT)
@click.option("-o", "--output", "folder", type=FOLDER, required=True, help="The folder to make.")
@click.option("--force", is_flag=True, help="Use a folder that is not empty, and replace the package in it.")
@click.option(
    "--server",
    type=FOLDER,
    help="An earlier package, of any platform, whose server is copied in seconds in place of a new build.",
)
def package(project_folder: Path, folder: Path, force: bool, server: Path | None) -> None:
    """Make a folder with the server and PROJECT, for this kind of machine, that needs no Python."""
    project = checked_project(project_folder)
    check_output(folder, project, project_folder, force)
    numbers = iter(range(1, STEPS + 1))
    build(
        project, project_folder, folder, server, lambda step: say(f"{next(numbers)}/{STEPS} {step}", err=True)
    )
    files = [file for entry in layout.ENTRIES for file in (folder / entry, *(folder / entry).rglob("*"))]
    megabytes = sum(file.stat().st_size for file in files if file.is_file()) / 1e6
    say(f"wrote {escaped_path(folder)} ({megabytes:.0f} MB). Ship all of it, with its {layout.NOTICES}")
