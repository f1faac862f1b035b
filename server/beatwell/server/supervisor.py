"""Keeps a renderer process running, and follows its clock."""

import logging
import math
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from struct import Struct

from beatwell.renderer.core import ffi, lib
from beatwell.renderer.graph import Graph
from beatwell.renderer.messages import MappedFile, Setup, StreamNotice
from beatwell.renderer.samples import BLOCK
from beatwell.renderer.shared_memory import SharedMemory, new_handle
from beatwell.time.heard import HeardClock, Report
from beatwell.worker import start_module

_FROZEN_SECONDS = 0.5
_STARTING_SECONDS = 20.0
_RETRY_SECONDS = 1.0
_LONGEST_COUNTED_WAIT_SECONDS = 0.21
"""When the whole machine stalls or sleeps, the renderer is not to blame."""
_LOAD_SECONDS = 0.5
_REPORT = Struct("=qiiddd")
_FROM_DAC, _DROPOUT, _NEW_STREAM, _SOUNDED = (
    lib.BW_FROM_DAC,
    lib.BW_DROPOUT,
    lib.BW_NEW_STREAM,
    lib.BW_SOUNDED,
)

_log = logging.getLogger(__name__)


class Supervisor:
    """The conductor's sink. While there is no renderer, `clock` goes on by the monotonic clock."""

    def __init__(
        self, setup: Setup, clip_frames: Callable[[], int], now: Callable[[], float] = time.perf_counter
    ) -> None:
        """`clip_frames` may take its time, as it is called while the renderer's process starts."""
        self._now = now
        self._spawn(handle := new_handle())
        self.memory = SharedMemory(clip_frames(), setup.device.channels, handle)
        self.clock = HeardClock(setup.device.sample_rate, now())
        self.playing: StreamNotice | None = None
        """None while a renderer is starting."""
        self.xruns = self.restarts = 0
        self.load = 0.0
        self.is_silent = True
        self.reported_frame = 0
        """The end of what is known to have been given out."""
        self.buffer_frames = setup.device.buffer_frames
        self._setup = setup
        self._delay_frames: int = lib.bw_delay_frames(setup.device.sample_rate)
        self._graph: Graph | None = None
        self._files: dict[int, MappedFile] = {}
        self._reports = ffi.new("BwReport[]", 512)
        self._checked_at = self._now()
        self._hand_over()

    def send(self, op: bytes) -> None:
        if not lib.bw_send(self.memory.core, op, len(op)):
            self._overflowed = True

    def set_graph(self, graph: Graph) -> None:
        self._graph = graph
        self._tell(graph)

    def map_file(self, region: int, path: Path | None) -> None:
        self._files[region] = MappedFile(region, path)
        self._tell(self._files[region])

    def load_head(self) -> None:
        """Each renderer process has loaded it before it plays."""

    def rendered(self) -> int:
        return self.reported_frame

    @property
    def is_building(self) -> bool:
        """A renderer that plays has yet to take up a graph or a file."""
        return self.playing is not None and not self.memory.messages.is_done

    @property
    def has_exited(self) -> bool:
        return self._process.poll() is not None

    def first_open_frame(self, in_seconds: float) -> int:
        """The first frame of the first callback that will not have begun by then."""
        buffer_frames, next_frame = self.buffer_frames, self.memory.core.next_callback_frame
        at_risk = self.clock.frame_at(self._now() + self.clock.lead_seconds + in_seconds)
        if at_risk > next_frame:
            next_frame += math.ceil((at_risk - next_frame) / buffer_frames) * buffer_frames
        frame: int = next_frame + self._delay_frames
        return frame + -frame % BLOCK

    def seconds_until_rendered(self, frame: int) -> float:
        """Until the callback that renders that frame begins, which may be a whole buffer before it."""
        first = frame - frame % BLOCK - self._delay_frames
        first -= (first - self.memory.core.next_callback_frame) % self.buffer_frames
        return self.clock.time_at(first) - self.clock.lead_seconds - self._now()

    def read_reports(self, on_played: Callable[[int, int], None]) -> None:
        """`on_played` is given the first frame and the end of each stretch that was given out."""
        while count := lib.bw_read_reports(self.memory.core, self._reports, len(self._reports)):
            self._quiet_seconds, add = 0.0, self.clock.add
            first = end = self._reports[0].frame
            played_frames, busy_seconds, sounded = 0, 0.0, 0
            for frame, frames, flags, called_at, heard_at, busy in _REPORT.iter_unpack(
                ffi.buffer(self._reports, count * _REPORT.size)
            ):
                if flags & _NEW_STREAM:
                    self.clock.restart()
                add(Report(frame, called_at, heard_at, flags & _FROM_DAC, flags & _DROPOUT))
                self.xruns += bool(flags & _DROPOUT)
                if frame != end:
                    on_played(first, end)
                    first = frame
                end = frame + frames
                played_frames += frames
                busy_seconds += busy
                sounded |= flags & _SOUNDED
            on_played(first, end)
            self.reported_frame, self.is_silent = end, not sounded
            seconds = played_frames / self._setup.device.sample_rate
            self.load += (busy_seconds - self.load * seconds) / max(_LOAD_SECONDS, seconds)
            self._has_reported = True
        if self._has_reported:
            for notice in self.memory.notices.take():
                self.playing = notice

    def restart_if_failed(self) -> bool:
        """If so, the caller must hand the new renderer the present state."""
        now = self._now()
        self._quiet_seconds += min(now - self._checked_at, _LONGEST_COUNTED_WAIT_SECONDS)
        self._checked_at = now
        buffer_seconds = self.buffer_frames / self._setup.device.sample_rate
        if self.has_exited and (self.playing or self._quiet_seconds > _RETRY_SECONDS):
            why = f"exited with code {self._process.returncode}"
        elif self._quiet_seconds > (_FROZEN_SECONDS + buffer_seconds if self.playing else _STARTING_SECONDS):
            why = "or its audio device stopped playing"
        elif self._overflowed:
            why = "fell too far behind"
        else:
            return False
        _log.warning("the renderer %s, so it is being restarted; the beat goes on", why)
        self._kill()
        self.restarts += 1
        frame = max(self.reported_frame + self._delay_frames, int(self.clock.frame_at(now)))
        frame += -frame % BLOCK
        self._setup = self._setup._replace(anchor=(frame, self.clock.time_at(frame)))
        self._spawn(self.memory.handle)
        self._hand_over()
        return True

    def close(self) -> None:
        try:
            self._process.communicate(timeout=_FROZEN_SECONDS)  # closes its stdin
        except subprocess.TimeoutExpired:
            self._kill()

    def _tell(self, message: object) -> None:
        """A byte on its stdin wakes the renderer.

        One for every message could fill the pipe of a frozen one.
        """
        self._overflowed |= not self.memory.messages.put(message)
        if self.memory.messages.is_at_last:
            self._write(b"\n")

    def _kill(self) -> None:
        self._process.kill()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=1)
        if self._process.stdin:
            self._process.stdin.close()

    def _spawn(self, handle: str) -> None:
        """The renderer exits when its stdin closes, and is hung up on even if it is frozen then."""
        inherited = () if sys.platform == "win32" else (int(handle),)
        self._process = start_module(
            "beatwell.renderer", handle, bufsize=0, stdout=subprocess.DEVNULL, pass_fds=inherited
        )

    def _hand_over(self) -> None:
        memory = self.memory
        self.playing, self._quiet_seconds, memory.core.voices = None, 0.0, 0
        self._overflowed = self._has_reported = False
        memory.clear_queues()
        files = [file for file in self._files.values() if file.path]
        for message in (self._setup, *files, *([self._graph] if self._graph else [])):
            memory.messages.put(message)
        self._write(f"{len(memory.clips)} {self._setup.device.channels}\n".encode())

    def _write(self, line: bytes) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.write(line)
