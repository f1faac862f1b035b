"""A stepped server that records, kept from one test to the next."""

import tempfile
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import ServerError
from ..process import ServerProcess
from ..remote import Remote
from .tape import Tape

BLOCK_FRAMES = 256
MOST_BYTES = 500_000_000  # of recording, after which the next test has a new server
TIMEOUT_SECONDS = 30
MOST_TRACKS_READ = 256


class Settings(NamedTuple):
    project: Path | None = None
    seed: int = 0
    sample_rate: int = 48000


class Studio:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.sample_rate = settings, settings.sample_rate
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="beatwell-")))
            self.server = stack.enter_context(
                ServerProcess(
                    *("--output", "stepped", "--no-http", "--tape", folder),
                    *("--seed", settings.seed, "--sample-rate", settings.sample_rate),
                    *(("--project", settings.project) if settings.project else ()),
                )
            )
            self._remote = stack.enter_context(Remote(self.server.port, timeout_seconds=TIMEOUT_SECONDS))
            self._remote.step(0)
            self.tape = Tape(folder)
            stack.callback(self.tape.close)
            self.close = stack.pop_all().close

    @property
    def usable(self) -> bool:
        return self.server.running and self.tape.size_bytes < MOST_BYTES

    def clear(self) -> dict[str, Any]:
        """Makes it sound as a new server would, and gives its status."""
        remote = self._remote
        remote.set_latency(0)
        remote.reset()  # twice, so that nothing of the ending is logged or limited in the next test
        remote.step((2 * BLOCK_FRAMES - remote.status()["frame"] % BLOCK_FRAMES) / self.sample_rate)
        remote.reset()
        self.new_entries()
        return remote.status()

    def new_entries(self) -> list[dict[str, Any]]:
        """Brings the tape up to date, and gives the lines of its log since the last call."""
        if self.server.running:
            self._remote.step(0)
        return self.tape.new_entries()

    def names(self, kinds: Iterable[str]) -> list[str]:
        return [name for kind in kinds for name in self._remote.names(kind)]

    def onset_names(self) -> list[str]:
        """Of a large library it reads only the first songs, and the one that is playing."""
        remote, status = self._remote, self._remote.status()
        names = [*self.names(["sounds", "parts", *["terrains"] * ("terrain" in status)])]
        for track in filter(None, [*list(remote.names("tracks"))[:MOST_TRACKS_READ], status["track"]]):
            with suppress(ServerError):  # a song that cannot be played has no sections
                names += remote.track_map(track).sections
        return names

    def buses(self) -> dict[str, str]:
        """Each, with the one that it joins."""
        buses: dict[str, str] = self._remote.status()["buses"]
        return buses
