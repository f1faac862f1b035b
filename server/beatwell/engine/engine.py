"""A conductor and a renderer in one process, for when time moves only on request."""

from collections.abc import Callable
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

    With `stems`, the output's `channels` are followed by two for each bus in `taps`.
    """

    def __init__(
        self,
        project: Project,
        sample_rate: int,
        seed: int,
        on_audio: Callable[[Samples], None],
        stems: bool = False,
        channels: int = 2,
    ) -> None:
        self.memory = np.zeros(cache_frames(project, sample_rate), np.float32)
        self.taps = list(project.buses) if stems else []
        self.counts = ffi.from_buffer("BwShared *", np.zeros(ffi.sizeof("BwShared"), np.uint8))
        """The core's own: `voices`, `late`, `refused` and `limited`."""
        self.renderer = Renderer(self.counts, self.memory, sample_rate, channels, taps=2 * len(self.taps))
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
            self.renderer.take_ops()
            self.send(op[-left:])

    def set_graph(self, graph: Graph) -> None:
        self.flush()
        self.renderer.set_graph(graph)
        self.renderer.take_ops()
        self.renderer.tend()

    def map_file(self, region: int, path: Path | None) -> None:
        self.renderer.map_file(region, path)

    def load_head(self) -> None:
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
            self.flush()
        self.conductor.advance(frame)

    def flush(self) -> None:
        """Gives out all the audio that no command can still change."""
        if self._is_playing and (frames := (self.conductor.clock.frame - self._frame) // BLOCK * BLOCK) > 0:
            self._give_out(frames, frames)

    def preview(self) -> Samples:
        """The audio that `on_audio` has yet to get, to the present frame. A later peak may turn it down."""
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
        self.renderer.close()
        self.conductor.close()

    def _give_out(self, frames: int, wanted: int) -> None:
        audio = np.empty((frames, self.renderer.channels), np.float32)
        self.conductor.files.check_some()
        self.renderer.render(audio)
        self.renderer.tend()
        first = max(0, self._delay_frames - self._frame)
        self._frame += frames
        self._on_audio(audio[first:wanted])
