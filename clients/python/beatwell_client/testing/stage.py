"""One test's time on a stepped server."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import ServerError
from ..stepped import SteppedClient
from ..wire import Argument, Message
from .golden import Goldens
from .reel import Reel
from .studio import Studio
from .take import Take

COUNTS = ("rejected", "unanswered", "late", "faults")
"""In /status. They count for the life of a server, which is more than one test."""


class Stage(SteppedClient):
    """A client that also hears. Hand it to the game under test, or have the game send to `port`."""

    def __init__(self, studio: Studio, goldens: Goldens | None = None) -> None:
        self._first_status = studio.clear()
        self.reel = Reel(studio, self._first_status["frame"], lambda: self.frame, goldens or Goldens())
        self._refusals: list[str] = []
        self._expecting = 0
        super().__init__(studio.server.port)
        self._listener.on_error = self._refusals.append

    def advance(self, seconds: float | None = None, *, beats: float | None = None) -> Take:
        """Moves time on, and gives what was heard meanwhile. Fails if the server has refused anything."""
        __tracebackhide__ = True
        start_frame = self.frame
        if seconds is not None and beats is None:
            self.step(seconds)
        elif beats is not None and seconds is None:
            self.sync()
            self.step_beats(beats)
        else:
            raise TypeError("advance takes either seconds or beats")
        self._raise_refusals()
        return Take(self.reel, start_frame, self.frame)

    @property
    def heard(self) -> Take:
        """Everything since the test began."""
        return Take(self.reel, 0, self.frame)

    def status(self) -> dict[str, Any]:
        """Its counts begin with the test."""
        status = super().status()
        return status | {key: status[key] - self._first_status[key] for key in COUNTS}

    def sync(self) -> None:
        """Fails if the server has refused anything, from any sender."""
        __tracebackhide__ = True
        self._exchange()
        self._raise_refusals()

    @contextmanager
    def expect_error(self, pattern: str = "") -> Iterator[None]:
        """Fails unless the block causes an /error that the regular expression finds, and no other."""
        __tracebackhide__ = True
        self.sync()
        self._expecting += 1
        try:
            yield
        except ServerError as error:
            self._refusals.append(str(error))
        finally:
            self._expecting -= 1
        self._exchange()
        count = len(self._refusals)
        self._refusals[:] = [text for text in self._refusals if not re.search(pattern, text)]
        if count == len(self._refusals):
            others, self._refusals[:] = "; ".join(self._refusals), []
            raise AssertionError(f"expected an /error matching {pattern!r}, but got {others or 'none'}")
        self._raise_refusals()

    def close(self) -> None:
        """Does nothing, so that a game may close its client and the test go on listening."""

    def leave(self) -> None:
        """Ends the test's use of the server."""
        super().close()

    def _answers(self, address: str, *args: Argument, **options: Any) -> Iterator[Message]:
        try:
            yield from super()._answers(address, *args, **options)
        except ServerError as error:
            self._exchange()
            if str(error) in self._refusals:
                self._refusals.remove(str(error))  # the test is told by the exception
            raise

    def _raise_refusals(self) -> None:
        __tracebackhide__ = True
        if self._refusals and not self._expecting:
            texts, self._refusals[:] = "\n".join(dict.fromkeys(self._refusals)), []
            raise ServerError(texts)
