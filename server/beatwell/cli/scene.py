"""`beatwell scene`."""

import click
import yaml

from beatwell.cli.asking import ask, server_options
from beatwell.cli.terminal import say
from beatwell.commands.checks import MAX_ACTION_COMMANDS, MAX_SLOW_IN_ACTION
from beatwell.errors import Refusal, quoted
from beatwell.project.keys import canonical
from beatwell.project.migrations import YAML_VERSION
from beatwell.project.references import NAME_RULE, is_name

_FADED = ("/set ", "/unset ", "/snapshot ", "/volume ")


@click.command()
@click.argument("name")
@click.option("--changes", is_flag=True, help="Only what differs from the project's own mix.")
@click.option(
    "--seconds", type=click.FloatRange(0, 600), help="How long its settings, snapshots and volumes fade for."
)
@server_options
def scene(name: str, changes: bool, seconds: float | None, host: str, port: int, timeout: float) -> None:
    """Print a running server's mix as an action, to save in the project's config folder."""
    if not is_name(canonical(name)):
        raise click.BadParameter(f"{NAME_RULE}; got {quoted(name)}", param_hint="NAME")
    replies = ask(host, port, timeout, "/scene")
    if errors := [reply.args[0] for reply in replies if reply.address == "/error"]:
        raise Refusal("\n".join(errors))
    commands = [reply.args for reply in replies if reply.address == "/scene/command"]
    if [reply.args for reply in replies if reply.address == "/scene/end"] != [[len(commands)]]:
        raise Refusal("a part of the server's answer was lost on the way; try again")
    fade = "" if seconds is None else f" {seconds:g}"
    lines = [text + fade * text.startswith(_FADED) for moved, text in commands if moved or not changes]
    if not lines:
        raise Refusal("the mix is still the project's own, so there are no changes to save")
    if len(lines) > MAX_ACTION_COMMANDS:
        raise Refusal(
            f"that is {len(lines):,} commands, and an action holds {MAX_ACTION_COMMANDS:,}; try --changes"
        )
    if sum(line.startswith(("/solo ", "/unsolo")) for line in lines) > MAX_SLOW_IN_ACTION:
        raise Refusal(f"an action holds {MAX_SLOW_IN_ACTION} changes of solo; solo a bus above them instead")
    document = {"version": YAML_VERSION, "actions": {name: lines}}
    say(yaml.safe_dump(document, allow_unicode=True, sort_keys=False, width=1000).rstrip())
