"""All that the conductor ever tells the renderer."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from beatwell.project.model import Project
from beatwell.project.patches import Bed, Param, Reverb

OPEN_HZ = 20_000.0

DUCK, MUFFLE, CUTOFF, MUSIC_SEND = "duck", "muffle", "terrain-cutoff", "terrain-send"
"""Controls of the graph. The others are volume/NAME, terrain/PART, bed/NAME and param/NAME."""

Curve = Literal["linear", "glide", "follow", "dip"]
Fade = tuple[int, int]
"""The frame on which a fade starts, and its length in frames."""


@dataclass(frozen=True)
class GraphSpec:
    """The part of a project that is wired into the pyo graph."""

    beds: Mapping[str, Bed]
    params: Mapping[str, Param]
    reverbs: Mapping[str, Reverb]
    music_reverb: str

    @classmethod
    def of(cls, project: Project) -> "GraphSpec":
        return cls(project.beds, project.params, project.reverbs, project.music.reverb)

    def rest_values(self) -> dict[str, float]:
        """Where controls stand until they are first moved. Those not listed stand at 1."""
        beds = {f"bed/{name}": 0.0 for name in self.beds}
        params = {f"param/{name}": param.share(param.initial) for name, param in self.params.items()}
        return {MUFFLE: OPEN_HZ, CUTOFF: OPEN_HZ, **beds, **params}


class Voice(NamedTuple):
    """Plays one strand of a clip. Sending it again with the same id changes its address, fades and end."""

    id: int
    route: tuple[str, str]
    """Bus and reverb. `ducked` is a bus that joins the music."""
    address: int
    origin: int
    """The frame on which the clip's first sample falls."""
    start: int
    """Later than `origin` for a voice that joins mid-clip, with a short fade."""
    end: int
    gains: tuple[float, float, float, float]
    """Left, right, and the two sides of the send."""
    fades: tuple[Fade, ...]
    faders: tuple[str, ...]
    """Controls that it is multiplied by."""

    def faded(self, fade: Fade) -> "Voice":
        return self._replace(fades=(*self.fades, fade), end=min(self.end, sum(fade)))


class Drop(NamedTuple):
    """Cancels a voice that has not started."""

    id: int


class Ramp(NamedTuple):
    """Moves a control, replacing any of its ramps from this frame on.

    `glide` is even in octaves, and `follow` closes on `to` exponentially. A `dip` reaches `to` after
    `attack` frames, and ends at 1.
    """

    control: str
    frame: int
    frames: int
    start: float
    to: float
    curve: Curve
    attack: int = 0


class DropRamps(NamedTuple):
    """Cancels a control's ramps that start on or after this frame."""

    control: str
    frame: int


class Reset(NamedTuple):
    """From this frame, only ops after this one are heard, through a fresh graph."""

    frame: int
    spec: GraphSpec


class Rewire(NamedTuple):
    """Swaps the graph as soon as the new one is built. Voices and controls go on."""

    spec: GraphSpec


Op = Voice | Drop | Ramp | DropRamps | Reset | Rewire


class Sink(Protocol):
    """A renderer, in this process or another."""

    def send(self, op: Op) -> None: ...

    def rendered(self) -> int:
        """The first frame that it may still read clips for."""
