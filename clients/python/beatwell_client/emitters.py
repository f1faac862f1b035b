"""A thing in the game that makes sounds, as an object that follows its owner and ends with it."""

import secrets
import weakref
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from math import inf
from typing import Any, Self

from .commands import Commands, Name
from .errors import NoServerError

SHORTEST_GAP_SECONDS = 0.03
RESEND_SECONDS = 1.0
"""A place that has not changed is sent this often, in case it was lost."""

Locate = Callable[[Any], Iterable[float]]


class Emitter:
    """Make one with `Client.emitter`. It ends at `free` or `remove`, with its `with`, or with its owner."""

    def __init__(
        self,
        client: Commands,
        together: Callable[[], AbstractContextManager[None]],
        owner: object,
        locate: Locate,
        id: str | None,
        forget: "Callable[[Emitter], object]",
    ) -> None:
        self.id = id or secrets.token_hex(6)
        """Its name on the server, and in the `EmitterEvent` that comes when its last sound ends."""
        self._client = client
        self._together = together
        self._locate = locate
        self._forget = forget
        self._owner = None if owner is None else weakref.ref(owner, lambda _: self.free())
        self._sent: tuple[float, ...] | None = None
        self._sent_at = -inf
        self._has_played = False
        """Since its place was last asked for. The owner may be placed after a play, in the same frame."""
        self._removed = False

    def play(self, sound: Name, gain: float = 1, semitones: float = 0, from_seconds: float = 0) -> None:
        """Plays a sound where the owner is. A loop that it already plays goes on."""
        with self._together():
            if place := self._owners_place():  # even if it was sent before, as a /reset forgets it
                self._sent, self._has_played = place, True
                self.move(*place)
            self._commands().play_emitter(self.id, sound, gain, semitones, from_seconds)

    def move(self, x: float, y: float, z: float = 0) -> None:
        """Places an emitter that has no owner to follow."""
        self._commands().move_emitter(self.id, x, y, z)

    def jump(self, *place: float) -> None:
        """A teleport, with no glide and no Doppler: to (x, y) or (x, y, z), or else to where the owner is."""
        self._sent = place or self._owners_place()
        if self._sent is None:
            raise TypeError("an emitter with no owner needs a place to jump to")
        self._commands().jump_emitter(self.id, *self._sent)

    def face(self, heading: float, pitch: float = 0) -> None:
        """Points the cones of its sounds, in degrees."""
        self._commands().face_emitter(self.id, heading, pitch)

    def set(self, key: str, value: float, seconds: float = 0) -> None:
        """Moves its gain, semitones, pan, or occlusion from 0 to 1."""
        self._commands().set_emitter(self.id, key, value, seconds)

    def set_param(self, name: Name, value: float | str) -> None:
        """Its own value or label for a parameter, in place of the global one."""
        self._commands().set_emitter_param(self.id, name, value)

    def set_reverb(self, name: Name | None = None, send: float | None = None) -> None:
        """The room that its sounds are sent to. With no name, each goes to its own again."""
        self._commands().set_emitter_reverb(self.id, name, send)

    def pause(self, on: bool = True) -> None:
        self._commands().pause_emitter(self.id, on)

    def stop(self, seconds: float = 0) -> None:
        self._commands().stop_emitter(self.id, seconds)

    def release(self) -> None:
        """Lets go: loops go on to their endings or fade, and one-shots ring out."""
        self._commands().release_emitter(self.id)

    def free(self) -> None:
        """Releases it for good, as when its owner is collected. Calling this again does nothing."""
        self._end(self._client.free_emitter)

    def remove(self) -> None:
        """Stops it at once, and for good. Calling this again does nothing."""
        self._end(self._client.remove_emitter)

    def place_to_send(self, now: float) -> tuple[float, ...] | None:
        """The owner's place, if the server should be told of it."""
        has_played, self._has_played = self._has_played, False
        if now - self._sent_at < SHORTEST_GAP_SECONDS and not has_played:
            return None
        place = self._owners_place()
        if place == self._sent and now - self._sent_at < RESEND_SECONDS:
            return None
        self._sent, self._sent_at = place, now
        return place

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.remove()

    def _end(self, command: Callable[[str], None]) -> None:
        if not self._removed:
            self._removed, self._owner = True, None
            self._forget(self)
            with suppress(NoServerError):  # the client may have been closed
                command(self.id)

    def _owners_place(self) -> tuple[float, ...] | None:
        owner = self._owner and self._owner()
        return None if owner is None else tuple(map(float, self._locate(owner)))

    def _commands(self) -> Commands:
        if self._removed:
            raise ValueError(f"the emitter {self.id} was removed, or ended as its owner was collected")
        return self._client
