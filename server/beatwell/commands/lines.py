"""Commands as a project's YAML holds them: one on a line, as in a cue sheet but with no time."""

from beatwell.commands.command import Command
from beatwell.commands.reading import read_command
from beatwell.commands.typed import straightened, value_of, words_of
from beatwell.errors import Refusal, quoted
from beatwell.project.model import Project


def read_line(text: str, project: Project) -> Command | None:
    """None for the release of a button."""
    address, *args = words_of(straightened(text))
    if not address.startswith("/"):
        raise Refusal(f"expected a command, such as /play door, got {quoted(text)}")
    return read_command(address, [value_of(word) for word in args], project)
