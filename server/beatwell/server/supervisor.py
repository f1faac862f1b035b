"""Keeps a renderer process running, and follows its clock."""

import logging
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from beatwell.renderer.link import Link, Playing, Setup
from beatwell.renderer.ops import Op, Reset, Rewire
from beatwell.renderer.samples import BLOCK
from beatwell.time.heard import HeardClock, Report

_FROZEN_SECONDS = 0.5
_STARTING_SECONDS = 20.0
_RETRY_SECONDS = 1.0
_LONGEST_COUNTED_WAIT_SECONDS = 0.1
"""When the whole machine stalls or sleeps, the renderer is not to blame."""
_LOAD_SMOOTHING = 0.06

_log = logging.getLogger(__name__)


class Supervisor:
    """The conductor's sink. While there is no renderer, `clock` goes on by the monotonic clock."""

    def __init__(self, setup: Setup, clip_frames: int) -> None:
        self.link = Link(clip_frames)
        self.clock = HeardClock(setup.sample_rate, time.perf_counter())
        self.playing: Playing | None = None
        """None while a renderer is starting."""
        self.counts = {"xruns": 0, "late": 0, "limited": 0, "restarts": 0}
        self.voices = 0
        self.load = 0.0
        self.reported_frame = 0
        """The end of the last block that is known to be rendered."""
        self._setup = setup
        self._overflowed = False
        self._checked_at = time.perf_counter()
        self._spawn()

    def send(self, op: Op) -> None:
        if isinstance(op, (Reset, Rewire)):
            self._setup = self._setup._replace(spec=op.spec)
        self._overflowed = self._overflowed or not self.link.ops.put(op)

    def rendered(self) -> int:
        return self.reported_frame

    @property
    def has_exited(self) -> bool:
        return self._process.poll() is not None

    def read_reports(self, on_block: Callable[[int, bytes | None], None]) -> None:
        for item in self.link.reports.take():
            self._quiet_seconds = 0.0
            if isinstance(item, Playing):
                self.playing = item
                self.clock.restart()
                continue
            for report, audio in zip(map(Report._make, item.reports), item.audio, strict=True):
                self.clock.add(report)
                self.counts["xruns"] += report.dropout
                on_block(report.frame, audio)
            self.reported_frame, self.voices = report.frame + BLOCK, item.voices
            load = item.busy_seconds * self._setup.sample_rate / (BLOCK * len(item.audio))
            self.load += _LOAD_SMOOTHING * (load - self.load)
            self.counts["late"] += item.late
            self.counts["limited"] += item.limited

    def restart_if_failed(self) -> bool:
        """If so, the caller must hand the new renderer the present state."""
        now = time.perf_counter()
        self._quiet_seconds += min(now - self._checked_at, _LONGEST_COUNTED_WAIT_SECONDS)
        self._checked_at = now
        if self.has_exited and (self.playing or self._quiet_seconds > _RETRY_SECONDS):
            why = f"exited with code {self._process.returncode}"
        elif self._quiet_seconds > (_FROZEN_SECONDS if self.playing else _STARTING_SECONDS):
            why = "or its audio device stopped playing"
        elif self._overflowed:
            why = "fell too far behind"
        else:
            return False
        _log.warning("the renderer %s, so it is being restarted; the beat goes on", why)
        self._kill()
        self.counts["restarts"] += 1
        frame = max(self.reported_frame, int(self.clock.frame_at(now)) // BLOCK * BLOCK)
        self._setup = self._setup._replace(anchor=(frame, self.clock.time_at(frame)))
        self._spawn()
        return True

    def close(self) -> None:
        try:
            self._process.communicate(timeout=_FROZEN_SECONDS)  # closes its stdin
        except subprocess.TimeoutExpired:
            self._kill()

    def _kill(self) -> None:
        self._process.kill()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=1)
        if self._process.stdin:
            self._process.stdin.close()

    def _spawn(self) -> None:
        self.playing, self._overflowed, self._quiet_seconds, self.voices = None, False, 0.0, 0
        self.link.ops.clear()
        self.link.reports.clear()
        self.link.ops.put(self._setup)
        # It exits when its stdin closes. In a process group of its own it is spared a Ctrl-C, and is hung
        # up on even if it is frozen when the conductor dies.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "beatwell.renderer", str(len(self.link.clips)), self.link.handle],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=self.link.inherited,
            process_group=0 if os.name == "posix" else None,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
