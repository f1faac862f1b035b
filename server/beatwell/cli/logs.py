"""Writes a server's log to stderr, so that neither a flood nor an unread pipe can stall the server."""

import logging
import queue
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from beatwell.errors import escaped_lines
from beatwell.server.rate_limits import RateLimiter

_BACKLOG = 200
_STDERR = 2


class _Handler(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.lines: queue.Queue[str] = queue.Queue(_BACKLOG)
        self._rate_limiter = RateLimiter(time.perf_counter)

    def emit(self, record: logging.LogRecord) -> None:
        if self._rate_limiter.spend(None, "log-lines"):
            with suppress(queue.Full):
                # Later lines are indented, so that no text can pass for an entry of its own.
                text = escaped_lines(self.format(record)).replace("\n", "\n  ")
                self.lines.put_nowait(f"{record.levelname.lower()}: {text}\n")

    def write_out(self) -> None:
        # Unbuffered, so that it holds no lock at exit. A Windows console would garble an os.write.
        with suppress(OSError), open(_STDERR, "wb", buffering=0, closefd=False) as stream:
            while line := self.lines.get():
                stream.write(line.encode(errors="backslashreplace"))


@contextmanager
def logging_to_stderr() -> Iterator[None]:
    handler = _Handler()
    writer = threading.Thread(target=handler.write_out, daemon=True)
    writer.start()
    logging.getLogger("beatwell").setLevel(logging.INFO)
    logging.getLogger().addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger().removeHandler(handler)
        with suppress(queue.Full):
            handler.lines.put_nowait("")
        writer.join(timeout=0.5)
