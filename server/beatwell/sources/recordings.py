"""A project's sound files, decoded by workers as they are needed and ahead of that."""

import logging
import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from beatwell.errors import Refusal
from beatwell.project.files import ProjectFile
from beatwell.sources.file_cache import Decoding, FileCache, PassingFailure, Recording, default_folder
from beatwell.worker import Worker, WorkerLost

Progress = Callable[[int, int], None]
"""Is told how many files are done, and of how many."""

_TRIM_SHARE = 8
"""The cache is trimmed to this part under its bound, each time that it has grown by as much."""
_RETRY_SECONDS = 0.5
"""A passing failure stands for this long, so that the commands which waited for the file are told of it."""
_SPARED_SECONDS = 3.0
"""A file that was asked for is not trimmed for this long, in which the renderer maps it."""
_SLOW_WORKERS = max(1, min(4, (os.cpu_count() or 1) // 2))

_log = logging.getLogger(__name__)


def _import_file(wanted: Decoding, cache: FileCache) -> Recording:
    from beatwell.sources.importing import import_file  # only a worker loads the decoders

    return import_file(wanted, cache)


def _is_writable(folder: Path) -> bool:
    nearest = next(filter(os.path.exists, (folder, *folder.parents)), folder)
    return nearest.is_dir() and os.access(nearest, os.W_OK)


class Recordings:
    """Use it from one thread. It starts no thread or process until a file is not in the cache.

    There are two workers, so that a sound that is asked for does not wait behind those being made ready.
    """

    def __init__(self, sample_rate: int, most_bytes: int) -> None:
        self.on_first_use: Callable[[Decoding, Recording], None] | None = None
        self.files_to_decode = 0
        """How many `warm` has yet to look at."""
        self.new_problems: deque[str] = deque(maxlen=100)
        """Each problem is added once, for the owner to take and report."""
        self.excess_bytes = 0
        """How far the files in use kept the cache from being trimmed, when that was last tried."""
        self._most_bytes = most_bytes
        self._trimmed_bytes = most_bytes - most_bytes // _TRIM_SHARE
        folder = default_folder()
        self._temporary = None if _is_writable(folder) else TemporaryDirectory(ignore_cleanup_errors=True)
        self._cache = FileCache(self._temporary.name if self._temporary else str(folder), sample_rate)
        self._futures: dict[Decoding, Future[Recording]] = {}
        self._problems: dict[Decoding, str] = {}
        self._retry_at: dict[Decoding, float] = {}
        self._offered: dict[Decoding, tuple[float, float]] = {}
        """When each was first and last offered, with no break between."""
        self._spared: dict[str, float] = {}
        self._used: set[tuple[str, str]] = set()
        self._lock = threading.Lock()
        self._urgent, self._urgent_worker = ThreadPoolExecutor(1, "decode"), Worker()
        self._ahead, self._ahead_worker = ThreadPoolExecutor(1, "warm"), Worker()
        self._slow = ThreadPoolExecutor(_SLOW_WORKERS, "slow")
        self._slow_work: dict[Worker, Future[Recording] | None] = {
            Worker(): None for _ in range(_SLOW_WORKERS)
        }
        self._warming: Iterator[Decoding] | None = None
        self._files: set[ProjectFile] | None = None
        """Those that `warm` was last given. Work on an earlier version of one may fail after that."""
        self._untrimmed_bytes = 0
        self._is_closed = False

    def request(self, wanted: Decoding) -> Future[Recording]:
        """Never waits. The future fails with a Refusal that names the file and the cause."""
        future = self._future(wanted)
        if not (future.done() or future.running()):
            self._urgent.submit(self._make, wanted, future, self._urgent_worker)
        return future

    def offer(self, wanted: Decoding, rest_seconds: float = 0.0) -> bool:
        """For work that takes many seconds, and has workers of its own. Says whether it is done.

        It is begun only if one of those is free, and once it has been offered for `rest_seconds` with no
        break. So offer it again for as long as it is wanted.
        """
        future, now = self._future(wanted), time.monotonic()
        first, last = self._offered.get(wanted, (now, now))
        self._offered[wanted] = (first := first if now - last < rest_seconds else now), now
        if not (future.done() or future in self._slow_work.values()) and now - first >= rest_seconds:
            for worker, work in self._slow_work.items():
                if work is None or work.done():
                    self._slow_work[worker] = future
                    self._slow.submit(self._make, wanted, future, worker)
                    break
        return future.done()

    def ready(self, wanted: Decoding) -> Recording | None:
        """For playing it live. None while it is being decoded."""
        future = self.request(wanted)
        return future.result() if future.done() else None

    def wait(self, wanted: Decoding) -> Recording:
        """For playing it stepped or offline, where a passing failure is tried again at once."""
        if wanted in self._retry_at:
            self._retry_at[wanted] = 0.0
        return self.request(wanted).result()

    def warm(
        self, every: Iterable[Decoding], progress: Progress | None = None, past_the_bound: bool = False
    ) -> Future[None]:
        """Makes these ready in the background, smallest first, and forgets the rest and all failures.

        What the cache has no room for waits until it is played, unless `past_the_bound`.
        `progress` is called on another thread, and only once there is a file to decode.
        """
        rest = iter(every)
        first = list(islice(rest, 1))  # listing them all takes too long for the caller's thread
        with self._lock:
            self._warming = warming = chain(first, rest)
            self.files_to_decode = len(first)
        if not first and not self._futures:
            done: Future[None] = Future()
            done.set_result(None)
            return done
        return self._ahead.submit(
            self._warm, warming, progress, math.inf if past_the_bound else self._trimmed_bytes
        )

    def problems(self) -> list[str]:
        """For each file that could not be decoded: its name and the cause."""
        files, problems = self._files, self._problems.copy().items()
        return sorted({problem for wanted, problem in problems if files is None or wanted.file in files})

    def trim_soon(self) -> None:
        """Call it after letting go of files, to have the cache brought within its bound."""
        self._urgent.submit(self._trim)

    def close(self) -> None:
        self._warming, self._is_closed = None, True
        for worker in (self._urgent_worker, self._ahead_worker, *self._slow_work):
            worker.close()
        for threads in (self._urgent, self._ahead, self._slow):
            threads.shutdown(cancel_futures=True)
        if self._untrimmed_bytes or self.excess_bytes:
            self._spared.clear()
            self._trim()
        if self._temporary:
            self._temporary.cleanup()

    def note_use(self, wanted: Decoding, recording: Recording) -> None:
        if self.on_first_use and (use := (wanted.file.name, recording.content_hash)) not in self._used:
            self._used.add(use)
            self.on_first_use(wanted, recording)

    def _future(self, wanted: Decoding) -> Future[Recording]:
        """It is done already if the cache has the file, or if the file has failed."""
        if (known := self._futures.get(wanted)) is not None:
            if not known.done():
                return known
            if known.exception() and time.monotonic() < self._retry_at.get(wanted, math.inf):
                return known
            if not known.exception() and known.result().is_intact():
                return known
            self._futures.pop(wanted, None)
        future: Future[Recording] = Future()
        if found := self._cache.find(wanted):
            future.set_result(found)
        return self._futures.setdefault(wanted, future)

    def _warm(self, warming: Iterator[Decoding], progress: Progress | None, most_bytes: float) -> None:
        every = dict.fromkeys(sorted(warming, key=lambda wanted: wanted.file.stamp or ()))
        self._files = files = {wanted.file for wanted in every}
        for wanted in [wanted for wanted in self._futures.copy() if wanted.file not in files]:
            self._futures.pop(wanted, None)
        for wanted in self._problems.copy():
            self._futures.pop(wanted, None)
            if wanted not in every:
                self._problems.pop(wanted, None)
        size_bytes, last_bytes, has_decoded = 0, 0, False
        for count, wanted in enumerate(every, 1):
            if not self._count_left(warming, len(every) - count + 1):
                return
            future = self._future(wanted)
            if not future.done() and size_bytes + last_bytes < most_bytes:  # the next is no smaller
                self._make(wanted, future, self._ahead_worker)
                has_decoded = True
                future.exception()  # the other worker may have begun it
            if future.done() and not future.exception():
                size_bytes += (last_bytes := future.result().size_bytes)
            if progress and has_decoded:
                progress(count, len(every))
        self._count_left(warming, 0)
        if has_decoded:
            self._trim()

    def _count_left(self, warming: Iterator[Decoding], count: int) -> bool:
        """False if a later call of `warm` has taken over."""
        with self._lock:
            if warming is self._warming:
                self.files_to_decode = count
            return warming is self._warming

    def _make(self, wanted: Decoding, future: Future[Recording], worker: Worker) -> None:
        with self._lock:
            if future.done() or future.running():
                return
            future.set_running_or_notify_cancel()
        try:
            if wanted.file.stamp is None:
                raise Refusal("there is no such file")
            try:
                recording = worker.call(_import_file, wanted, self._cache)
            except WorkerLost:  # the system may have ended it for its memory, through no fault of this file
                recording = worker.call(_import_file, wanted, self._cache)
        except (Refusal, WorkerLost, RuntimeError) as error:
            is_fault = isinstance(error, RuntimeError)
            problem = f"{wanted.file}: {'a fault in Beatwell' if is_fault else error}"
            if is_fault:
                _log.exception("a fault in Beatwell while decoding %s", wanted.file)
            if self._problems.get(wanted) != problem and not self._is_closed:
                self.new_problems.append(problem)
            self._problems[wanted] = problem
            self._retry_at.pop(wanted, None)
            if isinstance(error, PassingFailure | WorkerLost):
                self._retry_at[wanted] = time.monotonic() + _RETRY_SECONDS
            future.set_exception(Refusal(problem))
            return
        self._problems.pop(wanted, None)
        self._retry_at.pop(wanted, None)
        if worker is not self._ahead_worker:
            self._spared[recording.path] = time.monotonic() + _SPARED_SECONDS
        future.set_result(recording)
        self._untrimmed_bytes += recording.size_bytes
        if self._untrimmed_bytes > self._most_bytes // _TRIM_SHARE:
            self._trim()

    def _trim(self) -> None:
        self._untrimmed_bytes = 0
        spared = {path for path, until in self._spared.copy().items() if until > time.monotonic()}
        self.excess_bytes = self._cache.trim(self._trimmed_bytes, spared)
