"""`beatwell demo`: starts a server, and plays it over OSC as a game would."""

import logging
import time
from collections.abc import Iterator
from pathlib import Path

import click
from rich.console import Console

from beatwell.demo.display import open_display
from beatwell.demo.scenes import FRAMES_PER_SECOND, SCENES, TOUR, Moment, Scene
from beatwell.takes.drafts import first_free
from beatwell_client import BeatwellError, Client, ErrorEvent
from beatwell_client.process import ServerProcess
from beatwell_client.stepped import SteppedClient

TIMEOUT_SECONDS = 10


@click.command()
@click.argument("scene", required=False, type=click.Choice(list(SCENES), case_sensitive=False))
@click.option(
    "--output",
    type=click.Choice(["auto", "device", "null", "stepped"]),
    default="auto",
    help="auto plays on a device, else writes a WAV; null shows it in silence; stepped writes a WAV.",
)
@click.option("--device", metavar="NAME", help="The output to play on, from `beatwell devices`.")
def demo(scene: str | None, output: str, device: str | None) -> None:
    """Play a short scene, or a tour of rhythm and cave."""
    scenes = [SCENES[scene]] if scene else TOUR
    console = Console(highlight=False)
    logging.getLogger("beatwell_client").setLevel(logging.ERROR)  # its errors are raised, and shown below
    try:
        if output == "stepped" or not play_live(scenes, console, output, device):
            write_wav(scenes, console, first_free([Path(f"beatwell-{scene or 'demo'}.wav")])[0])
    except BeatwellError as error:
        raise click.ClickException(str(error)) from error
    except KeyboardInterrupt:
        click.echo("Stopped.")


def play_live(scenes: list[Scene], console: Console, output: str, device: str | None) -> bool:
    """Plays the scenes in real time. Returns False, having played nothing, if there is no device."""
    with ServerProcess("--no-http", "--output", output, *(("--device", device) if device else ())) as server:
        if output == "auto" and server.output == "null":
            server.close()  # which finishes its log
            click.echo(server.log().partition(" Carrying on silently")[0])
            click.echo("With no audio device, the demo is written to a WAV file instead.\n")
            return False
        with Client(server.port, timeout_seconds=TIMEOUT_SECONDS) as client:
            client.wait_for_server()
            with open_display(client, console, animated=True) as display:
                began = time.monotonic()
                for frame, moment in enumerate(moments(scenes, client), 1):
                    if not server.running:
                        raise click.ClickException(f"the server has stopped. {server.log()}")
                    display.show(moment)
                    time.sleep(max(0, began + frame / FRAMES_PER_SECOND - time.monotonic()))
    return True


def write_wav(scenes: list[Scene], console: Console, path: Path) -> None:
    with (
        ServerProcess("--no-http", "--output", "stepped", "--record", path) as server,
        SteppedClient(server.port) as client,
        open_display(client, console, animated=False) as display,
    ):
        for moment in moments(scenes, client):
            client.step(1 / FRAMES_PER_SECOND)
            display.show(moment)
            for event in client.events():
                if isinstance(event, ErrorEvent):  # such as a full disk
                    raise click.ClickException(event.text)
    click.echo(f"\nWrote {client.now():.0f} s to {path}")


def moments(scenes: list[Scene], client: Client) -> Iterator[Moment]:
    for scene in scenes:
        yield from scene(client)
    client.sync()
