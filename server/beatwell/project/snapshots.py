"""Snapshots: named values of settings, which are laid over the mix by an amount."""

from beatwell.project.keys import Entry, Name, Span, key, optional_id

MAX_SNAPSHOTS = 512
MAX_SNAPSHOT_VALUES = 8192
"""The limit for all snapshots together. The core applies a sounding bus's values in every block."""


class Follows(Entry):
    """The parameter that sets a snapshot's amount."""

    param: Name = key("The parameter", names="params")
    range: Span | None = key(
        "Its values for amounts 0 and 1, which may go down; its whole range if left out", default=None
    )

    def __post_init__(self) -> None:
        if self.range and not (self.range[0] != self.range[1] and max(map(abs, self.range)) <= 1e9):
            raise ValueError("range should be two different values of the parameter, such as [0.3, 0.6]")


class Snapshot(Entry):
    """A state of the mix, such as a menu or a room."""

    id: int | None = optional_id()
    priority: float = key(
        "A higher one is applied later, and so wins; equal ones go in the order written", default=0.0
    )
    fade_seconds: float = key("Time that /snapshot takes unless told", default=0.2, ge=0, le=600)
    follows: Follows | None = key("With this it is on from the start, as far as that says", default=None)
    set: dict[Name, float] = key("Settings, each with its value at amount 1", default_factory=dict)
