"""The clicks that a listener taps along to."""

from beatwell.engine.queue import Order, Queue, Timer
from beatwell.engine.sounds import Sounds
from beatwell.project.model import Project
from beatwell.time.calibration import CLICK_SECONDS
from beatwell.time.frames import FrameClock

_FIRST_CLICK_SECONDS = 0.5


class CalibrationClicks:
    def __init__(self, project: Project, clock: FrameClock, queue: Queue, sounds: Sounds) -> None:
        self.project = project
        self._clock = clock
        self._sounds = sounds
        self._timer = Timer(queue, Order.CALIBRATION, self._click)
        self._clicks = 0
        self.first_frame: int | None = None
        """None while it is off."""

    def start(self) -> None:
        self.first_frame, self._clicks = self._clock.frame + self._clock.frames(_FIRST_CLICK_SECONDS), 0
        self._timer.set(self.first_frame)

    def stop(self) -> None:
        self.first_frame = None
        self._timer.cancel()

    def _click(self) -> None:
        assert self.first_frame is not None
        self._clicks += 1
        self._timer.set(self.first_frame + self._clock.frames(self._clicks * CLICK_SECONDS))
        if not self._sounds.is_paused(click := self.project.server.calibration_click):
            self._sounds.play(click)
