"""A thing in the game that makes sounds, as an object that follows its owner and ends with it."""

import secrets
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from math import inf
from typing import Any, Self

from .commands import Commands, Name
from .errors import NoServerError

SHORTEST_GAP_SECONDS = 0.03
RESEND_SECONDS = 1.0
"""A place that has not changed is sent this often, in case it was lost or the server has restarted."""

Locate = Callable[[Any], Iterable[float]]


class Emitter:
    """Make one with `Client.emitter`. It ends at `remove`, at the end of a `with`, or with its owner."""

    def __init__(
        self,
        client: Commands,
        owner: object,
        locate: Locate,
        id: str | None,
        forget: "Callable[[Emitter], object]",
    ) -> None:
        self.id = id or secrets.token_hex(6)
        """Its name on the server, and in the `EmitterEvent` that comes when its last sound ends."""
        self._client = client
        self._locate = locate
        self._forget = forget
        self._owner = None if owner is None else weakref.ref(owner, lambda _: self.remove())
        self._sent: tuple[float, ...] | None = None
        self._sent_at = -inf
        self._removed = False

    def play(self, sound: Name, gain: float = 1, semitones: float = 0) -> None:
        """Plays a sound where the owner is now. A loop that it already plays goes on."""
        if place := self._owners_place():  # even if it was sent before, as a /reset forgets it
            self._sent = place
            self.move(*place)
        self._commands().play_emitter(self.id, sound, gain, semitones)

    def move(self, x: float, y: float, z: float = 0) -> None:
        """Places an emitter that has no owner to follow."""
        self._commands().move_emitter(self.id, x, y, z)

    def set(self, key: str, value: float, seconds: float = 0) -> None:
        """Moves its gain, semitones, pan, or occlusion from 0 to 1."""
        self._commands().set_emitter(self.id, key, value, seconds)

    def pause(self, on: bool = True) -> None:
        self._commands().pause_emitter(self.id, on)

    def stop(self, seconds: float = 0) -> None:
        self._commands().stop_emitter(self.id, seconds)

    def remove(self) -> None:
        """Stops it for good. Calling this again does nothing."""
        if not self._removed:
            self._removed, self._owner = True, None
            self._forget(self)
            with suppress(NoServerError):  # the client may have been closed
                self._client.remove_emitter(self.id)

    def place_to_send(self, now: float) -> tuple[float, ...] | None:
        """The owner's place, if the server should be told of it."""
        if now - self._sent_at < SHORTEST_GAP_SECONDS:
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

    def _owners_place(self) -> tuple[float, ...] | None:
        owner = self._owner and self._owner()
        return None if owner is None else tuple(map(float, self._locate(owner)))

    def _commands(self) -> Commands:
        if self._removed:
            raise ValueError(f"the emitter {self.id} was removed, or ended as its owner was collected")
        return self._client
