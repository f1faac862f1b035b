"""Sends one message to a running server, and collects its replies."""

import socket
from collections.abc import Callable
from typing import Any

import click

from beatwell.errors import Refusal
from beatwell.server.options import DEFAULT_PORT
from beatwell.server.osc.packets import Message, encode, parse

_SYNC_TOKEN = 0xBEA7
_RECEIVE_BUFFER_BYTES = 1 << 22


def server_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds `host`, `port` and `timeout`."""
    for option in (
        click.option(
            "--timeout", type=click.FloatRange(0.01, 3600), default=3.0, help="Seconds to wait for an answer."
        ),
        click.option("--port", type=click.IntRange(1, 65_535), default=DEFAULT_PORT, help="Its port."),
        click.option("--host", default="127.0.0.1", help="Where the server is."),
    ):
        command = option(command)
    return command


def ask(host: str, port: int, timeout: float, address: str, *args: int | float | str) -> list[Message]:
    replies = []
    try:
        family, kind, _, _, target = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)[0]
        with socket.socket(family, kind) as sock:
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _RECEIVE_BUFFER_BYTES)
            sock.connect(target)
            sock.settimeout(timeout)
            sock.send(encode(address, *args))
            sock.send(encode("/sync", _SYNC_TOKEN))  # its answer marks the end of the message's own
            while (reply := parse(sock.recv(65_536)))[:2] != ("/synced", [_SYNC_TOKEN]):
                replies.append(reply)
    except (TimeoutError, ConnectionError):
        raise Refusal(f"no server answered at {host} port {port}. Start one with `beatwell serve`") from None
    except socket.gaierror as error:
        raise Refusal(f"--host {host}: {error.strerror}") from None
    return replies
