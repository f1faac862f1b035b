"""The layers of a sound: tones, noise and files, with their filters and envelopes."""

from typing import Annotated, Literal

from beatwell.project.files import Files
from beatwell.project.keys import (
    AnyCase,
    Entry,
    MissingKey,
    key,
)

MAX_SOUND_SECONDS = 10.0
VARIATIONS = "A pattern or a list gives variations, of which one is drawn each time"
_TONES_ONLY = "should be left out, as noise has no pitch; give it a `filter` with that key"

Wave = Annotated[Literal["sine", "triangle", "saw", "square"], AnyCase]


class Filter(Entry):
    """A two-pole filter."""

    type: Annotated[Literal["lowpass", "highpass", "bandpass"], AnyCase] = key("Its kind", default="lowpass")
    hz: float = key("Cut-off, or centre of the band", ge=10, le=24_000)
    q: float = key("Resonance; 0.707 is flat", default=0.707, ge=0.1, le=30)


class SweptFilter(Filter):
    """The filter of a one-shot layer."""

    to_hz: float | None = key("Where it sweeps to", default=None, ge=10, le=24_000)
    sweep_seconds: float | None = key(
        "Time of the sweep; the layer's length if left out", default=None, gt=0, le=3600
    )
    keytrack: float = key("How far it follows transposition", default=1.0, ge=0, le=1)


class Source(Entry):
    """An oscillator, or noise."""

    tone: Wave | None = key("A band-limited wave", default=None)
    noise: int | None = key("White noise from this seed, in place of a tone", default=None, ge=0)
    hz: float = key("Pitch of the tone", default=440.0, ge=1, le=20_000)
    level: float = key("Peak amplitude; 1 is full scale", default=0.2, ge=0, le=4)

    def __post_init__(self) -> None:
        if (self.tone is None) == (self.noise is None):
            raise ValueError("expected either `tone: WAVE` or `noise: SEED`")
        if self.tone is None and self.hz != Source.hz:
            raise ValueError(f"hz {_TONES_ONLY}")


class Layer(Source):
    """One tone, noise or file in a sound, through a filter and an envelope."""

    file: Files = key(
        f"A recording, in place of a tone. It has level 1 and no envelope, unless told. {VARIATIONS}",
        default=(),
    )
    to_hz: float | None = key("Pitch that the tone sweeps to", default=None, ge=1, le=20_000)
    sweep_seconds: float | None = key(
        "Time of the sweep; the layer's length if left out", default=None, gt=0, le=3600
    )
    filter: SweptFilter | None = key("Its filter", default=None)
    seconds: float = key(
        "Length. A tone or noise needs it; without it a file plays whole",
        default=0.0,
        ge=0.002,
        le=MAX_SOUND_SECONDS,
    )
    delay: float = key("Seconds before it starts", default=0.0, ge=0, le=MAX_SOUND_SECONDS)
    attack: float = key("Seconds to reach its level", default=0.002, ge=0, le=MAX_SOUND_SECONDS)
    decay: float | None = key(
        "Time constant of the fall after the attack; a quarter of the time left if left out",
        default=None,
        ge=0.0001,
        le=3600,
    )
    sustain: float = key("Share of the level that the fall settles on", default=0.0, ge=0, le=1)
    pan: float = key("Added to the pan that the sound is played with", default=0.0, ge=-1, le=1)
    send: float | None = key("Reverb send; the sound's if left out", default=None, ge=0, le=4)
    ducked: bool = key("As music, it goes through the `ducked` bus", default=False)

    def __post_init__(self) -> None:
        if self.file:
            self._take_file_defaults()
        elif self.tone is None and self.noise is None:
            raise ValueError("expected `tone: WAVE`, `noise: SEED` or `file: PATH`")
        else:
            super().__post_init__()
            if self.tone is None and self.to_hz is not None:
                raise ValueError(f"to_hz {_TONES_ONLY}")
            if not self.seconds:
                raise MissingKey("seconds")
        if self.delay + self.seconds > MAX_SOUND_SECONDS:
            raise ValueError(f"delay plus seconds should be at most {MAX_SOUND_SECONDS:g}")
        if self.seconds and self.attack > self.seconds:
            raise ValueError("attack should not be longer than seconds")

    def _take_file_defaults(self) -> None:
        for name in ("tone", "noise", "hz", "to_hz", "sweep_seconds"):
            if getattr(self, name) != getattr(Layer, name):
                raise ValueError(f"{name} should be left out, as this layer plays a file")
        # A key that was left out is identical to its default object, and a key that was written is not.
        for name, value in (("level", 1.0), ("attack", 0.0), ("sustain", float(self.decay is None))):
            if getattr(self, name) is getattr(Layer, name):
                object.__setattr__(self, name, value)
