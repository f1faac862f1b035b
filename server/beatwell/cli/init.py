"""`beatwell init`."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import click

import beatwell.project
from beatwell.cli.options import FOLDER, SCHEMA_FILE
from beatwell.cli.terminal import say
from beatwell.errors import Refusal, escaped_path
from beatwell.packaging.layout import GODOT_IGNORE
from beatwell.packs import Project
from beatwell.project.schema import file_schema
from beatwell.takes.drafts import drafting, open_output

_STARTER = Path(beatwell.project.__file__).with_name("starter")


def _hidden_from_godot(directory: Path) -> Path | None:
    """Inside a Godot project, the folder that Godot should not import. It holds nothing of the game's."""
    path = directory.resolve()
    if not any((each / "project.godot").is_file() for each in (path, *path.parents)):
        return None
    return next((each for each in (directory, directory / "samples") if not any(each.glob("*"))), None)


@click.command()
@click.argument("directory", type=FOLDER)
def init(directory: Path) -> None:
    """Start a project of your own in DIRECTORY."""
    contents = {
        directory / file.relative_to(_STARTER): file.read_bytes() for file in _STARTER.rglob("*.yaml")
    }
    contents[directory / SCHEMA_FILE] = f"{json.dumps(file_schema(Project), indent=2)}\n".encode()
    if ignored := _hidden_from_godot(directory):
        contents[ignored / GODOT_IGNORE] = b""
    paths = sorted(contents)
    if taken := list(filter(os.path.lexists, paths)):
        raise Refusal(
            f"{escaped_path(taken[0])} already exists, so nothing was written. Choose another folder"
        )
    with drafting(paths, [*(path.parent for path in paths), directory / "samples"]) as drafts:
        for path, content in contents.items():
            with open_output(drafts[path]) as file:
                file.write(content)
    for path in paths:
        say(f"wrote {escaped_path(path)}")
    quoted = subprocess.list2cmdline([directory]) if os.name == "nt" else shlex.quote(str(directory))
    say(f"Play it with: beatwell serve --project {escaped_path(quoted)}")
