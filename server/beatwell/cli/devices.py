"""`beatwell devices`."""

import click

from beatwell.cli.terminal import say
from beatwell.renderer.device import NO_DEVICE, VIA, list_outputs
from beatwell.server.latency import remembered


@click.command()
def devices() -> None:
    """List the audio outputs. The default has a *."""
    outputs, latencies_ms = list_outputs(), remembered()
    for device in outputs:
        label = device["label"]
        calibrated = f", calibrated to {latencies_ms[label]:.0f} ms" if label in latencies_ms else ""
        mark = "*" if device["default"] else " "
        facts = f"{device['default_samplerate']:.0f} Hz, {device['max_output_channels']} channels{calibrated}"
        say(f"{mark} {device['index']:2} {label} ({facts})")
        for name, latency_ms in latencies_ms.items():
            if name.endswith(VIA + label):
                say(f"       {name.removesuffix(VIA + label)} (calibrated to {latency_ms:.0f} ms)")
    if not outputs:
        say(NO_DEVICE)
