"""`beatwell tempo`."""

from pathlib import Path

import click

from beatwell.cli.terminal import say
from beatwell.errors import Refusal, escaped_path


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
def tempo(file: Path) -> None:
    """Print the bpm and offset_seconds of a recording that keeps a steady beat, as YAML for its track."""
    from beatwell.sources.tempo_finding import find_tempo  # `beatwell --help` needs no decoder

    try:
        found = find_tempo(str(file))
    except Refusal as refusal:
        raise Refusal(f"{escaped_path(file)}: {refusal}") from None
    say(f"bpm: {round(found.bpm, 3):g}\noffset_seconds: {found.offset_seconds:.3f}")
    for doubt in found.doubts:
        say(f"# unsure: {doubt}")
