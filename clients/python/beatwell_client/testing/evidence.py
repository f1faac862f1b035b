"""The files that a failed test leaves, to listen to and look at."""

import json
from importlib.util import find_spec
from pathlib import Path

import soundfile

from .reel import Reel


def leave_evidence(folder: Path, reel: Reel, frames: int, error: BaseException) -> list[str]:
    """Writes the whole test, and what the assertion that failed was looking at. Returns the files' names."""
    audios, rate = {"heard": reel.audio(None, 0, frames)}, reel.studio.sample_rate
    if reel.evidence and reel.evidence[0] is error:
        audios |= reel.evidence[1]
    for name, audio in audios.items():
        with (folder / f"{name}.wav").open("wb") as file:
            soundfile.write(file, audio, rate, "FLOAT", format="WAV")
    events = reel.events(0, frames)
    (folder / "events.jsonl").write_text("".join(f"{json.dumps(event)}\n" for event in events), "utf-8")
    if frames and find_spec("matplotlib"):
        from beatwell.engine.events import Event
        from beatwell.takes.plot import Plot

        plot = Plot(folder / "heard.png", rate)
        for event in events:
            plot.add_event(Event(event["frame"], event["kind"], event["name"]))
        plot.draw(folder / "heard.wav", folder / "heard.png")
    return sorted(path.name for path in folder.iterdir())
