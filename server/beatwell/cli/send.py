"""`beatwell send`."""

import click

from beatwell.cli.asking import ask, server_options
from beatwell.cli.terminal import say
from beatwell.commands.typed import value_of
from beatwell.errors import Refusal, escaped, is_plain_text
from beatwell.server.osc.packets import Message


def _argument(word: str) -> int | float | str:
    value = value_of(word)
    if isinstance(value, str):
        return value
    if value.is_integer() and abs(value) < 2**31:
        return int(value)
    if 3e38 < abs(value) < float("inf"):
        raise click.BadParameter(f"{word} is too large for an OSC float")
    return value


def _shown(message: Message) -> str:
    args = (f"{arg:.7g}" if isinstance(arg, float) else escaped(arg, 1 << 16) for arg in message.args)
    return " ".join([message.address, *args])


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("address")
@click.argument("args", nargs=-1)
@server_options
def send(address: str, args: tuple[str, ...], host: str, port: int, timeout: float) -> None:
    """Send one message, and print the reply or the error."""
    if not address.startswith("/"):
        raise click.BadParameter(f"an address starts with /, as in /{address}", param_hint="ADDRESS")
    if not is_plain_text("".join((address, *args))):
        raise click.BadParameter("expected printable text")
    errors = []
    for reply in ask(host, port, timeout, address, *map(_argument, args)):
        if reply.address == "/error":
            errors.append(reply.args[0])
        else:
            say(_shown(reply))
    if errors:
        raise Refusal("\n".join(errors))
