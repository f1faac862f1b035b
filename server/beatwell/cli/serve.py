"""`beatwell serve`."""

import logging
import secrets
from contextlib import ExitStack
from functools import cache, partial
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import TYPE_CHECKING, Any

import click

from beatwell.cli.logs import logging_to_stderr
from beatwell.cli.options import FILE, FOLDER, SAMPLE_RATES, SEEDS, bits_option, channel_count, project_option
from beatwell.cli.terminal import say, show_progress
from beatwell.extras import require_extra
from beatwell.gc_tuning import few_collections
from beatwell.renderer.device import OtherRate
from beatwell.renderer.messages import DEFAULT_BUFFER_FRAMES, DeviceRequest, Setup
from beatwell.server.options import DEFAULT_PORT, DEFAULT_SAMPLE_RATE, Options
from beatwell.server.osc.access import Access, Sockets, bind

if TYPE_CHECKING:
    from beatwell.project.model import Project

_log = logging.getLogger(__name__)


def _network(text: str) -> IPv4Network | IPv6Network:
    return ip_network(text.strip(), strict=False)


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
@click.option(
    "--tcp-port",
    type=click.IntRange(0, 65_535),
    metavar="N",
    help="Take OSC over TCP on this port too, framed by SLIP or by length. 0 picks a free one.",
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
@click.option("--tape", type=FOLDER, hidden=True, help="An empty folder, for what the pytest fixture reads.")
@click.option("--events", type=FILE, help="Write what sounded to this JSON Lines file.")
@click.option("--journal", type=FILE, help="Write the commands to this cue sheet, for `beatwell render`.")
@click.option("--force", is_flag=True, help="Overwrite those files.")
@click.option(
    "--numbered", is_flag=True, help="If one of them exists, write NAME-2 and so on, even with --force."
)
@click.option(
    "--exit-on-eof", is_flag=True, help="Stop when standard input closes, as it does when the game ends."
)
@click.option(
    "--parent", type=click.IntRange(1, 2**31 - 1), metavar="PID", help="Stop when this process ends."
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
    "--midi-out",
    multiple=True,
    metavar="NAME",
    help="Send the controls' values back to this port, for lights and motor faders. Repeatable.",
)
@click.option(
    "--midi-clock", metavar="NAME", help="Send MIDI clock, start, stop and song position to this port."
)
@click.option("--link", is_flag=True, help="Join Ableton Link. It needs the extra `link`.")
@bits_option
def serve(**flags: Any) -> None:
    """Run the server until Ctrl-C."""
    if flags["seed"] is None:
        flags["seed"] = 0 if flags["output"] == "stepped" else secrets.randbits(31)
    options = Options(**flags)
    _check(options)
    access = Access(options.host, options.allow, options.allow_origin)
    sockets = bind(access, options.port, options.http, options.tcp_port)
    with logging_to_stderr():
        if access.is_open:
            who = ", ".join(map(str, options.allow)) or "anyone on the network; limit that with --allow CIDR"
            _log.warning("--host %s opens this server, with no password, to %s", options.host, who)
        try:
            _run(options, access, sockets)
            return
        except OtherRate as device_has:
            own_rate = device_has.sample_rate
        _log.info("the device does not take %d Hz, so its own %d Hz is used", DEFAULT_SAMPLE_RATE, own_rate)
        _run(options._replace(sample_rate=own_rate), access, sockets)


def _check(options: Options) -> None:
    if options.device is not None and options.output in ("null", "stepped"):
        raise click.UsageError(f"--device has no use with --output {options.output}")
    if options.output == "stepped" and (options.link or options.midi_clock is not None):
        flag = "--link" if options.link else "--midi-clock"
        raise click.UsageError(f"{flag} needs real time, and not --output stepped")
    if options.defer_record and options.output != "stepped":
        raise click.UsageError("--defer-record needs --output stepped")
    if options.tape and (
        options.output != "stepped" or options.channels != 2 or options.record or options.events
    ):
        raise click.UsageError("--tape needs --output stepped with two channels, and no --record or --events")
    if options.tape and any(options.tape.iterdir()):
        raise click.UsageError("--tape needs an empty folder")
    if options.link:
        require_extra("link")


def _run(options: Options, access: Access, sockets: Sockets) -> None:
    """Starts the renderer first, so that it loads while this process imports the rest and reads the YAML."""

    @cache
    def project() -> "Project":
        from beatwell.packs import load_project

        return load_project(options.folder)

    def clip_frames() -> int:
        from beatwell.engine.keyboard import cache_frames

        return cache_frames(project(), options.rate)

    def announce(kind: str) -> None:
        tcp = f" tcp-port={sockets.tcp[0].getsockname()[1]}" if sockets.tcp else ""
        say(f"beatwell ready port={sockets.port} output={kind}{tcp}")
        if options.http:
            host = "localhost" if options.host in (None, "0.0.0.0", "::") else str(options.host)
            say(f"console: http://{f'[{host}]' if ':' in host else host}:{sockets.port}/")

    with ExitStack() as stack:
        with few_collections():
            from beatwell.server.supervisor import Supervisor

            supervisor = None
            if options.output != "stepped":
                request = DeviceRequest(
                    options.device, options.rate, options.buffer, options.channels, options.device_latency
                )
                supervisor = Supervisor(Setup(request, options.output != "null"), clip_frames)
                stack.callback(supervisor.close)
            from beatwell.server.running import run

            loaded = project()
        run(options, loaded, access, sockets, supervisor, announce, partial(show_progress, "Decoding"))
