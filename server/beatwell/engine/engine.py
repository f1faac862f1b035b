"""A conductor and a renderer in one process, for when time moves only on request."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np

from beatwell.engine.conductor import Conductor
from beatwell.engine.keyboard import cache_frames
from beatwell.project.model import Project
from beatwell.renderer.core import ffi, lib
from beatwell.renderer.graph import Graph
from beatwell.renderer.limiting import limiter_reductions
from beatwell.renderer.renderer import Renderer
from beatwell.renderer.samples import BLOCK, Samples

_CHUNK_FRAMES = 8192


class Engine:
    """The conductor's sink. `on_audio` is handed [frames, channels] arrays that are its own to keep.

    With `stems`, the output's `channels` are followed by two for each bus in `taps`. With `in_background`,
    the whole chunks of an `advance` are rendered and handed out on another thread, until the next `flush`.
    """

    def __init__(
        self,
        project: Project,
        sample_rate: int,
        seed: int,
        on_audio: Callable[[Samples], None],
        stems: bool = False,
        channels: int = 2,
        in_background: bool = False,
    ) -> None:
        self.memory = np.zeros(cache_frames(project, sample_rate), np.float32)
        self.taps = list(project.buses) if stems else []
        self.counts = ffi.from_buffer("BwShared *", np.zeros(ffi.sizeof("BwShared"), np.uint8))
        """The core's own: `voices`, `late`, `refused` and `limited`."""
        self.renderer = Renderer(
            self.counts, self.memory, sample_rate, channels, 2 * len(self.taps), in_background
        )
        self._worker = ThreadPoolExecutor(1, "rendering") if in_background else None
        self._rendering: Future[None] | None = None
        self.bound_for = 0
        """The frame last asked for."""
        self._on_audio = on_audio
        self._delay_frames: int = lib.bw_delay_frames(sample_rate)
        self._frame = 0
        """The first of the core's next block. What has been given out ends the limiter's delay before it."""
        self._is_playing = False
        self.conductor = Conductor(
            project, sample_rate, seed, self, self.memory, taps=self.taps, channels=channels
        )
        self._is_playing = True

    def send(self, op: bytes) -> None:
        if left := lib.bw_send_ops(self.counts, op, len(op)):
            self._wait()
            self.renderer.take_ops()
            self.send(op[-left:])

    def set_graph(self, graph: Graph) -> None:
        self.flush()
        self.renderer.set_graph(graph)
        self.renderer.take_ops()
        self.renderer.tend()

    def map_file(self, region: int, path: Path | None) -> None:
        self._wait()
        self.renderer.map_file(region, path)

    def load_head(self) -> None:
        self._wait()
        self.renderer.load_head()

    def rendered(self) -> int:
        """A full clip cache asks this. Catching up lets it free all that has sounded."""
        self.flush()
        return self._frame

    def advance(self, frame: int) -> None:
        """Moves time to a frame. Audio follows in whole chunks, which are quicker to render than blocks."""
        self.bound_for = frame
        while frame >= (reached := self._frame + _CHUNK_FRAMES):
            self.conductor.advance(reached)
            self._give_out_blocks(self._worker)
        self.conductor.advance(frame)

    def flush(self) -> None:
        """Gives out all the audio that no command can still change."""
        self._give_out_blocks()
        self._wait()

    def preview(self) -> Samples:
        """The audio that `on_audio` has yet to get, to the present frame. A later peak may turn it down."""
        self._wait()
        rest = self.conductor.clock.frame - self._frame + self._delay_frames
        audio = np.empty((rest, self.renderer.channels), np.float32)
        self.renderer.preview(audio)
        return audio[max(0, self._delay_frames - self._frame) :]

    def reductions(self, first_frame: int, frames: int) -> Samples:
        return limiter_reductions(self.counts, first_frame, frames)

    def finish(self) -> None:
        """Gives out the rest, up to the present frame, and frees the engine."""
        self.flush()
        rest = self.conductor.clock.frame - self._frame + self._delay_frames
        self._give_out(rest + -rest % BLOCK, rest)
        if self._worker:
            self._worker.shutdown()
        self.renderer.close()
        self.conductor.close()

    def _give_out_blocks(self, worker: ThreadPoolExecutor | None = None) -> None:
        if self._is_playing and (frames := (self.conductor.clock.frame - self._frame) // BLOCK * BLOCK) > 0:
            self._give_out(frames, frames, worker)

    def _give_out(self, frames: int, wanted: int, worker: ThreadPoolExecutor | None = None) -> None:
        self._wait()
        self.conductor.files.check_some()
        span = slice(max(0, self._delay_frames - self._frame), wanted)
        self._frame += frames
        if worker:
            self._rendering = worker.submit(self._render, frames, span)
        else:
            self._render(frames, span)

    def _render(self, frames: int, span: slice) -> None:
        audio = np.empty((frames, self.renderer.channels), np.float32)
        self.renderer.render(audio)
        self.renderer.tend()
        self._on_audio(audio[span])

    def _wait(self) -> None:
        """Until the worker is done with the renderer."""
        rendering, self._rendering = self._rendering, None
        if rendering:
            rendering.result()
