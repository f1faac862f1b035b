"""One test's time on a stepped server."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from ..errors import ServerError
from ..stepped import SteppedClient
from ..wire import Argument, Message
from .studio import Studio
from .take import Onset, Take

DETAILS = ("kind", "name", "beat", "midi", "gain", "pan", "sound", "bus")


class Stage(SteppedClient):
    """A client that also hears. Hand it to the game under test, or have the game send to `port`."""

    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        self._origin_frame = studio.clear()
        self._entries: list[dict[str, Any]] = []
        self._refusals: list[str] = []
        self._expecting = 0
        super().__init__(studio.server.port)
        self._listener.on_error = self._refusals.append

    def advance(self, seconds: float | None = None, *, beats: float | None = None) -> Take:
        """Moves time on, and gives what was heard meanwhile. Fails if the server has refused anything."""
        __tracebackhide__ = True
        start_frame, first_entry = self.frame, self._read_log()
        if seconds is not None and beats is None:
            self.step(seconds)
        elif beats is not None and seconds is None:
            self.sync()
            self.step_beats(beats)
        else:
            raise TypeError("advance takes either seconds or beats")
        self._raise_refusals()
        return self._take(start_frame, first_entry)

    @property
    def heard(self) -> Take:
        """Everything since the test began."""
        return self._take(0, 0)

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

    def _unheard(self, start: int, end: int) -> dict[str, str]:
        """What was kept from sounding between those frames, each with the reason."""
        status = self.status()
        left_out = {
            each["name"]: each["reason"] for each in status["left_out"] if start <= each["frame"] < end
        }
        spans = status["unheard"].items()
        return left_out | {name: "muted" for name, (first, last) in spans if first < end and last >= start}

    def _read_log(self) -> int:
        self._entries += self._studio.new_entries()
        return len(self._entries)

    def _take(self, start_frame: int, first_entry: int) -> Take:
        self._read_log()
        start, end = self._origin_frame + start_frame, self._origin_frame + self.frame
        onsets = []
        for entry in self._entries[first_entry:]:
            if entry["kind"] == "emitter":  # it has fallen silent, which begins nothing
                continue
            frame = entry["frame"] - start
            onsets.append(Onset(frame / self.sample_rate, frame, *map(entry.get, DETAILS)))  # type: ignore[arg-type]
        read_audio = partial(self._studio.read, start, end)
        read_unheard = partial(self._unheard, start, end)
        read_bus = partial(
            self._studio.replay.read, origin_frame=self._origin_frame, start_frame=start, end_frame=end
        )
        names, buses = self._studio.onset_names, self._studio.buses
        return Take(end - start, self.sample_rate, onsets, read_audio, names, read_unheard, buses, read_bus)
