"""A project's sound files, decoded by workers as they are needed and ahead of that."""

import logging
import math
import os
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import chain, islice
from tempfile import TemporaryDirectory

from beatwell.errors import Refusal
from beatwell.project.files import ProjectFile
from beatwell.sources.file_cache import (
    LONG_SECONDS,
    Decoding,
    FileCache,
    PassingFailure,
    Recording,
    default_folder,
)
from beatwell.worker import Worker, WorkerLost

Progress = Callable[[int, int], None]
"""A callback that takes the number of files that are done, and the total."""

_TRIMMED_SHARE, _GROWTH_SHARE = 3 / 4, 1 / 32
"""The cache is trimmed to the first share of its bound each time that it has grown by the second. That leaves
room for the next song."""
_LONG_WORKERS = 4
_RETRY_SECONDS = 0.5
"""A passing failure stands for this long, so that the commands which waited for the file are told of it."""
_SPARED_SECONDS = 3.0
"""A file that was asked for is not trimmed for this long, in which the renderer maps it."""
_SLOW_WORKERS = max(1, min(4, (os.cpu_count() or 1) // 2))

_log = logging.getLogger(__name__)


def _import_file(wanted: Decoding, cache: FileCache) -> Recording:
    from beatwell.sources.importing import import_file  # only a worker loads the decoders

    return import_file(wanted, cache)


class Recordings:
    """Use it from one thread. It starts no process until a file is not in the cache.

    Short files, long files, warming and slow work each have their own workers, so none waits behind another.
    """

    def __init__(self, sample_rate: int, most_bytes: int) -> None:
        self.on_first_use: Callable[[Decoding, Recording], None] | None = None
        self.new_problems: deque[str] = deque(maxlen=100)
        """Each problem is added once, for the owner to take and report."""
        self.excess_bytes = 0
        """How far the files in use kept the cache above its bound, when it was last trimmed."""
        self.in_progress: dict[Decoding, Recording] = {}
        """The long files that are being written, each as far as its worker has got."""
        self.long_frames = LONG_SECONDS * sample_rate
        self._most_bytes, self._trimmed_bytes = most_bytes, int(most_bytes * _TRIMMED_SHARE)
        folder = default_folder()
        nearest = next(filter(os.path.exists, (folder, *folder.parents)), folder)
        is_writable = nearest.is_dir() and os.access(nearest, os.W_OK)
        self._temporary = None if is_writable else TemporaryDirectory(ignore_cleanup_errors=True)
        self._cache = FileCache(self._temporary.name if self._temporary else str(folder), sample_rate)
        self._futures: dict[Decoding, Future[Recording]] = {}
        self._problems: dict[Decoding, str] = {}
        self._retry_at: dict[Decoding, float] = {}
        self._offered: dict[Decoding, tuple[float, float]] = {}
        """When each was first and last offered, with no break between."""
        self._spared_until: dict[str, float] = {}
        self._used: set[tuple[str, str]] = set()
        self._lock = threading.Lock()
        self._pools = list(map(ThreadPoolExecutor, (1, _LONG_WORKERS, 1, _SLOW_WORKERS)))
        self._urgent, self._long, self._ahead, self._slow = self._pools
        self._worker_of_thread: defaultdict[int, Worker] = defaultdict(Worker)
        self._slow_work: list[Future[Recording]] = []
        self._files_left = [0]
        """The count of the latest `warm`. An earlier call ends when it finds that its list is not this."""
        self._files: set[ProjectFile] | None = None
        """The files that `warm` was last given. Work on an earlier version of one may fail after that."""
        self._untrimmed_bytes = 0
        self._is_closed = False

    @property
    def files_to_decode(self) -> int:
        return self._files_left[0]

    def request(self, wanted: Decoding) -> Future[Recording]:
        """Never waits. The future fails with a Refusal that names the file and the cause."""
        future = self._future(wanted)
        if not (future.done() or future.running()):
            (self._long if wanted.file.seems_long else self._urgent).submit(self._make, wanted, future)
        return future

    def offer(self, wanted: Decoding, rest_seconds: float = 0.0) -> bool:
        """Requests work that takes many seconds, and says whether it is done.

        The work begins only if a worker is free, and once it has been offered for `rest_seconds` with no
        break. So offer it again for as long as it is wanted.
        """
        future, now = self._future(wanted), time.monotonic()
        first, last = self._offered.get(wanted, (now, now))
        self._offered[wanted] = (first := first if now - last < rest_seconds else now), now
        self._slow_work = busy = [work for work in self._slow_work if not work.done()]
        if (
            not (future.done() or future in busy)
            and len(busy) < _SLOW_WORKERS
            and now - first >= rest_seconds
        ):
            busy.append(future)
            self._slow.submit(self._make, wanted, future)
        return future.done()

    def wait(self, wanted: Decoding) -> Recording:
        """For stepped and offline time, in which a passing failure is tried again at once."""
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
        self._files_left = left = [len(first)]
        most_bytes = math.inf if past_the_bound else self._trimmed_bytes
        return self._ahead.submit(self._warm, chain(first, rest), left, progress, most_bytes)

    def problems(self) -> list[str]:
        """For each file that could not be decoded: its name and the cause."""
        files, problems = self._files, self._problems.copy().items()
        return sorted({problem for wanted, problem in problems if files is None or wanted.file in files})

    def bad_files(self) -> set[ProjectFile]:
        """Those that could not be decoded."""
        return {wanted.file for wanted in self._problems.copy()}

    def trim_soon(self) -> None:
        """Call it after letting go of files, to have the cache brought within its bound."""
        self._urgent.submit(self._trim)

    def close(self) -> None:
        with self._lock:
            self._files_left, self._is_closed = [0], True
        for worker in self._worker_of_thread.values():
            worker.close()
        for threads in self._pools:
            threads.shutdown(cancel_futures=True)
        if self._untrimmed_bytes or self.excess_bytes:
            self._cache.trim(self._trimmed_bytes)
        if self._temporary:
            self._temporary.cleanup()

    def note_use(self, wanted: Decoding, recording: Recording) -> None:
        if self.on_first_use and (use := (wanted.file.name, recording.content_hash)) not in self._used:
            self._used.add(use)
            self.on_first_use(wanted, recording)

    def _future(self, wanted: Decoding) -> Future[Recording]:
        """The future is done already if the cache has the file, or if the file has failed."""
        if known := self._futures.get(wanted):
            is_due = time.monotonic() >= self._retry_at.get(wanted, math.inf)
            if not known.done() or (not is_due if known.exception() else known.result().is_intact()):
                return known
            self._futures.pop(wanted, None)
        future: Future[Recording] = Future()
        if found := self._cache.find(wanted):
            future.set_result(found)
        return self._futures.setdefault(wanted, future)

    def _warm(
        self, listed: Iterable[Decoding], left: list[int], progress: Progress | None, most_bytes: float
    ) -> None:
        every = dict.fromkeys(sorted(listed, key=lambda wanted: wanted.file.stamp or ()))
        self._files = files = {wanted.file for wanted in every}
        for wanted, future in self._futures.copy().items():
            if (wanted.file not in files and future.done()) or wanted in self._problems:
                self._futures.pop(wanted, None)
        for wanted in self._problems.copy().keys() - every.keys():
            self._problems.pop(wanted, None)
        size_bytes, last_bytes, has_decoded = 0, 0, False
        for count, wanted in enumerate(every, 1):
            if left is not self._files_left:
                return
            left[0], future = len(every) - count + 1, self._future(wanted)
            if not future.done() and size_bytes + last_bytes < most_bytes:  # the next is no smaller
                self._make(wanted, future, spared_seconds=0)
                has_decoded = True
                future.exception()  # another worker may have begun it
            if future.done() and not future.exception():
                size_bytes += (last_bytes := future.result().size_bytes)
            if progress and has_decoded:
                progress(count, len(every))
        left[0] = 0
        if has_decoded:
            self._trim()

    def _make(
        self, wanted: Decoding, future: Future[Recording], spared_seconds: float = _SPARED_SECONDS
    ) -> None:
        with self._lock:
            if future.done() or future.running():
                return
            future.set_running_or_notify_cancel()
            worker = None if self._is_closed else self._worker_of_thread[threading.get_ident()]
        self._retry_at.pop(wanted, None)
        on_progress = partial(self._note_progress, wanted)
        try:
            if not (worker and wanted.file.stamp):
                raise Refusal("there is no such file" if worker else "the server is closing")
            try:
                recording = worker.follow(on_progress, _import_file, wanted, self._cache)
            except WorkerLost:  # the system may have ended it for its memory, through no fault of this file
                recording = worker.follow(on_progress, _import_file, wanted, self._cache)
        except (Refusal, WorkerLost, RuntimeError) as error:
            if is_fault := isinstance(error, RuntimeError):
                _log.exception("a fault in Beatwell while decoding %s", wanted.file)
            problem = f"{wanted.file}: {'a fault in Beatwell' if is_fault else error}"
            if self._problems.get(wanted) != problem and not self._is_closed:
                self.new_problems.append(problem)
            self._problems[wanted] = problem
            if isinstance(error, PassingFailure | WorkerLost):
                self._retry_at[wanted] = time.monotonic() + _RETRY_SECONDS
            future.set_exception(Refusal(problem))
            self.in_progress.pop(wanted, None)
            return
        self._problems.pop(wanted, None)
        self._spared_until[recording.path] = time.monotonic() + spared_seconds
        future.set_result(recording)
        if not self.in_progress.pop(wanted, None):
            self._grow(recording.size_bytes)

    def _note_progress(self, wanted: Decoding, recording: Recording) -> None:
        is_new, self.in_progress[wanted] = wanted not in self.in_progress, recording
        if is_new:
            self._grow(recording.size_bytes)

    def _grow(self, size_bytes: int) -> None:
        self._untrimmed_bytes += size_bytes
        if self._untrimmed_bytes > self._most_bytes * _GROWTH_SHARE:
            self._trim()

    def _trim(self) -> None:
        self._untrimmed_bytes = 0
        spared = {path for path, until in self._spared_until.copy().items() if until > time.monotonic()}
        self.excess_bytes = self._cache.trim(self._trimmed_bytes, spared)
