"""A conductor and a renderer in one process, for when time moves only on request."""

from collections.abc import Callable

import numpy as np

from beatwell.conductor.conductor import Conductor
from beatwell.project.model import Project
from beatwell.renderer.ops import GraphSpec
from beatwell.renderer.renderer import Renderer
from beatwell.synth.samples import BLOCK, Samples

_CHUNK = 32 * BLOCK


class Engine:
    """`on_audio` is handed [frames, channels] arrays that are its own to keep."""

    def __init__(
        self,
        project: Project,
        sample_rate: int,
        seed: int,
        on_audio: Callable[[Samples], None],
        stems: bool = False,
    ) -> None:
        self.memory = memory = np.zeros(project.server.cache_frames(sample_rate), np.float32)
        self.renderer = Renderer(GraphSpec.of(project), memory, sample_rate, stems=stems)
        self.conductor = Conductor(project, sample_rate, seed, self.renderer, memory)
        self._on_audio = on_audio
        self._chunk = np.empty((_CHUNK, self.renderer.channels), np.float32)
        self._filled = 0
        self.bound_for = 0
        """The frame last asked for."""

    def advance(self, frame: int) -> None:
        """Moves time to a frame, and renders the whole blocks before it."""
        self.bound_for = frame
        while frame >= self.renderer.frame + BLOCK:
            reached = min(frame, self.renderer.frame + _CHUNK)
            self.conductor.advance(reached)
            while self.renderer.frame + BLOCK <= reached:
                self._render()
        self.conductor.advance(frame)

    def flush(self) -> None:
        if self._filled:
            audio, self._filled = self._chunk[: self._filled].copy(), 0
            self._on_audio(audio)

    def finish(self) -> None:
        """Gives out the last part of a block, up to the present frame, and frees the engine."""
        self.flush()
        if rest := self.conductor.stage.frame - self.renderer.frame:
            self._render()
            self._filled = rest
            self.flush()
        self.renderer.close()
        self.conductor.close()

    def _render(self) -> None:
        self.renderer.render(self._chunk[self._filled : self._filled + BLOCK])
        self._filled += BLOCK
        if self._filled == _CHUNK:
            self.flush()
