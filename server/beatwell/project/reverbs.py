"""Reverbs: the rooms that sounds are sent to."""

from typing import Annotated, Literal

from beatwell.project.files import File
from beatwell.project.keys import (
    AnyCase,
    Entry,
    MissingKey,
    Name,
    key,
)

MAX_RESPONSE_SECONDS = 20
_MAX_NOISE_RESPONSE_SECONDS = 6


class Reverb(Entry):
    """A stereo impulse response, made of noise or read from a file."""

    file: File | None = key("A recorded response, in place of noise. Its own level is ignored", default=None)
    seconds: float = key(
        f"Length, which is at most {_MAX_NOISE_RESPONSE_SECONDS} for noise. A file's own if left out",
        default=0.0,
        ge=0.1,
        le=MAX_RESPONSE_SECONDS,
    )
    shape: Annotated[Literal["exponential", "power"], AnyCase] = key(
        "With t from 0 to 1: exp(-decay × t), or (1 - t) to the power of decay", default="exponential"
    )
    decay: float = key("Steepness of the shape", default=6.9, gt=0, le=40)
    damping_hz: float = key("Highs above this are rolled off", default=8000.0, ge=200, le=24_000)
    reflection_seconds: float | None = key("Gap between early reflections", default=None, ge=0.01, le=1)
    reflections: int = key("How many early reflections", default=8, ge=1, le=64)
    balance: float = key("Level of the right side, as a share of the left", default=1.0, ge=0.1, le=10)
    to: Name = key(
        "The bus of its return; `reverb` if left out, or `music-reverb` for the music's",
        names="buses",
        default="",
    )
    gain: float = key("Return gain; at 1 it gives back as much energy as it is sent", default=0.3, ge=0, le=2)

    def __post_init__(self) -> None:
        if self.file is None:
            if not self.seconds:
                raise MissingKey("seconds")
            if self.seconds > _MAX_NOISE_RESPONSE_SECONDS:
                raise ValueError(f"seconds should be at most {_MAX_NOISE_RESPONSE_SECONDS}, without a `file`")
        elif not self.seconds:
            if (seconds := self.file.seconds()) > MAX_RESPONSE_SECONDS:
                raise ValueError(
                    f"{self.file} is longer than the limit of {MAX_RESPONSE_SECONDS} s for a response; "
                    "give `seconds` to cut it"
                )
            object.__setattr__(self, "seconds", max(seconds, 0.1))
