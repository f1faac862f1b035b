"""Pieces that the pyo graph is put together from."""

from typing import Any

from beatwell.renderer.pyo_server import Table, pyo
from beatwell.renderer.samples import BLOCK, Samples


class Lane:
    """Carries so many frames at a time from NumPy into pyo, which reads them as `signal`."""

    def __init__(self, frames: int = BLOCK) -> None:
        self._table = Table(frames)
        self.signal = pyo.TableScan(self._table.pyo)
        self.samples = self._table.samples
        self._steady: float | None = 0.0

    def set(self, value: float | Samples, at: int = 0) -> None:
        """`at` is how far pyo has read."""
        if not isinstance(value, float):
            self.samples[at : at + len(value)] = value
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
        self.awake = wanted
        for member in self._members:
            member.play() if wanted else member.stop()


def total(signals: list[Any], group: Group | None = None) -> Any:
    """pyo's Mix is slower: it calls a Python method of each input for every block."""
    result = signals[0]
    for signal in signals[1:]:
        result = pyo.Sig(result, add=signal)
        if group:
            group(result)
    return result
