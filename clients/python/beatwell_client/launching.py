"""A client that brings its own server, and keeps it running."""

import threading
import time
from collections.abc import Iterable

from .client import Client
from .errors import NoServerError
from .events import ServerFailedEvent
from .listener import log
from .process import ServerPath, ServerProcess

MOST_RESTARTS = 3
"""In a row. A server that has run for SOUND_SECONDS begins the count again."""
SOUND_SECONDS = 30
_WATCH_SECONDS = 0.05


def launch(
    server: ServerPath | None = None, flags: Iterable[object] = (), *, timeout_seconds: float = 2
) -> "LaunchedClient":
    """Starts a server on a free port, and gives a client once it is ready. Raises NoServerError if it fails.

    `server` is a folder from `beatwell package`; without it, the Beatwell of this Python is run. `flags` are
    those of `beatwell serve`. It has no console unless they hold `--http`. The server is started again if it
    dies, and given the game's state. It ends when the client is closed or this process ends.
    """
    return LaunchedClient(server, ["--no-http", *flags], timeout_seconds)


class LaunchedClient(Client):
    """What `launch` gives. `process` is the server that is running, or the last one."""

    def __init__(self, server: ServerPath | None, flags: list[object], timeout_seconds: float) -> None:
        self._path, self._flags = server, flags
        self.process = ServerProcess(*flags, server=server)
        super().__init__(self.process.port, timeout_seconds=timeout_seconds)
        self._closing = threading.Event()
        self._keeper = threading.Thread(target=self._keep_running, name="beatwell-server", daemon=True)
        self._keeper.start()

    def close(self) -> None:
        self._closing.set()
        self._keeper.join()
        super().close()
        self.process.close()

    def _keep_running(self) -> None:
        restarts, started_at, reason = 0, time.monotonic(), ""
        while not self._closing.wait(_WATCH_SECONDS):
            if self.process.running:
                continue
            if not reason:
                reason = f"the server ended: {self.process.last_words()}"
                restarts = 0 if time.monotonic() - started_at > SOUND_SECONDS else restarts
                self._outbox.is_starting = True
                self.process.close()
            if restarts == MOST_RESTARTS:
                log.error("%s", reason)
                with self._listener.lock:
                    self._outbox.is_starting, self._listener.is_lost = False, True
                    self._listener.agenda.add(ServerFailedEvent(reason, heard_at=self.now()), 0)
                return
            restarts += 1
            try:
                again = (*self._flags, "--port", self.port, "--numbered")  # the crashed take's files stay
                self.process = ServerProcess(*again, server=self._path)
                started_at, reason = time.monotonic(), ""
            except NoServerError as error:
                reason = str(error)
