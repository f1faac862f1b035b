"""A journal's notes of where a live server went on without a recorded track's audio."""

import re
from dataclasses import dataclass

from beatwell.commands.command import Command, Context
from beatwell.engine.stem_files import Unready

_LINE = re.compile(r"# preparing (\d{1,9}\.\d{6}) track=(\d{1,6}) speed=(\d\.\d{1,20})", re.ASCII)


def unready_line(unready: Unready, sample_rate: int) -> str:
    seconds = unready.frame / sample_rate
    return f"# preparing {seconds:.6f} track={unready.track_id} speed={float(unready.speed)!r}\n"


@dataclass(frozen=True)
class WasUnready(Command):
    """It has no address. A replay runs it first of all, since it may concern a command that waited."""

    seconds: float
    track_id: int
    speed: float

    @classmethod
    def read(cls, comment: str) -> "WasUnready | None":
        found = _LINE.fullmatch(comment)
        return found and cls(float(found[1]), int(found[2]), float(found[3]))

    def handle(self, context: Context) -> None:
        conductor = context.conductor
        frame = conductor.clock.frames(self.seconds)
        conductor.stem_files.unready.add(Unready(frame, self.track_id, self.speed))
