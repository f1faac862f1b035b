"""What a pack is: a game's own YAML sections, state and timers, on top of what any game can use."""

from collections.abc import Sequence
from dataclasses import fields
from inspect import get_annotations
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from beatwell.engine.queue import Queue
from beatwell.project.model import Project
from beatwell.time.frames import FrameClock

if TYPE_CHECKING:  # so that a project can be read without the time that pyo takes to load
    from beatwell.engine.faders import Faders
    from beatwell.engine.sounds import Sounds
    from beatwell.engine.transport import Transport

P = TypeVar("P", bound=Project)


class Host(NamedTuple):
    """All that a pack may use. A game's commands reach the same things."""

    clock: FrameClock
    queue: Queue
    """For its timers, which have `Order.PACK`."""
    seed: int
    sounds: "Sounds"
    faders: "Faders"
    transport: "Transport"


class Pack(Generic[P]):
    """The conductor makes one of each pack at the start, and again at each /reset."""

    sections: type[P]
    """A subclass of `Project` whose own keys are the sections that the pack adds."""
    params: tuple[str, ...] = ()
    """The parameters that it moves itself. They are no part of a scene."""

    def __init__(self, project: P, host: Host) -> None:
        self.project = project
        self.host = host

    def reload(self) -> None:
        """Follows a saved edit, which `project` already holds."""

    def panic(self) -> None:
        """Ends all of its timers, and moves no fader. The conductor silences what sounds."""

    def set_param(self, name: str, share: float) -> None:
        """Takes a /param for one of its `params`."""

    def status(self) -> dict[str, Any]:
        """Its keys in /status."""
        return {}

    def feed(self) -> dict[str, Any]:
        """Its share of the feed of state, as plain JSON that it does not change afterwards."""
        return self.status()


def project_type(packs: Sequence[type[Pack[Any]]], module: str) -> type[Project]:
    """The project with these packs' sections. Keep it as `Project` in that module, so that it can be pickled.

    The type remembers its packs, so a project is always played with the packs that it was read for.
    """
    bases = tuple(pack.sections for pack in reversed(packs)) or (Project,)
    composed = type(
        "Project", bases, {"__doc__": Project.__doc__, "__module__": module, "packs": tuple(packs)}
    )
    # A pack may give a section more keys. Another pack's inherited copy of that section must not hide them.
    for base in bases:
        own = {field.name: field for field in fields(base) if field.name in get_annotations(base)}
        vars(composed)["__dataclass_fields__"].update(own)
    return composed
