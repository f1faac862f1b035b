"""The table's mark for a command that is state. Clients keep such commands, for a server that restarts."""

from typing import Literal, NamedTuple

Trait = Literal[
    "place",  # goes ahead of the other commands of its game frame
    "fence",  # no later place goes ahead of it; with an emitter's id, no place of that emitter
    "awaited",  # an /event/emitter must follow it
    "jumps",  # drops the commands that wait under /at
    "standing",  # a game may repeat it in every frame, so the same again keeps the first one's turn
    "timed",  # its first argument is the beat on which its inner command becomes state
]

EVERYTHING = "*"
"""As a path to forget: every kind of state, except those that are marked `outlasts_reset`."""


class Kept(NamedTuple):
    """A path is words, such as "emitter {id} set {key}": a kind, a key and an item. Braces hold arguments."""

    slot: str = ""
    """A client keeps the last command that it sent for each slot, and sends those again in their order."""
    forgets: tuple[str, ...] = ()
    """Kinds, or keys of a kind, that are no longer kept. A path ends before an argument that is left out."""
    traits: tuple[Trait, ...] = ()
    outlasts_reset: bool = False
