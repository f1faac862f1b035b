"""A command's standard streams and signals. A command goes on when the reader of its output has gone."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import click

from beatwell.errors import escaped_lines
from beatwell.server.signals import stop_signals

_BAR_WIDTH = 30


def say(text: str, err: bool = False) -> None:
    """Prints text with its control characters escaped, except for line ends."""
    try:
        click.echo(escaped_lines(text), err=err)
    except OSError:
        # Python would try again to write what is left as it exits, and fail the command for that.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), (sys.stderr if err else sys.stdout).fileno())


def warn(text: str) -> None:
    say(f"warning: {text}", err=True)


def fill_closed_streams() -> None:
    """Points closed standard streams at the null device, so that no file is opened under their numbers."""
    while (number := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(number, True)
    os.close(number)


@contextmanager
def interrupted_by_signals() -> Iterator[None]:
    """Makes each signal that asks a program to end act as Ctrl-C, so that a command cleans up."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in stop_signals():
                stack.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        yield


def show_progress(doing: str, done: int, total: int, unit: str = "files") -> None:
    """A progress bar, on a terminal only."""
    if sys.stderr and sys.stderr.isatty():
        filled = _BAR_WIDTH * done // total
        line = f"\r{doing} [{'#' * filled:-<{_BAR_WIDTH}}] {done:,} of {total:,} {unit}"
        with suppress(OSError):
            click.echo(line, nl=done == total, err=True)
