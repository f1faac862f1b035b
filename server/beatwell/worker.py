"""A process for slow work, which in a thread would hold the GIL and so hold up the conductor."""

import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO, ParamSpec, TypeVar

from beatwell.errors import Refusal

P = ParamSpec("P")
T = TypeVar("T")

IDLE_SECONDS = 30.0
_NICENESS = 5

_replies: list[BinaryIO] = []
"""In a worker's process, the stream to its parent."""


def start_module(name: str, *arguments: object, **options: Any) -> "subprocess.Popen[bytes]":
    """Runs a module with a pipe to its stdin. A process group of its own spares it the server's Ctrl-C."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", name, *map(str, arguments)],
        stdin=subprocess.PIPE,
        process_group=0 if os.name == "posix" else None,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        **options,
    )


class WorkerLost(Exception):
    """The process was closed, or died, during a call."""


class Worker:
    """Starts its process on the first call, and ends it when it has been idle, to give the memory back."""

    def __init__(self, idle_seconds: float = IDLE_SECONDS) -> None:
        self._idle_seconds = idle_seconds
        self._process: subprocess.Popen[bytes] | None = None
        self._idle_timer: threading.Timer | None = None
        self._turn = threading.Lock()
        self._closed = False

    def call(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Waits for the result, so call it from a thread. All of it must pickle. Refusals pass through."""
        return self.follow(lambda _news: None, function, *args, **kwargs)

    def follow(
        self, on_news: Callable[[Any], None], function: Callable[P, T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """As `call`, and meanwhile hands on each value that the function gives to `report`."""
        request = pickle.dumps((function, args, kwargs))
        with self._turn:
            if self._idle_timer:
                self._idle_timer.cancel()
            try:
                process = self._running()
                assert process.stdin and process.stdout
                process.stdin.write(request)
                process.stdin.flush()
                result: T
                while len(reply := pickle.load(process.stdout)) == 1:
                    on_news(reply[0])
                result, error = reply
            except (OSError, EOFError, pickle.UnpicklingError) as cause:
                self._end()
                raise WorkerLost(f"its worker process ended ({cause})") from None
            self._idle_timer = threading.Timer(self._idle_seconds, self._end_if_idle)
            self._idle_timer.daemon = True
            self._idle_timer.start()
        if error:
            raise error
        return result

    def close(self) -> None:
        """From any thread. It does not wait for a call to finish."""
        self._closed = True
        if process := self._process:
            process.kill()
        with self._turn:
            if self._idle_timer:
                self._idle_timer.cancel()
            self._end()

    def _running(self) -> "subprocess.Popen[bytes]":
        if not self._closed and (self._process is None or self._process.poll() is not None):
            self._end()
            self._process = start_module(__name__, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        if self._closed or not self._process:
            raise EOFError("it was closed")
        return self._process

    def _end_if_idle(self) -> None:
        if self._turn.acquire(blocking=False):
            try:
                self._end()
            finally:
                self._turn.release()

    def _end(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:  # closes its pipes, and waits for it
                process.kill()


def report(news: object) -> None:
    """Tells the parent of a call's progress. Outside a worker it does nothing."""
    _reply(news)


def _reply(*values: object) -> None:
    for stream in _replies:
        pickle.dump(values, stream)
        stream.flush()


def _exit_when_orphaned(parent: int) -> None:
    """An idle worker sees its input close. This ends a busy one."""
    while os.getppid() == parent:
        threading.Event().wait(0.5)
    os._exit(0)


def _serve(requests: BinaryIO) -> None:
    while True:
        function, args, kwargs = pickle.load(requests)
        reply: tuple[Any, Exception | None]
        try:
            reply = (function(*args, **kwargs), None)
        except Refusal as refusal:
            reply = (None, refusal)
        except Exception:
            reply = (None, RuntimeError(f"in a worker process: {traceback.format_exc()}"))
        _reply(*reply)


def main() -> None:
    _replies.append(os.fdopen(os.dup(sys.stdout.fileno()), "wb"))
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # so that a library's print cannot spoil a reply
    if sys.platform != "win32":
        os.nice(_NICENESS)
        threading.Thread(target=_exit_when_orphaned, args=(os.getppid(),), daemon=True).start()
    with suppress(EOFError, BrokenPipeError):
        _serve(sys.stdin.buffer)


if __name__ == "__main__":
    sys.modules["beatwell.worker"] = sys.modules[__name__]  # so that the work imports this very module
    main()
