"""All that the conductor tells the core, as the bytes of a BwOp. core.h says what each op does."""

from pathlib import Path
from struct import Struct
from typing import Literal, NamedTuple, Protocol

import numpy as np

from beatwell.renderer.graph import Graph

NONE = -1
"""In place of a bus, a control or a word."""
FADERS = 6
FASTEST_RATE = 32.0
FOLLOW_SPAN = 14.0
"""Time constants in a `follow` ramp. By then it is within a millionth of its target."""

Curve = Literal["linear", "glide", "follow", "dip"]
Fade = tuple[int, int]
"""The frame on which a fade starts, and its length in frames."""
NO_FADE = (0, 0)

START, RELEASE, CUT, UNCUT, MOVE, RAMP, DROP_RAMPS, FORGET, CLEAR = range(9)
CURVES = {"linear": 0, "glide": 1, "follow": 2, "dip": 3}

_HEAD, _CLIP, _FADE, _SHAPE = "=qqqq", "ihhqqq", "qq", "d8f"

plain = Struct(_HEAD).pack
"""Takes the kind, the id, the frame and a number of frames. Every other op begins with those too."""
start_voice = Struct(f"{_HEAD}32s{_FADE}{_SHAPE}dqq{8 + 4 * FADERS}sq").pack
"""Then a packed source, the release, a shape, the position, the loop, a packed route and the layer."""
release = Struct(f"{_HEAD}32s{_FADE}").pack
move_voice = Struct(_HEAD + _SHAPE).pack
"""Then a shape: rate, gain, pan, cut-off, send, width, and a direction to the right, ahead and up."""
MOVE_ROW = np.dtype(
    [(name, "i8") for name in ("kind", "id", "frame", "frames")]
    + [("rate", "f8")]
    + [(name, "f4") for name in ("gain", "pan", "cutoff_hz", "send", "width", "right", "ahead", "up")]
)
"""The same for NumPy, to send many moves at once as `rows.tobytes()`."""
_ramp = Struct(f"{_HEAD}ddii").pack
_source = Struct(f"={_CLIP}").pack
_route = Struct(f"=ii{FADERS}i").pack


def source(
    region: int, channels: int, offset: int, frames: int, ready: int = NONE, is_opposed: bool = False
) -> bytes:
    """Where a voice's samples lie. Region 0 is the clip memory, and the others are mapped files."""
    return _source(region, channels, is_opposed, offset, frames, ready)


def route(bus: int, send_bus: int, faders: list[int]) -> bytes:
    return _route(bus, send_bus, *faders, *[NONE] * (FADERS - len(faders)))


class Ramp(NamedTuple):
    """Moves a control, replacing any of its ramps from this frame on.

    `glide` is even in octaves, and `follow` closes on `to` exponentially. A `dip` reaches `to` after
    `attack` frames, and ends at 1.
    """

    frame: int
    frames: int
    start: float
    to: float
    curve: Curve = "linear"
    attack: int = 0

    def op(self, control: int) -> bytes:
        frame, frames, start, to, curve, attack = self
        return _ramp(RAMP, control, frame, frames, start, to, CURVES[curve], attack)


class Sink(Protocol):
    """A renderer, in this process or another."""

    def send(self, op: bytes) -> None:
        """Takes one op, or several end to end."""

    def set_graph(self, graph: Graph) -> None:
        """It takes over from the last one as soon as it is built. What the two share goes on as it was."""

    def map_file(self, region: int, path: Path | None) -> None:
        """Maps a file of raw float32 samples as that region, or with None unmaps it."""

    def load_head(self) -> None:
        """Call it before placed voices are first made binaural."""

    def rendered(self) -> int:
        """The first frame that it may still read clips for."""
