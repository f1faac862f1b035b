"""Renders blocks for whatever paces them, a device or the stand-in, and reports on each."""

import math
import threading
import time

import numpy as np

from beatwell.renderer.link import Blocks, Link, Playing, Setup
from beatwell.renderer.renderer import Renderer
from beatwell.renderer.samples import BLOCK, Samples

_BLOCKS_A_REPORT = 6
_IDLE_REPORT_SECONDS = 0.09
_GAP_SECONDS = 0.25
"""After a longer gap the sound jumps ahead to the beat. After a shorter one the beat waits for the sound."""


class Player:
    def __init__(self, link: Link, renderer: Renderer, setup: Setup) -> None:
        self._link = link
        self._renderer = renderer
        self.sample_rate = setup.sample_rate
        self.block_seconds = BLOCK / setup.sample_rate
        self.next_heard_at: float | None = None
        if setup.anchor:
            renderer.frame, self.next_heard_at = setup.anchor
        self.is_silent = False
        self._new_stream: Playing | None = None
        self._reports: list[tuple[int, float, float, bool, bool]] = []
        self._audio: list[bytes | None] = []
        self._busy_seconds = 0.0
        self._silent_blocks_a_report = _BLOCKS_A_REPORT

    def begin(self, stream: Playing) -> None:
        """Call when one stream has stopped, before the next starts."""
        if self._reports:
            self._report()
        self._new_stream, self._silent_blocks_a_report = stream, _BLOCKS_A_REPORT

    def play(self, out: Samples, called_at: float, heard_at: float, from_dac: bool, dropout: bool) -> None:
        renderer = self._renderer
        for op in self._link.ops.take():
            renderer.send(op)
        gap = 0.0 if self.next_heard_at is None else heard_at - self.next_heard_at
        if self._new_stream or gap > _GAP_SECONDS:
            renderer.frame += max(0, round(gap / self.block_seconds)) * BLOCK
            dropout = self._new_stream is None
        if self._new_stream and self._link.reports.put(self._new_stream):
            self._new_stream = None
        self.next_heard_at = heard_at + self.block_seconds
        self._reports.append((renderer.frame, called_at, heard_at, from_dac, dropout))
        self.is_silent = not renderer.render(out)
        self._audio.append(None if self.is_silent else out.tobytes())
        self._busy_seconds += time.perf_counter() - called_at
        if len(self._reports) >= (self._silent_blocks_a_report if self.is_silent else _BLOCKS_A_REPORT):
            self._report()

    def _report(self) -> None:
        renderer, limiter = self._renderer, self._renderer.limiter
        counts = (renderer.voices, renderer.late, limiter.limited_blocks)
        if self._link.reports.put(Blocks(self._reports, self._audio, self._busy_seconds, *counts)):
            renderer.late = limiter.limited_blocks = 0
        reports = (
            1 if any(self._audio) else round(_IDLE_REPORT_SECONDS / self.block_seconds / _BLOCKS_A_REPORT)
        )
        self._silent_blocks_a_report = max(1, reports) * _BLOCKS_A_REPORT
        self._reports, self._audio, self._busy_seconds = [], [], 0.0


class StandIn:
    """Plays into nothing, at the pace of the monotonic clock."""

    def __init__(self, player: Player) -> None:
        self._player = player
        self._stopping = False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        self._thread.join()

    def _run(self) -> None:
        player, step = self._player, self._player.block_seconds
        out = np.empty((BLOCK, 2), np.float32)
        now = time.perf_counter()
        due = player.next_heard_at or now
        due += max(0, math.ceil((now - due) / step)) * step
        while not self._stopping:
            # Waking costs as much as a block. Silence is not waited for, so it may be made after its time.
            behind = _BLOCKS_A_REPORT - 2 if player.is_silent else 0
            if (early := due + behind * step - time.perf_counter()) > 0:
                time.sleep(early)
            elif -early > 2 * _GAP_SECONDS:
                due += math.floor(-early / step) * step
            for _ in range(behind + 2):
                player.play(out, time.perf_counter(), due, from_dac=True, dropout=False)
                due += step
