"""The mix: a tree of buses, each with its effects in order."""

import builtins
from collections.abc import Iterator, Sequence
from dataclasses import fields
from inspect import get_annotations
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Protocol

from beatwell.project.keys import AnyCase, Convert, Entry, KeyPath, Name, Use, canonical, key, optional_id

ENGAGED = "engaged"
"""A control of each effect that has a bypass. At 1 the effect is never bypassed."""
OUTPUT, MASTER, MUSIC, DUCKED, REVERB, MUSIC_REVERB = (
    "output", "master", "music", "ducked", "reverb", "music-reverb",
)  # fmt: skip
CUE = "cue"
MAX_CHANNELS = 64
MUFFLE = "master.muffle.hz"
"""The setting that /muffle moves."""
MAX_BUSES, MAX_EFFECTS, MAX_SENDS = 80, 8, 16
MAX_GAUGES = 160
"""Effects that show how far they turn their bus down. Each takes one of the core's meters, as a bus does."""
MOST_SEND = 4
TYPE_STEP = "[type "
"""Begins the step that the schema library adds to an error's path, to say which type of effect it read."""

Signal = Any
"""A pyo object."""


class Wiring(Protocol):
    """All that an effect may use to make its pyo objects."""

    pyo: Any
    sample_rate: int

    def setting(self, key: str) -> Signal:
        """One of its float keys, as /set and snapshots move it."""

    def beat_seconds(self) -> Signal:
        """The length of a beat: at the last tempo that played, or at 120 bpm before any."""

    def listen(self, bus: str) -> Sequence[Signal]:
        """The left and right of a bus that its `uses` names."""

    def sine(self) -> Any:
        """A table of one cycle. pyo's own Sine is off by a percent at an LFO's rate."""

    def stay_awake(self, seconds: float) -> None:
        """The longest silence after which the effect may still sound. After that it is reset, and sleeps."""

    def show(self, share: Signal) -> None:
        """If it `has_gauge`: the share of the gain that it takes away, for the console."""


class Adjustable(Entry):
    def settings(self) -> dict[str, float]:
        """Its float keys. Each needs the limits `ge` and `le`, which are the setting's range."""
        return {each.name: value for each in fields(self) if type(value := getattr(self, each.name)) is float}


class Effect(Adjustable):
    """What every effect has. Each type is a subclass in `mix/effects.py`, and is known from there on.

    Its float keys are settings, which reach it as signals and move with no rebuilding. Its other keys are
    fixed.
    """

    types: ClassVar[dict[str, builtins.type["Effect"]]] = {}  # the field below hides plain `type`
    name: ClassVar[str]
    bypass: ClassVar[tuple[str, float, float] | None] = None
    """A setting, and the two values between which the effect fades from the whole sound to none of it."""
    has_gauge: ClassVar[bool] = False

    type: Name = key("Which effect it is")

    def __init_subclass__(cls, name: str = "") -> None:
        if name:
            cls.name = name
            Effect.types[name] = cls
            # Each has its own one value of `type`, by which an editor knows which keys to offer.
            own_type = Annotated[Literal[name], AnyCase]  # type: ignore[valid-type]
            cls.__annotations__ = {"type": own_type, **get_annotations(cls)}
            cls.type = key("Which effect it is")
        super().__init_subclass__()

    def uses(self, path: KeyPath) -> Iterator[Use]:
        """The buses and parts that the effect names."""
        yield from ()

    @property
    def tail_seconds(self) -> float:
        """How long its output may go on after its input has ended, with these values of its settings."""
        return 0.0

    def wire(self, wiring: Wiring, sides: Sequence[Signal]) -> Sequence[Signal]:
        """Makes its pyo objects on the left and right signal, and returns the new ones. It adds no delay."""
        return sides


class _OfItsType:
    """Reads an effect as the subclass that its `type` names."""

    @staticmethod
    def __get_pydantic_core_schema__(_source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        def step(value: Any) -> str:
            name = value.get("type") if isinstance(value, dict) else getattr(value, "type", None)
            return f"{TYPE_STEP}{canonical(str(name))}]"

        return core_schema.tagged_union_schema(
            {f"{TYPE_STEP}{name}]": handler.generate_schema(each) for name, each in Effect.types.items()},
            step,
            custom_error_type="effect_type",
            custom_error_message=f"expected a `type`, one of: {', '.join(Effect.types)}",
        )


if TYPE_CHECKING:
    AnyEffect = Effect
else:
    AnyEffect = Annotated[Effect, _OfItsType]


class BusQueue(Entry):
    """Makes a bus play one sound at a time. A higher `priority` interrupts, and any other sound waits."""

    wait_seconds: float = key("A sound that has waited this long is left out", default=5.0, ge=0, le=3600)


_EmptyOrTrue = Convert(
    lambda queue: (
        {"true": {}, "false": None}.get(queue.lower(), queue) if isinstance(queue, str) else queue or {}
    ),
    shorthand={"type": "boolean"},
)


class Bus(Adjustable):
    """A sum of sounds and of other buses. It passes its effects, then its gain and pan."""

    id: int | None = optional_id()
    to: Name = key("The bus that it joins, or `output`", names="buses", default=MASTER)
    channels: tuple[int, int] | None = key(
        "With `to: output`: its left and right channel; 1 and 2 if left out", default=None
    )
    gain: float = key("Its gain", default=1.0, ge=0, le=4)
    pan: float = key("Its balance, left to right", default=0.0, ge=-1, le=1)
    send: float = key("Multiplies the reverb sends of the sounds that play on it", default=1.0, ge=0, le=8)
    effects: dict[Name, AnyEffect] = key("In order", default_factory=dict, max_length=MAX_EFFECTS)
    sends: dict[Name, float] = key(
        "To reverbs or buses, after its effects and gain. A name that is both means the reverb",
        names="send_targets",
        default_factory=dict,
        max_length=MAX_SENDS,
    )
    queue: Annotated[BusQueue | None, _EmptyOrTrue] = key(
        "For dialogue: its sounds, and those of the buses below it, play one at a time", default=None
    )

    def __post_init__(self) -> None:
        if self.channels and not all(1 <= channel <= MAX_CHANNELS for channel in self.channels):
            raise ValueError(f"channels should be two numbers from 1 to {MAX_CHANNELS}, such as [3, 4]")
        if self.channels and self.to != OUTPUT:
            raise ValueError(f"channels should go with `to: {OUTPUT}`, as this bus joins another")
        if not all(0 <= level <= MOST_SEND for level in self.sends.values()):
            raise ValueError(f"sends should have levels from 0 to {MOST_SEND}")
