"""The conductor's present, counted in frames."""


class FrameClock:
    def __init__(self, sample_rate: int) -> None:
        self.sample_rate = sample_rate
        self.frame = 0
        """The first frame that can still be changed. Only the conductor moves it."""

    def frames(self, seconds: float) -> int:
        return round(seconds * self.sample_rate)
