"""All that happened in one test, from which its takes are cut. Its frames count from the test's start."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from operator import itemgetter
from typing import Any, NamedTuple

from .golden import Goldens
from .studio import Studio
from .tape import Audio

Entry = dict[str, Any]
FRAME = itemgetter("frame")


class Presence(NamedTuple):
    """Something that plays, as `beatwell/engine/audibility.py` gives it."""

    kind: str
    name: str
    bus: str | None
    reason: str | None
    """Why it is not heard. None if it is."""
    cause: str | None


class Reel:
    """It asks the server for nothing until a take is looked at."""

    def __init__(self, studio: Studio, origin_frame: int, now: Callable[[], int], goldens: Goldens) -> None:
        self.studio, self.goldens = studio, goldens
        self.evidence: tuple[AssertionError, dict[str, Audio]] | None = None
        """The last assertion that failed, and audio that explains it, by the name of a file."""
        self._origin_frame, self._now, self._read_to = origin_frame, now, 0
        self._events: list[Entry] = []
        self._uses: list[Entry] = []
        self._changes: list[tuple[int, frozenset[Presence]]] = [(-1, frozenset())]

    def events(self, start: int, end: int) -> list[Entry]:
        """The lines of the event log."""
        self._read(end)
        return _between(self._events, start, end)

    def uses(self, start: int, end: int) -> list[Entry]:
        """The actions that ran, and with a `reason` the sounds that were left out."""
        self._read(end)
        return _between(self._uses, start, end)

    def present(self, start: int, end: int) -> set[Presence]:
        """All that played at any time between those frames."""
        self._read(end)
        first = bisect_right(self._changes, start, key=itemgetter(0)) - 1
        last = bisect_left(self._changes, end, key=itemgetter(0)) if start < end else first
        return set().union(*(present for _, present in self._changes[first:last]))

    def audio(self, bus: str | None, start: int, end: int) -> Audio:
        self._read(end)
        return self.studio.tape.audio(bus, self._origin_frame + start, self._origin_frame + end)

    def reductions(self, start: int, end: int) -> Audio:
        self._read(end)
        return self.studio.tape.reductions(self._origin_frame + start, self._origin_frame + end)

    def played(self) -> set[tuple[str, str]]:
        """The kind and name of all that has been heard or run. Call it last, as it takes in all the rest."""
        self._take_in()
        heard = {(each.kind, each.name) for each in self.present(0, self._now()) if not each.reason}
        return heard | {(use["section"], use["name"]) for use in self._uses if not use["reason"]}

    def _read(self, end: int) -> None:
        if self._read_to < end:
            self._take_in()

    def _take_in(self) -> None:
        self._read_to = self._now()
        for entry in self.studio.new_entries():
            entry["frame"] -= self._origin_frame
            if entry["kind"] == "present":
                began, ended = ({Presence(*each) for each in entry[key]} for key in ("began", "ended"))
                self._changes.append((entry["frame"], (self._changes[-1][1] - ended) | began))
            else:
                (self._uses if entry["kind"] == "use" else self._events).append(entry)


def _between(entries: list[Entry], start: int, end: int) -> list[Entry]:
    return entries[bisect_left(entries, start, key=FRAME) : bisect_left(entries, end, key=FRAME)]
