"""How a sound varies from play to play, loops, and is heard from a place."""

from typing import Annotated, Any, Literal

from beatwell.project.keys import AnyCase, Entry, Span, key

SHORTEST_LOOP_SECONDS = 0.001


class _OneMessage:
    """Gives a bad `loop` one message, in place of one for each thing that it might have been."""

    @staticmethod
    def __get_pydantic_core_schema__(source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        message = "expected true, false or [from_seconds, to_seconds]"
        return core_schema.custom_error_schema(handler(source), "loop", custom_error_message=message)


Loop = Annotated[bool | Span, _OneMessage]


def check_loop(loop: Loop) -> None:
    if isinstance(loop, tuple) and not 0 <= loop[0] <= loop[1] - SHORTEST_LOOP_SECONDS + 1e-9 <= 1e6:
        raise ValueError(
            f"loop should be [from_seconds, to_seconds], from 0 up and at least {SHORTEST_LOOP_SECONDS} apart"
        )


class Vary(Entry):
    """How far each play may stray, each way. It is drawn from the seed."""

    semitones: float = key("In pitch", default=0.0, ge=0, le=24)
    db: float = key("In level", default=0.0, ge=0, le=24)


class Falloff(Entry):
    """How a sound on an emitter fades with distance, in the game's own units."""

    full: float = key("Up to this distance it has its whole level", default=1.0, ge=0, le=1e9)
    silent: float = key("From this distance it is not heard", default=30.0, gt=0, le=1e9)
    curve: Annotated[Literal["inverse", "linear"], AnyCase] = key(
        "inverse is full / distance, faded out over the last fifth of the way to silent", default="inverse"
    )
    air: float = key(
        "The occlusion low-pass that it has at `silent`, and less when nearer", default=0.0, ge=0, le=1
    )

    def __post_init__(self) -> None:
        if self.silent <= self.full:
            raise ValueError(f"silent should be more than full, which is {self.full:g}")
        if self.curve == "inverse" and not self.full:
            raise ValueError("full should be more than 0, unless the curve is linear")


class Cone(Entry):
    """The direction in which a sound on an emitter is loudest. Angles are whole widths, in degrees."""

    inner: float = key("Within this angle it is unchanged", ge=0, le=360)
    outer: float = key("Outside this angle `db` and `occlusion` apply in full", default=360.0, ge=0, le=360)
    db: float = key("Change of level outside `outer`", default=0.0, ge=-96, le=0)
    occlusion: float = key("Occlusion outside `outer`", default=0.0, ge=0, le=1)

    def __post_init__(self) -> None:
        if self.outer < self.inner:
            raise ValueError(f"outer should be at least inner, which is {self.inner:g}")


class EmitterRules(Entry):
    """Rules that all emitters share."""

    sound_speed: float = key("Units that sound covers in a second, for Doppler", ge=1, le=1e9)
    occluded_hz: float = key("Low-pass at occlusion 1. It closes to this evenly in octaves", ge=20, le=20_000)
    occluded_db: float = key("Change of level at occlusion 1", ge=-96, le=0)
