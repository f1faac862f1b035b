"""The clicks that a listener taps along to."""

import math

from beatwell.engine.sounds import Sounds
from beatwell.engine.stage import Stage
from beatwell.time.calibration import CLICK_SECONDS

_FIRST_CLICK_SECONDS = 0.5


class Metronome:
    def __init__(self, stage: Stage, sounds: Sounds) -> None:
        self._stage = stage
        self._sounds = sounds
        self._clicks = 0
        self.first_frame: int | None = None
        """None while it is off."""

    def start(self) -> None:
        self.first_frame, self._clicks = self._stage.frame + self._stage.frames(_FIRST_CLICK_SECONDS), 0

    def stop(self) -> None:
        self.first_frame = None

    def next_frame(self) -> float:
        if self.first_frame is None:
            return math.inf
        return self.first_frame + self._stage.frames(self._clicks * CLICK_SECONDS)

    def fire(self) -> None:
        self._clicks += 1
        self._sounds.play(self._stage.project.server.calibration_click)
