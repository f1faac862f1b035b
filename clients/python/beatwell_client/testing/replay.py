"""The buses of one test. The server records only its output, so they come from replaying its journal."""

import subprocess
from pathlib import Path

import soundfile

from ..errors import BeatwellError
from ..process import command_of
from .take import Audio


class Replay:
    """It costs nothing until a bus is read. A replay gives the very samples that the server made."""

    def __init__(self, journal: Path, project: Path | None, sample_rate: int) -> None:
        self._journal = journal
        self._flags = ["--project", str(project)] if project else []
        self._sample_rate = sample_rate
        self._folder = journal.with_name("stems")
        self._rendered = range(0)

    def read(self, bus: str, origin_frame: int, start_frame: int, end_frame: int) -> Audio:
        """`origin_frame` is that of the reset with which the test began."""
        if self._rendered.start != origin_frame or self._rendered.stop <= end_frame:
            self._render(range(origin_frame, end_frame + 1))
        (path,) = (each for each in (self._folder / "buses").iterdir() if each.stem.rstrip("_") == bus)
        span = {"start": start_frame - origin_frame, "stop": end_frame - origin_frame}
        audio: Audio = soundfile.read(path, dtype="float32", **span)[0]
        return audio

    def _render(self, frames: range) -> None:
        sheet, self._rendered = self._journal.with_name("replay.cues"), range(0)
        sheet.write_text("".join(self._lines(frames)), encoding="utf-8")
        words = ["render", sheet, "-o", sheet.with_suffix(".wav"), "--stems", self._folder, *self._flags]
        done = subprocess.run(
            [*command_of(None), *map(str, words)], capture_output=True, encoding="utf-8", errors="replace"
        )
        if done.returncode:
            raise BeatwellError(f"the test could not be replayed for its buses: {done.stderr.strip()}")
        self._rendered = frames

    def _lines(self, frames: range) -> list[str]:
        rate = self._sample_rate
        with self._journal.open(encoding="utf-8") as journal:
            lines = [journal.readline()]
            for line in journal:
                if line.startswith("# reloaded ") and round(float(line.split()[-1]) * rate) > frames.start:
                    raise BeatwellError("the project was edited, so this test's buses cannot be replayed")
                seconds, _, command = line.partition(" ")
                if seconds != "#" and (frame := round(float(seconds) * rate)) in frames:
                    lines.append(f"{(frame - frames.start) / rate:.6f} {command}")
        return [*lines, f"# end {len(frames) / rate:.6f}\n"]
