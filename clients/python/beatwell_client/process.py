"""Runs a server as a child process. It must be installed in this Python, but is not imported."""

import re
import subprocess
import sys
import tempfile
import threading
from typing import Self

from .errors import NoServerError

START_SECONDS = 60
STOP_SECONDS = 10


class ServerProcess:
    """`beatwell serve` on a free port, with the given flags. It is ready once made."""

    def __init__(self, *flags: object) -> None:
        # -P: a game's own random.py or beatwell.py in the current folder must not stand in for the real one.
        command = [sys.executable, "-P", "-m", "beatwell", "serve", "--port", "0", *map(str, flags)]
        self._log = tempfile.TemporaryFile("a+", errors="replace")  # noqa: SIM115 - lives as long as the process
        self._process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=self._log, text=True
        )
        try:
            self.port, self.output = self._read_ready_line()
        except BaseException:
            self.close()
            raise

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def log(self) -> str:
        """Its warnings and errors so far."""
        self._log.seek(0)
        return self._log.read().strip()

    def close(self) -> None:
        """Lets it finish its files, and waits until it is gone."""
        with self._process, self._log:
            self._process.terminate()
            try:
                self._process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                pass
            finally:
                self._process.kill()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read_ready_line(self) -> tuple[int, str]:
        assert self._process.stdout
        watchdog = threading.Timer(START_SECONDS, self._process.kill)
        watchdog.start()
        try:
            for line in self._process.stdout:
                if ready := re.match(r"beatwell ready port=(\d+) output=(\w+)", line):
                    return int(ready[1]), ready[2]
        finally:
            watchdog.cancel()
        raise NoServerError(f"the server did not start: {self.log() or 'it gave no reason'}")
