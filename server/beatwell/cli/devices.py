"""`beatwell devices`."""

import click

from beatwell.cli.terminal import say
from beatwell.errors import escaped
from beatwell.renderer.device import NO_DEVICE, VIA, list_outputs
from beatwell.server.latency import remembered
from beatwell.server.midi.process import list_ports


@click.command()
def devices() -> None:
    """List the audio outputs, of which the default has a *, and the MIDI ports."""
    try:
        _list_audio()
    finally:  # MIDI works without PortAudio
        _list_midi()


def _list_midi() -> None:
    ports = list_ports()
    for title, names in (
        ("MIDI inputs, for --midi-in:", ports.inputs),
        ("MIDI outputs, for --midi-out and --midi-clock:", ports.outputs),
    ):
        if names:
            say("\n".join([title, *(f"     {escaped(name, 200)}" for name in names)]))
    if not (ports.inputs or ports.outputs):
        say(f"no MIDI port was found{': ' * bool(ports.problem)}{ports.problem}")


def _list_audio() -> None:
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
