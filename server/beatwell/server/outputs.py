"""The two ways that time moves in a server: with a renderer process, or on /step."""

import logging
import math
import time
from collections import deque
from collections.abc import Callable, Container
from pathlib import Path
from typing import Any

import numpy as np

from beatwell.engine.conductor import Conductor
from beatwell.engine.engine import Engine
from beatwell.engine.events import AUDIBLE, Event
from beatwell.errors import Refusal
from beatwell.project.model import Project
from beatwell.renderer.core import ffi
from beatwell.renderer.device import OtherRate
from beatwell.renderer.limiting import limiter_reductions
from beatwell.renderer.messages import StreamNotice
from beatwell.renderer.samples import Samples
from beatwell.server.admission import Admission, LiveAdmission
from beatwell.server.rate_limits import RateLimiter
from beatwell.server.supervisor import Supervisor
from beatwell.server.wall_clock import WallClock
from beatwell.takes.tape import Tape

RECENT_FRAMES = 8192
TICK_SECONDS = 0.05
TIMER_LEAD_SECONDS = 0.012
"""Timers run this long before their callback, as a process is not woken on the dot. A command in that time
takes their frame."""

_QUICK_SECONDS, _SLOW_SECONDS = 0.0002, 0.004
"""Time for the conductor to carry out a command, between stamping it and the renderer needing it."""
_START_SECONDS = 30
_FINISH_SECONDS = 0.5
_GAP_PIECE_FRAMES = 1 << 20
_TOO_LATE_SECONDS = 0.1
_STEPPED_FRAMES = 256
"""After each step, the recording is as long as the last multiple of this."""

_log = logging.getLogger(__name__)


def _counts(shared: Any) -> dict[str, int]:
    return {"voices": shared.voices, "late": shared.late, "limited": shared.limited, "faults": shared.refused}


def _meters(shared: Any) -> Samples:
    """The core's own, not a copy: whoever reads a peak sets it back to 0."""
    return np.frombuffer(ffi.buffer(shared.meters), np.float32)


class SteppedOutput:
    """No latency. Time moves only on /step."""

    kind = "stepped"
    device = None
    is_live, is_building, is_playing = False, False, True
    gaps = late = buffer_frames = burst_seconds = 0

    def __init__(
        self,
        project: Project,
        sample_rate: int,
        seed: int,
        channels: int = 2,
        wall: WallClock | None = None,
        tape_folder: Path | None = None,
    ) -> None:
        self.wall = wall or WallClock()
        self.catch_up: Callable[[], None] = lambda: None
        """Takes in what the other sockets hold, so that a test's /step comes after its game's commands."""
        self.on_audio: Callable[[Samples], None] | None = None
        self.on_draft_audio: Callable[[Samples], None] | None = None
        """Given frames that `on_audio` will be given again, once the limiter has seen what follows them."""
        self.defers_audio = False
        """Short steps are then rendered and recorded many at a time, or when their audio is asked about."""
        self._engine = Engine(
            project,
            sample_rate,
            seed,
            self._rendered,
            bool(tape_folder),
            channels,
            in_background=bool(tape_folder),
        )
        self._channels = channels
        self._tape = Tape(tape_folder, self._engine, self.device_frame) if tape_folder else None
        self.conductor = self._engine.conductor
        self.admission = Admission(self.conductor, RateLimiter(None))
        self.advance, self.reductions = self._engine.advance, self._engine.reductions
        self._held: Samples = np.zeros((0, 2), np.float32)
        self._given_frames = 0
        self._seconds = 0.0
        self._recent = deque([np.zeros((RECENT_FRAMES, 2), np.float32)])
        self._recent_frames = RECENT_FRAMES
        self._rendered_frames = 0
        if self._tape:
            self.log_to(self._tape.add_event)

    def step(self, seconds: float, advance: Callable[[int], None]) -> None:
        """Events on the way count their delay from the end of the step."""
        self._seconds += seconds
        advance(self.conductor.clock.frames(self._seconds))
        if seconds and self.defers_audio:
            return
        self._engine.flush()
        if self._tape:
            self._tape.bring_up_to_date()
        end = self.conductor.clock.frame // _STEPPED_FRAMES * _STEPPED_FRAMES
        self._give_out(end)
        if self._given_frames < end and self.on_draft_audio:
            self.on_draft_audio(self._engine.preview()[: end - self._given_frames])

    def log_to(self, on_sounded: Callable[[Event], None]) -> None:
        self.conductor.events.on_sounded = on_sounded

    def stamp(self, extra_seconds: float | None) -> int:
        return self.conductor.clock.frame

    def wake_in(self, seconds: float) -> None:
        """Whatever waits is taken up by the next command or step."""

    wake_for = wake_in

    def device_frame(self) -> float:
        return self.conductor.clock.frames(self._seconds)

    def recent_audio(self, frames: int) -> Samples:
        self._engine.flush()
        return np.concatenate(self._recent)[-frames:]

    def audio_since(self, frame: int, most_frames: int) -> tuple[Samples, int]:
        """The newest of the main pair's audio from that frame on, and the frame at which it ends."""
        self._engine.flush()
        frames = min(self._rendered_frames - frame, most_frames, RECENT_FRAMES)
        return self.recent_audio(frames) if frames else self._recent[-1][:0], self._rendered_frames

    def meters(self) -> Samples:
        self._engine.flush()
        return _meters(self._engine.counts)

    def status(self) -> dict[str, Any]:
        self._engine.flush()
        fixed = {"output_ok": True, "output_latency_ms": 0.0, "dsp_load": 0.0, "xruns": 0, "restarts": 0}
        counts = _counts(self._engine.counts)
        if (
            self.conductor.faders.reset_frame >= self._engine.rendered()
        ):  # the core has yet to reach the reset
            counts["limited"] = 0
        return fixed | counts

    def finish(self) -> None:
        self._engine.finish()
        self._give_out(self.conductor.clock.frame)
        if self._tape:
            self._tape.close()

    def _rendered(self, audio: Samples) -> None:
        if self._tape:
            self._tape.add_audio(audio)
            audio = audio[:, : self._channels]
        self._recent.append(audio[:, :2])
        self._recent_frames += len(audio)
        self._rendered_frames += len(audio)
        while self._recent_frames - len(self._recent[0]) >= RECENT_FRAMES:
            self._recent_frames -= len(self._recent.popleft())
        if not self.on_audio:
            return
        if len(self._held) >= RECENT_FRAMES:  # within a long step. A short one is given out in one piece
            self._give_out(self.conductor.clock.frame - _STEPPED_FRAMES)
        self._held = np.concatenate((self._held, audio)) if len(self._held) else audio

    def _give_out(self, end: int) -> None:
        if len(audio := self._held[: max(0, end - self._given_frames)]):
            self._held = self._held[len(audio) :]
            self._given_frames += len(audio)
            if self.on_audio:
                self.on_audio(audio)


