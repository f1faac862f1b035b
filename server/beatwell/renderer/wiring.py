"""Pieces that the pyo graph is put together from."""

from typing import Any

from beatwell.synth.samples import BLOCK, Samples
from beatwell.synth.studio import Table, pyo


class Lane:
    """Carries one block at a time from NumPy into pyo, which reads it as `signal`."""

    def __init__(self) -> None:
        self._table = Table(BLOCK)
        self.signal = pyo.TableScan(self._table.pyo)
        self.samples = self._table.samples
        self._steady: float | None = 0.0

    def set(self, value: float | Samples) -> None:
        if not isinstance(value, float):
            self.samples[:] = value
            self._steady = None
        elif value != self._steady:
            self.samples.fill(value)
            self._steady = value


class Group:
    """pyo objects that are computed only while they are wanted. They start asleep."""

    def __init__(self) -> None:
        self._members: list[Any] = []
        self.awake = False

    def __call__(self, member: Any) -> Any:
        self._members.append(member.stop())
        return member

    def wake(self, wanted: bool) -> None:
        if wanted != self.awake:
            self.awake = wanted
            for member in self._members:
                member.play() if wanted else member.stop()

    def total(self, signals: list[Any]) -> Any:
        result = signals[0]
        for signal in signals[1:]:
            result = self(pyo.Sig(result, add=signal))
        return result
