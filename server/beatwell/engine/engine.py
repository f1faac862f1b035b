"""A conductor and a renderer in one process, for when time moves only on request."""

from collections.abc import Callable

import numpy as np

from beatwell.engine.conductor import Conductor
from beatwell.project.model import Project
from beatwell.renderer.ops import GraphSpec
from beatwell.renderer.renderer import Renderer
from beatwell.renderer.samples import BLOCK, Samples

_CHUNK = 32 * BLOCK


class Engine:
    """The conductor's sink. `on_audio` is handed [frames, channels] arrays that are its own to keep."""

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
        self.send = self.renderer.send
        self.conductor = Conductor(project, sample_rate, seed, self, memory)
        self._on_audio = on_audio
        self.bound_for = 0
        """The frame last asked for."""

    def advance(self, frame: int) -> None:
        """Moves time to a frame. Audio follows in whole chunks, which are quicker to render than blocks."""
        self.bound_for = frame
        while frame >= (reached := self.renderer.frame + _CHUNK):
            self.conductor.advance(reached)
            self.flush()
        self.conductor.advance(frame)

    def flush(self) -> None:
        """Gives out the whole blocks before the present frame."""
        if frames := max(0, self.conductor.stage.frame - self.renderer.frame) // BLOCK * BLOCK:
            self._on_audio(self._render(frames))

    def rendered(self) -> int:
        """A full clip cache asks this. Catching up lets it free all that has sounded."""
        self.flush()
        return self.renderer.frame

    def finish(self) -> None:
        """Gives out the last part of a block, up to the present frame, and frees the engine."""
        self.flush()
        if rest := self.conductor.stage.frame - self.renderer.frame:
            self._on_audio(self._render(BLOCK)[:rest])
        self.renderer.close()
        self.conductor.close()

    def _render(self, frames: int) -> Samples:
        audio = np.empty((frames, self.renderer.channels), np.float32)
        self.renderer.render(audio)
        return audio
