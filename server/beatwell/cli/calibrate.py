"""`beatwell calibrate`: measures the delay from a running server to the ear, by tapping along."""

import logging
import sys
from itertools import count

import click

from beatwell.cli.asking import server_options
from beatwell.time.calibration import TAPS
from beatwell_client import BeatwellError, CalibratedEvent, Client, ServerError

QUIT_KEYS = ("q", "Q", "\x1b")


@click.command()
@server_options
def calibrate(host: str, port: int, timeout: float) -> None:
    """Tap along to clicks, to measure the latency of a running server's output."""
    if not sys.stdin.isatty():
        raise click.ClickException("calibration reads key presses as they happen: run it in a terminal")
    logging.getLogger("beatwell_client").setLevel(logging.ERROR)  # its errors are raised, and shown below
    try:
        with Client(port, host, timeout_seconds=timeout) as client:
            status = client.status()
            if status["output"] == "null":
                raise click.ClickException("that server's output is null, so its clicks cannot be heard")
            result = tap_along(client)
    except ServerError as error:
        raise click.ClickException(f"{error}\nThe latency is unchanged.") from error
    except BeatwellError as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"Latency: {result.latency_ms:.0f} ms (taps scattered by {result.spread_ms:.0f} ms).")
    remembered = f", and remembers it for {status['device']}" if status["device"] else ""
    click.echo(f"The server uses it from now on{remembered}.")


def tap_along(client: Client) -> CalibratedEvent:
    client.start_calibration()
    try:
        client.sync()
        click.echo("Listen for the pace, then press the space bar on each click that you hear. Q quits.")
        for taps in count(1):
            if click.getchar() in QUIT_KEYS:
                break
            client.tap()
            click.echo(f"\rTaps: {taps} of {TAPS}", nl=False)
            client.sync()
            for event in client.events():
                if isinstance(event, CalibratedEvent):
                    return event
        raise click.Abort
    finally:
        click.echo()
        client.stop_calibration()
