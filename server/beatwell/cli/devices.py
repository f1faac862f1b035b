"""`beatwell devices`."""

import click

from beatwell.cli.terminal import say
from beatwell.renderer.device import NO_DEVICE, list_outputs
from beatwell.server.latency import remembered


@click.command()
def devices() -> None:
    """List the audio outputs. The default has a *."""
    outputs, latencies_ms = list_outputs(), remembered()
    for device in outputs:
        label = device["label"]
        calibrated = f", calibrated to {latencies_ms[label]:.0f} ms" if label in latencies_ms else ""
        mark = "*" if device["default"] else " "
        say(f"{mark} {device['index']:2} {label} ({device['default_samplerate']:.0f} Hz{calibrated})")
    if not outputs:
        say(NO_DEVICE)
