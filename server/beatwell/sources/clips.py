"""A sound that is ready for voices to play: where its samples lie, and how each of its layers is placed."""

from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, NamedTuple

ENDLESS_FRAMES = 1 << 40
"""The length of a clip that has a layer with a loop."""
ONCE = -1
"""In place of a held length: the clip of a looping sound from its start to its end, with no loop."""
SHORTEST_TAIL_SECONDS = 0.01
"""Less than this after a loop is only padding."""

Variation = tuple[int, ...]
"""Which file, for each layer that has several. The numbers go round if there are too few, or are too high."""


class ClipLayer(NamedTuple):
    """What one voice plays."""

    source: bytes
    """Where its samples lie, as `ops.source` packs that."""
    pan: float = 0.0
    send: float | None = None
    """None for that of its sound."""
    ducked: bool = False
    level: float = 1.0
    rate: float = 1.0
    """Frames of the source for each frame of the clip."""
    delay_frames: int = 0
    loop: tuple[int, int] | None = None
    """In frames of the source."""


@dataclass(slots=True, eq=False)
class Clip:
    frames: int
    layers: list[ClipLayer]
    job: "Future[Any] | None" = None
    """The work of a thread that is still making its samples."""
    busy_until: float = 0
    """A frame from which no voice reads the clip. Counting the voices again may bring it forward."""
    read_until: float = 0
    """The frame on which the last of its ended voices stopped reading it."""
    peaks: tuple[float, ...] = ()
    """For each of some equal stretches: its files' highest level from there to the clip's end."""
    send: float = 0.0
    """Its sound's reverb send."""
    overhang: float = 0.0
    """The share of its last frame that is past its end: a file at another pitch ends between frames."""
    lead_in: float = 0.0
    """Frames of the source that lie before the sound's start, for a clip of one file with margins."""
    own_frames: float = 0.0
    """If its source goes on past the sound's end too: the frames between. Its voice must be cut there."""
    turn: tuple[float, float] = (0, 1)
    """Where its loop was asked to begin and end. Its layers loop a little later, past their seams."""
    has_tail: bool = False
    """Whether its sound goes on after the end of that loop."""
    users: int = 0
    """How many other clips have it as a part."""

    @property
    def length(self) -> float:
        return self.frames - self.overhang

    @property
    def is_ready(self) -> bool:
        return self.job is None or self.job.done()

    def is_idle(self, rendered: int) -> bool:
        """Whether its samples may be dropped, given the first frame that the renderer may still read for."""
        return self.busy_until <= rendered and not self.users and self.is_ready
