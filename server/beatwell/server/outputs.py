"""The two ways that time moves in a server: with a renderer process, or on /step."""

import logging
import time
from collections import deque
from collections.abc import Callable, Container
from typing import Any

import numpy as np

from beatwell.engine.conductor import Conductor
from beatwell.engine.engine import Engine
from beatwell.errors import Refusal
from beatwell.project.model import Project
from beatwell.renderer.device import OtherRate
from beatwell.renderer.link import Playing
from beatwell.renderer.samples import BLOCK, Samples
from beatwell.server.supervisor import Supervisor

RECENT_FRAMES = 8192

_SAFETY_SECONDS = 0.007
"""Time for the conductor to carry out a command, between stamping it and the renderer needing it."""
_START_SECONDS = 30
_FINISH_SECONDS = 0.5
_SILENT_BLOCK = bytes(8 * BLOCK)

_log = logging.getLogger(__name__)


def _stereo(data: bytes) -> Samples:
    return np.frombuffer(data, np.float32).reshape(-1, 2)


class SteppedOutput:
    """No latency. Time moves only on /step."""

    kind = "stepped"
    device = None

    def __init__(self, project: Project, sample_rate: int, seed: int) -> None:
        self.on_audio: Callable[[Samples], None] | None = None
        self._engine = Engine(project, sample_rate, seed, self._rendered)
        self._engine.memory.fill(0)  # claims every page, so that memory does not grow in play
        self.conductor = self._engine.conductor
        self.advance = self._engine.advance
        self.flush = self._engine.flush
        self._seconds = 0.0
        self._recent = np.zeros((RECENT_FRAMES, 2), np.float32)

    def step(self, seconds: float) -> int:
        """The frame to advance to. Events on the way count their delay from there."""
        self._seconds += seconds
        return self.conductor.stage.frames(self._seconds)

    def stamp(self) -> int:
        return self.conductor.stage.frame

    def device_frame(self) -> float:
        return self.conductor.stage.frames(self._seconds)

    def recent_audio(self, frames: int) -> Samples:
        return self._recent[-frames:]

    def status(self) -> dict[str, Any]:
        renderer = self._engine.renderer
        return {
            "output_ok": True, "output_latency_ms": 0.0, "dsp_load": 0.0, "voices": renderer.voices,
            "xruns": 0, "late": renderer.late, "limited": renderer.limiter.limited_blocks, "restarts": 0,
        }  # fmt: skip

    def finish(self) -> None:
        self._engine.finish()

    def _rendered(self, audio: Samples) -> None:
        self._recent = np.concatenate([self._recent[len(audio) :], audio])[-RECENT_FRAMES:]
        if self.on_audio:
            self.on_audio(audio)


class LiveOutput:
    """A device, or the silent stand-in for one. `asked` is auto, device or null."""

    def __init__(
        self, supervisor: Supervisor, project: Project, sample_rate: int, seed: int, asked: str
    ) -> None:
        self.on_audio: Callable[[Samples], None] | None = None
        self.conductor = Conductor(project, sample_rate, seed, supervisor, supervisor.link.clips)
        self.advance = self.conductor.advance
        self.kind = "device" if asked == "device" else "null"
        self.device: str | None = None
        """The one in use, or last in use."""
        self._supervisor = supervisor
        self._rate = sample_rate
        self._known: Playing | None = None
        self._recent = deque([_SILENT_BLOCK] * (RECENT_FRAMES // BLOCK), maxlen=RECENT_FRAMES // BLOCK)
        self._unwritten: list[bytes | int] = []
        """Blocks, and the lengths of gaps, which are written as silence so that frames stay in place."""
        self._taken_frames = self._written_frames = 0

    def wait_until_playing(self, device_named: bool, other_rates: Container[int]) -> None:
        """Raises OtherRate if the device will not take our rate, and has one of those."""
        supervisor = self._supervisor
        deadline = time.perf_counter() + _START_SECONDS
        while not (supervisor.playing and supervisor.reported_frame):
            if supervisor.has_exited or time.perf_counter() > deadline:
                raise Refusal("the renderer did not start")
            time.sleep(0.002)
            supervisor.read_reports(self._take)
        if (rate := supervisor.playing.own_rate) and rate in other_rates:
            raise OtherRate(supervisor.playing.problem, rate)
        if supervisor.playing.problem and (
            device_named or (supervisor.playing.lasting and self.kind == "device")
        ):
            raise Refusal(supervisor.playing.problem)
        self._notice_stream()

    def stamp(self) -> int:
        """The first frame that an op sent now is sure to reach. It keeps a steady distance from the ear."""
        clock = self._supervisor.clock
        frame = clock.frame_at(time.perf_counter() + clock.lead_seconds + _SAFETY_SECONDS)
        return max(int(frame), self._supervisor.reported_frame) + BLOCK

    def device_frame(self) -> float:
        return self._supervisor.clock.frame_at(time.perf_counter())

    def recent_audio(self, frames: int) -> Samples:
        return _stereo(b"".join(self._recent))[-frames:]

    def status(self) -> dict[str, Any]:
        supervisor, playing = self._supervisor, self._supervisor.playing
        return {
            "output_ok": playing is not None and (self.kind == "null" or playing.device is not None),
            "output_latency_ms": round(max(0.0, 1000 * supervisor.clock.lead_seconds), 2),
            "dsp_load": round(supervisor.load, 4),
            "voices": supervisor.voices,
            **supervisor.counts,
        }

    @property
    def is_silent(self) -> bool:
        """The renderer is playing, and has nothing to play."""
        return self._supervisor.playing is not None and self._recent[-1] is _SILENT_BLOCK

    def tend(self) -> None:
        """Call at least ten times a second."""
        self._supervisor.read_reports(self._take)
        self._write(self._taken_frames)
        self._notice_stream()
        if self._supervisor.restart_if_failed():
            self.conductor.rejoin()

    def finish(self) -> None:
        """Lets the recording catch up with the last command, so that it is as long as its replay."""
        end, deadline = self.conductor.stage.frame, time.perf_counter() + _FINISH_SECONDS
        while self.on_audio and self._taken_frames < end and time.perf_counter() < deadline:
            time.sleep(0.002)
            self._supervisor.read_reports(self._take)
        self._write(end)

    def _notice_stream(self) -> None:
        playing = self._supervisor.playing
        if playing is None or playing == self._known:
            return
        if playing.device:
            self.kind, self.device = "device", playing.device
        if playing.problem:
            until = "" if playing.lasting else " until there is a device"
            _log.warning("%s. Carrying on silently%s", playing.problem, until)
        elif self._known and playing.device:
            _log.info("now playing on %s", playing.device)
        self._known = playing

    def _take(self, frame: int, audio: bytes | None) -> None:
        self._recent.append(audio or _SILENT_BLOCK)
        if frame > self._taken_frames:
            self._unwritten.append(frame - self._taken_frames)
        if frame >= self._taken_frames:
            self._unwritten.append(self._recent[-1])
            self._taken_frames = frame + BLOCK

    def _write(self, end: int) -> None:
        pieces, self._unwritten = self._unwritten, []
        if self.on_audio and pieces:
            data = b"".join(bytes(8 * piece) if isinstance(piece, int) else piece for piece in pieces)
            audio = _stereo(data)[: max(0, end - self._written_frames)]
            self._written_frames += len(audio)
            self.on_audio(audio)


Output = SteppedOutput | LiveOutput
