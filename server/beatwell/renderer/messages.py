"""What the conductor and the renderer's process tell each other, besides graphs, ops and reports."""

from pathlib import Path
from typing import NamedTuple

DEFAULT_BUFFER_FRAMES = 256


class DeviceRequest(NamedTuple):
    name: str | None
    sample_rate: int
    buffer_frames: int = DEFAULT_BUFFER_FRAMES
    channels: int = 2
    latency_ms: float | None = None
    """None for what suits its host API."""


class Setup(NamedTuple):
    """The first thing that a renderer is told."""

    device: DeviceRequest
    wants_device: bool
    anchor: tuple[int, float] | None = None
    """A block's frame and when it is heard, to fall in step with. None for the first renderer."""


class MappedFile(NamedTuple):
    region: int
    path: Path | None


class StreamNotice(NamedTuple):
    """A new stream is about to start."""

    device: str | None
    """None for the silent stand-in."""
    problem: str = ""
    """Why there is no device, if one is wanted."""
    lasting: bool = False
    """The problem is not one that waiting will mend."""
    own_rate: int | None = None
    """That of a device which would not open at ours."""
