"""The clicks that a listener taps along to."""

import math

from beatwell.engine.sounds import Sounds
from beatwell.project.model import Project
from beatwell.time.calibration import CLICK_SECONDS
from beatwell.time.frames import FrameClock

_FIRST_CLICK_SECONDS = 0.5


class CalibrationClicks:
    def __init__(self, project: Project, clock: FrameClock, sounds: Sounds) -> None:
        self.project = project
        self._clock = clock
        self._sounds = sounds
        self._clicks = 0
        self.first_frame: int | None = None
        """None while it is off."""

    def start(self) -> None:
        self.first_frame, self._clicks = self._clock.frame + self._clock.frames(_FIRST_CLICK_SECONDS), 0

    def stop(self) -> None:
        self.first_frame = None

    def next_frame(self) -> float:
        if self.first_frame is None:
            return math.inf
        return self.first_frame + self._clock.frames(self._clicks * CLICK_SECONDS)

    def fire(self) -> None:
        self._clicks += 1
        self._sounds.play(self.project.server.calibration_click)
