"""Runs a server as a child process: a packaged one, or the one installed in this Python."""

import os
import re
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import Self

from .errors import NoServerError

START_SECONDS = 60
STOP_SECONDS = 10
LOG_CHARACTERS = 2000

ServerPath = str | os.PathLike[str]


def command_of(server: ServerPath | None) -> list[str]:
    if server is None:
        # -P: a game's own random.py or beatwell.py in the current folder must not stand in for the real one.
        return [sys.executable, "-P", "-m", "beatwell"]
    path = Path(server).absolute()
    return [str(path / ("beatwell.exe" if os.name == "nt" else "beatwell") if path.is_dir() else path)]


class ServerProcess:
    """`beatwell serve` on a free port, with the given flags. It is ready once made.

    It ends with this process at the latest. `server` is a folder from `beatwell package`, or its program.
    """

    def __init__(self, *flags: object, server: ServerPath | None = None) -> None:
        command = [*command_of(server), "serve", "--port", "0", "--exit-on-eof", *map(str, flags)]
        self._log = tempfile.TemporaryFile("a+", encoding="utf-8", errors="replace")  # noqa: SIM115
        self._logged = ""
        try:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                encoding="utf-8",
                errors="replace",
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            self._log.close()
            raise NoServerError(f"the server did not start: {command[0]}: {error.strerror}") from None
        try:
            self.port, self.output = self._read_ready_line()
        except BaseException:
            self.close()
            raise

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    @property
    def pid(self) -> int:
        return self._process.pid

    def log(self) -> str:
        """Its warnings and errors so far. They are sure to be whole only once it is closed."""
        if not self._log.closed:
            self._log.seek(0)
            self._logged = self._log.read().strip()
        return self._logged

    def last_words(self) -> str:
        """Why it ended, as far as can be told."""
        return self.log()[-LOG_CHARACTERS:] or f"it gave no reason (exit code {self._process.poll()})"

    def close(self) -> None:
        """Lets it finish its files, and waits until it is gone."""
        assert self._process.stdin
        if self._process.stdin.closed:
            return
        with self._process, self._log:
            self._process.stdin.close()
            if os.name == "posix":  # a fork of this process may hold the input open
                self._process.terminate()
            try:
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(STOP_SECONDS)
            finally:
                self._process.kill()
                self.log()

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
            self._process.wait()
        finally:
            watchdog.cancel()
        raise NoServerError(f"the server did not start: {self.last_words()}")
