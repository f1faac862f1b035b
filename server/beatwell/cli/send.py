"""`beatwell send`."""

import socket

import click

from beatwell.cli.options import DEFAULT_PORT
from beatwell.cli.terminal import say
from beatwell.commands.typed import value_of
from beatwell.errors import Refusal, escaped, is_plain_text
from beatwell.server.osc.packets import Message, decode, encode

_SYNC_TOKEN = 0xBEA7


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
    return " ".join(
        [
            message.address,
            *(f"{arg:.7g}" if isinstance(arg, float) else escaped(arg, 1 << 16) for arg in message.args),
        ]
    )


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("address")
@click.argument("args", nargs=-1)
@click.option("--host", default="127.0.0.1", help="Where the server is.")
@click.option("--port", type=click.IntRange(1, 65_535), default=DEFAULT_PORT, help="Its port.")
@click.option(
    "--timeout", type=click.FloatRange(0.01, 3600), default=3.0, help="Seconds to wait for an answer."
)
def send(address: str, args: tuple[str, ...], host: str, port: int, timeout: float) -> None:
    """Send one message, and print the reply or the error."""
    if not address.startswith("/"):
        raise click.BadParameter(f"an address starts with /, as in /{address}", param_hint="ADDRESS")
    if not is_plain_text("".join((address, *args))):
        raise click.BadParameter("expected printable text")
    errors = []
    try:
        family, kind, _, _, target = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)[0]
        with socket.socket(family, kind) as sock:
            sock.connect(target)
            sock.settimeout(timeout)
            sock.send(encode(address, *map(_argument, args)))
            sock.send(encode("/sync", _SYNC_TOKEN))  # its answer marks the end of the message's own
            while (reply := decode(sock.recv(65_536))[0]) != Message("/synced", [_SYNC_TOKEN]):
                if reply.address == "/error":
                    errors.append(reply.args[0])
                else:
                    say(_shown(reply))
    except (TimeoutError, ConnectionError):
        raise Refusal(f"no server answered at {host} port {port}. Start one with `beatwell serve`") from None
    except socket.gaierror as error:
        raise Refusal(f"--host {host}: {error.strerror}") from None
    if errors:
        raise Refusal("\n".join(errors))
