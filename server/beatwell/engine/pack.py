"""What a pack is: a game's own YAML sections, state and timers, on top of what any game can use."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from beatwell.engine.queue import Queue
from beatwell.project.model import Project
from beatwell.time.frames import FrameClock

if TYPE_CHECKING:  # so that a project can be read without the time that pyo takes to load
    from beatwell.engine.beds import Beds
    from beatwell.engine.faders import Faders
    from beatwell.engine.launches import Launches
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
    beds: "Beds"
    faders: "Faders"
    transport: "Transport"
    launches: "Launches"


class Pack(Generic[P]):
    """The conductor makes one of each pack at the start, and again at each /reset."""

    name: str
    """As a project's `packs` names it."""
    folder: Path | None = None
    """Holds its built-in YAML, in `patches/` and `config/`."""
    commands: str | None = None
    """The module that defines its commands. It is imported on first use, as it is slow to load."""
    sections: type[P]
    """A subclass of `Project` whose own keys are the sections that the pack adds."""
    params: tuple[str, ...] = ()
    """The parameters that it moves itself. A scene has them only through `scene`."""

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

    def scene(self) -> Iterator[tuple[bool, str]]:
        """The commands that bring back its state, each with whether the game has moved that."""
        yield from ()

    def feed(self) -> dict[str, Any]:
        """Its share of the feed of state, as plain JSON that it does not change afterwards."""
        return self.status()