class LiveOutput:
    """A device, or the silent stand-in for one. `asked` is auto, device or null."""

    is_live = True
    burst_seconds = 0.002
    """Faders that come within this long of another are thinned out to their newest values."""

    def __init__(
        self,
        supervisor: Supervisor,
        project: Project,
        sample_rate: int,
        seed: int,
        asked: str,
        wall: WallClock,
    ) -> None:
        self.wall = wall
        self.wake_in: Callable[[float], None] = lambda _seconds: None
        """Asks for the server's upkeep no later than that."""
        self.on_audio: Callable[[Samples], None] | None = None
        self.conductor = Conductor(
            project,
            sample_rate,
            seed,
            supervisor,
            supervisor.memory.clips,
            channels=supervisor.memory.history.shape[1],
            threaded=True,
        )
        self.admission = LiveAdmission(self.conductor, RateLimiter(wall.now))
        self.advance = self.conductor.advance
        self.buffer_frames = supervisor.buffer_frames
        self.first_open_frame = supervisor.first_open_frame
        self._woken_for = math.inf
        self.kind = "device" if asked == "device" else "null"
        self.device: str | None = None
        """The one in use, or last in use."""
        self._supervisor = supervisor
        self._rate = sample_rate
        self._known: StreamNotice | None = None
        self._unwritten: list[Samples | int] = []
        """Audio, and the lengths of gaps, which are written as silence so that frames stay in place."""
        self._silence = np.broadcast_to(np.float32(0), (_GAP_PIECE_FRAMES, self.conductor.faders.channels))
        self._taken_frames = self._queued_frames = self._written_frames = 0
        self.gaps = 0
        """Stretches of time that the renderer skipped."""
        self._gap_end = 0
        self._on_sounded: Callable[[Event], None] | None = None
        self._unplayed: deque[Event] = deque()
        self._too_late_frames = supervisor.buffer_frames + self.conductor.clock.frames(_TOO_LATE_SECONDS)

    def log_to(self, on_sounded: Callable[[Event], None]) -> None:
        """It is given each event once the renderer has played its frame, and no sound that fell in a gap."""
        self._on_sounded, self.conductor.events.on_sounded = on_sounded, self._unplayed.append

    def wait_until_playing(self, device_named: bool, other_rates: Container[int]) -> None:
        """Raises OtherRate if the device will not take our rate, and has one of those."""
        supervisor = self._supervisor
        deadline = time.perf_counter() + _START_SECONDS
        while not supervisor.playing or self.conductor.is_synthesizing:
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

    def step(self, seconds: float, advance: Callable[[int], None]) -> None:
        raise Refusal(f"time moves by itself with output {self.kind}; serve with --output stepped")

    def catch_up(self) -> None:
        """Every socket is read as soon as it has a packet."""

    def wake_for(self, frame: float) -> None:
        """After a command, which may have begun a sound. `frame` is that of the next timer."""
        self.wake_in(TICK_SECONDS)
        if frame != self._woken_for:
            self.wake_before(frame)

    def wake_before(self, frame: float) -> None:
        self._woken_for = frame
        if frame != math.inf:
            self.wake_in(self._supervisor.seconds_until_rendered(int(frame)) - TIMER_LEAD_SECONDS)

    def stamp(self, extra_seconds: float | None) -> int:
        """The first frame that a command carried out now can reach: the next callback's, if there is time.

        `extra_seconds` is how much longer than a /play it takes, or None for a slow one.
        """
        seconds = _SLOW_SECONDS if extra_seconds is None else _QUICK_SECONDS + extra_seconds
        if seconds < _SLOW_SECONDS and self.conductor.is_synthesizing:  # a worker may take the GIL meanwhile
            seconds = _SLOW_SECONDS
        frame = self.first_open_frame(seconds)
        self.conductor.events.too_late_before = frame - self._too_late_frames
        return frame

    def device_frame(self) -> float:
        return self._supervisor.clock.frame_at(self.wall.now())

    def recent_audio(self, frames: int) -> Samples:
        return self._history(self._taken_frames - frames, self._taken_frames)[:, :2]

    def audio_since(self, frame: int, most_frames: int) -> tuple[Samples, int]:
        self._supervisor.read_reports(self._take)
        end = self._taken_frames
        return self._history(max(frame, end - most_frames, self._gap_end), end)[:, :2], end

    def reductions(self, first_frame: int, frames: int) -> Samples:
        return limiter_reductions(self._supervisor.memory.core, first_frame, frames)

    def meters(self) -> Samples:
        return _meters(self._supervisor.memory.core)

    def status(self) -> dict[str, Any]:
        supervisor, playing = self._supervisor, self._supervisor.playing
        return {
            "output_ok": playing is not None and (self.kind == "null" or playing.device is not None),
            "output_latency_ms": round(max(0.0, 1000 * supervisor.clock.lead_seconds), 2),
            "dsp_load": round(supervisor.load, 4),
            "xruns": supervisor.xruns,
            "restarts": supervisor.restarts,
            **_counts(supervisor.memory.core),
        }

    @property
    def late(self) -> int:
        return int(self._supervisor.memory.core.late)

    @property
    def is_playing(self) -> bool:
        """False while a renderer is being replaced."""
        return self._supervisor.playing is not None

    @property
    def is_silent(self) -> bool:
        """The renderer is playing, and has nothing to play."""
        return self._supervisor.playing is not None and self._supervisor.is_silent

    @property
    def is_building(self) -> bool:
        return self._supervisor.is_building

    def tend(self) -> None:
        """Call at least five times a second."""
        self._supervisor.read_reports(self._take)
        self._write(self._taken_frames)
        self._notice_stream()
        if self._supervisor.restart_if_failed():
            self.conductor.rejoin()

    def finish(self) -> None:
        """Lets the recording catch up with the last command, so that it is as long as its replay."""
        end, deadline = self.conductor.clock.frame, time.perf_counter() + _FINISH_SECONDS
        while (
            (self.on_audio or self._unplayed) and self._taken_frames < end and time.perf_counter() < deadline
        ):
            time.sleep(0.002)
            self._supervisor.read_reports(self._take)
        self._write(end)
        self._log(end, end)
        self.conductor.close()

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

    def _history(self, first: int, end: int) -> Samples:
        history = self._supervisor.memory.history
        # numpy's mode="wrap" subtracts in a loop, so it would get slower for as long as the server runs.
        return history.take(np.arange(first, end) % len(history), axis=0)

    def _take(self, first: int, end: int) -> None:
        if end <= self._taken_frames:
            return
        if first > self._taken_frames:
            self.gaps, self._gap_end = self.gaps + 1, first
        self._log(first, end)
        if self.on_audio:
            memory = self._supervisor.memory
            oldest_kept = memory.core.next_callback_frame - len(memory.history) + RECENT_FRAMES
            first = min(max(first, self._taken_frames, oldest_kept), end)
            self._unwritten += [first - self._queued_frames, self._history(first, end)]
            self._queued_frames = end
        self._taken_frames = end

    def _log(self, first: int, end: int) -> None:
        while self._on_sounded and self._unplayed and self._unplayed[0].frame < end:
            event = self._unplayed.popleft()
            if not (event.kind in AUDIBLE and self._taken_frames <= event.frame < first):
                self._on_sounded(event)

    def _write(self, end: int) -> None:
        pieces, self._unwritten = self._unwritten, []
        for piece in pieces:
            if isinstance(piece, int):
                for done in range(0, piece, _GAP_PIECE_FRAMES):
                    self._write_audio(self._silence[: piece - done], end)
            else:
                self._write_audio(piece, end)

    def _write_audio(self, audio: Samples, end: int) -> None:
        if self.on_audio and len(audio := audio[: max(0, end - self._written_frames)]):
            self._written_frames += len(audio)
            self.on_audio(audio)


Output = SteppedOutput | LiveOutput
