"""Renders the examples' sheets and the stored takes here and with the last release, and subtracts them."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from benchmarks import released
from benchmarks.report import show
from stored.recordings import STORED, make_project
from support.servers import BEATWELL


def cases(scratch):
    """Each sheet with its flags. The examples are the release's, since it cannot read a later format."""
    examples = shutil.copytree(Path(released.python()).parents[2] / "examples", scratch / "examples")
    subprocess.run([sys.executable, examples / "stealth/make_samples.py"], check=True, capture_output=True)
    for sheet in sorted(examples.rglob("*.cues")):
        yield sheet, ["--seconds", 30, *([] if sheet.parent == examples else ["--project", sheet.parent])]
    older, project = STORED.with_name("0.1.0"), make_project(scratch / "project")
    yield older / "take.cues", ["--project", older / "project"]
    yield older / "sheet.cues", ["--seconds", 7]
    yield STORED / "take.cues", ["--project", project]
    yield STORED / "sheet.cues", ["--project", project, "--channels", 4, "--seconds", 16]


def rendered(program, sheet, flags, scratch):
    wav, log = scratch / "out.wav", scratch / "out.jsonl"
    words = [*program, "render", sheet, "-o", wav, "--events", log, *flags]
    subprocess.run(list(map(str, words)), check=True, stdout=subprocess.DEVNULL)
    return soundfile.read(wav)[0], [json.loads(line) for line in log.read_text("utf-8").splitlines()]


def events_compared(ours, theirs):
    """Keys that the release did not write are left out."""
    for event, old in zip(ours, theirs, strict=False):
        for key, value in old.items():
            new = event.get(key)
            if new != value and not (isinstance(new, float) and abs(new - value) < 1e-6):
                return f"first differing event {event}, which was {old}"
    return (
        f"the same {len(ours)} events" if len(ours) == len(theirs) else f"{len(ours)} of {len(theirs)} events"
    )


def samples_compared(ours, theirs):
    if ours.shape != theirs.shape:
        return f"{len(ours)} frames, which were {len(theirs)}"
    errors = np.abs(ours - theirs).max(axis=1)
    return (
        f"{20 * np.log10(errors.max()):.0f} dB at frame {errors.argmax()}"
        if errors.any()
        else "equal samples"
    )


def measure():
    with tempfile.TemporaryDirectory() as folder:
        for sheet, flags in cases(Path(folder)):
            ours, theirs = (
                rendered(each, sheet, flags, Path(folder)) for each in (BEATWELL, released.program())
            )
            result = f"{samples_compared(ours[0], theirs[0])}; {events_compared(ours[1], theirs[1])}"
            yield f"{sheet.parent.name}/{sheet.name} less the release's", result, ""


if __name__ == "__main__":
    show(measure())
