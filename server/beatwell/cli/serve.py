"""`beatwell serve`."""

import logging
import secrets
from contextlib import ExitStack
from functools import partial
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import TYPE_CHECKING

import click

from beatwell.cli.logs import logging_to_stderr
from beatwell.cli.options import (
    DEFAULT_PORT,
    DEFAULT_SAMPLE_RATE,
    FILE,
    RATES,
    SAMPLE_RATES,
    SEEDS,
    bits_option,
    channel_count,
    project_option,
)
from beatwell.cli.terminal import say, show_progress
from beatwell.gc_tuning import few_collections
from beatwell.renderer.messages import DEFAULT_BUFFER_FRAMES, DeviceRequest, Setup
from beatwell.server.osc.access import Access, bind

if TYPE_CHECKING:
    from beatwell.project.model import Project

_log = logging.getLogger(__name__)


def _network(text: str) -> IPv4Network | IPv6Network:
    return ip_network(text.strip(), strict=False)


def _cache_frames(project: "Project", sample_rate: int) -> int:
    """The engine is slow to import, and the renderer is waiting to be started."""
    if not project.controls:
        return project.server.cache_frames(sample_rate)
    from beatwell.engine.keyboard import cache_frames

    return cache_frames(project, sample_rate)


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65_535), default=DEFAULT_PORT, help="For OSC and HTTP; 0 picks one."
)
@click.option("--host", help="Listen on this address, such as 0.0.0.0, and not only on loopback.")
@click.option(
    "--allow", type=_network, multiple=True, metavar="CIDR", help="Hear only this network. Repeatable."
)
@click.option(
    "--allow-origin", multiple=True, metavar="URL", help="Let pages from this origin connect. Repeatable."
)
@click.option("--http/--no-http", default=True, help="Serve the console, OSCQuery and WebSocket.")
@click.option(
    "--output",
    type=click.Choice(["auto", "device", "null", "stepped"], case_sensitive=False),
    default="auto",
    help="null is silent; stepped moves only on /step; auto is device, else null.",
)
@click.option("--device", metavar="NAME", help="Part of a name from `beatwell devices`.")
@click.option("--record", type=FILE, help="Write the output to this WAV.")
@click.option(
    "--defer-record", is_flag=True, help="When stepped, bring that WAV up to date only on a /step of 0."
)
@click.option("--events", type=FILE, help="Write what sounded to this JSON Lines file.")
@click.option("--event-buses", is_flag=True, help="Give each note and sound in that file its bus.")
@click.option("--journal", type=FILE, help="Write the commands to this cue sheet, for `beatwell render`.")
@click.option("--force", is_flag=True, help="Overwrite those files.")
@click.option(
    "--numbered", is_flag=True, help="If one of them exists, write NAME-2 and so on, even with --force."
)
@click.option(
    "--exit-on-eof", is_flag=True, help="Stop when standard input closes, as it does when the game ends."
)
@click.option(
    "--seed", type=SEEDS, metavar="N", help="For random choices.  [default: random; 0 when stepped]"
)
@project_option
@click.option(
    "--sample-rate",
    type=SAMPLE_RATES,
    help=f"In Hz.  [default: {DEFAULT_SAMPLE_RATE}, or the device's own if it refuses that]",
)
@click.option(
    "--buffer",
    type=click.IntRange(64, 4096),
    default=DEFAULT_BUFFER_FRAMES,
    metavar="FRAMES",
    help="The device's buffer. A smaller one answers sooner, and drops out more easily.",
)
@click.option(
    "--device-latency",
    type=click.FloatRange(1, 250),
    metavar="MS",
    help="The latency to ask of the device.  [default: what suits its host API and the buffer]",
)
@click.option("--channels", type=channel_count, default=2, metavar="N", help="Output channels.")
@click.option(
    "--midi-in",
    multiple=True,
    metavar="NAME",
    help="Take controls from this MIDI port: part of a name from `beatwell devices`. Repeatable.",
)
@click.option(
    "--midi-clock", metavar="NAME", help="Send MIDI clock, start, stop and song position to this port."
)
@click.option("--link", is_flag=True, help="Join Ableton Link. It needs the extra beatwell[link].")
@bits_option
def serve(
    port: int,
    host: str | None,
    allow: tuple[IPv4Network | IPv6Network, ...],
    allow_origin: tuple[str, ...],
    http: bool,
    output: str,
    device: str | None,
    record: Path | None,
    defer_record: bool,
    events: Path | None,
    event_buses: bool,
    journal: Path | None,
    force: bool,
    numbered: bool,
    exit_on_eof: bool,
    seed: int | None,
    folder: Path | None,
    sample_rate: int | None,
    buffer: int,
    device_latency: float | None,
    channels: int,
    midi_in: tuple[str, ...],
    midi_clock: str | None,
    link: bool,
    bits: int,
) -> None:
    """Run the server until Ctrl-C."""
    if device is not None and output in ("null", "stepped"):
        raise click.UsageError(f"--device has no use with --output {output}")
    if output == "stepped" and (link or midi_clock is not None):
        raise click.UsageError(
            f"--{'link' if link else 'midi-clock'} needs real time, and not --output stepped"
        )
    if defer_record and output != "stepped":
        raise click.UsageError("--defer-record needs --output stepped")
    if link:
        from beatwell.server.link import check_installed

        check_installed()
    if seed is None:
        seed = 0 if output == "stepped" else secrets.randbits(31)
    access = Access(host, allow, allow_origin)
    sockets = bind(access, port, http)

    def announce(kind: str) -> None:
        say(f"beatwell ready port={sockets.port} output={kind}")
        if http:
            name = (
                "localhost" if host in (None, "0.0.0.0", "::") else f"[{host}]" if ":" in str(host) else host
            )
            say(f"console: http://{name}:{sockets.port}/")

    # Imports come in stages, so that the renderer starts up while this process loads the rest.
    with few_collections():
        from beatwell.packs import load_project
        from beatwell.renderer.device import OtherRate
        from beatwell.server.supervisor import Supervisor

        project = load_project(folder)

    def run_at(rate: int, other_rates: range) -> None:
        with ExitStack() as stack:
            supervisor = None
            if output != "stepped":
                request = DeviceRequest(device, rate, buffer, channels, latency_ms=device_latency)
                setup = Setup(request, output != "null")
                supervisor = Supervisor(setup, _cache_frames(project, rate))
                stack.callback(supervisor.close)

            with few_collections():
                from beatwell.server.running import Plan, Rig, run
                from beatwell.takes.recorder import TakeFiles

            files = TakeFiles(record, events, journal, force, bits, event_buses, defer_record)
            files = files.numbered() if numbered else files
            files.check(project, folder)
            plan = Plan(
                project,
                folder,
                rate,
                other_rates,
                seed,
                output,
                device,
                files,
                access,
                exit_on_eof,
                partial(show_progress, "Decoding"),
                Rig(channels, midi_in, midi_clock, link),
            )
            run(plan, sockets, supervisor, announce)

    with logging_to_stderr():
        if access.is_open:
            who = ", ".join(map(str, allow)) or "anyone on the network; limit that with --allow CIDR"
            _log.warning("--host %s opens this server, with no password, to %s", host, who)
        try:
            run_at(sample_rate or DEFAULT_SAMPLE_RATE, range(0) if sample_rate else RATES)
            return
        except OtherRate as device_has:
            own_rate = device_has.sample_rate
        _log.info("the device does not take %d Hz, so its own %d Hz is used", DEFAULT_SAMPLE_RATE, own_rate)
        run_at(own_rate, range(0))
